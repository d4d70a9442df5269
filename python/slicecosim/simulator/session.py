"""The simulator processes, plugin builds and datasets that successive descriptions share."""

import contextlib
import contextvars
from collections.abc import Iterator
from dataclasses import dataclass, field

from slicecosim.data.cache import share_data_files
from slicecosim.simulator.connection import Channel, Connection
from slicecosim.simulator.dataset_cache import DatasetCache
from slicecosim.simulator.location import SimulatorLocation


@dataclass
class Session:
    channels: dict[SimulatorLocation, Channel] = field(default_factory=dict)
    datasets: DatasetCache = field(default_factory=DatasetCache)
    locations: dict[tuple[str | None, ...], tuple[SimulatorLocation, str]] = field(
        default_factory=dict
    )
    """The location and the registered name, by the settings that select them."""

    def start_worker(self, location: SimulatorLocation) -> Channel:
        """Return the channel to a new worker at `location`."""
        if location not in self.channels:
            self.channels[location] = location.connect()
        self.channels[location].start_worker()
        return self.channels[location]


_current_session: contextvars.ContextVar[Session] = contextvars.ContextVar("session")


@contextlib.contextmanager
def share_simulator() -> Iterator[Session]:
    """Within this block, descriptions share one simulator process and read each file once."""
    if (session := _current_session.get(None)) is not None:
        yield session
        return
    token = _current_session.set(session := Session())
    try:
        with share_data_files():
            yield session
    finally:
        _current_session.reset(token)
        for channel in session.channels.values():
            channel.close()


@contextlib.contextmanager
def prestart_simulator() -> Iterator[None]:
    """Like `share_simulator`, but start the local simulator at once, without waiting for it."""
    with share_simulator() as session:
        if SimulatorLocation() not in session.channels:
            session.channels[SimulatorLocation()] = connection = Connection()
            connection.launch()
        yield
