"""Sockets and process monitors that detect a dead peer instead of blocking."""

import collections
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO

import zmq

from slicecosim.errors import SimulatorError

MAX_MESSAGE_BYTES = 1 << 30
LIVENESS_CHECK_MS = 50
_SPIN_SECONDS = 1e-3
_OUTPUT_TAIL_LINES = 15
# Plain integers: pyzmq's enums cost more than the calls that they are passed to.
_EVENTS = int(zmq.EVENTS)
_POLLIN = int(zmq.POLLIN)


class MonitoredSocket:
    """While it blocks, it calls `check_peer` every 50 ms, which raises if the peer is dead."""

    def __init__(
        self, socket_type: int, context: zmq.Context[zmq.Socket[bytes]] | None = None
    ) -> None:
        self.zmq_socket: zmq.Socket[bytes] = (context or zmq.Context.instance()).socket(socket_type)
        for option in (zmq.RCVTIMEO, zmq.SNDTIMEO):
            self.zmq_socket.set(option, LIVENESS_CHECK_MS)
        self.zmq_socket.set(zmq.MAXMSGSIZE, MAX_MESSAGE_BYTES)
        self._should_spin = True
        self._monitor: zmq.Socket[bytes] | None = None
        self._peer_count = 0
        self.has_disconnected = False

    def monitor_peers(self) -> None:
        """Enable `count_peers`. It must precede `bind` or `connect`."""
        events = zmq.EVENT_ACCEPTED | zmq.EVENT_CONNECTED | zmq.EVENT_DISCONNECTED
        self._monitor = self.zmq_socket.get_monitor_socket(events)

    def count_peers(self) -> int:
        """Process the pending connection events, which also updates `has_disconnected`."""
        from zmq.utils.monitor import recv_monitor_message  # it imports asyncio

        while self._monitor is not None and self._monitor.poll(0):
            is_disconnect = recv_monitor_message(self._monitor)["event"] == zmq.EVENT_DISCONNECTED
            self._peer_count += -1 if is_disconnect else 1
            self.has_disconnected |= is_disconnect
        return self._peer_count

    def send(self, frame: bytes, check_peer: Callable[[], None]) -> None:
        while True:
            try:
                self.zmq_socket.send(frame)
            except zmq.Again:
                check_peer()
            else:
                return

    def receive(self, check_peer: Callable[[], None]) -> bytes:
        socket = self.zmq_socket
        # Waking from sleep costs more than a short step, so spin briefly while steps are short.
        deadline = time.perf_counter() + _SPIN_SECONDS
        if self._should_spin:
            while not int(socket.get(_EVENTS)) & _POLLIN and time.perf_counter() < deadline:
                os.sched_yield()
        while True:
            try:
                frame = socket.recv()
            except zmq.Again:
                check_peer()
            else:
                self._should_spin = time.perf_counter() < deadline
                return frame

    def close(self, linger_ms: int = 0) -> None:
        if self._monitor is not None and not self.zmq_socket.closed:
            self.zmq_socket.disable_monitor()
            self._monitor.close(linger=0)
        self.zmq_socket.close(linger=linger_ms)


class OutputRelay:
    """Forwards a process's output to standard error, and keeps its last lines for an error."""

    def __init__(self, output: IO[bytes] | None) -> None:
        self._last_lines: collections.deque[str] = collections.deque(maxlen=_OUTPUT_TAIL_LINES)
        self._thread = threading.Thread(
            target=_relay_output, args=(output, self._last_lines), daemon=True
        )
        self._thread.start()

    @property
    def has_ended(self) -> bool:
        return not self._thread.is_alive()

    def drain_output(self) -> None:
        self._thread.join(timeout=0.5)

    def create_error(self, cause: str) -> SimulatorError:
        output = "".join(self._last_lines).rstrip()
        return SimulatorError(cause + (f". Its last output:\n{output}" if output else ""))


class ProcessMonitor(OutputRelay):
    def __init__(self, process: subprocess.Popen[bytes], name: str) -> None:
        super().__init__(process.stdout)
        self._process = process
        self._name = name

    def raise_if_dead(self) -> None:
        status = self._process.poll()
        if status is None:
            return
        self.drain_output()
        # A supervisor reports its child's fatal signal as a shell does.
        signal_number = -status if status < 0 else status - 128
        cause = f"exited with status {status}"
        if 0 < signal_number < signal.NSIG:
            cause = f"was killed by signal {signal_number} ({signal.strsignal(signal_number)})"
        raise self.create_error(f"{self._name} {cause}")


def _relay_output(output: IO[bytes], last_lines: collections.deque[str]) -> None:
    with output:
        for raw_line in output:
            line = raw_line.decode(errors="replace")
            last_lines.append(line)
            sys.stderr.write(line)
