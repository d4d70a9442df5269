"""Scaling to ten times the work and to two cores, compared with the base size on one core."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

import slicecosim
from benchmarks.timing import (
    Row,
    create_stepper,
    measure_duration,
    measure_episode_seconds,
    measure_interleaved,
)
from slicecosim.data.capture import read_capture
from slicecosim.data.load import read_load
from slicecosim.data.requests import read_requests

_CELL = {"slices": "a", "steps": 300, "a.users": 40, "a.user_mbps": 0.5}
_TENFOLD: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "users": ("qos", _CELL | {"a.user_mbps": 0.1}, {"a.users": 400}),
    "cells with their users": (
        "qos",
        _CELL | {"macro.cells": 3},
        {"macro.cells": 30, "a.users": 400},
    ),
    "load": ("qos", _CELL, {"a.user_mbps": 5}),
    "steps": ("qos", _CELL, {"steps": 3000}),
    "replicas at packet": ("qos", _CELL | {"processes": 1, "replicas": 2}, {"replicas": 20}),
    "replicas at flow": (
        "multitier",
        {"fidelity": "flow", "steps": 500, "replicas": 256},
        {"replicas": 2560},
    ),
    "crossslice cells": ("crossslice", {"steps": 100}, {"cells": 50}),
    "steering requests": (
        "steering",
        {"fidelity": "flow", "steps": 1000},
        {"requests_per_hour": 208_333},
    ),
}


def measure_rows() -> Iterator[Row]:
    for case, (scenario, base, change) in _TENFOLD.items():
        small, large = measure_interleaved(
            *(
                functools.partial(measure_episode_seconds, scenario, **settings)
                for settings in (base, base | change)
            ),
            repeats=3,
        )
        yield Row(f"ten times the {case}", large, "s", small, "base size")
    for case, (read, table) in _READERS.items():
        with tempfile.TemporaryDirectory() as directory:
            small, large = (
                _measure_read_seconds(read, table(count), Path(directory))
                for count in (20_000, 200_000)
            )
        yield Row(f"reading 200,000 rows of {case}", large, "s", small, "20,000 rows")
    yield from map(_measure_two_cores, (8, 16, 80))
    yield _measure_memory()


def _measure_two_cores(replicas: int) -> Row:
    measure = functools.partial(measure_episode_seconds, "qos", replicas, preset="bench", steps=200)
    one, two = measure_interleaved(
        *(functools.partial(measure, processes=count) for count in (1, 2))
    )
    case = f"{replicas} replicas at packet on two cores"
    return Row(case, replicas / two, "episodes/s", replicas / one, "one core")


def _measure_memory() -> Row:
    with contextlib.closing(slicecosim.make("qos", steps=10**6)) as env:
        step, sizes = create_stepper(env), []
        (worker,) = psutil.Process(env.pid).children()
        for steps in (1000, 9000):
            for _ in range(steps):
                step()
            sizes.append(worker.memory_info().rss / 1e6)
    return Row("simulator's memory after 10,000 steps", sizes[1], "MB", sizes[0], "1,000 steps")


def _measure_read_seconds(
    read: Callable[[str], object], table: dict[str, Any], directory: Path
) -> float:
    pd.DataFrame(table).to_csv(directory / "table.csv", index=False)
    return min(measure_duration(lambda: read(str(directory / "table.csv"))) for _ in range(2))


def _draw_numbers(count: int) -> Any:
    return np.random.default_rng(0).integers(40, 1500, count)


_READERS: dict[str, tuple[Callable[[str], object], Callable[[int], dict[str, Any]]]] = {
    "load": (
        read_load,
        lambda count: {
            "time": pd.date_range("2024-01-01", periods=count, freq="min"),
            "load": _draw_numbers(count),
        },
    ),
    "requests": (
        read_requests,
        lambda count: {
            "rate": _draw_numbers(count),
            "day": "monday",
            "slice": np.resize(["embb", "urllc"], count),
        },
    ),
    "a capture": (
        read_capture,
        lambda count: {
            "Time": np.arange(count) / 100,
            "Source": "phone",
            "Length": _draw_numbers(count),
        },
    ),
}
