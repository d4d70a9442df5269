"""Adapters from a user's function or class to the Agent protocol."""

import contextlib
import inspect
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from slicecosim.agents.function_agent import FunctionAgent
from slicecosim.agents.protocol import Agent, Array, Info, Task
from slicecosim.errors import ActionError, InputError, wrap_user_errors
from slicecosim.user_modules import (
    FunctionSource,
    ImportedFunction,
    PickledFunction,
    import_attribute,
)

type AgentConstructor = Callable[[Task], Agent]


def import_agent(reference: str) -> AgentConstructor:
    """Import `FILE.py:NAME` or `MODULE:NAME`, and return the constructor of its agent."""
    user_module, target = import_attribute("agent", reference)
    name = reference.rpartition(":")[2]
    return _adapt_target(reference, target, lambda: ImportedFunction(user_module, name))


def adapt_agent(name: str, target: Any) -> AgentConstructor:
    """Return the constructor of the agent that a class, an instance or a function defines."""
    return _adapt_target(name, target, lambda: PickledFunction(target))


@contextlib.contextmanager
def wrap_agent_errors(name: str, is_built_in: bool = False) -> Iterator[None]:
    """Add the agent's name to its errors. A built-in agent's exception is not bad input."""
    try:
        with contextlib.nullcontext() if is_built_in else wrap_user_errors(f"agent={name}"):
            yield
    except ActionError as error:
        raise ActionError(f"agent={name}: {error}") from None


def _adapt_target(
    name: str, target: Any, create_source: Callable[[], FunctionSource]
) -> AgentConstructor:
    if hasattr(target, "act"):
        return lambda task: _ClassAgent(target, task)
    if inspect.isclass(target) or not callable(target):
        raise InputError(f"agent={name}: must be a function, or a class with an `act` method")

    def create_function_agent(task: Task) -> Agent:
        _seed_libraries(task.seed)  # torch's accelerator generators are not kept per episode
        return FunctionAgent(create_source(), _has_parameter(target, 1, "info"), task.seed)

    return create_function_agent


def _has_parameter(function: Callable[..., Any], position: int, name: str) -> bool:
    """Return whether the parameter at `position` has that name, or is required."""
    parameters = list(inspect.signature(function).parameters.values())[position : position + 1]
    return any(
        parameter.name == name
        or (parameter.default is parameter.empty and parameter.kind < parameter.VAR_POSITIONAL)
        for parameter in parameters
    )


def _seed_libraries(seed: int) -> None:
    """Make an agent that uses the global generators reproducible."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


class _ClassAgent:
    """Passes `task` and `info` only to a class that has those parameters."""

    def __init__(self, target: Any, task: Task) -> None:
        _seed_libraries(task.seed)
        if isinstance(target, type):
            target = target(task) if _has_parameter(target, 0, "task") else target()
        self._agent = target
        self._takes_info = _has_parameter(target.act, 1, "info")

    def act(self, observations: Array, info: Info) -> Any:
        if self._takes_info:
            return self._agent.act(observations, info)
        return self._agent.act(observations)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._agent, name)
