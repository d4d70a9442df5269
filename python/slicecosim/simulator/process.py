"""The simulator's supervisor process, which forks a clean worker on request."""

import contextlib
import logging
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from slicecosim_native import wire_pb2

from slicecosim.errors import SimulatorError
from slicecosim.simulator.monitoring import ProcessMonitor

logger = logging.getLogger(__name__)


def get_simulator_path() -> Path:
    """Return the installed simulator, unless SLICECOSIM_SIMULATOR names another."""
    default = Path(wire_pb2.__file__).with_name("slicecosim-sim")
    return Path(os.environ.get("SLICECOSIM_SIMULATOR", default)).absolute()


class Supervisor:
    """It exits when its standard input closes, so it cannot outlive this process."""

    def __init__(self, plugins: Sequence[Path]) -> None:
        path = get_simulator_path()
        preloaded = filter(None, os.environ.get("SLICECOSIM_PLUGINS", "").split(os.pathsep))
        try:
            # A separate process group does not receive the terminal's SIGINT.
            self._process = subprocess.Popen(
                [path, *preloaded, *plugins],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=0,
            )
        except OSError as error:
            raise SimulatorError(f"cannot start the simulator {path}: {error.strerror}") from None
        self._monitor = ProcessMonitor(self._process, "the simulator")
        logger.debug("started the simulator %s as process %d", path, self.pid)

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def replace_worker(self, socket_directory: str) -> None:
        self._send_command(os.fsencode(socket_directory))

    def raise_if_dead(self) -> None:
        self._monitor.raise_if_dead()

    def stop(self) -> None:
        # A forked child of this process may hold the pipe open, so closing it is not enough.
        self._send_command(b"")
        assert self._process.stdin is not None
        self._process.stdin.close()
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._monitor.drain_output()
        logger.debug(
            "simulator process %d exited with status %s", self.pid, self._process.returncode
        )

    def _send_command(self, text: bytes) -> None:
        assert self._process.stdin is not None
        # If the process has died, the wait for its reply reports the exit status.
        with contextlib.suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), text + b"\0")
