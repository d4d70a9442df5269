"""The uniformly random baseline."""

from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.agents.batches import count_rows
from slicecosim.agents.protocol import Info, Task
from slicecosim.errors import InputError


class RandomAgent:
    """Uniform over the action space. As in Okumu (2021), it ignores the action mask."""

    def __init__(self, task: Task) -> None:
        self._action_space = task.action_space
        self._rng = np.random.default_rng(task.seed)

    def act(self, observations: Any, info: Info) -> Any:
        return self._sample_batch(self._action_space, count_rows(observations))

    def _sample_batch(self, space: spaces.Space[Any], row_count: int) -> Any:
        """One draw for all rows; a batched space's `sample` can loop over them."""
        shape = (row_count, *(space.shape or ()))
        match space:
            case spaces.Dict():
                return {key: self._sample_batch(space[key], row_count) for key in space}
            case spaces.Tuple():
                return tuple(self._sample_batch(subspace, row_count) for subspace in space)
            case spaces.Box() if space.is_bounded():
                return self._rng.uniform(space.low, space.high, shape)
            case spaces.Discrete():
                return space.start + self._rng.integers(space.n, size=shape)
            case spaces.MultiDiscrete():
                return space.start + self._rng.integers(space.nvec, size=shape)
            case spaces.MultiBinary():
                return self._rng.integers(2, size=shape, dtype=np.int8)
        raise InputError(f"the random agent cannot sample uniformly from the action space {space}")
