"""A stock ns3-gym simulation as a Gymnasium environment."""

import contextlib
import os
import shlex
import weakref
from collections.abc import Sequence
from typing import Any

import gymnasium
from slicecosim_native import ns3gym_pb2 as pb

from slicecosim.envs.seeds import EpisodeSeeds
from slicecosim.errors import SimulatorError, StateError
from slicecosim.ns3gym import codec
from slicecosim.ns3gym.peer import Peer

_EXIT_TIMEOUT_SECONDS = 60  # after its last state a simulation may still write its results


class Ns3GymEnv(gymnasium.Env[Any, Any]):
    """Each episode is a new process of `command`, which also gets --openGymPort and --simSeed.

    Args:
        command: Without one, the environment waits for a simulation that you start per episode.
        port: On 127.0.0.1. By default a free one with a command, and 5555 without.
        seed: Of the first episode, unless `reset` gets one.
        cwd: The working directory of `command`.
        timeout: For a simulation's first message, in seconds.
        send_doubles: Whether float64 actions are sent as doubles instead of floats.

    Raises:
        InputError: `port` is in use.
        SimulatorError: The simulation does not start or connect, or sends a malformed message.
    """

    def __init__(
        self,
        command: str | Sequence[str | os.PathLike[str]] = (),
        *,
        port: int | None = None,
        seed: int | None = None,
        cwd: str | os.PathLike[str] | None = None,
        timeout: float = 300,
        send_doubles: bool = False,
    ) -> None:
        arguments = (
            shlex.split(command)
            if isinstance(command, str)
            else [os.fspath(argument) for argument in command]
        )
        self._peer = Peer(arguments, port or (0 if arguments else 5555), cwd, timeout)
        self._has_command = bool(arguments)
        self._seeds = EpisodeSeeds(seed)
        self._send_doubles = send_doubles
        self._ended = True
        weakref.finalize(self, self._peer.close)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._unused_seed: int | None = self._seeds.draw_seed()
            self.observation_space, self.action_space = self._start(self._unused_seed)
            on_failure.pop_all()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        unused_seed, self._unused_seed = self._unused_seed, None
        episode_seed = (
            unused_seed if unused_seed is not None and seed is None else self._seeds.draw_seed(seed)
        )
        super().reset(seed=None if seed is None else episode_seed)
        if unused_seed is None or (self._has_command and episode_seed != unused_seed):
            self._start(episode_seed)
        observation, info = self._decode_state(self._first_state)
        self._ended = False
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise StateError("cannot step: no episode is running; call reset()")
        answer = pb.Answer()
        codec.write_value(self.action_space, action, answer.action, self._send_doubles)
        self._ended = True
        self._peer.send_reply(answer.SerializeToString())
        try:
            state = self._receive_state()
        except SimulatorError:
            if not self._peer.process or self._peer.process.exit_status != 0:
                raise
            return self._observation, 0.0, False, True, {}  # it never calls NotifySimulationEnd
        self._ended = state.ended
        if state.ended:
            self._peer.stop(_EXIT_TIMEOUT_SECONDS)
        terminated = state.ended and state.ending == pb.State.GAME_OVER
        observation, info = self._decode_state(state)
        return observation, state.reward, terminated, state.ended and not terminated, info

    def close(self) -> None:
        self._ended, self._unused_seed = True, None
        self._peer.close()

    def _start(self, seed: int) -> tuple[codec.Space, codec.Space]:
        self._ended = True
        self._peer.start(seed)
        with codec.wrap_decode_errors("greeting"):
            greeting = pb.Greeting.FromString(self._peer.receive(is_first=True))
            action_space = codec.read_space(greeting.action_space)
            self._peer.send_reply(pb.Welcome(done=True).SerializeToString())
            self._first_state = self._receive_state()
            observation_space = codec.read_space(
                greeting.observation_space, self._first_state.observation
            )
        if self._first_state.ended:
            raise SimulatorError("the simulation ended before its first step")
        return observation_space, action_space

    def _receive_state(self) -> pb.State:
        frame = self._peer.receive()
        with codec.wrap_decode_errors("state"):
            return pb.State.FromString(frame)

    def _decode_state(self, state: pb.State) -> tuple[Any, dict[str, Any]]:
        if state.HasField("observation") or not state.ended:
            with codec.wrap_decode_errors("observation"):
                self._observation = codec.read_value(self.observation_space, state.observation)
        return self._observation, {"text": state.info.decode(errors="replace")}
