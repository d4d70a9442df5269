"""The elements of `agent=`, parsed once."""

import enum
import re
from dataclasses import dataclass
from typing import Any

from slicecosim.errors import InputError
from slicecosim.registry import NAME_PATTERN
from slicecosim.settings import parse_list
from slicecosim.user_modules import get_source_file


class AgentKind(enum.Enum):
    REGISTERED = enum.auto()
    SB3 = enum.auto()
    IMPORT = enum.auto()
    """`FILE.py:NAME` or `MODULE:NAME`."""
    OBJECT = enum.auto()
    """A class, instance or function that was passed from Python."""


@dataclass(frozen=True)
class AgentSpec:
    name: str
    """Identifies the agent in results and checkpoints."""
    kind: AgentKind
    reference: str
    """What follows `NAME=`: a registered name, `sb3:ALGORITHM` or `SOURCE:ATTRIBUTE`."""
    target: Any = None
    """Of the kind OBJECT."""

    def __str__(self) -> str:
        return self.reference if self.name == self.reference else f"{self.name}={self.reference}"

    @property
    def key_prefix(self) -> str | None:
        """Of the keys that reach this agent alone; None if its name cannot start a key."""
        return f"{self.name}." if NAME_PATTERN.fullmatch(self.name) else None

    @property
    def source_file(self) -> str | None:
        return get_source_file(self.reference) if self.kind is AgentKind.IMPORT else None


def parse_agents(value: Any) -> list[AgentSpec]:
    """Parse comma-separated text, one Python object, or a sequence of texts and objects.

    Raises:
        InputError: An element is malformed, or two have the same name.
    """
    elements = parse_list(value) if isinstance(value, str | list | tuple) else [value]
    specs = list(map(_parse_agent, elements))
    names = [spec.name for spec in specs]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"agent={name}: is named twice; rename one with NAME={name}")
    return specs


def _parse_agent(value: Any) -> AgentSpec:
    if isinstance(value, AgentSpec):
        return value
    if not isinstance(value, str):
        return _parse_object(value)
    named = re.fullmatch(rf"({NAME_PATTERN.pattern})=(.+)", value, re.ASCII)
    name, reference = named.groups() if named else ("", value)
    if reference.endswith(".py"):
        raise InputError(f"agent={value}: name the function or class too, as {reference}:NAME")
    if ":" not in reference:
        return AgentSpec(name or reference.lower(), AgentKind.REGISTERED, reference.lower())
    kind = AgentKind.SB3 if reference.startswith("sb3:") else AgentKind.IMPORT
    return AgentSpec(name or reference, kind, reference)


def _parse_object(target: Any) -> AgentSpec:
    if not callable(target) and not hasattr(target, "act"):
        raise InputError(f"agent={target!r}: expected a name, a function, or a class with `act`")
    definition = target if hasattr(target, "__name__") else type(target)
    name = definition.__name__.strip("<_>")
    reference = f"{definition.__module__}:{definition.__name__}"
    return AgentSpec(name, AgentKind.OBJECT, reference, target)
