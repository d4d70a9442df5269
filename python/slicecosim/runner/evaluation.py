"""Evaluation of a trained agent, into its parts of the run's tables."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from slicecosim.config.resolution import Config
from slicecosim.files import write_atomically
from slicecosim.runner.agent_set import AgentSet
from slicecosim.runner.invalid_actions import InvalidActionCounter
from slicecosim.runner.network_tables import extract_network_tables
from slicecosim.runner.progress import Progress
from slicecosim.runner.rollout import Step, roll_out
from slicecosim.runner.seeds import RunSeeds
from slicecosim.runner.step_blocks import StepBuffer
from slicecosim.runner.step_table import StepTable, create_kpi_table, create_transition_table
from slicecosim.runner.trend import Trend
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.storage.parts import write_part
from slicecosim.storage.run_directory import get_part_path


class Evaluator:
    def __init__(
        self, config: Config, agents: AgentSet, progress: Progress, run_directory: Path
    ) -> None:
        self._config = config
        self._agents = agents
        self._progress = progress
        self._run_directory = run_directory

    def evaluate_agent(self, name: str) -> None:
        """The part `episodes` is written last, and marks the agent as finished."""
        config = self._config
        seeds = RunSeeds(config.run.evaluation_root).get_evaluation_seeds(config.run.episodes)
        mean_trend, first_trend = Trend(config.evaluation), Trend(config.evaluation)
        with contextlib.ExitStack() as stack:
            tables = self._open_step_tables(name, stack)

            def record_block(block: Step) -> None:
                for table in tables:
                    table.add_block(block)
                mean_trend.add_block(block.kpis, block.running, block.number - 1)
                if block.episodes[0, 0] == 0 and config.scenario.charts.slice_kpis:
                    first_trend.add_block(block.kpis[:, :1], block.running[:, :1], block.number - 1)

            traced = config.evaluation.with_settings({"trace": config.values.get("trace") or None})
            episodes = self._run_episodes(name, traced, seeds, record_block)
        means, firsts = mean_trend.compute_columns(), first_trend.compute_columns()
        scopes = ["all episodes"] * len(means["step"]) + ["first episode"] * len(firsts["step"])
        trends = {key: np.append(means[key], firsts[key]) for key in means}
        write_part(self._run_directory, name, "trends", {"over": scopes} | trends)
        for table, columns in extract_network_tables(
            episodes, config.evaluation.slice_names
        ).items():
            write_part(self._run_directory, name, table, columns)
        if config.comparison is not config.evaluation:
            compared = self._run_episodes(name, config.comparison, seeds)
            extract_network_tables(compared, config.evaluation.slice_names)
            write_part(self._run_directory, name, "episodes_at_train_fidelity", compared)
        write_part(self._run_directory, name, "episodes", episodes)

    def score_baseline(self, name: str) -> None:
        """Run the tuning episodes, on which the strongest baseline is selected."""
        config, metric = self._config, self._config.objective.metric
        has_metric = metric in config.comparison.metric_names
        scenario_info = config.comparison if has_metric else config.evaluation
        seeds = RunSeeds(config.run.seed).get_tuning_seeds(config.run.episodes)
        episodes = self._run_episodes(name, scenario_info, seeds, stage="score")
        columns = {key: episodes[key] for key in ("episode", metric)}
        write_part(self._run_directory, name, "tuning_episodes", columns)

    def _open_step_tables(self, name: str, stack: contextlib.ExitStack) -> list[StepTable]:
        def open_part(table: str) -> Path:
            return stack.enter_context(
                write_atomically(get_part_path(self._run_directory, name, table))
            )

        tables = [create_kpi_table(open_part("steps"), name, self._config.evaluation.kpi_names)]
        if self._config.run.transitions and self._has_run_spaces(name):
            tables.append(create_transition_table(open_part("transitions"), name))
        return [stack.enter_context(contextlib.closing(table)) for table in tables]

    def _has_run_spaces(self, name: str) -> bool:
        """A rule with other spaces, as under a user's MDP, would not fit the transition table."""
        run_info = self._config.evaluation
        agent_info = self._agents.apply_agent_settings(name, run_info)
        return (
            agent_info.observation_space == run_info.observation_space
            and agent_info.action_space == run_info.action_space
        )

    def _run_episodes(
        self,
        name: str,
        scenario_info: ScenarioInfo,
        seeds: list[int],
        record_block: Callable[[Step], None] = lambda block: None,
        stage: str = "evaluate",
    ) -> dict[str, Any]:
        """Return the columns of a table with a row for each episode."""
        scenario_info = self._agents.apply_agent_settings(name, scenario_info)
        fidelity = scenario_info.values.get("fidelity")
        label = f"{stage} {name} at {fidelity}" if fidelity else f"{stage} {name}"
        advance = self._progress.begin_stage(label, scenario_info.steps * len(seeds) or None)
        invalid_actions = InvalidActionCounter(scenario_info, len(seeds))

        def on_block(block: Step) -> None:
            invalid_actions.add_block(block)
            record_block(block)

        buffer = StepBuffer(on_block, self._config.run.transitions)

        def on_step(step: Step) -> None:
            advance(len(step.episodes))
            buffer.add_step(step)

        summaries = roll_out(scenario_info, self._agents.get_agent(name), seeds, on_step)
        buffer.flush()
        metrics = {
            key: [summary["metrics"].get(key, np.nan) for summary in summaries]
            for key in scenario_info.metric_names
        }
        arrays = {
            key: [summary["arrays"].get(key) for summary in summaries]
            for key in summaries[0]["arrays"]
        }
        return (
            {"episode": np.arange(len(seeds))}
            | metrics
            | invalid_actions.compute_columns()
            | arrays
        )
