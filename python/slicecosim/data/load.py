"""A load trace, resampled to complete days with a value for each minute."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from slicecosim.data import times
from slicecosim.data.dataset import Dataset, create_preview
from slicecosim.data.dates import SECONDS_PER_DAY
from slicecosim.data.numbers import parse_numbers
from slicecosim.data.options import FILE_KEY, LoadOptions
from slicecosim.data.table import Table, format_count, read_table, split_column_reference
from slicecosim.files import resolve_path

_MINUTES_PER_DAY = 1440
_MAX_DAYS = 4000


def read_load(
    text: str,
    options: LoadOptions | None = None,
    context: Mapping[str, str] | None = None,
    rescale: bool = False,
) -> Dataset:
    """Read a load trace.

    Args:
        text: `FILE` or `FILE:COLUMN`.
        options: What is not to be inferred.
        context: Its `zone` is that of an earlier trace.
        rescale: Whether to scale the values so that their 95th percentile is 1.

    Returns:
        A row for each day, with a column for each minute.

    Raises:
        InputError: The file is unreadable, a cell is invalid, or the column or times are ambiguous.
    """
    options = options or LoadOptions()
    name, column_name = split_column_reference(text)
    table = read_table(resolve_path(name), options)
    column = table.find_column(column_name) if column_name else None
    time_columns = times.find_time_columns(table, options, column)
    column = column or times.find_value_column(table, time_columns)
    loads = parse_numbers(table, column)
    table.reject_first_invalid(loads < 0, column, "is a negative load")
    row_count = len(loads)
    seconds, zone = (
        times.parse_times(table, time_columns, options.time_format)
        if time_columns
        else (
            pd.Series(np.arange(row_count) * SECONDS_PER_DAY / row_count, index=loads.index),
            None,
        )
    )
    samples = times.aggregate_by_time(
        table, loads, seconds, options.aggregate, [*time_columns, column]
    )
    timestamps = samples.index.to_numpy(float)
    if (span := timestamps[-1] - timestamps[0]) > _MAX_DAYS * SECONDS_PER_DAY:
        raise table.create_error(f"spans more than {_MAX_DAYS} days")
    period = float(np.median(np.diff(timestamps))) if len(timestamps) > 1 else SECONDS_PER_DAY
    if zone:
        zone = table.inferences["zone"] = options.zone or (context or {}).get("zone", zone)
        timestamps = _convert_to_local_time(table, timestamps, zone)
    coverage = (
        f"{len(samples)} values every {period / 60:.4g} min over {(span + period) / 3600:.4g} h"
    )
    days = _fill_gaps(
        table, _resample_to_days(timestamps, samples.to_numpy(float), period), coverage
    )
    summary = (
        f"{table.get_column_name(column)}, {coverage}"
        + ("" if time_columns else " (no times, so one day)")
        + f", as {format_count(len(days), 'day')} with a mean of {days.mean():.4g}"
    )
    preview = create_preview(
        np.arange(days.size) / 60, days.ravel(), "time (h)", table.get_column_name(column)
    )
    if rescale:
        percentile_95 = float(np.percentile(days, 95) or days.max() or 1)
        days = days / percentile_95
        table.remarks.append(f"scaled so that its 95th percentile, {percentile_95:.4g}, is 1")
    return Dataset(
        name,
        days,
        table.create_note(summary),
        table.sha256,
        context={"zone": zone} if zone else {},
        preview=preview,
    )


def _convert_to_local_time(table: Table, seconds: NDArray[Any], zone: str) -> NDArray[Any]:
    instants = pd.to_datetime(np.floor(seconds).astype(np.int64), unit="s", utc=True)
    try:
        offsets = instants.tz_convert(zone).tz_localize(None) - instants.tz_localize(None)
    except LookupError, ValueError, OSError:
        raise table.create_error(
            f"{FILE_KEY}.zone={zone}: expected a name such as Europe/Berlin, or +09:00"
        ) from None
    return np.asarray(seconds + offsets.total_seconds())


def _fill_gaps(table: Table, days: pd.DataFrame, coverage: str) -> NDArray[Any]:
    """Fill long gaps with the mean at that time of day."""
    mean_by_minute = days.mean().dropna()
    if len(mean_by_minute) <= _MINUTES_PER_DAY / 2:
        raise table.create_error(
            f"has {coverage}, but must cover more than half of the 24 h of a day"
        )
    mean_day = np.interp(
        np.arange(_MINUTES_PER_DAY),
        mean_by_minute.index,
        mean_by_minute.to_numpy(float),
        period=_MINUTES_PER_DAY,
    )
    coverages = days.notna().mean(axis=1)
    if partial_count := int(coverages.between(0, 0.5, "right").sum()):
        table.remarks.append(
            f"{format_count(partial_count, 'day')} over half missing, used only to fill gaps"
        )
    covered_days = days[coverages > 0.5].to_numpy()
    if not len(covered_days):
        return np.asarray(mean_day[None])
    if missing_count := np.isnan(covered_days).sum():
        table.remarks.append(f"{missing_count} min filled with the mean at that time of day")
    return np.asarray(np.where(np.isnan(covered_days), mean_day, covered_days))


def _resample_to_days(seconds: NDArray[Any], loads: NDArray[Any], period: float) -> pd.DataFrame:
    """Return a row for each day. Short gaps are interpolated linearly, and long ones are NaN."""
    minutes = np.floor(
        (seconds - seconds.min() // SECONDS_PER_DAY * SECONDS_PER_DAY) / 60 + 1e-6
    ).astype(int)
    if (np.diff(minutes) < 0).any():  # local time runs back when daylight saving ends
        minutes, loads = np.sort(minutes), loads[minutes.argsort(kind="stable")]
    starts = np.flatnonzero(np.diff(minutes, prepend=-1))
    means = np.add.reduceat(loads, starts) / np.diff(starts, append=len(loads))
    minutes = minutes[starts]
    day_count = int(minutes[-1] + period / 60 - 1) // _MINUTES_PER_DAY + 1
    values = np.interp(
        np.arange(max(day_count, minutes[-1] // _MINUTES_PER_DAY + 1) * _MINUTES_PER_DAY),
        minutes,
        means,
    )
    values[: minutes[0]] = np.nan
    following = np.append(minutes[1:], 2 * len(values) + period)
    for index in np.flatnonzero(following - minutes > max(60, period / 20)):
        values[minutes[index] + math.ceil(max(1, period / 60)) : int(following[index])] = np.nan
    return pd.DataFrame(
        values[: day_count * _MINUTES_PER_DAY].reshape(-1, _MINUTES_PER_DAY), copy=False
    )
