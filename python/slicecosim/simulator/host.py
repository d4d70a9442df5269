"""`slicecosim host`: simulators on this machine for agents on another."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

import zmq
import zmq.auth
from slicecosim_native import wire_pb2 as wire
from zmq.auth.thread import ThreadAuthenticator

from slicecosim.errors import Error, InputError
from slicecosim.simulator.connection import Connection
from slicecosim.simulator.remote import Endpoint

_MAX_AGENTS = 512
_LIVENESS_CHECK_SECONDS = 0.25
_MAX_IDLE_SIMULATORS = 4


def create_curve_keys(directory: Path) -> None:
    """Write key pairs to a new `directory`. Each end needs its secret and the other's `.key`."""
    if directory.exists() and any(directory.iterdir()):
        raise InputError(f"{directory}: is not empty; name a new directory")
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    directory.chmod(0o700)
    for role in ("host", "agent"):
        zmq.auth.create_certificates(directory, role)


class _KeyVerifier:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def callback(self, domain: str, key: bytes) -> bool:
        return key == self._key


def host_simulators(endpoint: Endpoint, plugins: Sequence[Path]) -> None:
    """Run a simulator with `plugins` for each agent that connects, until interrupted."""
    with contextlib.ExitStack() as stack:
        context: zmq.Context[zmq.Socket[bytes]] = stack.enter_context(zmq.Context())
        router = stack.enter_context(
            contextlib.closing(endpoint.create_socket(zmq.ROUTER, "host", context))
        )
        if endpoint.keys:
            verifier = _KeyVerifier(endpoint.load_key("agent.key")[0])
            authenticator = ThreadAuthenticator(context)
            authenticator.start()
            stack.callback(authenticator.stop)
            authenticator.configure_curve_callback("*", verifier)
            router.zmq_socket.curve_server = True
        router.zmq_socket.set(zmq.ROUTER_MANDATORY, 1)
        try:
            router.zmq_socket.bind(endpoint.address)
        except zmq.ZMQError as error:
            raise InputError(f"endpoint={endpoint.address}: {error.strerror}") from None
        stack.enter_context(contextlib.closing(_Broker(router.zmq_socket, plugins))).run()


class _Broker:
    """Assigns a worker to each agent's socket, and forwards frames in both directions."""

    def __init__(self, router: zmq.Socket[bytes], plugins: Sequence[Path]) -> None:
        self._router = router
        self._plugins = plugins
        self._workers: dict[bytes, Connection] = {}
        self._idle: list[Connection] = []
        self._busy_agents: set[bytes] = set()

    def run(self) -> None:
        check_time = time.monotonic()
        while True:
            agents = {worker.socket.zmq_socket: agent for agent, worker in self._workers.items()}
            ready, _, _ = zmq.select([*agents, self._router], [], [], _LIVENESS_CHECK_SECONDS)
            for socket in ready:
                if socket is not self._router:
                    self._busy_agents.discard(agents[socket])
                    self._send_to_agent(agents[socket], socket.recv())
            if self._router in ready:
                agent, *_, frame = self._router.recv_multipart()
                self._handle_request(agent, frame)
            if time.monotonic() - check_time > _LIVENESS_CHECK_SECONDS:
                check_time = time.monotonic()
                self._check_liveness()

    def close(self) -> None:
        for connection in (*self._workers.values(), *self._idle):
            connection.close()

    def _handle_request(self, agent: bytes, frame: bytes) -> None:
        try:
            if worker := self._workers.get(agent):
                worker.socket.send(frame, worker.raise_if_dead)
                self._busy_agents.add(agent)
                return
            self._check_liveness()
            if len(self._workers) >= _MAX_AGENTS:
                raise Error(f"the host already runs {_MAX_AGENTS} simulators")
            worker = self._workers[agent] = (
                self._idle.pop() if self._idle else Connection(self._plugins)
            )
            worker.start_worker()
            hello = wire.Hello(version=wire.VERSION, ns3_version=worker.ns3_version)
            self._send_to_agent(agent, wire.Reply(hello=hello).SerializeToString())
        except Error as error:
            self._send_failure(agent, error)

    def _check_liveness(self) -> None:
        for agent, worker in list(self._workers.items()):
            try:
                worker.raise_if_dead()
                self._send_to_agent(agent, b"")
            except Error as error:
                self._send_failure(agent, error)

    def _send_failure(self, agent: bytes, error: Error) -> None:
        if worker := self._workers.pop(agent, None):
            worker.close()
        self._send_to_agent(
            agent, wire.Reply(failure=wire.Failure(message=str(error))).SerializeToString()
        )

    def _send_to_agent(self, agent: bytes, frame: bytes) -> None:
        try:
            self._router.send_multipart([agent, frame])
        except zmq.ZMQError:  # the agent has disconnected
            worker = self._workers.pop(agent, None)
            if worker and agent in self._busy_agents:
                worker.close()  # its step could take minutes
            elif worker:
                self._idle.append(worker)
            self._busy_agents.discard(agent)
            if len(self._idle) > _MAX_IDLE_SIMULATORS:
                self._idle.pop(0).close()
