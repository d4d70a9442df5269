"""The argument of an agent's `learn`."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, SupportsFloat

import numpy as np

from slicecosim.agents import Agent
from slicecosim.config.objective import Objective
from slicecosim.envs.external import create_vector_env
from slicecosim.errors import InputError
from slicecosim.runner.learner_log import LearnerLog
from slicecosim.runner.progress import Progress
from slicecosim.runner.rollout import Step, roll_out
from slicecosim.runner.seeds import RunSeeds
from slicecosim.runner.training_envs import TrainingEnvs
from slicecosim.runner.trend import Trend
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

type Observer = Callable[[int, Mapping[str, float]], None]
"""Receives an increasing count, and recent means of KPIs and `learner.` metrics or `validation`."""

_REPORT_COUNT = 50
_ASSUMED_TRAIN_STEPS = 500_000


class BudgetExhausted(BaseException):
    """Ends `learn` at `step_budget`. A learner's `except Exception` does not catch it."""


class TrainingContext:
    """Implements `slicecosim.agents.Training`, which documents the methods that learners call."""

    def __init__(
        self,
        scenario_info: ScenarioInfo,
        seeds: RunSeeds,
        objective: Objective,
        progress: Progress,
        agent_name: str,
        snapshot_directory: Path,
        step_budget: int | None = None,
    ) -> None:
        self._step_budget = step_budget or math.inf
        self.folder = snapshot_directory
        self.observer: Observer | None = None
        self.scores: list[float] = []
        """The arguments of `validated`."""
        self.train_steps = 0
        """Transitions simulated by `envs`, over all replicas."""
        self.tuning_steps = 0
        """Transitions simulated by `score` and `score_by`."""
        self._curve = Trend(scenario_info)
        self._recent = Trend(scenario_info)
        self._log = LearnerLog()
        self._scenario_info = scenario_info
        self._seeds = seeds
        self._objective = objective
        self._progress = progress
        self._agent_name = agent_name
        self._exit_stack = ExitStack()
        self._env_count = 0
        self._start_time = time.perf_counter()

    def validated(self, score: float) -> None:
        self.scores.append(score)
        if self.observer:
            self.observer(len(self.scores), {"validation": score})

    def log(self, values: Mapping[str, SupportsFloat]) -> None:
        self._log.add(values, self._curve.steps)
        if self.observer and not self._env_count:
            self.observer(self._log.call_count, self._log.pop_recent_means())

    def envs(self, replicas: int, steps: int | None = None) -> TrainingEnvs:
        advance = self._progress.begin_stage(f"train {self._agent_name}", steps)
        envs = create_vector_env(
            self._scenario_info, replicas, self._seeds.get_training_seed(self._env_count)
        )
        interval = max(1, (steps or _ASSUMED_TRAIN_STEPS) // replicas // _REPORT_COUNT)

        def record_kpis(kpis: Array) -> None:
            if self.train_steps + self.tuning_steps >= self._step_budget:
                raise BudgetExhausted
            self._curve.add(kpis)
            self.train_steps += len(kpis)
            advance(replicas)
            if self.observer:
                self._notify_observer(self.observer, kpis, interval)

        self._env_count += 1
        return self._exit_stack.enter_context(closing(TrainingEnvs(envs, record_kpis)))

    def score(self, agent: Agent, candidates: int = 1, episodes: int = 8) -> Array:
        planned_steps = self._scenario_info.steps * candidates * episodes
        if self.train_steps + self.tuning_steps + planned_steps > self._step_budget:
            raise InputError(
                f"step_budget={self._step_budget}: {self._agent_name} has used "
                f"{self.train_steps + self.tuning_steps} steps, and needs {planned_steps} more"
            )
        return self.score_by(self._objective, agent, candidates, episodes)

    def score_by(
        self, objective: Objective, agent: Agent, candidates: int = 1, episodes: int = 8
    ) -> Array:
        """Like `score`, for any objective. An episode in which it is undefined scores -inf."""
        step_count = self._scenario_info.steps or None
        advance = self._progress.begin_stage(f"tune {self._agent_name}", step_count)

        def count_step(step: Step) -> None:
            advance(1)
            self.tuning_steps += int(np.count_nonzero(step.running))

        seeds = self._seeds.get_tuning_seeds(episodes) * candidates
        summaries = roll_out(self._scenario_info, agent, seeds, count_step)
        values = np.array(
            [summary["metrics"].get(objective.metric, np.nan) for summary in summaries]
        )
        scores = np.where(
            np.isnan(values), -np.inf, -values if objective.lower_is_better else values
        )
        means: Array = scores.reshape(candidates, episodes).mean(axis=1)
        return means

    def get_elapsed_seconds(self) -> float:
        """Return the wall-clock training time, including that before a resumption."""
        return time.perf_counter() - self._start_time

    def get_state(self) -> dict[str, Array]:
        return {
            **self._curve.get_state(),
            **self._log.get_state(),
            "counts": np.array([self._env_count, self.train_steps, self.tuning_steps]),
            "scores": np.array(self.scores, float),
            "elapsed_seconds": np.array([self.get_elapsed_seconds()]),
        }

    def set_state(self, state: Mapping[str, Array]) -> None:
        self._curve.set_state(state)
        self._log.set_state(state)
        self._env_count, self.train_steps, self.tuning_steps = state["counts"].tolist()
        self.scores = state["scores"].tolist()
        self._start_time = time.perf_counter() - state["elapsed_seconds"].item()

    def compute_curve(self) -> dict[str, Any]:
        """Return the columns of the training table; none if the learner recorded nothing."""
        columns: dict[str, Any] = self._log.compute_columns(self._curve.steps)
        if self._curve.steps:
            return self._curve.compute_columns() | columns
        if self.scores:
            columns = {"epoch": range(1, len(self.scores) + 1), "validation": self.scores} | columns
        row_count = max(map(len, columns.values()), default=0)
        return {
            name: [*column, *[None] * (row_count - len(column))] for name, column in columns.items()
        }

    def close(self) -> None:
        """Close the environments that `envs` returned."""
        self._exit_stack.close()

    def _notify_observer(self, observer: Observer, kpis: Array, interval: int) -> None:
        self._recent.add(kpis)
        if self._recent.steps == interval:
            means = self._recent.compute_overall_means() | self._log.pop_recent_means()
            observer(self.train_steps, means)
            self._recent = Trend(self._scenario_info)
