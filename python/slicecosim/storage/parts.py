"""A run's tables, which are written agent by agent and joined at the end."""

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from slicecosim.files import write_atomically
from slicecosim.storage.run_directory import get_part_path

LEARNER_COLUMN_PREFIX = "learner."
"""Of the columns of `training` that `training.log` fills."""
_TABLES = (
    "agents",
    "training",
    "trends",
    "tuning_episodes",
    "episodes_at_train_fidelity",
    "episodes",
    "users",
    "cells",
    "packets",
    "slots",
    "steps",
    "transitions",
)


def add_agent_column(agent: str, columns: Mapping[str, Any]) -> pa.Table:
    """Return `columns` as a table whose first column is `agent`."""
    table = pa.table(dict(columns))
    return table.add_column(0, "agent", pa.repeat(agent, len(table)))


def write_part(run_directory: Path, agent: str, table: str, columns: Mapping[str, Any]) -> None:
    """Write one agent's rows of `table`."""
    with write_atomically(get_part_path(run_directory, agent, table)) as temporary_path:
        pq.write_table(add_agent_column(agent, columns), temporary_path, compression="zstd")


def join_parts(run_directory: Path, agents: Iterable[str]) -> None:
    """Concatenate the parts of each table, in the order of `agents`."""
    for table in _TABLES:
        paths = [
            path
            for agent in agents
            if (path := get_part_path(run_directory, agent, table)).exists()
        ]
        if paths:
            _concatenate_files(paths, run_directory / f"{table}.parquet")


def _concatenate_files(paths: list[Path], target: Path) -> None:
    """Copy one row group at a time, so that memory does not grow with the run."""
    schema = pa.unify_schemas(
        [pq.read_schema(path) for path in paths], promote_options="permissive"
    )
    with (
        write_atomically(target) as temporary_path,
        pq.ParquetWriter(
            temporary_path, schema, compression="zstd", use_dictionary=["agent", "slice"]
        ) as writer,
    ):
        for path in paths:
            with contextlib.closing(pq.ParquetFile(path)) as file:
                for group in map(file.read_row_group, range(file.num_row_groups)):
                    padded_group = pa.concat_tables(
                        [schema.empty_table(), group], promote_options="permissive"
                    )
                    writer.write_table(padded_group)
