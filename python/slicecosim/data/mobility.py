"""A mobility trace, as tracks that UEs follow."""

import hashlib
import heapq
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from slicecosim.data import geography
from slicecosim.data.content import read_content
from slicecosim.data.dataset import Dataset
from slicecosim.data.options import FILE_KEY, MobilityOptions
from slicecosim.data.table import format_count
from slicecosim.data.waypoints import parse_waypoints
from slicecosim.errors import InputError
from slicecosim.files import resolve_path

_MAX_WAYPOINTS = 2_000_000
_MAX_SECONDS = 1e8
_MIN_ABSENCE_S = 1  # lets the UE hand over to the cell in which its next vehicle enters
_NEAR_ORIGIN_M = 1000


def read_mobility(
    text: str, options: MobilityOptions | None = None, context: Mapping[str, str] | None = None
) -> Dataset:
    """Read SUMO floating car data or an ns-2 trace.

    Args:
        text: The file.
        options: What is not to be inferred.
        context: Its `origin` is that of the sites.

    Returns:
        Sorted rows of track, seconds, x, y, and 1 if the vehicle exists until the next row.
        Vehicles that do not exist at the same time share a track.

    Raises:
        InputError: The file is unreadable or invalid, or it cannot be aligned with the sites.
    """
    options, path = options or MobilityOptions(), resolve_path(text)
    content = read_content(path)
    try:
        rows, format_name, is_sampled = parse_waypoints(content)
        if rows.empty or not np.isfinite(rows.to_numpy()).all():
            raise ValueError("holds no positions" if rows.empty else "holds a NaN or an infinity")
        inferences: dict[str, str] = {
            "presence": options.presence or ("listed" if is_sampled else "always")
        }
        points = _align_points(rows[["x", "y"]].to_numpy(), options, context or {}, inferences)
        rows = _select_period(rows.assign(x=points[:, 0], y=points[:, 1]), options, inferences)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    tracks = _assign_tracks(rows, inferences["presence"] == "always")
    values = "; ".join(f"{name}={value}" for name, value in inferences.items())
    note = (
        f"{format_name} with {format_count(rows['vehicle'].nunique(), 'vehicle')} over "
        f"{rows['time'].max():g} s, for {format_count(int(tracks[-1, 0]) + 1, 'UE')}; those that "
        f"exist at its end stay where they are. Read with {FILE_KEY}.{values}"
    )
    return Dataset(text, tracks, note, hashlib.sha256(content).hexdigest())


def _align_points(
    points: NDArray[Any],
    options: MobilityOptions,
    context: Mapping[str, str],
    inferences: dict[str, str],
) -> NDArray[Any]:
    """Return the points in the metres of the sites."""
    is_geographic = options.unit == "degrees" or (
        not options.unit and geography.looks_like_degrees(points)
    )
    inferences["unit"] = "degrees" if is_geographic else "metres"
    frame = context.get("origin")
    site_origin = geography.parse_pair(frame) if frame not in (None, "metres") and frame else None
    if (
        frame
        and is_geographic != bool(site_origin)
        and not (options.origin or (options.offset and not is_geographic))
    ):
        raise ValueError(
            f"is in {inferences['unit']}, and macro.sites is not; set {FILE_KEY}.origin to the "
            "LATITUDE,LONGITUDE of the point 0,0"
        )
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    if is_geographic:
        if abs(points[:, 1]).max() > 90:
            raise ValueError(f"has a latitude beyond 90 degrees as y; set {FILE_KEY}.unit=metres")
        origin = site_origin or options.origin or (middle[1], middle[0])
        inferences["origin"] = geography.format_pair(origin)
        points = geography.project_degrees(points[:, ::-1], origin)
    elif site_origin and options.origin:
        points = points + geography.project_degrees(np.array([options.origin]), site_origin)
    # A generated grid is around the point 0,0, which a SUMO network may be far from.
    is_far = not frame and not is_geographic and np.hypot(*points.T).min() > _NEAR_ORIGIN_M
    offset = options.offset or (-middle.round() if is_far else (0, 0))
    inferences["offset"] = geography.format_pair(offset)
    return np.asarray(points + offset)


def _select_period(
    rows: pd.DataFrame, options: MobilityOptions, inferences: dict[str, str]
) -> pd.DataFrame:
    """Return the rows from time 0 on, each with the last row of its vehicle before the period."""
    is_always = inferences["presence"] == "always"
    first, last = (0 if is_always else rows["time"].min()), rows["time"].max()
    start = first if options.start_s is None else options.start_s
    end = last if options.end_s is None else min(options.end_s, last)
    if not start <= end <= start + _MAX_SECONDS:
        raise ValueError(
            f"runs from {first:g} to {last:g} s, so {FILE_KEY}.start_s and .end_s select "
            f"nothing, or over {_MAX_SECONDS:.0f} s"
        )
    inferences |= {"start_s": f"{start:g}", "end_s": f"{end:g}"}
    rows = rows.sort_values(["vehicle", "time"], kind="stable")
    times = rows.groupby("vehicle")["time"]
    is_needed = ~(times.shift(-1) < start) & ~(times.shift(1) >= end)
    exists = is_always | ((times.transform("max") >= start) & (times.transform("min") <= end))
    rows = rows[is_needed & exists].assign(time=rows["time"] - start)
    if not 0 < len(rows) <= _MAX_WAYPOINTS:
        raise ValueError(
            f"has {len(rows)} positions from {start:g} to {end:g} s, but needs 1 to "
            f"{_MAX_WAYPOINTS}; set {FILE_KEY}.start_s and .end_s"
        )
    rows.attrs["end"] = end - start
    return rows


def _assign_tracks(rows: pd.DataFrame, is_always: bool) -> NDArray[Any]:
    vehicles = rows.groupby("vehicle")["time"].agg(["min", "max"])
    stays = is_always | (vehicles["max"] >= rows.attrs["end"])
    entries = (vehicles["min"] * (not is_always)).sort_values(kind="stable").to_dict()
    exits = vehicles["max"].mask(stays, np.inf).to_dict()
    tracks_by_exit: list[tuple[float, int]] = []
    track_by_vehicle = {}
    for vehicle, entry in entries.items():
        is_reused = tracks_by_exit and tracks_by_exit[0][0] + _MIN_ABSENCE_S <= entry
        track = heapq.heappop(tracks_by_exit)[1] if is_reused else len(tracks_by_exit)
        heapq.heappush(tracks_by_exit, (exits[vehicle], track))
        track_by_vehicle[vehicle] = track
    is_last = ~rows["vehicle"].duplicated(keep="last")
    tracks = rows.assign(
        vehicle=rows["vehicle"].map(track_by_vehicle), exists=~is_last | rows["vehicle"].map(stays)
    )
    if is_always:  # a node waits at its first position
        tracks = pd.concat(
            [tracks.drop_duplicates("vehicle").query("time > 0").assign(time=0), tracks]
        )
    return tracks.sort_values(["vehicle", "time"], kind="stable").to_numpy(float)
