"""The waypoints in SUMO's floating car data and in ns-2 movement files."""

import array
import collections
import math
import re
from typing import NamedTuple
from xml.parsers import expat

import numpy as np
import pandas as pd

from slicecosim.data.content import decode_text

_NS2_COMMAND = re.compile(
    r'(?:\$ns_ at (?P<time>\S+) "\s*)?\$node_\((?P<node>[^)]+)\) '
    r'(?:set (?P<axis>[XYZ])_ (?P<value>[^\s"]+)'
    r'|setdest (?P<target>[^\s"]+ [^\s"]+ [^\s"]+))\s*"?;?'
)
_COLUMNS = ["vehicle", "time", "x", "y"]


class Waypoints(NamedTuple):
    rows: pd.DataFrame
    """With the columns `vehicle`, `time`, `x` and `y`."""
    format: str
    is_sampled: bool
    """Whether each vehicle has a record at every step while it exists."""


def parse_waypoints(content: bytes) -> Waypoints:
    """Raises ValueError with the line, if `content` is in neither format."""
    if content.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<"):
        return _parse_floating_car_data(content)
    return _parse_ns2(decode_text(content))


def _parse_floating_car_data(content: bytes) -> Waypoints:
    values, time = array.array("d"), math.nan
    indices: dict[tuple[str, str], int] = {}

    def read_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal time
        if name == "timestep":
            time = _parse_sumo_time(attributes["time"])
        elif name in ("vehicle", "person") and not math.isnan(time):
            index = indices.setdefault((name, attributes["id"]), len(indices))
            values.extend((index, time, float(attributes["x"]), float(attributes["y"])))

    def reject_doctype(*arguments: object) -> None:
        raise ValueError("has a DOCTYPE, whose entities could name other files; remove it")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.StartDoctypeDeclHandler = read_element, reject_doctype
    try:
        parser.Parse(content, True)
    except KeyError as error:
        raise ValueError(f"line {parser.CurrentLineNumber}: has no attribute {error}") from None
    except (ValueError, LookupError) as error:
        raise ValueError(f"line {parser.CurrentLineNumber}: {error}") from None
    except expat.ExpatError as error:
        raise ValueError(f"is not well-formed XML: {error}") from None
    rows = pd.DataFrame(np.frombuffer(values).reshape(-1, 4), columns=_COLUMNS)
    return Waypoints(rows, "SUMO floating car data", is_sampled=True)


def _parse_sumo_time(text: str) -> float:
    """Seconds, or [DAYS:]HH:MM:SS from --human-readable-time."""
    parts = reversed(text.split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600, 86_400), strict=False))


def _parse_ns2(text: str) -> Waypoints:
    commands: dict[str, list[tuple[float, str | None, list[float]]]] = collections.defaultdict(list)
    for number, line in enumerate(map(" ".join, map(str.split, text.splitlines())), 1):
        if not line or line.startswith("#") or "$god_" in line:
            continue
        try:
            if not (match := _NS2_COMMAND.fullmatch(line)):
                raise ValueError(
                    "expected floating car data in XML, or an ns-2 set or setdest command"
                )
            numbers = list(map(float, (match["value"] or match["target"]).split()))
            commands[match["node"]].append((float(match["time"] or "-inf"), match["axis"], numbers))
        except ValueError as error:
            raise ValueError(f"line {number}: {error}") from None
    rows: list[tuple[float, ...]] = []
    gaps: set[float] = set()
    for index, (node, node_commands) in enumerate(commands.items()):
        node_commands.sort(key=lambda command: command[0])
        times = [time for time, axis, _ in node_commands if axis is None]
        gaps.update(np.diff(times).round(3).tolist())
        rows += [(index, *point) for point in _follow_commands(node, node_commands)]
    frame = pd.DataFrame(rows, columns=_COLUMNS, dtype=float)
    return Waypoints(frame, "an ns-2 trace", is_sampled=len(gaps) == 1 and max(gaps) <= 2)


def _follow_commands(
    node: str, commands: list[tuple[float, str | None, list[float]]]
) -> list[tuple[float, float, float]]:
    """A node moves in a straight line until it arrives, or until its next command."""
    position = {"X": math.nan, "Y": math.nan}
    points: list[tuple[float, float, float]] = []
    next_times = [*(command[0] for command in commands[1:]), math.inf]
    for (time, axis, numbers), next_time in zip(commands, next_times, strict=True):
        if math.isfinite(time) and not math.isnan(sum(position.values())):
            points.append((time, position["X"], position["Y"]))
        if axis:
            position |= {axis: numbers[0]} if axis in position else {}
            if math.isfinite(time) and not math.isnan(sum(position.values())):
                points.append((time, position["X"], position["Y"]))
            continue
        if math.isnan(sum(position.values())):
            raise ValueError(f"node {node} has a setdest before its X_ and Y_ are set")
        x, y, speed = numbers
        if speed > 0 and (travel_s := math.hypot(x - position["X"], y - position["Y"]) / speed):
            fraction = min(1, (next_time - time) / travel_s)
            position = {
                key: start + fraction * (end - start)
                for (key, start), end in zip(position.items(), (x, y), strict=True)
            }
            points.append((min(time + travel_s, next_time), position["X"], position["Y"]))
    return points or [(0, position["X"], position["Y"])]
