"""Rule-based agents that set the slices' PRB ratios in `qos`, in every action space."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.protocol import Array, Info, Task, Training
from slicecosim.agents.tuned_rule import count_budget_episodes, search_unit_cube
from slicecosim.scenarios.qos.splits import SplitEncoder


class _SplitAgent:
    """The base of agents that express their policy as a split of the PRBs among the slices."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._encoder = SplitEncoder(task)
        self._slice_count = len(task.slice_names)


class UnslicedAgent(_SplitAgent):
    """Sets no guarantee and no limit, so that all users compete for all PRBs."""

    def act(self, observations: Array, info: Info) -> Any:
        return self._encoder.encode_splits(np.zeros((len(observations), 1, self._slice_count)))


class ProportionalAgent(_SplitAgent):
    """Splits the PRBs in proportion to each slice's PRB demand in the previous period."""

    def act(self, observations: Array, info: Info) -> Any:
        if self._encoder.is_per_cell:
            demands = observations[..., self._task.feature_names.index("prb_demand")]
        else:
            columns = [info[f"prb_demand.{name}"] for name in self._task.slice_names]
            demands = np.stack(columns, axis=1)[:, None]
        return self._encoder.encode_splits(self._encoder.normalize_demands(demands))


class StaticAgent(_SplitAgent):
    """Repeats the best constant action, found on the tuning episodes."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._actions = self._encoder.select_nearest(np.zeros((1, self._slice_count)))
        is_network_wide = not self._encoder.is_per_cell and task.settings["action"] != "direct"
        self._checkpoint_task = (
            task if is_network_wide else f"qos with {self._slice_count} slices in each cell"
        )

    def act(self, observations: Array, info: Info) -> Any:
        rows = self._actions.repeat(len(observations) // len(self._actions), axis=0)
        return self._encoder.expand_actions(rows[:, None])

    def learn(self, training: Training) -> None:
        def score_actions(actions: Array, episode_count: int) -> Array:
            self._actions = actions
            return training.score(self, len(actions), episode_count)

        if (splits := self._encoder.splits) is not None:
            self._actions = self._eliminate_actions(len(splits), score_actions)
            return
        start = [0.5 / self._slice_count] * self._slice_count
        start += [1] * self._slice_count * (self._task.settings["action"] == "continuous")
        best = search_unit_cube(
            self._task,
            np.sqrt(start),
            lambda points, count: score_actions(self._decode_points(points), count),
        )
        self._actions = self._decode_points(best)

    def save(self, directory: Path) -> None:
        save_checkpoint(directory, self._checkpoint_task, {"action": self._actions}, {})

    def load(self, directory: Path) -> None:
        self._actions = load_checkpoint(directory, self._checkpoint_task)[0]["action"]

    def _eliminate_actions(self, action_count: int, score: Callable[[Array, int], Array]) -> Array:
        """Successive halving, with 1, 4 and 16 episodes for each remaining action."""
        budget = count_budget_episodes(self._task, default=action_count + 140)
        actions = np.arange(action_count)
        if action_count > budget and budget:
            actions = np.random.default_rng(self._task.seed).permutation(actions)[:budget]
        for episode_count, rounds_left in ((1, 1), (4, 2), (16, 1)):
            if (count := min(len(actions), budget // rounds_left // episode_count)) > 1:
                actions = actions[np.argsort(-score(actions[:count], episode_count), kind="stable")]
                budget -= count * episode_count
        return actions[:1]

    def _decode_points(self, points: Array) -> Array:
        """A point has the square roots of the min ratios, and then of any max ratios."""
        splits, limits = np.hsplit(points**2, [self._slice_count])
        return self._encoder.select_nearest(splits, limits if limits.size else None)
