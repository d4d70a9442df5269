"""A trace of SNR or CQI over time."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slicecosim.data import times
from slicecosim.data.dataset import Dataset, create_preview
from slicecosim.data.numbers import parse_numbers
from slicecosim.data.options import FILE_KEY, ChannelOptions
from slicecosim.data.table import read_table, split_column_reference
from slicecosim.files import resolve_path

_RANGES = {"snr_db": (-50, 80), "cqi": (0, 15)}
_MAX_SAMPLES = 2_000_000
_MAX_SECONDS = 1e8


def read_channel(
    text: str, options: ChannelOptions | None = None, context: Mapping[str, str] | None = None
) -> Dataset:
    """Read `FILE` or `FILE:COLUMN`.

    Returns:
        Rows of the seconds at which a value ends, and that value. `names` has its unit.

    Raises:
        InputError: The file is unreadable, a cell is invalid, or the column or times are ambiguous.
    """
    options = options or ChannelOptions()
    name, column_name = split_column_reference(text)
    table = read_table(resolve_path(name), options)
    column = table.find_column(column_name) if column_name else None
    time_columns = times.find_time_columns(table, options, column)
    column = column or times.find_value_column(table, time_columns)
    is_cqi = column in table.match_columns(".*cqi.*")
    unit = table.inferences["unit"] = options.unit or ("cqi" if is_cqi else "snr_db")
    values, (low, high) = parse_numbers(table, column), _RANGES[unit]
    cause = f"is not from {low} to {high}, as {FILE_KEY}.unit={unit} requires"
    table.reject_first_invalid((values < low) | (values > high), column, cause)
    if time_columns:
        seconds = times.parse_times(table, time_columns, options.time_format, "s").seconds
    else:
        table.inferences["period_s"] = f"{options.period_s:g}"
        seconds = pd.Series(np.arange(len(values)) * options.period_s, index=values.index)
    samples = times.aggregate_by_time(
        table, values, seconds, options.aggregate, [*time_columns, column]
    )
    starts = samples.index.to_numpy(float) - samples.index[0]
    ends = np.append(starts[1:], starts[-1] + (np.median(np.diff(starts)) if starts[-1] else 1))
    if len(ends) > _MAX_SAMPLES or ends[-1] > _MAX_SECONDS:
        raise table.create_error(f"has more than {_MAX_SAMPLES} values or {_MAX_SECONDS:.0f} s")
    summary = (
        f"{table.get_column_name(column)}, {len(ends)} values over {ends[-1]:.6g} s with a mean of "
        f"{samples.mean():.3g}, each held until the next, for at most {(ends - starts).max():.3g} s"
    )
    return Dataset(
        name,
        np.column_stack([ends, samples]),
        table.create_note(summary),
        table.sha256,
        (unit,),
        preview=create_preview(starts, samples.to_numpy(), "time (s)", unit),
    )
