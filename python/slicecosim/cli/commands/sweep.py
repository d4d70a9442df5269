"""Usage: slicecosim sweep scenario=NAME key=value,value ...

Run every combination of the comma-separated values. Brackets keep a list together, as in
dqn.hidden=[32,32],[64,64]. The same command with the same out= runs the missing points.
"""

from slicecosim.cli.keys import describe_run_keys
from slicecosim.cli.terminal import print_page, show_progress
from slicecosim.search.sweep import raise_if_points_failed, run_sweep
from slicecosim.search.workers import WorkerOptions


def describe_keys() -> dict[str, str]:
    return WorkerOptions.describe_keys() | describe_run_keys()


def execute(overrides: dict[str, str]) -> None:
    with show_progress() as progress:
        output_directory, page, failed_count = run_sweep(overrides, progress)
    print_page(output_directory, page)
    raise_if_points_failed(failed_count, output_directory)
