"""From a split of the PRBs among the slices to an action of `qos`, in any of its spaces."""

from typing import Any

import numpy as np

from slicecosim.agents.protocol import Array, Task
from slicecosim.envs.spaces import create_unflattener

_RATIO_CONTROLS = ("min_ratio", "dedicated_ratio", "max_ratio")


class SplitEncoder:
    """A split has a fraction for each slice along its last axis; all zeros means no slicing."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self.is_per_cell = task.settings["control"] == "cell"
        splits = task.constants.get("splits")
        self.splits = None if splits is None else splits.reshape(-1, len(task.slice_names))
        """Of the discrete actions."""
        self._unflatten = create_unflattener(task.action_space)
        self.controls = list(getattr(task.action_space, "spaces", ()))
        """The parts of a direct action."""
        self.can_limit = task.settings["action"] == "continuous" or "max_ratio" in self.controls
        directions = task.constants["directions"].reshape(-1, 2)
        self._is_contended = directions @ (directions.sum(axis=0) > 1) > 0

    def normalize_demands(self, demands: Array) -> Array:
        """Return a split of all PRBs. A slice that is alone in its direction would waste a part."""
        demands = demands * self._is_contended
        splits: Array = demands / np.maximum(demands.sum(axis=-1, keepdims=True), 1e-9)
        return splits

    def encode_splits(self, splits: Array, limits: Array | None = None) -> Any:
        """`splits` is by replica, cell and slice; one cell stands for all.

        `limits` are max ratios as fractions, with the same axes. They need `can_limit`.
        """
        actions = self.expand_actions(self.select_nearest(splits, limits))
        if self._unflatten and limits is not None:
            actions["max_ratio"][:] = 100 * limits
        return actions

    def select_nearest(self, splits: Array, limits: Array | None = None) -> Array:
        """Return one cell's action for each split; with `action=direct`, the split itself."""
        if self._unflatten:
            return splits
        if self.splits is None:
            spare = 1 if limits is None else (limits - splits) / np.maximum(1 - splits, 1e-9)
            ratios = {
                "dedicated_ratio": np.zeros_like(splits),
                "min_ratio": splits,
                "max_ratio": np.broadcast_to(spare, splits.shape).clip(0, 1),
            }
            return np.stack([2 * ratios[name] - 1 for name in self._task.action_names], axis=-1)
        distances = ((splits[..., None, :] - self.splits) ** 2).sum(axis=-1)
        distances[splits.any(axis=-1), self._task.action_names.index("unsliced")] = np.inf
        actions: Array = distances.argmin(axis=-1)
        return actions

    def expand_actions(self, cell_actions: Array) -> Any:
        """Return the environment's actions for results of `select_nearest` by replica and cell."""
        row_count = len(cell_actions)
        if not self._unflatten:
            shape = row_count, *(self._task.action_space.shape or ())
            return np.broadcast_to(cell_actions, shape) if self.is_per_cell else cell_actions[:, 0]
        actions = self._unflatten(np.tile(self._task.constants["default_action"], (row_count, 1)))
        if control := next((name for name in _RATIO_CONTROLS if name in actions), None):
            np.copyto(
                actions[control], 100 * cell_actions, where=cell_actions.any(-1, keepdims=True)
            )
        return actions
