"""Usage: slicecosim classify [data=FILE] key=value ...

Evaluate the slice classifiers on held-out rows, without a network. `slicecosim show
scenario=steering` lists the keys of the data and of the classifiers.
"""

from slicecosim.cli.keys import describe_run_keys
from slicecosim.cli.terminal import print_page, show_progress
from slicecosim.scenarios.steering.classify import ClassifyOptions, evaluate_classifiers


def describe_keys() -> dict[str, str]:
    return ClassifyOptions.describe_keys() | {
        key: describe_run_keys()[key] for key in ("config", "agent", "seed", "out")
    }


def execute(overrides: dict[str, str]) -> None:
    with show_progress() as progress:
        output_directory, page = evaluate_classifiers(overrides, progress)
    print_page(output_directory, page)
