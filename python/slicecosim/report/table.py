"""A table, as text for the terminal and the page, as CSV, and as LaTeX."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from slicecosim.analysis.statistics import Estimate

type Cell = str | float | Estimate
# Characters that pandas does not escape. After a line break, [ and * would be its arguments.
_LATEX_REPLACEMENTS = str.maketrans(
    {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}
)


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""

    @property
    def text_rows(self) -> list[list[str]]:
        return [[format_cell(cell) for cell in row] for row in self.rows]

    def format_csv(self) -> str:
        """Return CSV at full precision, with the ends of an interval in separate columns."""
        columns: list[list[object]] = []
        for name, *cells in zip(self.columns, *self.rows, strict=True):
            columns += _expand_column(name, cells)
        cells_by_row = pd.DataFrame(
            [map(_escape_formula, column) for column in columns], dtype=object
        ).T
        return cells_by_row.to_csv(index=False, header=False, lineterminator="\r\n")

    def format_latex(self) -> str:
        """Return a `tabular` environment for the booktabs package."""
        frame = pd.DataFrame(self.text_rows, columns=list(self.columns), dtype=object)
        styler = frame.style.hide().format(_replace_latex_characters, escape="latex")
        styler = styler.format_index(_replace_latex_characters, axis="columns", escape="latex")
        with pd.option_context("styler.render.max_elements", frame.size + 1):
            return styler.to_latex(column_format="l".ljust(len(self.columns), "r"), hrules=True)


def format_cell(cell: Cell) -> str:
    """Return `cell` as text, with the interval and the episode count of an estimate."""
    if isinstance(cell, str):
        return cell
    if not isinstance(cell, Estimate):
        return "n/a" if math.isnan(cell) else f"{cell:.0f}" if abs(cell) >= 1e4 else f"{cell:.4g}"
    text = _format_interval(cell)
    if cell.excludes_episodes:
        text += f" ({cell.episode_count} of {cell.total_episode_count} episodes)"
    return text


def _format_interval(estimate: Estimate) -> str:
    """With no more digits than the width of the interval supports."""
    mean, low, high = estimate.mean, estimate.low, estimate.high
    if not high - low > abs(mean) * 1e-6 + 1e-12:
        return format_cell(mean)
    margin = (high - low) / 2
    digits = max(0, min(9, 1 - math.floor(math.log10(max(margin, abs(mean) / 1000)))))
    if estimate.is_clipped or abs(high + low - 2 * mean) > 0.1 * (high - low):
        return f"{mean:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
    return f"{mean:.{digits}f} ± {max(high - mean, mean - low):.{digits}f}"


def _expand_column(name: str, cells: Sequence[Cell]) -> list[list[object]]:
    """CSV columns with their headers: the values, then the other fields of any estimates."""
    estimates = [cell for cell in cells if isinstance(cell, Estimate)]
    headers = {"mean": name}
    if estimates:
        headers |= {"low": f"{name} low", "high": f"{name} high"}
    if any(estimate.excludes_episodes for estimate in estimates):
        headers["episode_count"] = f"{name} episode_count"
    records = [cell.to_json() if isinstance(cell, Estimate) else {"mean": cell} for cell in cells]
    return [
        [header, *(record.get(field) for record in records)] for field, header in headers.items()
    ]


def _replace_latex_characters(text: object) -> str:
    return str(text).translate(_LATEX_REPLACEMENTS)


def _escape_formula(cell: object) -> object:
    """A spreadsheet would evaluate text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith((*"=+-@\t\r",)) else cell
