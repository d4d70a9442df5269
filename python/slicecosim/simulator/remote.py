"""The agent's end of a TCP link to `slicecosim host`."""

import ipaddress
import time
import urllib.parse
from pathlib import Path

import zmq

from slicecosim.errors import InputError, SimulatorError
from slicecosim.simulator.connection import Channel
from slicecosim.simulator.monitoring import MonitoredSocket

_CONNECT_TIMEOUT_SECONDS = 2
# The kernel answers TCP keepalives for a process that a debugger has stopped; ZeroMQ's heartbeats
# would end its episode.
_KEEPALIVE_OPTIONS = {
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 5,
    zmq.TCP_KEEPALIVE_INTVL: 2,
    zmq.TCP_MAXRT: 15_000,
}


class Endpoint:
    """A TCP address. Unless it is loopback, both ends need CURVE keys."""

    def __init__(self, address: str, keys: str | None) -> None:
        try:
            parts = urllib.parse.urlsplit(address)
            is_valid = parts.scheme == "tcp" and parts.hostname and parts.port
        except ValueError:
            is_valid = None
        if not is_valid:
            raise InputError(f"endpoint={address}: must be tcp://HOST:PORT")
        self.address = address.replace("//localhost:", "//127.0.0.1:")
        self.keys = Path(keys).expanduser() if keys else None
        if not self.keys and not _is_loopback(str(parts.hostname)):
            raise InputError(
                f"endpoint={address}: is not loopback, so it needs keys=DIR; "
                "`slicecosim keys DIR` creates them"
            )

    def load_key(self, name: str) -> tuple[bytes, bytes | None]:
        """Return the public and the secret key in the file `name` of the keys directory."""
        from zmq.auth.certs import load_certificate  # its package is slow to import

        assert self.keys is not None
        try:
            return load_certificate(self.keys / name)
        except OSError, ValueError:
            raise InputError(f"keys={self.keys}: has no readable {name}") from None

    def create_socket(
        self, socket_type: int, role: str, context: zmq.Context[zmq.Socket[bytes]] | None = None
    ) -> MonitoredSocket:
        key_pair = self.load_key(f"{role}.key_secret") if self.keys else None
        socket = MonitoredSocket(socket_type, context)
        for option, value in _KEEPALIVE_OPTIONS.items():
            socket.zmq_socket.set(option, value)
        socket.zmq_socket.set(zmq.IPV6, "[" in self.address)
        if key_pair:
            socket.zmq_socket.curve_publickey, socket.zmq_socket.curve_secretkey = key_pair
        return socket


class RemoteConnection(Channel):
    """An empty frame from a new socket requests a worker from the host."""

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__()
        self._endpoint = endpoint
        self._connect_time = 0.0

    def start_worker(self) -> None:
        self._leave_parent_resources()
        self._resources.close_socket()
        host_key = self._endpoint.load_key("host.key")[0] if self._endpoint.keys else None
        socket = self._resources.socket = self._endpoint.create_socket(zmq.DEALER, "agent")
        # The host's liveness probes accumulate while the agent is idle.
        socket.zmq_socket.set(zmq.RCVHWM, 0)
        if host_key:
            socket.zmq_socket.curve_serverkey = host_key
        socket.monitor_peers()
        self._connect_time = time.monotonic()
        try:
            socket.zmq_socket.connect(self._endpoint.address)
        except zmq.ZMQError as error:
            raise InputError(f"endpoint={self._endpoint.address}: {error.strerror}") from None
        socket.send(b"", self.raise_if_dead)
        self._receive_hello()

    def raise_if_dead(self) -> None:
        peer_count = self.socket.count_peers()
        if self.socket.has_disconnected:
            raise SimulatorError(
                f"connection to {self._endpoint.address} closed: the host exited or CURVE "
                f"authentication failed (keys={self._endpoint.keys or 'none'})"
            )
        if not peer_count and time.monotonic() - self._connect_time > _CONNECT_TIMEOUT_SECONDS:
            raise SimulatorError(f"no `slicecosim host` answers at {self._endpoint.address}")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
