"""Numeric columns, with either decimal mark."""

import pandas as pd
import pyarrow as pa

from slicecosim.data.options import FILE_KEY
from slicecosim.data.table import Table

MISSING_VALUES = ("", "-", "--", "?", "na", "n/a", "#n/a", "nan", "null", "none")
_PATTERNS = {
    mark: pattern.replace(r"\d", "[0-9]")  # \d would also match the digits of other scripts
    for mark, pattern in {
        "point": r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?",
        "comma": r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[-+]?\d+)?",
    }.items()
}
_SAMPLE_ROWS = 1000


def is_numeric(table: Table, column: int) -> bool:
    """Return whether most cells are numbers, so that one invalid cell is reported as such."""
    cells = table.cells[column]
    text = _normalize_cells(cells.iloc[:: len(cells) // _SAMPLE_ROWS + 1]).dropna()
    return bool(text.str.fullmatch("|".join(_PATTERNS.values())).mean() > 0.5)


def parse_numbers(table: Table, column: int) -> pd.Series[float]:
    """Return the values of `column`, with NaN for the cells in `MISSING_VALUES`.

    Raises:
        InputError: A cell is not a number, or the decimal mark is ambiguous.
    """
    cells = table.cells[column]
    # A column of plain numbers skips several passes.
    is_plain = cells.str.fullmatch(r"-?[0-9]+(?:\.[0-9]+)?(?:e-?[0-9]+)?").all()
    text = cells if is_plain else _normalize_cells(cells)
    mark = _find_decimal_mark(table, column, text)
    cause = (
        f"is not a number with {FILE_KEY}.decimal={mark}" if mark == "comma" else "is not a number"
    )
    if not is_plain or mark == "comma":
        is_invalid = text.notna() & ~text.str.fullmatch(_PATTERNS[mark])
        table.reject_first_invalid(is_invalid, column, cause)
        text = text.str.replace("." if mark == "comma" else ",", "").str.replace(",", ".")
    numbers = pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False)
    values = pd.Series(numbers, index=cells.index)
    table.reject_first_invalid(values.abs() == float("inf"), column, cause)
    return values if is_plain else values.mask(cells.str.endswith("%"), values / 100)


def _normalize_cells(cells: pd.Series[str]) -> pd.Series[str]:
    text = cells.str.lower().str.replace("\N{MINUS SIGN}", "-")
    text = text.str.replace("[ '\u00a0\u202f\u2019]|%$", "", regex=True)
    return text.mask(text.isin(MISSING_VALUES))


def _find_decimal_mark(table: Table, column: int, text: pd.Series[str]) -> str:
    """Decide by the cells that fit only one mark: those of the column, else those of the table."""
    if "decimal" in table.inferences:
        return table.inferences["decimal"]
    if not (
        has_mark := text.str.contains(".", regex=False) | text.str.contains(",", regex=False)
    ).any():
        return "point"
    other_cells = _normalize_cells(table.cells.head(_SAMPLE_ROWS).melt()["value"])
    for cells in (text[has_mark].head(_SAMPLE_ROWS), text, other_cells):
        is_address = cells.str.fullmatch(r"[0-9]{1,3}(?:\.[0-9]{1,3}){3}")
        counts = {
            mark: (cells.str.fullmatch(_PATTERNS[mark]) & ~is_address).sum() for mark in _PATTERNS
        }
        if counts["point"] != counts["comma"]:
            return table.inferences.setdefault("decimal", max(counts, key=counts.__getitem__))
    # Locales with a decimal comma separate cells otherwise, and a workbook stores real numbers.
    if table.inferences.get("separator", "comma") == "comma" and not text.str.contains(",").any():
        return table.inferences.setdefault("decimal", "point")
    table.reject_first_invalid(
        has_mark & text.str.fullmatch(_PATTERNS["point"]),
        column,
        f"may have a decimal or a thousands mark; set {FILE_KEY}.decimal=point or comma",
    )
    return "point"
