"""Usage: slicecosim tune scenario=NAME agent=NAME key=value ...

Search the hyperparameters of one registered agent, and write the best as best.yaml. A
hyperparameter that you set is not searched.
"""

from slicecosim.cli.keys import describe_run_keys
from slicecosim.cli.terminal import print_page, show_progress
from slicecosim.search.tune import TuneOptions, tune_agent


def describe_keys() -> dict[str, str]:
    return TuneOptions.describe_keys() | describe_run_keys()


def execute(overrides: dict[str, str]) -> None:
    with show_progress() as progress:
        output_directory, page = tune_agent(overrides, progress)
    print_page(output_directory, page)
