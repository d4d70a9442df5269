"""For each episode, the fraction of steps whose action was clipped or forbidden by the mask."""

from collections.abc import Callable

import numpy as np
from gymnasium import spaces

from slicecosim.envs.spaces import get_choice_counts, list_leaf_spaces
from slicecosim.runner.rollout import Step
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

# Bounds are float32, so a float64 action that equals its nominal bound can exceed the stored one.
_RELATIVE_TOLERANCE = float(np.finfo(np.float32).eps)


class InvalidActionCounter:
    """Counts the steps after the warm-up."""

    def __init__(self, scenario_info: ScenarioInfo, episode_count: int) -> None:
        space = scenario_info.action_space
        choice_counts = get_choice_counts(space)
        self._warmup_steps = scenario_info.warmup_steps
        self._detectors: dict[str, Callable[[Array, Step], Array]] = {}
        if boxes := [leaf for leaf in list_leaf_spaces(space) if isinstance(leaf, spaces.Box)]:
            self._detectors["clipped_action_fraction"] = self._find_clipped
            self._continuous_columns = _select_columns(choice_counts == 0)
            low = np.concatenate([box.low.ravel() for box in boxes], dtype=float)
            high = np.concatenate([box.high.ravel() for box in boxes], dtype=float)
            self._low = low - abs(low) * _RELATIVE_TOLERANCE
            self._high = high + abs(high) * _RELATIVE_TOLERANCE
        if scenario_info.masked and choice_counts.any():
            self._detectors["masked_action_fraction"] = self._find_masked
            self._discrete_columns = _select_columns(choice_counts > 0)
            self._mask_offsets = (choice_counts.cumsum() - choice_counts)[choice_counts > 0]
        self._step_counts = np.zeros(episode_count, np.int64)
        self._invalid_counts = {column: self._step_counts.copy() for column in self._detectors}

    def add_block(self, block: Step) -> None:
        """`block` is from a `StepBuffer`."""
        is_counted = block.running & (block.number > self._warmup_steps)[:, None]
        actions = block.requested_actions.reshape(is_counted.size, -1)
        episodes = block.episodes[0]
        for column, find_invalid in self._detectors.items():
            is_invalid = find_invalid(actions, block).reshape(is_counted.shape)
            self._invalid_counts[column][episodes] += (is_invalid & is_counted).sum(axis=0)
        self._step_counts[episodes] += is_counted.sum(axis=0)

    def compute_columns(self) -> dict[str, Array]:
        """Return the fractions by column name; NaN for an episode that ended in the warm-up."""
        with np.errstate(invalid="ignore"):
            return {key: counts / self._step_counts for key, counts in self._invalid_counts.items()}

    def _find_clipped(self, actions: Array, step: Step) -> Array:
        values = actions[:, self._continuous_columns]
        return np.asarray(((values < self._low) | (values > self._high)).any(axis=1))

    def _find_masked(self, actions: Array, step: Step) -> Array:
        assert step.masks is not None
        rows = np.arange(len(actions))[:, None]
        choices = actions[:, self._discrete_columns].astype(int)
        masks = step.masks.reshape(len(actions), -1)
        return np.asarray(~masks[rows, choices + self._mask_offsets].all(axis=1))


def _select_columns(is_selected: Array) -> Array | slice:
    return slice(None) if is_selected.all() else is_selected  # a slice does not copy
