"""Where a scenario is simulated: locally, with any plugins, or at a remote endpoint."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from slicecosim.errors import InputError
from slicecosim.simulator import plugins
from slicecosim.simulator.connection import Channel, Connection
from slicecosim.simulator.remote import Endpoint, RemoteConnection

LOCATION_KEYS = {
    "plugin": "Directory of a C++ plugin with schedulers, traffic, back ends or scenarios",
    "endpoint": "tcp://HOST:PORT of a `slicecosim host` to use instead of a local simulator",
    "keys": "Directory of the CURVE keys for the endpoint",
}


@dataclasses.dataclass(frozen=True)
class SimulatorLocation:
    libraries: tuple[Path, ...] = ()
    endpoint: Endpoint | None = None

    @classmethod
    def from_settings(cls, keys: Mapping[str, str]) -> Self:
        """Read `LOCATION_KEYS`, and build the plugin if there is one."""
        location = cls(
            endpoint=Endpoint(keys["endpoint"], keys.get("keys")) if "endpoint" in keys else None
        )
        return location.with_plugin(keys["plugin"]) if "plugin" in keys else location

    def with_plugin(self, directory: str) -> Self:
        if self.endpoint:
            raise InputError(f"{directory}: pass plugin= to the `slicecosim host` of the endpoint")
        return dataclasses.replace(
            self, libraries=(*self.libraries, plugins.build_plugin(directory))
        )

    def connect(self) -> Channel:
        return RemoteConnection(self.endpoint) if self.endpoint else Connection(self.libraries)
