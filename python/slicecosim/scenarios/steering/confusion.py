"""Confusion matrices as report tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from slicecosim.agents.protocol import Array
from slicecosim.report.table import Cell, Table
from slicecosim.storage.tables import ResultTables


def create_run_confusion_table(results: ResultTables) -> Table | None:
    """Return each agent's confusion matrix, summed over its episodes; None if there is none."""
    class_names = results.description["class_names"]
    if "confusion" not in results.episodes or not class_names:
        return None
    counts = {
        str(agent): np.sum(matrices.tolist(), axis=0)
        for agent, matrices in results.episodes.groupby("agent", sort=False)["confusion"]
    }
    return create_confusion_table("Confusion", class_names, counts)


def create_confusion_table(
    title: str, class_names: Sequence[str], counts: Mapping[str, Array]
) -> Table:
    """Return a table with a row for each agent and true class.

    Args:
        title: The table's title, which also determines its file names.
        class_names: In label order.
        counts: By agent, the counts by true and predicted class, as a matrix or flattened.
    """
    rows: list[list[Cell]] = [
        [agent, name, *row.astype(int).tolist()]
        for agent, matrix in counts.items()
        for name, row in zip(class_names, matrix.reshape(len(class_names), -1), strict=True)
    ]
    return Table(title, ["agent", "true class", *(f"chose {name}" for name in class_names)], rows)
