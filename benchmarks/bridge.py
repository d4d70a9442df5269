"""Steps per second through each interface at `flow`, compared with a bare ZeroMQ echo."""

import contextlib
import functools
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import psutil
import zmq
from gymnasium import spaces
from slicecosim_native import ns3gym_pb2 as pb

import slicecosim
from benchmarks.timing import Row, create_stepper, measure_interleaved, measure_rate
from slicecosim.ns3gym import Ns3GymEnv, codec
from slicecosim.simulator.describe import list_scenarios
from slicecosim.simulator.monitoring import MonitoredSocket

_NON_TERMINATING: dict[str, Any] = {"fidelity": "flow", "steps": 10**8}
_ECHO = """
import sys, zmq
socket = zmq.Context().socket(zmq.REP)
socket.connect(sys.argv[1])
while True:
    socket.send(socket.recv())
"""
_POLLING_ECHO = """
import sys, zmq
from slicecosim.simulator.monitoring import MonitoredSocket
socket = MonitoredSocket(zmq.PAIR)
socket.zmq_socket.connect(sys.argv[1])
while True:
    socket.zmq_socket.send(socket.receive(lambda: None))
"""
_EMPTY_SIMULATION = """
import sys, zmq
socket = zmq.Context().socket(zmq.REQ)
socket.connect("tcp://127.0.0.1:" + sys.argv[3].partition("=")[2])
frame, state = map(bytes.fromhex, sys.argv[1:3])
while True:
    socket.send(frame)
    socket.recv()
    frame = state
"""


def measure_rows() -> Iterator[Row]:
    with _open_echo() as echo:
        for case, (open_case, replicas) in _list_cases().items():
            with open_case() as step:
                step_rate, echo_rate = measure_interleaved(
                    functools.partial(measure_rate, step), functools.partial(measure_rate, echo)
                )
            yield Row(case, step_rate * replicas, "steps/s", echo_rate, "echo")
    with contextlib.closing(slicecosim.make("multitier", **_NON_TERMINATING)) as env:
        step = create_stepper(env)
        yield Row("Env: reset", 1000 / measure_rate(env.reset), "ms", 10, "10 ms")
        yield Row(
            "Env: simulator's CPU while the agent thinks",
            _measure_idle_cpu(env.pid, step),
            "cores",
            1,
            "a core",
        )


def _list_cases() -> dict[str, tuple[Callable[[], Any], int]]:
    cases: dict[str, tuple[Callable[[], Any], int]] = {
        "the floor: our socket, with no work": (_open_polling_echo, 1)
    }
    for scenario in list_scenarios():
        cases[f"Env: {scenario}"] = functools.partial(_open_env, slicecosim.make, scenario), 1
        for replicas in (256, 2560) if scenario == "multitier" else (64,):
            vector = functools.partial(_open_env, slicecosim.make_vec, scenario, replicas)
            cases[f"VectorEnv: {replicas} of {scenario}"] = vector, replicas
    return cases | {
        "VectorEnv: 64 of qos at packet, step_ms=1": (
            functools.partial(
                _open_env, slicecosim.make_vec, "qos", 64, fidelity="packet", step_ms=1
            ),
            64,
        ),
        "PettingZoo: crossslice": (_open_parallel_env, 1),
        "SB3 adapter: 256 of multitier": (_open_sb3_env, 256),
        "ns3-gym client: 32 floats over TCP": (_open_ns3gym_env, 1),
    }


@contextlib.contextmanager
def _open_echo() -> Iterator[Callable[[], object]]:
    """Blocking and unpinned, between two Python processes."""
    with zmq.Context() as context, context.socket(zmq.REQ) as socket, _start_peer(socket, _ECHO):

        def run_round_trip() -> None:
            socket.send(bytes(128))
            socket.recv()

        run_round_trip()
        yield run_round_trip


@contextlib.contextmanager
def _open_polling_echo() -> Iterator[Callable[[], object]]:
    """An echo in which both ends poll, as the bridge's do."""
    with (
        contextlib.closing(MonitoredSocket(zmq.PAIR)) as socket,
        _start_peer(socket.zmq_socket, _POLLING_ECHO),
    ):

        def run_round_trip() -> None:
            socket.send(bytes(128), lambda: None)
            socket.receive(lambda: None)

        run_round_trip()
        yield run_round_trip


@contextlib.contextmanager
def _start_peer(socket: zmq.Socket[bytes], code: str) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as directory:
        socket.bind(address := f"ipc://{directory}/echo")
        with subprocess.Popen([sys.executable, "-c", code, address]) as peer:
            try:
                yield
            finally:
                peer.kill()


@contextlib.contextmanager
def _open_env(
    make: Callable[..., Any], *arguments: Any, **settings: Any
) -> Iterator[Callable[[], object]]:
    with contextlib.closing(make(*arguments, **_NON_TERMINATING | settings)) as env:
        yield create_stepper(env)


@contextlib.contextmanager
def _open_parallel_env() -> Iterator[Callable[[], object]]:
    with contextlib.closing(slicecosim.make_parallel("crossslice", **_NON_TERMINATING)) as env:
        env.reset(seed=1)
        actions = {agent: env.action_space(agent).sample() for agent in env.agents}
        yield lambda: env.step(actions)


@contextlib.contextmanager
def _open_sb3_env() -> Iterator[Callable[[], object]]:
    with contextlib.closing(slicecosim.sb3.make_vec("multitier", 256, **_NON_TERMINATING)) as envs:
        envs.reset()
        rng = np.random.default_rng(1)
        yield lambda: envs.step(rng.integers(7, size=256))


@contextlib.contextmanager
def _open_ns3gym_env() -> Iterator[Callable[[], object]]:
    greeting, state, box = pb.Greeting(), pb.State(), spaces.Box(0, 1, (32,))
    codec.write_space(box, greeting.observation_space)
    codec.write_space(spaces.Discrete(4), greeting.action_space)
    codec.write_value(box, box.sample(), state.observation)
    frames = [message.SerializeToString().hex() for message in (greeting, state)]
    with contextlib.closing(Ns3GymEnv([sys.executable, "-c", _EMPTY_SIMULATION, *frames])) as env:
        yield create_stepper(env)


def _measure_idle_cpu(pid: int | None, step: Callable[[], object]) -> float:
    (worker,) = psutil.Process(pid).children()
    worker.cpu_percent()
    for _ in range(100):
        step()
        time.sleep(0.01)
    return float(worker.cpu_percent() / 100)
