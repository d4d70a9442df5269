"""`slicecosim serve`: a scenario for a stock ns3-gym agent."""

import contextlib
import itertools
import json
import logging
from typing import Any

import numpy as np
import zmq
from gymnasium import spaces
from pydantic import Field
from slicecosim_native import ns3gym_pb2 as pb

from slicecosim.envs.single import SliceEnv
from slicecosim.errors import ActionError, SimulatorError
from slicecosim.ns3gym import codec
from slicecosim.options import Options
from slicecosim.simulator.monitoring import MonitoredSocket
from slicecosim.simulator.scenario_info import ScenarioInfo

logger = logging.getLogger(__name__)


class ServeOptions(Options):
    port: int = Field(5555, ge=1, le=65_535)
    """TCP port on 127.0.0.1 on which the agent listens"""
    seed: int = Field(1, ge=0, le=2**63 - 1)
    """Seed of the first episode, from which the later ones are derived"""
    episodes: int = Field(0, ge=0, le=10**9)
    """Number of episodes to serve; 0 for no limit"""


class _AgentDisconnectedError(Exception):
    pass


def serve_scenario(scenario_info: ScenarioInfo, options: ServeOptions) -> None:
    """Act as an ns3-gym simulation until `options.episodes` have ended, or until interrupted."""
    with contextlib.closing(SliceEnv(scenario_info, options.seed)) as env:
        greeting = pb.Greeting()  # with no process ids, since a client may signal them
        codec.write_space(_to_ns3gym_space(env.observation_space), greeting.observation_space)
        codec.write_space(_to_ns3gym_space(env.action_space), greeting.action_space)
        for _ in range(options.episodes) if options.episodes else itertools.count():
            with (
                contextlib.closing(_connect_to_agent(greeting, options.port)) as socket,
                contextlib.suppress(_AgentDisconnectedError),
            ):
                _serve_episode(env, socket)


def _connect_to_agent(greeting: pb.Greeting, port: int) -> MonitoredSocket:
    """The stock client may drop its last episode's socket with the greeting still queued."""
    while True:
        with contextlib.ExitStack() as stack, contextlib.suppress(_AgentDisconnectedError):
            socket = stack.enter_context(contextlib.closing(MonitoredSocket(zmq.REQ)))
            socket.zmq_socket.set(zmq.RECONNECT_IVL, 5)
            socket.monitor_peers()
            socket.zmq_socket.connect(f"tcp://127.0.0.1:{port}")
            _send_request(socket, greeting)
            stack.pop_all()
            return socket


def _serve_episode(env: SliceEnv, socket: MonitoredSocket) -> None:
    observation_space = _to_ns3gym_space(env.observation_space)
    action_space = _to_ns3gym_space(env.action_space)
    observation, info = env.reset()
    state = pb.State()
    while True:
        codec.write_value(
            observation_space,
            _split_multi_discrete(env.observation_space, observation),
            state.observation,
        )
        state.info = state.info or json.dumps(info, default=lambda array: array.tolist()).encode()
        frame = _send_request(socket, state)
        if state.ended:
            return
        try:
            with codec.wrap_decode_errors("action"):
                if (answer := pb.Answer.FromString(frame)).stop:
                    return
                action = _reshape_action(
                    env.action_space, codec.read_value(action_space, answer.action)
                )
            observation, reward, terminated, truncated, info = env.step(action)
            state = pb.State(
                reward=reward,
                ended=terminated or truncated,
                ending="GAME_OVER" if terminated else None,
            )
        except (ActionError, SimulatorError) as error:
            # The stock client would block forever without a final state.
            logger.warning("ending the episode: %s", error)
            state = pb.State(ended=True, info=json.dumps({"error": str(error)}).encode())


def _send_request(socket: MonitoredSocket, message: Any) -> bytes:
    def check_peer() -> None:
        socket.count_peers()
        if socket.has_disconnected and not socket.zmq_socket.poll(0):
            raise _AgentDisconnectedError

    socket.send(message.SerializeToString(), check_peer)
    return socket.receive(check_peer)


def _to_ns3gym_space(space: codec.Space) -> codec.Space:
    """The stock client has no MultiDiscrete, and its values are flat."""
    if isinstance(space, spaces.Dict):
        parts = {key: _to_ns3gym_space(part) for key, part in space.items()}
        return spaces.Dict(parts, sort_keys=False)
    if isinstance(space, spaces.MultiDiscrete):
        return spaces.Tuple(map(spaces.Discrete, space.nvec))
    return spaces.flatten_space(space) if isinstance(space, spaces.Box) else space


def _split_multi_discrete(space: codec.Space, value: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _split_multi_discrete(part, value[key]) for key, part in space.items()}
    return tuple(value) if isinstance(space, spaces.MultiDiscrete) else value


def _reshape_action(space: codec.Space, action: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _reshape_action(part, action[key]) for key, part in space.items()}
    return np.reshape(action, space.shape or ())
