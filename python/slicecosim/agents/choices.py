"""Selection among the discrete actions that an action mask allows."""

from typing import Any

import gymnasium
import numpy as np

from slicecosim.agents.protocol import Array, Info
from slicecosim.errors import InputError


def count_actions(space: gymnasium.Space[Any], algorithm: str) -> int:
    """Return the size of a `Discrete` action space.

    Raises:
        InputError: `space` is of another type. The message names `algorithm`.
    """
    if not isinstance(space, gymnasium.spaces.Discrete):
        raise InputError(f"{algorithm} needs a discrete action space, but the scenario has {space}")
    return int(space.n)


def get_action_mask(info: Info, row_count: int, action_count: int, use_mask: bool = True) -> Array:
    """Return the boolean mask in `info`; all true if there is none or `use_mask` is false."""
    mask: Array | None = info.get("action_mask") if use_mask else None
    return np.ones((row_count, action_count), bool) if mask is None else mask != 0


def select_masked_argmax(values: Array, mask: Array) -> Array:
    """Return, for each row of `mask`, the index of the highest allowed element of `values`."""
    if values.shape != mask.shape or not mask.all():
        values = np.where(mask, values, -np.inf)
    actions: Array = values.argmax(axis=1)
    return actions


def select_epsilon_greedy(
    values: Array, mask: Array, epsilon: float, rng: np.random.Generator
) -> Array:
    """Return for each row a random allowed action with probability `epsilon`, else the argmax."""
    explores = rng.random((len(values), 1)) < epsilon
    return select_masked_argmax(np.where(explores, rng.random(values.shape), values), mask)
