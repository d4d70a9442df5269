"""Usage: slicecosim [run] scenario=NAME key=value ...

Train the learners, evaluate every agent on the same held-out episodes, and write a run directory.
"""

import contextlib

from slicecosim.cli.keys import describe_run_keys
from slicecosim.simulator.session import prestart_simulator


def describe_keys() -> dict[str, str]:
    return describe_run_keys()


def execute(overrides: dict[str, str]) -> None:
    with contextlib.ExitStack() as stack:
        with prestart_simulator():
            from slicecosim.config.resolution import resolve_config

            config = resolve_config(overrides)
            from slicecosim.cli.terminal import print_page, show_progress
            from slicecosim.report.run_page import create_run_headline, write_run_report
            from slicecosim.runner.run import Run

            run = Run(config, stack.enter_context(show_progress()))
        results = run.execute(write_run_report)
    print_page(results.directory, create_run_headline(results))
