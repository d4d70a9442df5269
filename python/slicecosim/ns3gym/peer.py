"""The connection to a stock ns3-gym simulation."""

import time
from typing import Any

import zmq
from slicecosim_native import ns3gym_pb2 as pb

from slicecosim.errors import InputError, SimulatorError
from slicecosim.ns3gym.launch import SimulationProcess
from slicecosim.simulator.monitoring import MonitoredSocket

_STOP = pb.Answer(stop=True).SerializeToString()


class Peer:
    """The socket and, if there is a command, the process."""

    def __init__(self, command: list[str], port: int, cwd: Any, timeout: float) -> None:
        self._command, self._port, self._cwd, self._timeout = command, port, cwd, timeout
        self._socket: MonitoredSocket | None = None
        self.process: SimulationProcess | None = None
        self._reply_pending = False
        self._awaiting_request = False
        self._grace_seconds = 0.0

    def start(self, seed: int) -> None:
        # An externally restarted simulation may connect at any time, so its socket stays open.
        if self._command or self._awaiting_request or self._socket is None:
            self.close()
            self._socket = MonitoredSocket(zmq.REP)
            self._socket.monitor_peers()
            port = self._bind(self._socket)
        elif self._reply_pending:
            self.stop()
        if self._command:
            arguments = [f"--openGymPort={port}", f"--simSeed={seed % 2**32}"]
            self.process = SimulationProcess([*self._command, *arguments], self._cwd)

    def receive(self, is_first: bool = False) -> bytes:
        socket, deadline = self._socket, time.monotonic() + self._timeout
        assert socket is not None

        def check_peer() -> None:
            if self.process:
                self.process.monitor.raise_if_dead()
            if is_first and time.monotonic() > deadline:
                address = socket.zmq_socket.get_string(zmq.LAST_ENDPOINT)
                raise SimulatorError(
                    f"no simulation connected to {address} within {self._timeout:g} s"
                )
            if not is_first and not self.process and not socket.count_peers():
                raise SimulatorError("the simulation closed its connection")

        self._awaiting_request = True
        frame = socket.receive(check_peer)
        self._awaiting_request, self._reply_pending = False, True
        return frame

    def send_reply(self, frame: bytes) -> None:
        assert self._socket is not None
        self._reply_pending, self._awaiting_request = False, True
        self._socket.zmq_socket.send(frame)

    def stop(self, grace_seconds: float = 0.5) -> None:
        self.send_reply(_STOP)
        self._awaiting_request, self._grace_seconds = False, grace_seconds

    def close(self) -> None:
        if self._reply_pending:
            self.stop()
        if self.process:
            self.process.terminate(self._grace_seconds)
        if self._socket:
            self._socket.close(linger_ms=200)
        self.process, self._socket = None, None
        self._awaiting_request, self._grace_seconds = False, 0

    def _bind(self, socket: MonitoredSocket) -> str:
        for retries_left in reversed(range(20)):  # ZeroMQ closes the last socket in the background
            try:
                socket.zmq_socket.bind(f"tcp://127.0.0.1:{self._port or '*'}")
                break
            except zmq.ZMQError as error:
                if not retries_left:
                    raise InputError(f"port={self._port}: {error.strerror}") from None
                time.sleep(0.02)
        return socket.zmq_socket.get_string(zmq.LAST_ENDPOINT).rpartition(":")[2]
