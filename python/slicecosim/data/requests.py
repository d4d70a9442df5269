"""Labelled requests: a table with a column of classes, or a directory of labelled captures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from slicecosim.data.capture_windows import read_capture_windows
from slicecosim.data.categories import CATEGORY_CODE_LIMIT, MISSING_CODE, encode_category
from slicecosim.data.dataset import Dataset
from slicecosim.data.labels import parse_labels
from slicecosim.data.numbers import MISSING_VALUES, is_numeric, parse_numbers
from slicecosim.data.options import FILE_KEY, RequestOptions
from slicecosim.data.table import Table, format_count, normalize_name, read_table
from slicecosim.errors import InputError
from slicecosim.files import resolve_path

_MAX_FEATURES = 1000
_IDENTIFIER_NAME = r"|.*id|index|idx|no|nr|row|unnamed\d+"
_NUMBER_WITH_UNIT = r"^[<>≤≥=\s]*([-+\d.,eE]*\d)\s*([^\W\d]*)$"


def read_requests(
    text: str, options: RequestOptions | None = None, context: Mapping[str, str] | None = None
) -> Dataset:
    """Read labelled requests.

    Args:
        text: A table, or a directory of captures whose file names start with their class.
        options: What is not to be inferred.
        context: Unused.

    Returns:
        Rows of features, class index and group, shuffled so that each class is spread evenly.

    Raises:
        InputError: A file is unreadable, a cell is invalid, or there are too few classes or rows.
    """
    options, path = options or RequestOptions(), resolve_path(text)
    if path.is_dir() and path.suffix.lower() != ".parquet":
        windows = read_capture_windows(text, path, options)
        return _create_dataset(text, *windows, {"channels": np.array([3])})
    table = read_table(path, options)
    if not options.header:
        _reject_mangled_header(table)
    label_columns, classes = parse_labels(table, options)
    other_columns = [index for index in table.columns if index not in label_columns]
    columns = [table.find_column(name) for name in options.features] or [
        index for index in other_columns if not _is_identifier(table, index)
    ]
    if not 1 <= len(columns) <= _MAX_FEATURES or not set(columns) <= set(other_columns):
        raise table.create_error(f"needs 1 to {_MAX_FEATURES} features besides the label")
    if not options.features and (unused := sorted(set(other_columns) - set(columns))):
        table.remarks.append(f"{table.format_columns(unused)} is an identifier and no feature")
    group = table.find_column(options.group) if options.group else columns[0]
    rows = np.empty((len(classes), len(columns) + 2), order="F")
    for index, column in enumerate(columns):
        rows[:, index] = _encode_feature(table, column)
    rows[:, -1] = (
        rows[:, columns.index(group)] if group in columns else _encode_feature(table, group)
    )
    table.inferences.update(
        label=table.format_columns(label_columns),
        features=table.format_columns(columns),
        group=table.get_column_name(group),
    )
    names = np.array([normalize_name(table.get_column_name(column)) for column in columns])
    constants = {"channels": np.array([1]), "columns": names}
    note = table.create_note(format_count(len(columns), "feature"))
    return _create_dataset(text, table.sha256, rows, classes, note, constants)


def _reject_mangled_header(table: Table) -> None:
    """pandas names repeated columns 1, 1.1, 1.2 if it takes a row of values for the header."""
    cells = set() if table.header else set(table.cells.iloc[0])
    if any({f"{text}.1", f"{text}.2"} <= cells for text in cells):
        line = table.cells.index[0]
        raise table.create_error(
            f"line {line} looks like a row that pandas turned into column names; set "
            f"{FILE_KEY}.header={line} and label= to skip it, or {FILE_KEY}.header=none to keep it"
        )


def _is_identifier(table: Table, column: int) -> bool:
    """In a file that is sorted by class, an identifier would leak the label."""
    cells = table.cells[column]
    if len(cells) < 10 or not cells.head(1000).is_unique or not cells.is_unique:
        return False
    if column in table.match_columns(_IDENTIFIER_NAME) or not is_numeric(table, column):
        return True
    if not cells.str.isdecimal().all():
        return False
    values = parse_numbers(table, column)
    is_dense = values.max() - values.min() < 2 * len(values)
    return bool(is_dense or values.is_monotonic_increasing or values.is_monotonic_decreasing)


def _encode_feature(table: Table, column: int) -> NDArray[Any]:
    """Parse numbers, including those like `<50ms`, and encode categorical values."""
    cells = table.cells[column]
    if cells.head(1000).nunique() > 500 and is_numeric(table, column):
        return _encode_numbers(table, column).fillna(MISSING_CODE).to_numpy()
    codes, distinct = pd.factorize(cells)
    # Each distinct value is parsed once, and an error names the line of its first occurrence.
    lines = cells.index[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0]
    cells = pd.Series(distinct, index=lines, dtype=str)
    is_present = ~cells.str.lower().isin(MISSING_VALUES)
    parts = cells[is_present].str.extract(_NUMBER_WITH_UNIT)
    if is_present.any() and parts[0].notna().all() and parts[1].str.lower().nunique() == 1:
        cells = parts[0].reindex(lines, fill_value="")
    distinct_table = table.replace_cells(column, cells)
    if is_numeric(distinct_table, column):
        values = _encode_numbers(distinct_table, column)
    else:
        words = cells[is_present].str.normalize("NFC").str.casefold().str.split().str.join(" ")
        values = words.map(encode_category).reindex(lines).astype(float)
    return values.fillna(MISSING_CODE).to_numpy(float)[codes]


def _encode_numbers(table: Table, column: int) -> pd.Series[float]:
    values = parse_numbers(table, column)
    is_invalid = values.le(CATEGORY_CODE_LIMIT) | values.gt(1e30)
    table.reject_first_invalid(is_invalid, column, "is out of range")
    return values


def _create_dataset(
    text: str,
    sha256: str,
    rows: NDArray[Any],
    classes: pd.Series[str],
    note: str,
    constants: dict[str, NDArray[Any]],
) -> Dataset:
    """`rows` has the features, a column for the class index, and the group."""
    class_indices, names = pd.factorize(classes.astype(str), sort=True)
    rows[:, -2], counts = class_indices, np.bincount(class_indices)
    if counts.min() < 4:
        raise InputError(f"{text}: the class {names[int(counts.argmin())]} has fewer than 4 rows")
    # Sorting first makes the split the same whatever the order of the file.
    columns = pa.table({str(index): column for index, column in enumerate(rows.T[::-1])})
    order = pc.sort_indices(columns, [(name, "ascending") for name in columns.column_names])
    order = np.random.default_rng(0).permutation(order.to_numpy())
    by_class = pd.Series(order).groupby(class_indices[order])
    position = (by_class.cumcount() + 0.5) / by_class.transform("size")
    order = order[np.argsort(position.to_numpy(), kind="stable")]
    for column in rows.T:
        column[:] = column[order]
    sizes = ", ".join(f"{count} {name}" for name, count in zip(names, counts, strict=True))
    return Dataset(
        text,
        rows,
        f"{len(rows)} rows ({sizes}); {note}",
        sha256,
        tuple(names.tolist()),
        constants,
    )
