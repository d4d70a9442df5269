"""The benchmark's page: a leaderboard, and a table for each task."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from slicecosim.analysis.sla import SlaResult, find_sla_columns
from slicecosim.analysis.statistics import Estimate
from slicecosim.benchmark.protocol import QUICK_EPISODES, TASKS, VERSION, Mode
from slicecosim.benchmark.scores import TaskScores, estimate_overall_score
from slicecosim.report.page import Page
from slicecosim.report.table import Cell, Table, format_cell

_REFERENCE = "lookahead"
_LEADERBOARD_CAPTION = (
    "A score is the agent's result over that of the task's best rule, inverted for a cost: 1 is a "
    "tie. IQM is the interquartile mean over the agent's tasks and training seeds, with a 95% "
    f"bootstrap interval. Agents that fit more tasks come first. {_REFERENCE} knows the future, "
    "and does not compete."
)
_TASK_CAPTION = (
    "95% intervals are over the training seeds, or with one seed over the episodes. The gain over "
    "the best rule is paired. Each slice has its deadline_miss and SLA status. Training means "
    "include exploration."
)


def create_benchmark_page(records: pd.DataFrame, mode: Mode, notes: Sequence[str]) -> Page:
    """`records` has the column `source`, which says whether a row is shipped."""
    by_task = {
        name: rows.dropna(axis=1, how="all")
        for name in TASKS
        if not (rows := records[records["task"] == name]).empty
    }
    scores = {name: TaskScores(TASKS[name], rows) for name, rows in by_task.items()}
    label = (
        f"Quick mode, not a result to publish: one training seed, a quarter of the step budget "
        f"and {QUICK_EPISODES} episodes. Shipped agents had the full budget."
        if mode == "quick"
        else f"Benchmark protocol {VERSION}."
    )
    return Page(
        "benchmark (quick mode)" if mode == "quick" else "benchmark",
        f"protocol {VERSION} · {mode} mode",
        " ".join([label, *notes]),
        [_create_leaderboard({name: task for name, task in scores.items() if task.best_rule})],
        details=[_create_task_table(name, scores[name], rows) for name, rows in by_task.items()],
    )


def _create_leaderboard(scores: dict[str, TaskScores]) -> Table:
    ranked: list[tuple[tuple[bool, int, float], list[Cell]]] = []
    for agent in dict.fromkeys(agent for task in scores.values() for agent in task.values):
        tasks = [task for task in scores.values() if agent in task.values]
        overall = estimate_overall_score(tasks, agent)
        by_task: list[Cell] = [
            round(task.compute_mean_score(agent), 3) if agent in task.values else ""
            for task in scores.values()
        ]
        ranked.append(
            ((agent == _REFERENCE, -len(tasks), -overall.mean), [agent, overall, *by_task])
        )
    rows = [row for _, row in sorted(ranked, key=lambda item: item[0])]
    return Table("Leaderboard", ["agent", "IQM", *scores], rows, _LEADERBOARD_CAPTION)


def _create_task_table(name: str, scores: TaskScores, records: pd.DataFrame) -> Table:
    slice_columns = find_sla_columns(records)
    means = [
        column
        for column in ("dedicated_ratio", "training_sla_cost", "training_deadline_miss", "steps")
        if column in records and records[column].any()
    ]
    rows: list[list[Cell]] = []
    for agent in scores.values:
        agent_records = records[records["agent"] == agent]
        slas = [
            _format_sla(agent_records, slice_name, column)
            for slice_name, column in slice_columns.items()
        ]
        rows.append(
            [
                agent,
                agent_records["source"].iloc[0],
                len(scores.values[agent]),
                scores.estimate_mean(agent),
                scores.estimate_improvement(agent),
                *slas,
                *agent_records[means].mean(),
            ]
        )
    gain = f"gain over {scores.best_rule or 'the best rule'} (%)"
    columns = ["agent", "source", "seeds", scores.task.metric, gain, *slice_columns, *means]
    return Table(f"Task {name}", columns, rows, _TASK_CAPTION)


def _format_sla(records: pd.DataFrame, slice_name: str, column: str) -> str:
    *_, missed_count, packet_count = np.stack(records[column].tolist()).sum(axis=0)
    deadline_miss = missed_count / packet_count if packet_count else math.nan
    # Every seed has the same traffic, so only one seed's packets count towards the bound.
    rows = records.drop_duplicates("episode")[column]
    status = SlaResult.from_rows("", slice_name, rows, Estimate(deadline_miss)).status
    return f"{format_cell(float(f'{deadline_miss:.2g}'))} {status or ''}".strip()
