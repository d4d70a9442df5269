"""The command line: its latency, and the duration of each default job."""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.timing import Row, measure_duration, measure_interleaved
from slicecosim.simulator.describe import list_scenarios

_COMMAND = Path(sys.executable).with_name("slicecosim")
_SWEEP = (
    "sweep scenario=multitier fidelity=flow agent=dqn,fifo,random dqn.train_steps=30000 "
    "embb.arrivals=0.1,0.2,0.3,0.4,0.5 seed=1,2,3,4,5 steps=2000"
)


def measure_latencies() -> Iterator[Row]:
    def measure_seconds(*command: str | Path) -> float:
        return measure_duration(lambda: subprocess.run(command, capture_output=True))

    for case in (
        "list",
        "show scenario=multitier",
        "show scenario=crossslice",
        "show scenario=joint",
        "scenario=qos stpes=1",
    ):
        latency, import_seconds = measure_interleaved(
            lambda case=case: measure_seconds(_COMMAND, *case.split()),  # type: ignore[misc]
            lambda: measure_seconds(sys.executable, "-c", "import gymnasium"),
        )
        yield Row(case, latency, "s", import_seconds, "importing Gymnasium")


def measure_jobs() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        for scenario in list_scenarios():
            seconds, megabytes = measure_command(f"scenario={scenario} out={scenario}")
            name, training = _read_first_training(scenario)
            yield Row(f"scenario={scenario} ({megabytes:.0f} MB)", seconds, "s", 60, "a minute")
            if training:
                yield Row(f"of that, training {name}", training, "s", 60, "a minute")
            yield Row(
                "its report, drawn again",
                measure_command(f"report {scenario}")[0],
                "s",
                seconds,
                "the run",
            )
        seconds = measure_command("new mine")[0] + measure_command("scenario=mine")[0]
        yield Row("from `new` to a result", seconds, "s", 60, "a minute")
        Path("mine/scenario.cc").touch()
        yield Row(
            "from an edit to a result", measure_command("scenario=mine")[0], "s", 60, "a minute"
        )
        yield from _measure_tenfold()


def _measure_tenfold() -> Iterator[Row]:
    def measure_seconds(factor: int) -> tuple[float, float, float]:
        out = f"times-{factor}"
        sizes = f"dqn.train_steps={250_000 * factor} episodes={8 * factor}"
        total_seconds = measure_command(f"scenario=multitier agent=dqn,fifo {sizes} out={out}")[0]
        return total_seconds, _read_first_training(out)[1], measure_command(f"report {out}")[0]

    cases = ("multitier, ten times the training and episodes", "of that, training", "its report")
    for case, base, large in zip(cases, measure_seconds(1), measure_seconds(10), strict=True):
        yield Row(case, large, "s", base, "base size")


def measure_sweeps() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
        one, two = (measure_command(f"{_SWEEP} workers={count}")[0] for count in (1, 2))
    yield Row("sweep of 75 points on two workers", 75 / two, "points/s", 75 / one, "one worker")


def _read_first_training(directory: str) -> tuple[str, float]:
    agents = json.loads(Path(directory, "summary.json").read_text())["agents"]
    name, first = next(iter(agents.items()))
    return name, first["train_seconds"]


def measure_command(arguments: str, python: str = sys.executable) -> tuple[float, float]:
    """Return the duration in seconds and the peak proportional megabytes of all its processes."""
    start_time, peak_bytes = time.perf_counter(), 0.0
    with psutil.Popen(
        [python, "-m", "slicecosim", *arguments.split()],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                processes = [process, *process.children(True)]
                peak_bytes = max(
                    peak_bytes, sum(member.memory_full_info().pss for member in processes)
                )
                process.wait(3)
    if process.returncode:
        raise RuntimeError(f"`slicecosim {arguments}` failed")
    return time.perf_counter() - start_time, peak_bytes / 1e6
