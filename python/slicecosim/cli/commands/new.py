"""Usage: slicecosim new DIR

Write a commented C++ scenario, with its CMake file and a test.
"""

from pathlib import Path

from slicecosim.errors import reject_unknown_keys
from slicecosim.simulator.plugins import write_template


def describe_keys() -> dict[str, str]:
    return {}


def execute(directory: Path, overrides: dict[str, str]) -> None:
    reject_unknown_keys(overrides, ())
    write_template(directory)
    print(f"Edit {directory / 'scenario.cc'}, and run it: slicecosim scenario={directory}")
