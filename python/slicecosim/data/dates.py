"""Dates and clock times in text."""

import functools
import re
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from slicecosim.data.options import FILE_KEY
from slicecosim.data.table import Table

SECONDS_PER_DAY = 86_400
CLOCK_PATTERN = r"\d\d?:\d\d|\dT\d{4}|[ _]\d\d?\.\d\d"
DATE_PATTERN = (
    r"(?:^| )(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d{4}[-/.]\d\d?[-/.]\d"
    r"|\d\d?[-. ]+[A-Za-z]{3,9}[-., ]+\d{2,4}"
    r"|[A-Za-z]{3,9} +\d\d?,? \d{4}|(?:19|20)\d\d[01]\d[0-3]\d)(?:$|[ T_,])"
)
_HOUR = r"[\sT_,]*(\d\d?):$"
_ZONE = r"(?: ?(?:Z|UTC|GMT)| ?[-+]\d\d:?\d\d| [A-Z]{3,4})$"
_FORMAT_HINT = f"set {FILE_KEY}.time_format"


class Times(NamedTuple):
    seconds: pd.Series[float]
    """Since the Unix epoch if `zone` is set, else since a local midnight."""
    zone: str | None
    """The first row's UTC offset, if the times are instants."""


def parse_datetimes(table: Table, columns: list[int], time_format: str | None) -> Times:
    """Parse a datetime column, a clock column, or a date column and a clock column.

    Raises:
        InputError: A cell is not a time, or the order of day and month is ambiguous.
    """
    text = table.cells[columns[0]]
    for column in columns[1:]:
        text = text.str.removesuffix(" 00:00:00") + " " + table.cells[column]
    if time_format:
        return _apply_format(table, columns[0], text, time_format)
    if ":" not in text.iloc[0]:  # ISO 8601's basic format, and clocks with dots
        text = text.str.replace(
            r"T(\d\d)(\d\d)(\d\d)|[ _](\d\d?)\.(\d\d)\.(\d\d)$", r" \1\4:\2\5:\3\6", regex=True
        )
    dates, clocks = _split_datetimes(text)
    local_clocks = clocks.cat.categories.str.replace(_ZONE, "", regex=True)
    seconds = _map_categories(clocks, _parse_clocks(local_clocks))
    if dates.cat.categories.tolist() == [""]:
        table.reject_first_invalid(clocks == "", columns[0], "is not a time")
        seconds = unwrap_clock(seconds)
    else:
        seconds += _parse_dates(table, columns[0], dates)
    table.reject_first_invalid(seconds.isna(), columns[0], f"is not a time; {_FORMAT_HINT}")
    zones = clocks.cat.categories.str.extract(f"({_ZONE})")[0].fillna("")
    offsets = _map_categories(clocks, zones.map(functools.cache(_parse_offset)))
    if offsets.isna().all():
        return Times(seconds, None)
    table.reject_first_invalid(offsets.isna(), columns[0], "has no UTC offset, unlike other rows")
    return Times(seconds - offsets, _format_offset(offsets.iloc[0]))


def unwrap_clock(seconds: pd.Series[float]) -> pd.Series[float]:
    """A clock without dates starts a new day when it jumps back by more than half a day."""
    return seconds + SECONDS_PER_DAY * seconds.diff().lt(-SECONDS_PER_DAY / 2).cumsum()


def _split_datetimes(text: pd.Series[str]) -> tuple[pd.Series[str], pd.Series[str]]:
    """Return the dates and the clocks as categories, so that each distinct one is parsed once."""
    parts = pc.split_pattern(pa.array(text + ":"), ":", max_splits=1)
    heads, tails = (
        pc.list_element(parts, index).dictionary_encode().to_pandas() for index in (0, 1)
    )
    has_clock = (tails != "").groupby(heads.cat.codes).any().to_numpy()
    head_texts = heads.cat.categories + np.where(has_clock, ":", "")
    hours = pd.Index(head_texts.str.extract(_HOUR)[0].fillna(""))
    hour_codes, hour_texts = hours.factorize()
    clock_codes, pairs = pd.factorize(
        tails.cat.codes.astype(int) * len(hour_texts) + hour_codes[heads.cat.codes]
    )
    clocks = (
        hour_texts[pairs % len(hour_texts)] + ":" + tails.cat.categories[pairs // len(hour_texts)]
    )
    date_codes, dates = head_texts.str.replace(_HOUR, "", regex=True).factorize()
    return (
        pd.Series(pd.Categorical.from_codes(date_codes[heads.cat.codes], dates), index=text.index),
        pd.Series(
            pd.Categorical.from_codes(clock_codes, clocks.str.removesuffix(":")), index=text.index
        ),
    )


def _apply_format(table: Table, column: int, text: pd.Series[str], time_format: str) -> Times:
    try:
        times = pd.to_datetime(text, format=time_format, errors="coerce", utc=True)
    except (ValueError, re.PatternError) as error:
        raise table.create_error(f"{FILE_KEY}.time_format={time_format}: {error}") from None
    table.reject_first_invalid(times.isna(), column, f"does not match {time_format}")
    seconds = pd.Series(_to_seconds(times.dt.tz_localize(None)), index=text.index)
    if offset := pd.to_datetime(text.iloc[0], format=time_format).strftime("%z"):
        return Times(seconds, _format_offset(_parse_offset(offset)))
    return Times(seconds if re.search("%[djxF]", time_format) else unwrap_clock(seconds), None)


def _parse_clocks(clocks: pd.Index[str]) -> Any:
    """24:00 is the following midnight, and a date alone is its midnight."""
    is_day_end = clocks.str.startswith("24:")
    text = clocks.str.replace("^24:|^$", "00:", regex=True).str.replace(":$", ":00", regex=True)
    times = pd.to_datetime(
        "1970-01-01 " + text.str.replace(",", "."), format="mixed", errors="coerce"
    )
    return _to_seconds(times) + SECONDS_PER_DAY * is_day_end


def _parse_dates(table: Table, column: int, dates: pd.Series[str]) -> pd.Series[float]:
    names = dates.cat.categories
    first_numbers = pd.to_numeric(names.str.extract(r"^(\d\d?)[-/.]\d\d?[-/.]\d+$")[0]).to_numpy()
    is_dotted = names.str.contains(r"^\d\d?\.\d").any()
    orders = ["day"] if is_dotted else ["day", "month"] if (first_numbers > 0).any() else ["month"]
    candidates = {}
    for order in orders:
        with warnings.catch_warnings(action="ignore"):
            days = pd.to_datetime(names, format="mixed", dayfirst=order == "day", errors="coerce")
        # pandas swaps day and month where only that fits, and takes other text for a date too.
        is_valid = (np.isnan(first_numbers) | (getattr(days, order) == first_numbers)) & (
            names.str.contains(DATE_PATTERN)
        )
        candidates[order] = _map_categories(dates, _to_seconds(days.where(is_valid)))
    order = min(candidates, key=lambda order: candidates[order].isna().sum())
    for other in candidates.values():
        # Within one day the order does not matter, since only the time of day is used.
        if other.notna().all() and (other - candidates[order]).nunique() > 1:
            cause = f"may be day/month or month/day; {_FORMAT_HINT}, such as '%d/%m/%Y %H:%M'"
            table.reject_first_invalid(other != candidates[order], column, cause)
    if (first_numbers > 0).any():
        table.inferences["time_format"] = f"({order} first)"
    return candidates[order]


def _parse_offset(zone: str) -> float:
    """An abbreviation such as CET is ambiguous, so such times count as local."""
    if match := re.fullmatch(r" ?([-+])(\d\d):?(\d\d)", zone):
        return float(f"{match[1]}{3600 * int(match[2]) + 60 * int(match[3])}")
    return 0 if zone.strip() in ("Z", "UTC", "GMT") else np.nan


def _format_offset(seconds: float) -> str:
    hours, minutes = divmod(abs(int(seconds)) // 60, 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}:{minutes:02}"


def _map_categories(cells: pd.Series[str], values: Any) -> pd.Series[float]:
    return pd.Series(np.asarray(values, float)[cells.cat.codes], index=cells.index)


def _to_seconds(times: Any) -> Any:
    return (times.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
