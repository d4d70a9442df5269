"""The sites of macro cells, in metres or in latitude and longitude."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from slicecosim.data.dataset import Dataset
from slicecosim.data.geography import format_pair, looks_like_degrees, project_degrees
from slicecosim.data.numbers import is_numeric, parse_numbers
from slicecosim.data.options import FILE_KEY, SiteOptions
from slicecosim.data.table import Table, format_count, read_table
from slicecosim.files import resolve_path

_NAMES = {
    "latitude": "(site|cell)?(lat|latitude)(deg|degrees|dd)?",
    "longitude": "(site|cell)?(lon|lng|long|longitude)(deg|degrees|dd)?",
    "x": "(pos|site)?(x|east|easting)(m|metres|meters)?",
    "y": "(pos|site)?(y|north|northing)(m|metres|meters)?",
    "height": "(antenna|ant|mast|tower)?(height|z)(m|agl)?",
    "azimuth": "(antenna|ant)?(azimuth|bearing|az)(deg|degrees)?",
    "power": "(tx|transmit)?power(dbm)?",
}
_RANGES = {
    "latitude": (-90, 90),
    "longitude": (-180, 180),
    "x": (-1e8, 1e8),
    "y": (-1e8, 1e8),
    "height": (2, 150),
    "azimuth": (-360, 360),
    "power": (0, 80),
}
_OPENCELLID_RADIOS = ("GSM", "UMTS", "CDMA", "LTE", "NR")
_MAX_SITES = 1000
_MAX_EXTENT_M = 100_000


def read_sites(
    text: str, options: SiteOptions | None = None, context: Mapping[str, str] | None = None
) -> Dataset:
    """Read a table with a row for each site or sector.

    Returns:
        Rows of x, y, height, compass azimuth and power; the last three may be NaN. The `context`
        has the geographic `origin`, or is `metres`.

    Raises:
        InputError: The coordinates are ambiguous or invalid, or the sites are too many or too far
            apart.
    """
    options = options or SiteOptions()
    table = read_table(resolve_path(text), options)
    columns = _find_columns(table, options)
    table.inferences.update({name: table.get_column_name(index) for name, index in columns.items()})
    values = pd.DataFrame(
        {name: _parse_column(table, name, index) for name, index in columns.items()}
    )
    is_geographic = "latitude" in columns
    points = values[["latitude", "longitude"] if is_geographic else ["x", "y"]].to_numpy()
    middle = np.quantile(points, 0.5, axis=0, method="lower")
    origin = options.area[:2] if options.area else tuple(middle)
    offsets = project_degrees(points, origin) if is_geographic else points - origin
    is_selected = np.hypot(*offsets.T) <= (options.area[2] if options.area else np.inf)
    _check_selection(table, offsets[is_selected], points[np.hypot(*offsets.T).argmin()])
    if options.area:
        table.remarks.append(f"{is_selected.sum()} of {len(points)} rows are in the area")
    positions = (offsets if is_geographic else points)[is_selected]
    rows = np.column_stack(
        [positions, values.reindex(columns=["height", "azimuth", "power"])[is_selected]]
    )
    width, height = np.ptp(positions, axis=0)
    summary = (
        f"{format_count(len(rows), 'row')} at {len(np.unique(positions, axis=0))} positions, "
        f"over {width:.0f} by {height:.0f} m"
    ) + (f"; the map's origin is at {format_pair(origin)}" if is_geographic else "")
    frame = {"origin": format_pair(origin) if is_geographic else "metres"}
    return Dataset(text, rows, table.create_note(summary), table.sha256, context=frame)


def _find_columns(table: Table, options: SiteOptions) -> dict[str, int]:
    columns: dict[str, int] = {}
    for name, pattern in _NAMES.items():
        if (option := getattr(options, name)) is None:
            if matches := table.match_columns(pattern):
                columns[name] = matches[0]
        elif option.lower() != "none":
            columns[name] = table.find_column(option)
    optional = {name: columns[name] for name in ("height", "azimuth", "power") if name in columns}
    pairs = [("x", "y"), ("latitude", "longitude")][:: 1 if options.x or options.y else -1]
    for pair in pairs:
        if columns.keys() >= set(pair):
            coordinates = {name: columns[name] for name in pair}
            if (
                pair[0] == "x"
                and not options.x
                and looks_like_degrees(_parse_points(table, [*coordinates.values()]))
            ):
                return {"latitude": columns["y"], "longitude": columns["x"]} | optional
            return coordinates | optional
    return _infer_unnamed_columns(table) | optional


def _infer_unnamed_columns(table: Table) -> dict[str, int]:
    if len(table.columns) == 14 and table.cells[1].str.upper().isin(_OPENCELLID_RADIOS).all():
        return {"latitude": 8, "longitude": 7}
    numeric = [index for index in table.columns if is_numeric(table, index)]
    if table.header is None and len(numeric) == 2:
        points = _parse_points(table, numeric)
        if not looks_like_degrees(points):
            return {"x": numeric[0], "y": numeric[1]}
        if (is_longitude := abs(points).max(axis=0) > 90).any():
            return {
                "latitude": numeric[is_longitude.argmin()],
                "longitude": numeric[is_longitude.argmax()],
            }
    raise table.create_error(
        f"does not say which of {table.format_columns(table.columns)} is which coordinate; set "
        f"{FILE_KEY}.latitude and .longitude, or .x and .y, to their names or numbers"
    )


def _parse_points(table: Table, columns: list[int]) -> NDArray[Any]:
    return np.column_stack([parse_numbers(table, column) for column in columns])


def _parse_column(table: Table, name: str, column: int) -> pd.Series[float]:
    values, (low, high) = parse_numbers(table, column), _RANGES[name]
    is_optional = name in ("height", "azimuth", "power")
    is_invalid = ~values.between(low, high) & (values.notna() | (not is_optional))
    cause = f"is not from {low:g} to {high:g}, as {FILE_KEY}.{name} requires"
    table.reject_first_invalid(is_invalid, column, cause)
    return values


def _check_selection(table: Table, offsets: NDArray[Any], nearest: NDArray[Any]) -> None:
    example = f"such as {FILE_KEY}.area={format_pair(nearest)},2000"
    if not len(offsets):
        raise table.create_error(f"has no site in the area; select another, {example}")
    if len(offsets) > _MAX_SITES or np.ptp(offsets, axis=0).max() > _MAX_EXTENT_M:
        raise table.create_error(
            f"has {len(offsets)} rows over {np.ptp(offsets, axis=0).max() / 1000:.0f} km, and the "
            f"limits are {_MAX_SITES} and {_MAX_EXTENT_M // 1000} km; select an area, {example}"
        )
