"""Requests and replies over ZeroMQ, to a worker that is replaced for every episode."""

import abc
import contextlib
import os
import weakref
from collections.abc import Sequence
from pathlib import Path

import zmq
from slicecosim_native import wire_pb2 as wire

from slicecosim.errors import InputError, SimulatorError, StateError
from slicecosim.simulator.monitoring import MonitoredSocket
from slicecosim.simulator.process import Supervisor
from slicecosim.simulator.snapshot import (
    RestoredWorker,
    Snapshot,
    accept_lifeline,
    check_snapshot_limit,
    create_socket_directory,
)


class _Resources:
    """Separate from the Channel, so that a finalizer can release them."""

    def __init__(self) -> None:
        self.owner_pid = os.getpid()
        self.supervisor: Supervisor | None = None
        self.socket: MonitoredSocket | None = None
        self.restored_worker: RestoredWorker | None = None

    def close_socket(self) -> None:
        if self.socket is not None:
            self.socket.close()
            self.socket = None
        if self.restored_worker is not None:
            self.restored_worker.close()
            self.restored_worker = None

    def release(self) -> None:
        if os.getpid() != self.owner_pid:
            return  # a forked child must not stop its parent's simulator
        self.close_socket()
        if self.supervisor is not None:
            self.supervisor.stop()
            self.supervisor = None


class Channel(abc.ABC):
    """Each worker gets a new socket, so a stale reply from an earlier one cannot arrive."""

    def __init__(self) -> None:
        self._resources = _Resources()
        weakref.finalize(self, self._resources.release)
        self.ns3_version = ""

    @abc.abstractmethod
    def start_worker(self) -> None:
        """Terminate the current worker, even during a step, and connect to a new one."""

    @abc.abstractmethod
    def raise_if_dead(self) -> None: ...

    @property
    def pid(self) -> int | None:
        return self._resources.supervisor.pid if self._resources.supervisor else None

    @property
    def socket(self) -> MonitoredSocket:
        assert self._resources.socket is not None
        return self._resources.socket

    def send(self, request: wire.Request) -> None:
        self._check_owner()
        self.socket.send(request.SerializeToString(), self.raise_if_dead)

    def receive(self) -> wire.Reply:
        while not (frame := self.socket.receive(self.raise_if_dead)):
            pass  # a remote host's liveness probe
        reply = wire.Reply.FromString(frame)
        if reply.HasField("failure"):
            failure = reply.failure
            raise (InputError if failure.bad_input else SimulatorError)(failure.message)
        return reply

    def request(self, request: wire.Request) -> wire.Reply:
        self.send(request)
        return self.receive()

    def close(self) -> None:
        self._resources.release()

    def _check_owner(self) -> None:
        if os.getpid() != self._resources.owner_pid:
            raise StateError(
                f"the episode belongs to process {self._resources.owner_pid}, from which this one "
                "was forked; call reset()"
            )

    def _leave_parent_resources(self) -> None:
        """After a fork, the next worker gets a separate simulator."""
        if os.getpid() != self._resources.owner_pid:
            self._resources = _Resources()
            weakref.finalize(self, self._resources.release)

    def _receive_hello(self) -> None:
        hello = self.receive().hello
        if hello.version != wire.VERSION:
            raise SimulatorError(
                f"the simulator uses protocol {hello.version} and this package uses "
                f"{wire.VERSION}; build both from the same source"
            )
        self.ns3_version = hello.ns3_version


class Connection(Channel):
    """A channel to a simulator that it starts on this machine."""

    def __init__(self, plugins: Sequence[Path] = ()) -> None:
        super().__init__()
        self._plugins = plugins

    def launch(self) -> Supervisor:
        """Start the simulator unless it is running, without waiting for it."""
        self._leave_parent_resources()
        resources = self._resources
        if resources.supervisor is None or not resources.supervisor.is_alive:
            resources.release()
            resources.supervisor = Supervisor(self._plugins)
        return resources.supervisor

    def start_worker(self) -> None:
        supervisor, resources = self.launch(), self._resources
        resources.close_socket()
        with create_socket_directory() as (directory, alias):
            resources.socket = _bind_socket(alias)
            supervisor.replace_worker(directory)
            self._receive_hello()

    def clone_worker(self) -> Snapshot:
        """ZeroMQ's threads do not survive a fork, so the worker reconnects to a new socket."""
        self._check_owner()
        check_snapshot_limit()
        with (
            create_socket_directory() as (directory, alias),
            contextlib.closing(self.socket) as old,
        ):
            self._resources.socket = _bind_socket(alias)
            frame = wire.Request(
                clone=wire.Clone(directory=os.fsencode(directory))
            ).SerializeToString()
            snapshot = Snapshot(
                accept_lifeline(
                    alias, lambda: old.send(frame, self.raise_if_dead), self.raise_if_dead
                )
            )
            self._receive_hello()
        return snapshot

    def restore_worker(self, snapshot: Snapshot) -> None:
        """Like `start_worker`, but the new worker is forked from `snapshot`."""
        self._leave_parent_resources()
        resources = self._resources
        resources.close_socket()
        with create_socket_directory() as (directory, alias):
            resources.socket = _bind_socket(alias)
            resources.restored_worker = RestoredWorker(
                accept_lifeline(
                    alias, lambda: snapshot.fork_worker(directory), snapshot.raise_if_dead
                )
            )
            self._receive_hello()

    def raise_if_dead(self) -> None:
        process = self._resources.restored_worker or self._resources.supervisor
        assert process is not None
        process.raise_if_dead()


def _bind_socket(directory: str) -> MonitoredSocket:
    socket = MonitoredSocket(zmq.PAIR)
    socket.zmq_socket.bind(f"ipc://{directory}/socket")
    return socket
