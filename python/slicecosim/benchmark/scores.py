"""Scores relative to each task's best rule, and their interquartile mean over the tasks."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from slicecosim.analysis.statistics import Estimate, compute_interquartile_mean, compute_mean_ci
from slicecosim.benchmark.protocol import BenchmarkTask
from slicecosim.simulator.tensors import Array

_BOOTSTRAP_COUNT = 2000


class TaskScores:
    """`records` are those of one task, with the same episodes for every agent."""

    def __init__(self, task: BenchmarkTask, records: pd.DataFrame) -> None:
        self.task = task
        self.values: dict[str, Array] = {
            str(agent): rows.pivot(index="seed", columns="episode", values="value").to_numpy(float)
            for agent, rows in records.groupby("agent", sort=False)
        }
        """By agent, best first; each array is by training seed and episode."""
        self._sign = -1 if task.lower_is_better else 1
        self.values = dict(
            sorted(self.values.items(), key=lambda item: -self._sign * item[1].mean())
        )
        has_all_rules = self.values.keys() >= set(task.rules)
        self.best_rule = (
            next(name for name in self.values if name in task.rules) if has_all_rules else None
        )
        """None unless all the task's rules have results."""

    def estimate_mean(self, agent: str) -> Estimate:
        return _estimate_mean(self.values[agent])

    def estimate_improvement(self, agent: str) -> Estimate:
        """Return the paired gain over the best rule, in percent of that rule's mean."""
        if self.best_rule is None:
            return Estimate(math.nan)
        baseline = self.values[self.best_rule].mean(axis=0)
        gains = 100 * self._sign * (self.values[agent] - baseline) / abs(baseline.mean())
        return _estimate_mean(gains)

    def compute_mean_score(self, agent: str) -> float:
        """Return the score of the mean over the seeds; the mean of their scores is biased up."""
        return float((self.compute_scores(agent) ** self._sign).mean() ** self._sign)

    def compute_scores(self, agent: str, episodes: Array | slice = slice(None)) -> Array:
        """Return a score for each training seed: 1 ties the best rule, and 2 is twice as good."""
        assert self.best_rule
        ratios: Array = (
            self.values[agent][:, episodes].mean(axis=1)
            / self.values[self.best_rule][:, episodes].mean()
        )
        return ratios**self._sign


def estimate_overall_score(tasks: Sequence[TaskScores], agent: str) -> Estimate:
    """Return the interquartile mean of the scores, with a stratified bootstrap interval.

    As in Agarwal et al. (NeurIPS 2021), seeds are resampled in each task; here episodes are too.
    A task weighs the same whatever its number of seeds.
    """
    rng = np.random.default_rng(0)
    sample_count = math.lcm(4, *(len(task.values[agent]) for task in tasks))

    def compute_mean(scores: list[Array]) -> float:
        return compute_interquartile_mean(
            [rows.repeat(sample_count // len(rows)) for rows in scores]
        )

    def resample_scores(task: TaskScores) -> Array:
        seeds, episodes = (
            rng.choice(np.arange(count), (count,)) for count in task.values[agent].shape
        )
        scores: Array = task.compute_scores(agent, episodes)[seeds]
        return scores

    means = [compute_mean(list(map(resample_scores, tasks))) for _ in range(_BOOTSTRAP_COUNT)]
    low, high = np.quantile(means, [0.025, 0.975]).tolist()
    return Estimate(compute_mean([task.compute_scores(agent) for task in tasks]), low, high)


def _estimate_mean(values: Array) -> Estimate:
    """Over the training seeds if there are several, and otherwise over the episodes."""
    return compute_mean_ci(values.mean(axis=1) if len(values) > 1 else values[0])
