"""Paused copies of a simulator worker, and the workers that are forked from them."""

import contextlib
import gc
import os
import socket
import tempfile
import weakref
from collections.abc import Callable, Iterator

from slicecosim.errors import SimulatorError, StateError
from slicecosim.simulator.monitoring import LIVENESS_CHECK_MS, OutputRelay

MAX_SNAPSHOTS = 512
"""Each is a process and a file descriptor."""


class Lifeline:
    """The standard streams of a process that exits when they close, also if Python is killed."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self.close = weakref.finalize(self, _close_connection, connection, os.getpid())


class RestoredWorker(Lifeline):
    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection)
        self._relay = OutputRelay(connection.makefile("rb"))

    def raise_if_dead(self) -> None:
        if self._relay.has_ended:
            raise self._relay.create_error("the restored simulator exited")


class Snapshot(Lifeline):
    """Its process is copy-on-write, so it holds only the pages that others have since changed."""

    def __init__(self, connection: socket.socket) -> None:
        super().__init__(connection)
        _snapshots.add(self)

    def fork_worker(self, socket_directory: str) -> None:
        with contextlib.suppress(ConnectionError):  # `raise_if_dead` reports it
            self._connection.sendall(os.fsencode(socket_directory) + b"\0")

    def raise_if_dead(self) -> None:
        try:
            output = self._connection.recv(4096, socket.MSG_DONTWAIT).decode(errors="replace")
        except BlockingIOError:
            return
        except ConnectionResetError:  # it exited with a request unread
            output = ""
        raise SimulatorError(f"the process that held the state exited. {output}".strip())


_snapshots = weakref.WeakSet[Snapshot]()


def check_snapshot_limit() -> None:
    if len(_snapshots) >= MAX_SNAPSHOTS:
        gc.collect()
    if len(_snapshots) >= MAX_SNAPSHOTS:
        raise StateError(
            f"clone_state: {MAX_SNAPSHOTS} simulator processes are already stored, which is the "
            "limit; delete the states that are no longer needed"
        )


@contextlib.contextmanager
def create_socket_directory() -> Iterator[tuple[str, str]]:
    """Yield a private directory, and an alias of it that fits a socket's 107-byte path."""
    with tempfile.TemporaryDirectory(prefix="slicecosim-") as directory:
        descriptor = os.open(directory, os.O_PATH | os.O_DIRECTORY)
        try:
            yield directory, f"/proc/self/fd/{descriptor}"
        finally:
            os.close(descriptor)


def accept_lifeline(
    directory: str, start_process: Callable[[], None], check_peer: Callable[[], None]
) -> socket.socket:
    """Listen in `directory`, call `start_process`, and return that process's connection."""
    with socket.create_server(f"{directory}/lifeline", family=socket.AF_UNIX) as listener:
        listener.settimeout(LIVENESS_CHECK_MS / 1000)
        start_process()
        while True:
            try:
                connection = listener.accept()[0]
            except TimeoutError:
                check_peer()
            else:
                connection.settimeout(None)
                return connection


def _close_connection(connection: socket.socket, owner_pid: int) -> None:
    if os.getpid() == owner_pid:  # a forked child of Python may hold the descriptor too
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
