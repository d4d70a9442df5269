"""Simulated seconds per second, compared with stock ns-3 LTE on the reference workload."""

import functools
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.timing import Row, measure_episode_seconds, measure_interleaved
from slicecosim.simulator.describe import describe_scenario, list_scenarios

_STOCK_LTE_PROGRAM = Path(__file__).parents[1] / "build/benchmarks/stock-lte"
_SLICES = ("embb", "urllc", "mmtc")
_MULTI_CELL = {
    "slices": "a",
    "macro.cells": 19,
    "a.users": 1000,
    "a.user_mbps": 0.25,
    "mobility.speed_kmh": 30,
}


def create_bench_settings(**slice_settings: Any) -> dict[str, Any]:
    return {"preset": "bench"} | dict.fromkeys(_SLICES, slice_settings)


def create_saturated_settings(cell_count: int) -> dict[str, Any]:
    return {
        "slices": "a",
        "macro.cells": cell_count,
        "a": {"users": 10 * cell_count, "traffic": "full_buffer"},
    }


CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "reference, saturated": ("qos", create_bench_settings(user_mbps=10)),
    "reference, uplink": ("qos", create_bench_settings(direction="uplink")),
    "reference, 60-byte packets": ("qos", create_bench_settings(packet_bytes=60)),
    "reference, numerology 2": ("qos", create_bench_settings() | {"radio.numerology": 2}),
    "reference and 10,000 mostly idle devices": (
        "qos",
        create_bench_settings()
        | {
            "slices": [*_SLICES, "idle"],
            "idle": {"users": 10_000, "user_mbps": 1e-4, "packet_bytes": 100},
        },
    ),
    "21 cells, 210 saturated UEs": ("qos", create_saturated_settings(21)),
    "57 cells, 570 saturated UEs": ("qos", create_saturated_settings(57)),
    "19 cells, 1,000 moving users": ("qos", _MULTI_CELL),
    **{f"{name} at packet": (name, {}) for name in list_scenarios()},
    **{f"{name} at lte": (name, {"fidelity": "lte"}) for name in list_scenarios()},
}


def measure_rows() -> Iterator[Row]:
    speed, stock = measure_interleaved(
        lambda: _measure_speed("qos", create_bench_settings(), 200),
        _measure_stock_speed,
        repeats=3,
    )
    yield Row("reference workload", speed, "times real time", stock, "stock LTE")
    for case, (scenario, settings) in CASES.items():
        seconds = 0.5 if settings.get("fidelity") == "lte" else 30
        (speed,) = measure_interleaved(
            functools.partial(_measure_speed, scenario, settings, seconds),
            repeats=1 if seconds < 1 else 3,
        )
        yield Row(case, speed, "times real time", stock, "stock LTE")


def _measure_speed(scenario: str, settings: dict[str, Any], seconds: float) -> float:
    steps = round(1000 * seconds / describe_scenario(scenario, settings).values["step_ms"])
    return seconds / measure_episode_seconds(scenario, steps=steps, **settings)


def _measure_stock_speed() -> float:
    output = subprocess.run([_STOCK_LTE_PROGRAM], capture_output=True, text=True, check=True).stdout
    return float(re.findall(r"sim/wall ([\d.]+)", output)[0])
