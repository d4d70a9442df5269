"""Usage: slicecosim show scenario=NAME key=value ...

Print every key with its value, unit, range and help, as YAML that config= reads.
"""

from slicecosim.cli.keys import describe_run_keys
from slicecosim.simulator.session import prestart_simulator


def describe_keys() -> dict[str, str]:
    return describe_run_keys()


@prestart_simulator()
def execute(overrides: dict[str, str]) -> None:
    from slicecosim.config.file import format_config
    from slicecosim.config.resolution import resolve_config

    print(format_config(resolve_config(overrides).settings), end="")
