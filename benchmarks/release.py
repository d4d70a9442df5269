"""Steps and jobs, compared with another version of slicecosim."""

import contextlib
import functools
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.commands import measure_command
from benchmarks.packets import CASES, create_bench_settings, create_saturated_settings
from benchmarks.timing import Row, measure_interleaved
from slicecosim.simulator.describe import list_scenarios

_WORKLOAD = Path(__file__).with_name("workload.py")
_STEP_CASES: dict[str, tuple[str, int, int, dict[str, Any]]] = {
    "reference workload": ("qos", 1, 1500, create_bench_settings()),
    "21 cells, 210 saturated UEs": ("qos", 1, 200, create_saturated_settings(21)),
    **{
        case: ("qos", 1, step_count, CASES[case][1])
        for case, step_count in (
            ("reference, 60-byte packets", 300),
            ("reference, uplink", 800),
            ("19 cells, 1,000 moving users", 80),
        )
    },
    "256 replicas of multitier at flow": ("multitier", 256, 1500, {"fidelity": "flow"}),
}


_COMMON_AGENTS = {"qos": "agent=dqn,static,proportional,unsliced,random"}


def measure_rows(released_python: str) -> Iterator[Row]:
    """A ratio above 1 is a speed-up for the steps, and one below 1 for the jobs."""
    interpreters = sys.executable, released_python
    for case, workload in _STEP_CASES.items():
        rate, released_rate = measure_interleaved(
            *(functools.partial(_measure_step_rate, python, workload) for python in interpreters)
        )
        yield Row(case, rate, "steps/s", released_rate, "released")
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        for scenario in list_scenarios():
            seconds, released_seconds = (
                measure_command(f"scenario={scenario} {_COMMON_AGENTS.get(scenario, '')}", python)[
                    0
                ]
                for python in interpreters
            )
            yield Row(f"scenario={scenario}", seconds, "s", released_seconds, "released")
        seconds, released_seconds = map(_measure_edit, interpreters, ("new", "old"), strict=True)
        yield Row(
            "from an edit of a plugin to its result", seconds, "s", released_seconds, "released"
        )


def _measure_step_rate(python: str, workload: tuple[str, int, int, dict[str, Any]]) -> float:
    return workload[1] / float(subprocess.check_output([python, _WORKLOAD, json.dumps(workload)]))


def _measure_edit(python: str, directory: str) -> float:
    measure_command(f"new {directory}", python)
    measure_command(f"show scenario={directory}", python)
    Path(directory, "scenario.cc").touch()
    return measure_command(f"scenario={directory}", python)[0]
