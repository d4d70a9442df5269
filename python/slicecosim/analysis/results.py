"""The results of a run, computed from its directory alone."""

import dataclasses
import functools
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from slicecosim.analysis.comparison import Comparison, index_episodes
from slicecosim.analysis.statistics import to_optional
from slicecosim.config.resolution import Config
from slicecosim.errors import InputError
from slicecosim.registry import get_scenario
from slicecosim.storage.tables import ResultTables

type Plots = Mapping[str, Callable[[Any], Any]]

NETWORK_METRICS = (
    *("throughput_mbps", "prb_use", "delay_p50_ms", "delay_p99_ms", "delay_p999_ms"),
    *("delay_p99999_ms", "packet_loss", "deadline_miss"),
)
ACTION_METRICS = {
    "clipped_action_fraction": "Fraction of actions that were clipped to the action space's bounds",
    "masked_action_fraction": "Fraction of actions that the action mask did not allow",
}
"""Measured by the evaluation loop, not by the simulator."""
_RAN_METRIC_PREFIXES = (*NETWORK_METRICS, "offered_mbps", "delay_ms", "handovers", "packets_")
_MAX_HEADLINE_METRICS = 6
_COUNT_COLUMNS = ("train_steps", "tuning_steps", "epochs")


def describe_run(config: Config) -> dict[str, Any]:
    """Return the content of `description.json`: all that a report needs besides the tables."""
    scenario_info, objective, spec = config.evaluation, config.objective, config.scenario
    values = config.values
    settings = {key: setting for key, setting in config.settings.items() if key != "out"}
    metrics = {
        metric.name: {
            "unit": metric.unit,
            "help": metric.help,
            "range": [to_optional(metric.low), to_optional(metric.high)]
            if metric.low < metric.high
            else [None, None],
        }
        for metric in scenario_info.metrics
    }
    return {
        "agents": list(config.run.agent),
        "slice_names": scenario_info.slice_names,
        "class_names": scenario_info.class_names,
        "charts": vars(spec.charts) | {"time_axis": spec.charts.time_axis(values)},
        "plots": list(spec.plots),
        "plugin": (values.get("plugin") or values["scenario"]) if spec.plugin else None,
        "steps": scenario_info.steps,
        "warmup_steps": scenario_info.warmup_steps,
        "ns3_version": scenario_info.ns3_version,
        "notes": config.notes,
        "input_curves": {
            key: dataset.preview
            for key, dataset in scenario_info.datasets.items()
            if dataset.preview
        },
        "bounds": {
            name: bound
            for name, bound in spec.bounds(scenario_info).items()
            if name != "reward" or "reward_function" not in values
        },
        "primary_metric": objective.metric,
        "lower_is_better": objective.lower_is_better,
        "rank_by_sla": spec.rank_by_sla
        and objective.lower_is_better
        and objective.metric == spec.primary_metric,
        "headline_metrics": _select_headline_metrics(config),
        "baselines": spec.baselines,
        "references": spec.references,
        "kpis": scenario_info.kpi_names,
        "metrics": metrics
        | {
            name: {"unit": "", "help": help_text, "range": [0, 1]}
            for name, help_text in ACTION_METRICS.items()
        },
        "settings": {key: dataclasses.asdict(setting) for key, setting in settings.items()},
    }


def _select_headline_metrics(config: Config) -> list[str]:
    available = config.evaluation.metric_names
    scenario_metrics = [
        name for name in available if "." not in name and not name.startswith(_RAN_METRIC_PREFIXES)
    ]
    spec = config.scenario
    requested = (
        [*filter(None, [spec.primary_metric]), *spec.metrics]
        if spec.metrics
        else scenario_metrics[:_MAX_HEADLINE_METRICS]
    )
    names = dict.fromkeys([config.objective.metric, *requested])
    return [name for name in names if name in available]


def select_outcome_metrics(comparison: Comparison) -> list[str]:
    """Return the headline metrics, primary first, and the nonzero action fractions."""
    headline = comparison.select_metrics(comparison.description["headline_metrics"])
    return headline + comparison.select_nonzero_metrics(list(ACTION_METRICS))


class Results:
    """A run's statistics. No code that the directory names is executed.

    Args:
        directory: The run directory.
        plots: The scenario's `ScenarioSpec.plots`; by default those of the built-in or installed
            scenario with the stored name.

    Raises:
        InputError: `directory` is not a run directory, or no agent has finished.
    """

    def __init__(self, directory: Path, plots: Plots | None = None) -> None:
        self.directory = directory
        self.tables = ResultTables(directory)
        self.description = self.tables.description
        self.values = {
            key: setting["value"] for key, setting in self.description["settings"].items()
        }
        self._plots = plots
        finished = set(self.tables.episodes["agent"])
        self.agents: list[str] = [name for name in self.description["agents"] if name in finished]
        if not self.agents:
            raise InputError(f"{directory}: no agent has finished its evaluation")

    @property
    def plots(self) -> Plots:
        return get_scenario(self.values["scenario"]).plots if self._plots is None else self._plots

    @functools.cached_property
    def comparison(self) -> Comparison:
        return self._create_comparison(self.tables.episodes)

    @functools.cached_property
    def train_fidelity_comparison(self) -> Comparison:
        """Has no agents and no metrics if training and evaluation use the same fidelity."""
        return self._create_comparison(self.tables.episodes_at_train_fidelity)

    @functools.cached_property
    def bounds(self) -> dict[str, float]:
        """By metric, the scenario spec's bounds and the means of the metrics `NAME_bound`."""
        means = self.select_episodes(self.agents[0]).filter(regex="_bound$").mean().dropna()
        return dict(self.description["bounds"]) | {
            str(key).removesuffix("_bound"): value
            for key, value in means.items()
            if key != "reward_bound" or "reward_function" not in self.values
        }

    @functools.cached_property
    def versus(self) -> str:
        """The baseline that the other agents are compared with."""
        tuning_episodes = index_episodes(self.tables.tuning_episodes)
        return self.comparison.select_baseline(self.values["versus"], tuning_episodes)

    @property
    def train_seconds(self) -> dict[str, float]:
        return {row["agent"]: row["train_seconds"] for row in self.tables.agents.to_dict("records")}

    def select_episodes(self, agent: str) -> pd.DataFrame:
        return self.tables.episodes[self.tables.episodes["agent"] == agent]

    def create_summary(self) -> dict[str, Any]:
        """Return the content of `summary.json`."""
        values = self.values
        return {
            "scenario": values["scenario"],
            "preset": values.get("preset", "default"),
            "fidelity": values.get("fidelity"),
            "train_fidelity": values["train_fidelity"],
            "seed": values["seed"],
            "primary_metric": self.comparison.primary_metric,
            "lower_is_better": self.comparison.lower_is_better,
            "ranking": self.comparison.rank_agents(),
            "versus": self.versus,
            "bounds": self.bounds,
            "agents": {name: self._summarize_agent(name) for name in self.agents},
            "learners": {
                row["agent"]: _summarize_learner(row)
                for row in self.tables.agents.to_dict("records")
            },
        }

    def _create_comparison(self, episodes: pd.DataFrame) -> Comparison:
        """With the agents in the run's order; the parts of an interrupted run sort by name."""
        agent_indices = {name: index for index, name in enumerate(self.agents)}
        ordered = episodes[episodes["agent"].isin(self.agents)].sort_values(
            "agent", key=lambda names: names.map(agent_indices), kind="stable"
        )
        return Comparison(index_episodes(ordered), self.description)

    def _summarize_agent(self, agent: str) -> dict[str, Any]:
        comparison = self.comparison
        compared = [] if agent == self.versus else self.description["headline_metrics"]
        return {
            "train_seconds": self.train_seconds.get(agent, 0.0),
            "metrics": _summarize_metrics(comparison, agent),
            "train_fidelity_metrics": _summarize_metrics(self.train_fidelity_comparison, agent),
            "differences": {
                name: comparison.compute_difference(agent, self.versus, name).to_json()
                for name in compared
            },
            "slas": {sla.slice_name: sla.to_json() for sla in comparison.evaluate_slas(agent)},
        }


def _summarize_metrics(comparison: Comparison, agent: str) -> dict[str, Any]:
    estimates = {name: comparison.compute_mean(agent, name) for name in comparison.metric_names}
    return {
        name: estimate.to_json()
        for name, estimate in estimates.items()
        if name not in ACTION_METRICS or estimate.mean > 0
    }


def _summarize_learner(row: Mapping[Any, Any]) -> dict[str, Any]:
    counts = {name: None if pd.isna(row.get(name)) else int(row[name]) for name in _COUNT_COLUMNS}
    text = row.get("hyperparameters")
    hyperparameters = json.loads(text, parse_constant=str) if isinstance(text, str) else None
    return counts | {"hyperparameters": hyperparameters}
