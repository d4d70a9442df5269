"""The tables with a row for every evaluation step, written incrementally."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from slicecosim.runner.rollout import Step
from slicecosim.simulator.tensors import Array
from slicecosim.storage.parts import add_agent_column


class StepTable:
    """`create_columns` receives the named `fields` of a block, with a row per transition."""

    def __init__(
        self,
        path: Path,
        agent: str,
        fields: Sequence[str],
        create_columns: Callable[..., dict[str, Any]],
    ) -> None:
        self._path = path
        self._agent = agent
        self._fields = fields
        self._create_columns = create_columns
        self._writer: pq.ParquetWriter | None = None

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()

    def add_block(self, block: Step) -> None:
        """`block` is from a `StepBuffer`."""
        running = block.running
        index = {
            "episode": block.episodes[running],
            "step": block.number.repeat(running.sum(axis=1)),
        }
        columns = self._create_columns(*(getattr(block, name)[running] for name in self._fields))
        table = add_agent_column(self._agent, index | columns)
        self._writer = self._writer or pq.ParquetWriter(
            self._path, table.schema, compression="zstd", use_dictionary=["agent"]
        )
        self._writer.write_table(table)


def create_kpi_table(path: Path, agent: str, kpi_names: Sequence[str]) -> StepTable:
    """Return a table of each step's time, applied action and KPIs."""

    def create_columns(time: Array, actions: Array, kpis: Array) -> dict[str, Any]:
        return {"time": time, "action": _to_column(actions)} | dict(
            zip(kpi_names, kpis.T, strict=True)
        )

    return StepTable(path, agent, ("time", "scenario_actions", "kpis"), create_columns)


def create_transition_table(path: Path, agent: str) -> StepTable:
    """Return a table of transitions, for offline learning."""
    names = ("observation", "action", "reward", "next_observation", "terminated", "truncated")
    fields = ("observations", "actions", "rewards", "next_observations", "terminated", "truncated")
    return StepTable(
        path, agent, fields, lambda *rows: dict(zip(names, map(_to_column, rows), strict=True))
    )


def _to_column(rows: Array) -> Any:
    """A row of several numbers becomes one flat list."""
    if rows.ndim == 1:
        return rows
    return pa.FixedSizeListArray.from_arrays(rows.ravel(), rows[0].size)
