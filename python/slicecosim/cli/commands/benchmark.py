"""Usage: slicecosim benchmark agent=AGENT,... [tasks=TASK,...] [mode=quick]

Train and evaluate agents on the standard tasks, and show them beside the built-in agents' shipped
results. The same command with the same out= runs what is missing.
"""

from slicecosim.benchmark.plan import BenchmarkOptions
from slicecosim.benchmark.suite import run_benchmark
from slicecosim.cli.terminal import print_page, show_progress
from slicecosim.search.sweep import raise_if_points_failed
from slicecosim.search.workers import WorkerOptions


def describe_keys() -> dict[str, str]:
    return {
        "agent": "Agents as in a run, with their keys; all recomputes the shipped results",
        **BenchmarkOptions.describe_keys(),
        **WorkerOptions.describe_keys(),
        "out": "Output directory; by default a new one under runs/",
    }


def execute(overrides: dict[str, str]) -> None:
    with show_progress() as progress:
        output_directory, page, failed_count = run_benchmark(overrides, progress)
    print_page(output_directory, page)
    raise_if_points_failed(failed_count, output_directory)
