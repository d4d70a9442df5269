"""The table of a benchmark's results: a row for each task, agent, training seed and episode."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from slicecosim.analysis.training import compute_training_means
from slicecosim.benchmark.plan import Entry
from slicecosim.benchmark.protocol import TASKS, VERSION
from slicecosim.storage.tables import ResultTables

RESULTS_FILE = "results.parquet"
SHIPPED_RESULTS = Path(__file__).with_name(RESULTS_FILE)
"""From `slicecosim benchmark agent=all`."""
_TOLERANCE = 0.01  # another CPU's exp and log may change a few packets


def collect_records(output_directory: Path, entries: Iterable[Entry], mode: str) -> pd.DataFrame:
    """Return the rows of the finished `entries`."""
    frames = [
        _read_entry(output_directory / entry.point.name, entry).assign(version=VERSION, mode=mode)
        for entry in entries
        if (output_directory / entry.point.name).is_dir()
    ]
    columns = ["task", "agent", "seed", "episode", "value"]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)


def select_shipped_records(check: pd.DataFrame) -> pd.DataFrame:
    """Return the shipped rows of this protocol, for the tasks that `check` reproduces."""
    shipped = pd.read_parquet(SHIPPED_RESULTS)
    shipped = shipped[(shipped["version"] == VERSION) & (shipped["mode"] == "full")]
    pairs = check.merge(shipped, on=["task", "agent", "seed", "episode"])
    matches = np.isclose(pairs["value_x"].astype(float), pairs["value_y"], rtol=_TOLERANCE)
    return shipped[shipped["task"].isin(set(pairs["task"]) - set(pairs["task"][~matches]))]


def _read_entry(run_directory: Path, entry: Entry) -> pd.DataFrame:
    tables = ResultTables(run_directory)
    episodes, agents = tables.episodes, tables.agents
    training = compute_training_means(tables.training).reindex(
        index=[entry.agent], columns=["sla_cost", "deadline_miss"]
    )
    counts = agents.reindex(columns=["train_steps", "tuning_steps", "train_seconds"]).sum()
    return episodes.filter(
        regex=r"^(episode$|deadline_miss\.|sla_status\.|dedicated_ratio$)"
    ).assign(
        task=entry.task,
        agent=entry.agent,
        seed=entry.seed,
        value=episodes[TASKS[entry.task].metric],
        steps=int(counts["train_steps"] + counts["tuning_steps"]),
        train_seconds=float(counts["train_seconds"]),
        **{f"training_{name}": float(value) for name, value in training.iloc[0].items()},
    )
