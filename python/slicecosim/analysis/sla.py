"""Whether a slice's deadline miss fraction is within its target."""

import enum
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from slicecosim.analysis.statistics import Estimate, compute_binomial_bounds, to_optional

_COLUMN_PREFIX = "sla_status."


class SlaStatus(enum.StrEnum):
    MET = "met"
    TOO_FEW_PACKETS = "too few packets"
    MISSED = "missed"


@dataclass(frozen=True)
class SlaResult:
    """One agent's result for one slice."""

    case: str
    slice_name: str
    budget_ms: float
    """Infinite if the slice has no delay budget."""
    target: float
    """The maximum deadline miss fraction; NaN if the slice has none."""
    priority_level: float
    """A lower level is a higher priority."""
    packet_count: int
    """Packets whose outcome is known, summed over the episodes."""
    deadline_miss: Estimate

    @classmethod
    def from_rows(
        cls, case: str, slice_name: str, rows: pd.Series, deadline_miss: Estimate
    ) -> SlaResult:
        """`rows` holds the simulator's SLA array of each episode."""
        budgets, targets, levels, _, packet_counts = np.stack(rows.tolist()).T.tolist()
        packet_count = int(sum(packet_counts))
        return cls(case, slice_name, budgets[0], targets[0], levels[0], packet_count, deadline_miss)

    @property
    def status(self) -> SlaStatus | None:
        if math.isnan(self.target):
            return None
        lower, upper = compute_binomial_bounds(self.deadline_miss.mean, self.packet_count)
        if upper <= self.target:
            return SlaStatus.MET
        return SlaStatus.MISSED if lower > self.target else SlaStatus.TOO_FEW_PACKETS

    def to_json(self) -> dict[str, Any]:
        return {
            "budget_ms": to_optional(self.budget_ms),
            "target": to_optional(self.target),
            "packet_count": self.packet_count,
            "status": self.status,
        }


def find_sla_columns(episodes: pd.DataFrame) -> dict[str, str]:
    """Return the column of SLA arrays by slice name. Only fidelities with packets have them."""
    return {
        column.removeprefix(_COLUMN_PREFIX): column
        for column in episodes.columns
        if column.startswith(_COLUMN_PREFIX) and episodes[column].dtype == object
    }
