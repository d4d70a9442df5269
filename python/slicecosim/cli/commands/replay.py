"""Usage: slicecosim replay DIR key=value ...

Run a stored experiment again. If the results differ, exit with status 1 and name the versions and
inputs that changed.
"""

from pathlib import Path

from slicecosim.cli.keys import CONFIRMATION_KEYS
from slicecosim.cli.terminal import show_progress
from slicecosim.errors import Error
from slicecosim.search.replay import replay_run


def describe_keys() -> dict[str, str]:
    return CONFIRMATION_KEYS | dict.fromkeys(("agent", "roles.ROLE"), CONFIRMATION_KEYS["plugin"])


def execute(directory: Path, overrides: dict[str, str]) -> None:
    with show_progress() as progress:
        differences = replay_run(directory, overrides, progress)
    if differences:
        print("\n".join(differences))
        raise Error(f"{directory}: the results differ")
    print(f"{directory}: the results are identical")
