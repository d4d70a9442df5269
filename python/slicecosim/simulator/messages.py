"""Conversions from the messages of a description to their Python types."""

from typing import Any

import numpy as np
from gymnasium import spaces
from slicecosim_native import wire_pb2 as wire

from slicecosim.settings import (
    Setting,
    Source,
)
from slicecosim.simulator.scenario_info import Quantity, SpaceInfo
from slicecosim.simulator.tensors import to_array

_SOURCES = {
    wire.Setting.DEFAULT: Source.DEFAULT,
    wire.Setting.PRESET: Source.PRESET,
    wire.Setting.USER: Source.OVERRIDE,
}
_LOWER_IS_BETTER = {wire.Quantity.MINIMIZE: True, wire.Quantity.MAXIMIZE: False}


def to_setting(message: wire.Setting) -> Setting:
    value = getattr(message, message.WhichOneof("value"))
    return Setting(value, message.unit, message.allowed, message.help, _SOURCES[message.source])


def to_quantity(message: wire.Quantity) -> Quantity:
    return Quantity(
        message.name,
        message.unit,
        message.help,
        message.weight,
        message.low,
        message.high,
        _LOWER_IS_BETTER.get(message.objective),
    )


def to_space_info(message: wire.Space) -> SpaceInfo:
    parts = {part.key: to_space_info(part) for part in message.parts}
    low, high = to_array(message.low), to_array(message.high)
    space: spaces.Space[Any]
    match message.kind:
        case wire.Space.DICT:
            space = spaces.Dict({key: part.space for key, part in parts.items()}, sort_keys=False)
        case wire.Space.DISCRETE:
            space = spaces.Discrete(int(high) + 1)
        case wire.Space.MULTI_DISCRETE:
            space = spaces.MultiDiscrete(high.astype(np.int64) + 1)
        case _:
            space = spaces.Box(low.astype(np.float32), high.astype(np.float32))
    return SpaceInfo(space, tuple(message.names), parts)
