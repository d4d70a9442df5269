"""Means, paired differences, SLA results and the ranking of the agents of a run or a sweep."""

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slicecosim.analysis import statistics
from slicecosim.analysis.sla import SlaResult, SlaStatus, find_sla_columns
from slicecosim.analysis.statistics import Estimate


class RankKey(NamedTuple):
    """Sorts ascending. The SLA counts cover the SLAs of the highest priority."""

    missed_sla_count: int
    undecided_sla_count: int
    missing_episode_count: int
    signed_mean: float


def index_episodes(
    episodes: pd.DataFrame, cases: pd.Series | str = "", seeds: pd.Series | int = 0
) -> pd.DataFrame:
    """Index rows by case, seed and episode: rows with an equal index have the same traffic."""
    levels = {"case": cases, "seed": seeds, "episode": episodes.get("episode", 0)}
    return episodes.set_axis(pd.MultiIndex.from_frame(pd.DataFrame(levels, episodes.index)))


class Comparison:
    """Statistics of several agents over their common episodes.

    Args:
        episodes: The result of `index_episodes`.
        description: The content of `description.json`.
        sample_unit: The index level whose values are independent samples.
    """

    def __init__(
        self, episodes: pd.DataFrame, description: Mapping[str, Any], sample_unit: str = "episode"
    ) -> None:
        self.description = description
        self.sample_unit = sample_unit
        self.primary_metric: str = description["primary_metric"]
        self.lower_is_better: bool = description["lower_is_better"]
        self.agents: list[str] = list(episodes["agent"].unique())
        self.metric_names = [name for name in description["metrics"] if name in episodes]
        self._total_episode_count = episodes.index.nunique()
        self._episodes = _select_common_episodes(episodes)
        self._sla_columns = find_sla_columns(episodes)
        self._get_values = functools.cache(self._select_values)
        self._get_samples = functools.cache(lambda agent: self._aggregate(self._get_values(agent)))
        self.evaluate_slas = functools.cache(self._evaluate_slas)

    @property
    def competitors(self) -> list[str]:
        references = self.description["references"]
        return [agent for agent in self.agents if agent not in references] or self.agents

    @property
    def sample_count(self) -> int:
        return self._episodes.index.get_level_values(self.sample_unit).nunique()

    def select_metrics(self, names: Sequence[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if name in self.metric_names]

    def select_defined_metrics(self, names: Sequence[str]) -> list[str]:
        return [name for name in self.select_metrics(names) if self._episodes[name].notna().any()]

    def select_nonzero_metrics(self, names: Sequence[str]) -> list[str]:
        return [name for name in self.select_metrics(names) if (self._episodes[name] > 0).any()]

    def compute_mean(self, agent: str, metric: str) -> Estimate:
        """Return `agent`'s mean of `metric`, with the interval clipped to the metric's range."""
        estimate = statistics.compute_mean_ci(self._get_samples(agent)[metric])
        return self._clip_and_count(
            estimate, self._get_values(agent)[metric], *self._get_range(metric)
        )

    def compute_difference(self, agent: str, baseline: str, metric: str) -> Estimate:
        """Return `agent` minus `baseline`, over the episodes in which both have a value."""
        columns = [self._get_values(name)[metric] for name in (agent, baseline)]
        pairs = pd.concat(columns, axis=1, keys=["agent", "baseline"]).dropna()
        estimate = statistics.compute_paired_ci(*self._aggregate(pairs).to_numpy().T)
        low, high = self._get_range(metric)
        return self._clip_and_count(estimate, pairs["agent"], low - high, high - low)

    def select_top_priority_slas(self, agent: str) -> list[SlaResult]:
        """Return the SLAs that outrank the primary metric; none unless `rank_by_sla`."""
        if not self.description["rank_by_sla"]:
            return []
        slas = [sla for sla in self.evaluate_slas(agent) if not math.isnan(sla.target)]
        top_levels: dict[str, float] = {}
        for sla in slas:
            top_levels[sla.case] = min(sla.priority_level, top_levels.get(sla.case, math.inf))
        return [sla for sla in slas if sla.priority_level == top_levels[sla.case]]

    def compute_rank_key(self, agent: str) -> RankKey:
        statuses = [sla.status for sla in self.select_top_priority_slas(agent)]
        estimate = self.compute_mean(agent, self.primary_metric)
        signed_mean = estimate.mean if self.lower_is_better else -estimate.mean
        return RankKey(
            statuses.count(SlaStatus.MISSED),
            statuses.count(SlaStatus.TOO_FEW_PACKETS),
            estimate.total_episode_count - estimate.episode_count,
            math.inf if math.isnan(signed_mean) else signed_mean,
        )

    def rank_agents(self) -> list[str]:
        """Return the competitors, best first."""
        return sorted(self.competitors, key=self.compute_rank_key)

    def select_baseline(self, requested: str | None, tuning_episodes: pd.DataFrame) -> str:
        """Return `requested`, else the best baseline in `tuning_episodes`, else the first."""
        if requested in self.agents:
            return requested
        baselines = [name for name in self.description["baselines"] if name in self.agents]
        tuning = Comparison(tuning_episodes, self.description, self.sample_unit)
        scored = [name for name in baselines if name in tuning.agents]
        if scored and self.primary_metric in tuning.metric_names:
            return str(min(scored, key=tuning.compute_rank_key))
        return str(baselines[0]) if baselines else self.agents[-1]

    def _evaluate_slas(self, agent: str) -> list[SlaResult]:
        results = []
        episodes = self._episodes[self._episodes["agent"] == agent]
        for case, rows in episodes.groupby(level="case", sort=False):
            for slice_name, column in self._sla_columns.items():
                if (arrays := rows[column].dropna()).empty:
                    continue
                values = rows[[f"deadline_miss.{slice_name}"]]
                estimate = dataclasses.replace(
                    statistics.compute_mean_ci(self._aggregate(values)).clip_interval(0, 1),
                    episode_count=len(values.dropna()),
                    total_episode_count=len(values),
                )
                results.append(SlaResult.from_rows(str(case), slice_name, arrays, estimate))
        return results

    def _select_values(self, agent: str) -> pd.DataFrame:
        rows = self._episodes[self._episodes["agent"] == agent]
        values = rows.reindex(columns=list(self.description["metrics"])).to_numpy(float)
        finite = np.where(np.isfinite(values), values, np.nan)
        return pd.DataFrame(finite, rows.index, list(self.description["metrics"]))

    def _aggregate(self, values: pd.DataFrame) -> pd.DataFrame:
        return values.groupby(level=self.sample_unit).mean()

    def _get_range(self, metric: str) -> tuple[float, float]:
        low, high = self.description["metrics"][metric]["range"]
        return -math.inf if low is None else low, math.inf if high is None else high

    def _clip_and_count(
        self, estimate: Estimate, values: pd.Series, low: float, high: float
    ) -> Estimate:
        return dataclasses.replace(
            estimate.clip_interval(low, high),
            episode_count=int(values.count()),
            total_episode_count=self._total_episode_count,
        )


def _select_common_episodes(episodes: pd.DataFrame) -> pd.DataFrame:
    """A failed sweep point removes its episodes for every agent, unless no episode would remain."""
    agent_counts = episodes["agent"].groupby(level=["case", "seed", "episode"]).transform("size")
    is_common = agent_counts.to_numpy() == episodes["agent"].nunique()
    return episodes[is_common] if is_common.any() else episodes
