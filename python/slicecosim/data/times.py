"""Finding a table's time columns, and reducing a column to one value for each time."""

import re

import numpy as np
import pandas as pd

from slicecosim.data import dates
from slicecosim.data.dates import SECONDS_PER_DAY, Times
from slicecosim.data.numbers import is_numeric, parse_numbers
from slicecosim.data.options import FILE_KEY, TimeOptions
from slicecosim.data.table import Table, format_count, normalize_name

_SECONDS_PER_UNIT = {
    "s": 1,
    "ms": 1e-3,
    "us": 1e-6,
    "ns": 1e-9,
    "min": 60,
    "h": 3600,
    "excel": SECONDS_PER_DAY,
}
_UNIT_NAMES = {
    "h": "(t|time)?(h|hrs?|hours?)(ofday)?",
    "min": "(t|time)?(mins?|minutes?)",
    "s": "(t|time)?(s|secs?|seconds?)",
    "ms": "(t|time)?ms",
}
_TIME_NAME = "(.*(time|date|epoch).*|ts?)"
_EPOCH_RANGE = (6e8, 4e9)  # 1989 to 2096
_MAX_REPEATED_FRACTION = 0.25


def find_time_columns(table: Table, options: TimeOptions, value_column: int | None) -> list[int]:
    """Return the columns that form the time; none for a table without times."""
    if options.time:
        columns = [table.find_column(name) for name in options.time if name.lower() != "none"]
    else:
        columns = _infer_time_columns(table, value_column)
    table.inferences["time"] = table.format_columns(columns).replace(", ", ",") or "none"
    return columns


def parse_times(
    table: Table, columns: list[int], time_format: str | None, default_unit: str | None = None
) -> Times:
    """Sum the times of `columns`: dates and clocks in text, and numbers in a unit.

    Args:
        table: The table.
        columns: A result of `find_time_columns`.
        time_format: That option.
        default_unit: Of small numbers whose column's name has no unit; None makes them an error.

    Raises:
        InputError: A cell is not a time, or its unit or format is ambiguous.
    """
    is_text_format = time_format is not None and time_format not in _SECONDS_PER_UNIT
    text_columns = [
        column
        for column in columns
        if is_text_format
        or _is_mostly(table, column, dates.DATE_PATTERN)
        or not is_numeric(table, column)
    ]
    if time_format:
        table.inferences["time_format"] = time_format
    seconds, zone = pd.Series(0.0, index=table.cells.index), None
    if text_columns:
        seconds, zone = dates.parse_datetimes(
            table, text_columns, time_format if is_text_format else None
        )
    for column in (column for column in columns if column not in text_columns):
        values = parse_numbers(table, column)
        table.reject_first_invalid(values.isna(), column, "is not a time")
        unit = time_format or _infer_unit(table, column, values) or default_unit
        if unit is None:
            raise table.create_error(
                f"{table.get_column_name(column)} has no unit; "
                f"set {FILE_KEY}.time_format=s, min or h"
            )
        table.inferences.setdefault("time_format", unit)
        values *= _SECONDS_PER_UNIT[unit]
        zone = zone or (
            "+00:00" if unit != "excel" and values.between(*_EPOCH_RANGE).all() else None
        )
        seconds = seconds + (values.round() if unit == "excel" else values)
    is_clock = not text_columns and seconds.max() <= SECONDS_PER_DAY
    return Times(dates.unwrap_clock(seconds) if is_clock else seconds, zone)


def find_value_column(table: Table, time_columns: list[int]) -> int:
    """Return the only numeric column besides the time."""
    candidates = [
        index for index in table.columns if index not in time_columns and is_numeric(table, index)
    ]
    if not candidates:
        raise table.create_error("has no numeric column")
    if len(candidates) > 1:
        raise table.create_error(
            f"has the numeric columns {table.format_columns(candidates)}; choose one as FILE:COLUMN"
        )
    return candidates[0]


def aggregate_by_time(
    table: Table,
    values: pd.Series[float],
    seconds: pd.Series[float],
    aggregate: str | None,
    used_columns: list[int],
) -> pd.Series[float]:
    """Return the values that are not missing, indexed by sorted, distinct times.

    Raises:
        InputError: Many times repeat, as in a table with a row for each time and cell.
    """
    if missing_count := int(values.isna().sum()):
        table.remarks.append(f"{format_count(missing_count, 'row')} without a value")
    if missing_count == len(values):
        raise table.create_error(f"{table.get_column_name(used_columns[-1])} has no values")
    is_repeated = seconds.diff().eq(0) if seconds.is_monotonic_increasing else seconds.duplicated()
    if not is_repeated.any():
        return pd.Series(values.to_numpy(), index=seconds.to_numpy()).dropna().sort_index()
    if aggregate is None and is_repeated.mean() > _MAX_REPEATED_FRACTION:
        rows = table.cells[seconds == seconds[is_repeated].iloc[0]]
        differing = [
            index
            for index in table.columns
            if index not in used_columns and rows[index].nunique() > 1
        ]
        hint = f"set {FILE_KEY}.aggregate=sum or mean"
        if differing:
            name, value = table.get_column_name(differing[0]), rows[differing[0]].iloc[0]
            hint = (
                f"they differ in {name}, so select with {FILE_KEY}.where={name}={value}, or {hint}"
            )
        raise table.create_error(
            f"lines {rows.index[0]} and {rows.index[1]} have the same time; {hint}"
        )
    table.inferences["aggregate"] = aggregate or "mean"
    table.remarks.append(f"{format_count(is_repeated.sum(), 'row')} with a repeated time")
    is_present = values.notna()
    return values[is_present].groupby(seconds[is_present]).agg(aggregate or "mean")


def _infer_time_columns(table: Table, value_column: int | None) -> list[int]:
    columns = [index for index in table.columns if index != value_column]
    date_columns, clock_columns = (
        [index for index in columns if _is_mostly(table, index, pattern)]
        for pattern in (dates.DATE_PATTERN, dates.CLOCK_PATTERN)
    )
    if datetime_columns := [index for index in date_columns if index in clock_columns]:
        return datetime_columns[:1]
    if len(table.columns) == 1:
        return []
    unit_columns = [
        index
        for pattern in _UNIT_NAMES.values()
        for index in table.match_columns(pattern)[:1]
        if index in columns
    ]
    if date_columns or clock_columns:
        return date_columns[:1] + (clock_columns[:1] or unit_columns)
    named_columns = [index for index in table.match_columns(_TIME_NAME) if index in columns]
    epoch_columns = [index for index in columns if _is_epoch_column(table, index)]
    return epoch_columns[:1] or unit_columns or named_columns[:1]


def _is_mostly(table: Table, column: int, pattern: str) -> bool:
    return bool(table.cells[column].head(100).str.contains(pattern).mean() > 0.5)


def _find_epoch_unit(values: pd.Series[float]) -> str | None:
    is_epoch = (
        (unit, (values * _SECONDS_PER_UNIT[unit]).between(*_EPOCH_RANGE).all())
        for unit in ("s", "ms", "us", "ns")
    )
    return next((unit for unit, fits in is_epoch if fits), None)


def _is_epoch_column(table: Table, column: int) -> bool:
    """Traffic volumes can be as large as epoch times, but are neither sorted nor evenly spaced."""
    head = table.cells[column].head(1000)
    if not head.str.fullmatch(r"\d{9,19}(?:[.,]\d*)?|\d[.,]\d+[eE]\+?\d+").all():
        return False
    values = head.str.replace(",", ".").astype(float)
    steps = pd.Series(np.diff(np.unique(values)))
    is_sorted = values.is_monotonic_increasing or values.is_monotonic_decreasing
    is_regular = len(steps) > 2 and steps.value_counts().iloc[0] > len(steps) / 2
    is_named = column in table.match_columns(_TIME_NAME)
    return bool(_find_epoch_unit(values) and (is_named or (is_sorted and len(steps)) or is_regular))


def _infer_unit(table: Table, column: int, values: pd.Series[float]) -> str | None:
    name = normalize_name(table.get_column_name(column))
    named = (unit for unit, pattern in _UNIT_NAMES.items() if re.fullmatch(pattern, name))
    is_serial_date = "date" in name or ("time" in name and (values % 1).any())
    return (
        _find_epoch_unit(values)
        or next(named, None)
        or ("excel" if is_serial_date and values.between(30_000, 70_000).all() else None)
    )
