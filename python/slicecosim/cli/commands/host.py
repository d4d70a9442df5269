"""Usage: slicecosim host endpoint=tcp://HOST:PORT key=value ...

Run simulators for the agents that connect with the same endpoint=.
"""

import sys

from slicecosim.errors import InputError, reject_unknown_keys
from slicecosim.simulator.host import host_simulators
from slicecosim.simulator.location import LOCATION_KEYS
from slicecosim.simulator.plugins import build_plugin
from slicecosim.simulator.remote import Endpoint


def describe_keys() -> dict[str, str]:
    return LOCATION_KEYS | {"endpoint": "Address to listen on; off loopback it needs keys="}


def execute(overrides: dict[str, str]) -> None:
    reject_unknown_keys(overrides, LOCATION_KEYS)
    if "endpoint" not in overrides:
        raise InputError("name the address to listen on: endpoint=tcp://127.0.0.1:5556")
    endpoint = Endpoint(overrides["endpoint"], overrides.get("keys"))
    libraries = [build_plugin(overrides["plugin"])] if "plugin" in overrides else []
    print(f"Simulating for agents at {endpoint.address}", file=sys.stderr)
    host_simulators(endpoint, libraries)
