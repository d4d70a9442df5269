"""Usage: slicecosim keys DIR

Create the ZeroMQ CURVE keys that `slicecosim host` needs off loopback.
"""

from pathlib import Path

from slicecosim.errors import reject_unknown_keys
from slicecosim.simulator.host import create_curve_keys


def describe_keys() -> dict[str, str]:
    return {}


def execute(directory: Path, overrides: dict[str, str]) -> None:
    reject_unknown_keys(overrides, ())
    create_curve_keys(directory)
    print("The host needs host.key_secret and agent.key; the agent needs the other two.")
