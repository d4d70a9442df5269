"""A stock simulation's process."""

import contextlib
import logging
import os
import subprocess
from collections.abc import Sequence

from slicecosim.errors import SimulatorError
from slicecosim.simulator.monitoring import ProcessMonitor

logger = logging.getLogger(__name__)


class SimulationProcess:
    """It shares a process group with a shell that kills the group when its stdin closes.

    So neither the process nor the children of a launcher such as `./ns3 run` outlive this one.
    """

    def __init__(self, command: Sequence[str], cwd: str | os.PathLike[str] | None) -> None:
        self._owner_pid = os.getpid()
        self._watchdog = subprocess.Popen(
            ["sh", "-c", "read _; kill -KILL 0"], stdin=subprocess.PIPE, process_group=0
        )
        try:
            self._process = subprocess.Popen(
                command,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=self._watchdog.pid,
            )
        except OSError as error:
            self._watchdog.communicate()
            raise SimulatorError(
                f"cannot start the simulation {command[0]}: {error.strerror}"
            ) from None
        self.monitor = ProcessMonitor(self._process, "the simulation")
        logger.debug("started %s as process %d", command, self._process.pid)

    @property
    def exit_status(self) -> int | None:
        return self._process.poll()

    def terminate(self, grace_seconds: float) -> None:
        """Wait up to `grace_seconds` for the process to exit, then kill its group."""
        if os.getpid() != self._owner_pid:
            return  # a forked child must not stop its parent's simulation
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(grace_seconds)
        self._watchdog.communicate(b"\n")
        self._process.kill()
        self._process.wait()
        self.monitor.drain_output()
