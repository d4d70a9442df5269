"""A user's function as a batched agent, with independent state for each episode."""

import contextlib
import gc
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from slicecosim.agents.batches import select_row
from slicecosim.agents.protocol import Array, Info
from slicecosim.user_modules import FunctionSource

MAX_CONCURRENT_EPISODES = 32
"""Bounds memory, since every episode has a copy of the user's module."""


class _GeneratorStates(NamedTuple):
    """Of the global generators of `random`, `np.random` and, once it is imported, torch."""

    python_state: tuple[Any, ...]
    bit_generator: Any
    torch_state: Any

    @classmethod
    def capture_current(cls) -> Self:
        torch = sys.modules.get("torch")
        torch_state = torch.default_generator.get_state() if torch else None
        return cls(random.getstate(), np.random.get_bit_generator(), torch_state)

    @classmethod
    def from_seed(cls, seed: int, episode: int) -> Self:
        python_seed, numpy_seed, torch_seed = (
            np.random.SeedSequence([seed, episode]).generate_state(3, np.uint64).tolist()
        )
        torch = sys.modules.get("torch")
        torch_state = torch.Generator().manual_seed(torch_seed).get_state() if torch else None
        return cls(
            random.Random(python_seed).getstate(), np.random.MT19937(numpy_seed), torch_state
        )

    def restore_globals(self) -> None:
        random.setstate(self.python_state)
        np.random.set_bit_generator(self.bit_generator)
        if self.torch_state is not None:
            sys.modules["torch"].default_generator.set_state(self.torch_state)


class _EpisodeFunction:
    """A copy of the function, with separate states of the global generators."""

    def __init__(self, source: FunctionSource, states: _GeneratorStates) -> None:
        self._states = states
        self._function = self._call_isolated(source.create_copy)

    def __call__(self, *arguments: Any) -> Any:
        return self._call_isolated(self._function, *arguments)

    def _call_isolated(self, function: Callable[..., Any], *arguments: Any) -> Any:
        self._states.restore_globals()
        result = function(*arguments)
        self._states = _GeneratorStates.capture_current()
        return result


class FunctionAgent:
    """`start_episodes` assigns an episode to each row, and must precede `act`."""

    def __init__(self, source: FunctionSource, takes_info: bool, seed: int) -> None:
        self._source = source
        self._takes_info = takes_info
        self._seed = seed
        self._functions: list[_EpisodeFunction] = []

    def start_episodes(self, episodes: range) -> None:
        if self._functions:
            self._functions = []
            gc.collect()  # a module and its functions form a reference cycle
        with self._preserve_globals():
            self._functions = [
                _EpisodeFunction(self._source, _GeneratorStates.from_seed(self._seed, episode))
                for episode in episodes
            ]

    def act(self, observations: Array, info: Info) -> Any:
        arguments: list[Any] = [observations]
        if self._takes_info:
            arguments.append(
                {key: column for key, column in info.items() if not key.startswith("_")}
            )
        with self._preserve_globals():
            actions = [
                function(*(select_row(argument, row) for argument in arguments))
                for row, function in enumerate(self._functions)
            ]
        if isinstance(actions[0], Mapping):
            return {key: [action[key] for action in actions] for key in actions[0]}
        return actions

    @contextlib.contextmanager
    def _preserve_globals(self) -> Iterator[None]:
        states = _GeneratorStates.capture_current()
        try:
            with self._source.isolate_copies():
                yield
        finally:
            states.restore_globals()
