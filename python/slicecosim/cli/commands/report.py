"""Usage: slicecosim report DIR [scenario=PLUGIN_DIR]

Draw the report of a run or a sweep again. No code that the directory names is executed.
"""

from pathlib import Path

from slicecosim.analysis.results import Results
from slicecosim.cli.terminal import print_page
from slicecosim.config.scenario_lookup import find_scenario
from slicecosim.errors import reject_unknown_keys
from slicecosim.report.page import write_page
from slicecosim.report.run_page import create_run_page
from slicecosim.report.sweep_page import create_sweep_page
from slicecosim.storage.tables import ResultTables


def describe_keys() -> dict[str, str]:
    return {
        "scenario": "Plugin directory whose scenario.py draws further plots",
        "plugin": "Plugin directory, if scenario= is a name that it registers",
    }


def execute(directory: Path, overrides: dict[str, str]) -> None:
    reject_unknown_keys(overrides, describe_keys())
    if ResultTables(directory).is_sweep:
        page = create_sweep_page(directory)
    else:
        plots = find_scenario(overrides).plots if overrides else None
        page = create_run_page(Results(directory, plots))
    write_page(directory, page)
    print_page(directory, page)
