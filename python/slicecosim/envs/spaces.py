"""The conversions between values in Gymnasium spaces and the simulator's flat tensors."""

import math
import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.errors import ActionError, InputError
from slicecosim.simulator.scenario_info import SpaceInfo
from slicecosim.simulator.tensors import Array

type Space = spaces.Space[Any]


def is_supported_space(space: Space, allow_dict: bool = True) -> bool:
    """Return whether a C++ scenario could have `space`, apart from its dtype."""
    match space:
        case spaces.Dict() if allow_dict:
            return all(is_supported_space(part, allow_dict=False) for part in space.values())
        case spaces.Discrete() | spaces.MultiDiscrete():
            return not np.any(space.start) and len(space.shape or ()) <= 1
    return isinstance(space, spaces.Box)


def describe_space(space: Space, label: str) -> SpaceInfo:
    """Raises an InputError that starts with `label` unless `space` is supported."""
    if not is_supported_space(space):
        raise InputError(
            f"{label}: the space {space} must be a Box, a Discrete or a 1-D MultiDiscrete that "
            "starts at 0, or a Dict of those"
        )
    parts = space.spaces if isinstance(space, spaces.Dict) else {}
    return SpaceInfo(space, parts={key: SpaceInfo(part) for key, part in parts.items()})


def list_leaf_spaces(space: Space) -> list[Space]:
    """Return the parts of a Dict space, or the space itself."""
    return list(space.values()) if isinstance(space, spaces.Dict) else [space]


def get_choice_counts(space: Space) -> Array:
    """Return the number of choices of each element of the flattened space; 0 if continuous."""
    return np.concatenate(
        [
            np.broadcast_to(getattr(leaf, "nvec", getattr(leaf, "n", 0)), leaf.shape or ()).ravel()
            for leaf in list_leaf_spaces(space)
        ]
    )


def get_action_masks(info: Mapping[str, Any], space: Space, batch_shape: tuple[int, ...]) -> Array:
    """Return `info["action_mask"]` as booleans; all True in a scenario without masks."""
    if "action_mask" in info:
        return np.asarray(info["action_mask"], bool)
    return np.ones((*batch_shape, spaces.flatdim(space)), bool)


def flatten_rows(space: spaces.Dict, values: Mapping[str, Any], dtype: Any) -> Array:
    """Concatenate a batch of Dict values to one row each. A discrete value stays one number."""
    parts = [np.asarray(values[key], dtype) for key in space]
    return np.concatenate([part.reshape(len(part), -1) for part in parts], axis=1)


def create_unflattener(space: Space) -> Callable[[Array], dict[str, Any]] | None:
    """Return the inverse of `flatten_rows`, which also accepts one row; None unless a Dict."""
    if not isinstance(space, spaces.Dict):
        return None
    stops = np.cumsum([math.prod(part.shape or ()) for part in space.values()]).tolist()
    layout = [
        (key, slice(start, stop), part.shape or (), part.dtype)
        for (key, part), start, stop in zip(space.items(), [0, *stops], stops, strict=False)
    ]
    return lambda rows: {
        key: rows[..., columns].astype(dtype).reshape(rows.shape[:-1] + shape)[()]
        for key, columns, shape, dtype in layout
    }


def create_action_validator(space: Space, batch_shape: tuple[int, ...]) -> Callable[[Any], Array]:
    """Return a function from an agent's actions to a float64 array, flat for a Dict space.

    It clips continuous actions to their bounds, and raises ActionError for any other mismatch.
    """
    if not isinstance(space, spaces.Dict):
        return _ArrayValidator(space, batch_shape).validate
    validators = {key: _ArrayValidator(part, batch_shape) for key, part in space.items()}

    def validate_dict(actions: Any) -> Array:
        if not isinstance(actions, Mapping) or actions.keys() != validators.keys():
            raise ActionError(
                f"the action must be a dict with the keys {', '.join(validators)}, "
                f"not {reprlib.repr(actions)}"
            )
        parts = []
        for key, validator in validators.items():
            try:
                parts.append(validator.validate(actions[key]).reshape(*batch_shape, -1))
            except ActionError as error:
                raise ActionError(f"{key}: {error}") from None
        return np.concatenate(parts, axis=-1)

    return validate_dict


class _ArrayValidator:
    def __init__(self, space: Space, batch_shape: tuple[int, ...]) -> None:
        shape = space.shape or ()
        if isinstance(space, spaces.Box):
            self._low, self._high = space.low.astype(np.float64), space.high.astype(np.float64)
        else:
            self._low, self._high = np.zeros(shape), get_choice_counts(space).reshape(shape) - 1.0
        self._shape = batch_shape + shape
        self._is_continuous = isinstance(space, spaces.Box)
        self._choice_count = int(space.n) if isinstance(space, spaces.Discrete) else 0

    def validate(self, actions: Any) -> Array:
        is_scalar = not self._shape and type(actions) in (int, np.int64)
        if is_scalar and 0 <= actions < self._choice_count:
            return np.array(actions, np.float64)
        try:
            array = np.asarray(actions)
        except (TypeError, ValueError, RuntimeError) as error:
            raise ActionError(f"the action is not an array of numbers: {error}") from None
        kind = array.dtype.kind
        if kind not in "iufb":
            raise ActionError(
                f"the action must be a number or numbers, not {reprlib.repr(actions)}"
            )
        if array.shape != self._shape:
            raise ActionError(f"the action has shape {array.shape}, but must have {self._shape}")
        values = array.astype(np.float64)
        # The common case in one reduction: viewed as unsigned, a negative choice is too large.
        if array.dtype == np.int64 and array.view(np.uint64).max() < self._choice_count:
            return values
        if kind == "f" and not np.isfinite(values).all():
            raise ActionError("the action is NaN or infinite")
        if self._is_continuous:
            return np.asarray(values.clip(self._low, self._high))
        is_invalid = (values < self._low) | (values > self._high)
        if kind == "f":
            is_invalid |= values != values.round()
        if is_invalid.any():
            high = np.broadcast_to(self._high, self._shape)[is_invalid][0]
            raise ActionError(
                f"the action {values[is_invalid][0]:g} is not an integer from 0 to {high:g}"
            )
        return values
