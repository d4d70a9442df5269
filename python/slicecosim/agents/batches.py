"""Batches of observations and actions, as a Gymnasium vector environment lays them out."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.agents.protocol import Array, Info


def count_rows(batch: Any) -> int:
    """Return the number of replicas in an array, or in a dict or tuple of arrays."""
    if isinstance(batch, Mapping):
        return count_rows(next(iter(batch.values())))
    return count_rows(batch[0]) if isinstance(batch, tuple) else len(batch)


def select_row(batch: Any, row: Any) -> Any:
    """Return one replica's part of an array, or of a dict of arrays or of such dicts."""
    if type(batch) is not dict:
        return batch[row]
    return {
        key: select_row(column, row) if type(column) is dict else column[row]
        for key, column in batch.items()
    }


def select_row_rewards(rewards: Array, info: Info, row_count: int) -> Array:
    """Return rewards by replica and row: those of the cells or the user's agents, if they fit."""
    by_agent: Array = info.get("agent_rewards", info.get("cell.reward", rewards[:, None]))
    if row_count % by_agent.shape[1]:
        by_agent = rewards[:, None]
    return by_agent.repeat(row_count // by_agent.shape[1], axis=1)


def apply_symlog(values: Array) -> Array:
    transformed: Array = np.sign(values) * np.log1p(np.abs(values))
    return transformed


def flatten_batch(space: spaces.Space[Any], batch: Any) -> Array:
    """Apply `gymnasium.spaces.flatten` to each row, without a Python loop over `Box` rows.

    Args:
        space: The space of one replica.
        batch: A batch of its elements.

    Returns:
        A float32 array of shape `(rows, flatdim(space))`. Discrete values are one-hot.
    """
    match space:
        case spaces.Box():
            rows = batch.reshape(len(batch), -1)
        case spaces.Dict():
            rows = np.hstack([flatten_batch(space[key], batch[key]) for key in space])
        case spaces.Tuple():
            rows = np.hstack(list(map(flatten_batch, space, batch, strict=True)))
        case _:
            rows = [spaces.flatten(space, row) for row in batch]
    return np.asarray(rows, np.float32)
