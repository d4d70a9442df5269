"""Usage: slicecosim reproduce key=value ...

Run the three papers' experiments, and write one page with their figures beside ours.
"""

from slicecosim.cli.terminal import print_page, show_progress
from slicecosim.scenarios.reproduce import ReproduceOptions, reproduce_papers


def describe_keys() -> dict[str, str]:
    return ReproduceOptions.describe_keys()


def execute(overrides: dict[str, str]) -> None:
    with show_progress() as progress:
        output_directory, page = reproduce_papers(overrides, progress)
    print_page(output_directory, page)
