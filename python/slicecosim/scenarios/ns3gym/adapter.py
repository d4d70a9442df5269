"""The nested spaces of an ns3-gym simulation as the flat ones that the agents need."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from slicecosim.errors import InputError
from slicecosim.ns3gym.client import Ns3GymEnv
from slicecosim.ns3gym.codec import Space, get_subspaces
from slicecosim.simulator.tensors import Array

_MAX_JOINT_ACTIONS = 256
_MAX_CHOICES = 10**6


class Ns3GymAdapter(gymnasium.Env[Array, Any]):
    """With known `flat_spaces`, the simulation is not launched before the first reset."""

    def __init__(
        self, command: list[str], flat_spaces: tuple[Space, Space] | None, probe_seed: int
    ) -> None:
        self._command = command
        self._env: Ns3GymEnv | None = None
        if flat_spaces is None:
            with contextlib.ExitStack() as on_failure:
                on_failure.callback(self.close)
                env = self._launch(probe_seed)
                on_failure.pop_all()
            low, high, _ = _list_bounds(env.observation_space)
            flat_spaces = _create_box(low, high), self._actions.flat_space
        self.observation_space, self.action_space = flat_spaces

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        env = self._env or self._launch(seed)
        observation, info = env.reset(seed=seed)
        return _flatten_value(env.observation_space, observation), info

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        assert self._env is not None
        result = self._env.step(self._actions.unflatten_action(action))
        return _flatten_value(self._env.observation_space, result[0]), *result[1:]

    def close(self) -> None:
        if self._env:
            self._env.close()

    def _launch(self, seed: int | None) -> Ns3GymEnv:
        self._env = Ns3GymEnv(self._command, seed=seed)
        self._actions = _ActionLayout(self._env.action_space)
        return self._env


class _ActionLayout:
    """Integers with few combinations become a Discrete, others a MultiDiscrete; else a Box."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._low, high, is_integer = _list_bounds(space)
        widths = high - self._low
        if not np.isfinite(widths).all() or (is_integer.all() and widths.max() >= _MAX_CHOICES):
            raise InputError(f"scenario=ns3gym: the action {space} has no bounds; use Ns3GymEnv")
        self.flat_space: Space = _create_box(self._low, high)
        if is_integer.all():
            self._counts = [int(width) + 1 for width in widths]
            is_joint = len(widths) == 1 or math.prod(self._counts) <= _MAX_JOINT_ACTIONS
            self.flat_space = (
                spaces.Discrete(math.prod(self._counts))
                if is_joint
                else spaces.MultiDiscrete(self._counts)
            )

    def unflatten_action(self, action: Any) -> Any:
        if isinstance(self.flat_space, spaces.Discrete):
            action = np.array(np.unravel_index(int(action), self._counts))
        if not isinstance(self.flat_space, spaces.Box):
            action = action + self._low
        return _unflatten_value(self._space, iter(action))


def _create_box(low: Array, high: Array) -> spaces.Box:
    return spaces.Box(low.astype(np.float32), high.astype(np.float32))


def _list_bounds(space: Space) -> Array:
    """Return three rows with a column for each element: low, high, and whether it is an integer."""
    return np.array(list(_iterate_bounds(space)), float).T


def _iterate_bounds(space: Space) -> Iterator[tuple[float, float, bool]]:
    if isinstance(space, spaces.Discrete):
        yield 0, int(space.n) - 1, True
    if isinstance(space, spaces.Box):
        is_integer = space.low.dtype.kind in "iu"
        yield from zip(space.low.flat, space.high.flat, itertools.repeat(is_integer))
    for subspace in get_subspaces(space).values():
        yield from _iterate_bounds(subspace)


def _flatten_value(space: Space, value: Any) -> Array:
    """A Discrete is not one-hot encoded, since ns3-gym's examples exceed their declared range."""
    parts = [_flatten_value(subspace, value[key]) for key, subspace in get_subspaces(space).items()]
    return np.concatenate(parts) if parts else np.ravel(value).astype(np.float32)


def _unflatten_value(space: Space, elements: Iterator[float]) -> Any:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return {key: _unflatten_value(part, elements) for key, part in get_subspaces(space).items()}
    values = np.fromiter(elements, float, math.prod(space.shape or ()))
    return values if np.dtype(space.dtype).kind == "f" else values.round()
