"""Settings that are drawn for each episode: the keys `randomize.KEY`."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from slicecosim.errors import InputError
from slicecosim.settings import Setting, parse_list, parse_scalar

RANDOMIZE_PREFIX = "randomize."


class UniformRange(NamedTuple):
    """Includes both ends."""

    low: float
    high: float
    is_integer: bool

    @classmethod
    def parse(cls, key: str, text: str, setting: Setting) -> Self:
        """Parse the value of `randomize.KEY`, where `setting` is that of `key`."""
        label = f"{RANDOMIZE_PREFIX}{key}={text}"
        if type(setting.value) not in (int, float):
            raise InputError(f"{label}: {key} is not a number")
        match [parse_scalar(end) for end in parse_list(text)]:
            case [int() | float() as low, int() | float() as high] if low <= high:
                return cls(low, high, isinstance(setting.value, int))
        raise InputError(f"{label}: expected [LOW,HIGH], two numbers in increasing order")


def draw_settings(ranges: Mapping[str, UniformRange], seed: int) -> dict[str, float]:
    """Each key has a separate stream, so adding one does not change the others' values."""
    values: dict[str, float] = {}
    for key, (low, high, is_integer) in ranges.items():
        rng = np.random.default_rng([seed, zlib.crc32(key.encode())])
        values[key] = (
            int(rng.integers(int(low), int(high) + 1)) if is_integer else rng.uniform(low, high)
        )
    return values
