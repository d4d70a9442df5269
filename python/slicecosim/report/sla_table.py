"""The SLA table of a run or a sweep."""

import math
from collections.abc import Iterable

from slicecosim.analysis.comparison import Comparison
from slicecosim.report.table import Cell, Table

_COLUMNS = ("slice", "budget (ms)", "target", "agent", "deadline_miss", "packets", "status")
_CAPTION = (
    "An SLA is met or missed when a one-sided 95% Clopper-Pearson bound puts deadline_miss below "
    "or above the target. The bounds assume that packets miss their deadlines independently."
)


def create_sla_tables(comparisons: Iterable[Comparison]) -> list[Table]:
    """Return the SLA table of `comparisons`, one for each case; none without packets."""
    rows: list[list[Cell]] = []
    for comparison in comparisons:
        slas = [comparison.evaluate_slas(agent) for agent in comparison.agents]
        rows += [
            [
                sla.case,
                sla.slice_name,
                sla.budget_ms if math.isfinite(sla.budget_ms) else "none",
                sla.target if math.isfinite(sla.target) else "none",
                agent,
                sla.deadline_miss,
                sla.packet_count,
                sla.status or "",
            ]
            for slice_results in zip(*slas, strict=True)
            for agent, sla in zip(comparison.agents, slice_results, strict=True)
        ]
    if any(row[0] for row in rows):
        return [Table("SLAs", ("case", *_COLUMNS), rows, _CAPTION)]
    return [Table("SLAs", _COLUMNS, [row[1:] for row in rows], _CAPTION)] if rows else []
