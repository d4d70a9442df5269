"""The keys of a run's agents."""

import contextlib
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from slicecosim.config.agent_spec import AgentKind, AgentSpec, parse_agents
from slicecosim.config.run_options import Sb3Options
from slicecosim.errors import InputError
from slicecosim.options import Options
from slicecosim.settings import (
    Setting,
    Settings,
    format_value,
    parse_list,
    parse_scalar,
    select_prefix,
)
from slicecosim.specs import ScenarioSpec

SHARED_PREFIX = "agent."
"""Of the keys that reach every agent of a run that is not registered."""


_RUN_PREFIXES = ("agent", "train", "sb3", "sweep", "randomize")


def list_role_agents(settings: Settings) -> list[AgentSpec]:
    """Return the agents that `roles.` keys name."""
    values = filter(None, select_prefix("roles.", settings).values())
    return [agent for value in values for agent in parse_agents(value)]


def collect_option_groups(spec: ScenarioSpec) -> dict[str, type[Options]]:
    """Return the models of the validated keys, by prefix."""
    return spec.collect_option_groups() | {"sb3.": Sb3Options}


def list_open_prefixes(agents: Iterable[AgentSpec]) -> list[str]:
    """Return the prefixes of the keys that are passed to agents without validation."""
    prefixes = (agent.key_prefix for agent in agents if agent.kind is not AgentKind.REGISTERED)
    return [SHARED_PREFIX, *filter(None, prefixes)]


def resolve_agent_settings(
    spec: ScenarioSpec, agents: Sequence[AgentSpec], defaults: Settings, choices: Settings
) -> dict[str, Setting]:
    """Return every key of the agents. A renamed agent's defaults are its original's values."""
    values = {**defaults, **choices}
    for agent in agents:
        if agent.kind is AgentKind.REGISTERED and agent.name != agent.reference:
            inherited = select_prefix(f"{agent.reference}.", values)
            values = {f"{agent.name}.{key}": value for key, value in inherited.items()} | values
    settings: dict[str, Setting] = {}
    for prefix, group in collect_option_groups(spec).items():
        settings |= group.read(values, prefix).describe_settings(prefix)
    for prefix in list_open_prefixes(agents):
        settings |= describe_open_settings(
            prefix, choices, "Argument of a user's agent or of an sb3 algorithm"
        )
    has_reader = any(
        agent.kind is not AgentKind.REGISTERED for agent in [*agents, *list_role_agents(choices)]
    )
    if (shared := select_prefix(SHARED_PREFIX, choices)) and not has_reader:
        raise InputError(
            f"{SHARED_PREFIX}{next(iter(shared))}: is only for a user's or an sb3 agent"
        )
    return settings


def check_agent_names(agents: Iterable[AgentSpec], reserved_keys: Iterable[str]) -> None:
    """Reject a display name whose keys would be those of the scenario or of the run."""
    prefixes = {*_RUN_PREFIXES, "roles"} | {
        key.partition(".")[0] for key in reserved_keys if "." in key
    }
    for agent in agents:
        if agent.name != agent.reference and agent.name in prefixes:
            raise InputError(f"agent={agent}: {agent.name}. starts other keys; choose another name")


def check_slice_names(choices: Settings) -> None:
    """Reject a slice whose keys would be those of the run."""
    for name in parse_list(choices.get("slices", [])):
        if name in _RUN_PREFIXES:
            raise InputError(
                f"slices={format_value(choices['slices'])}: {name}. starts keys of a run; choose "
                f"another name, such as {name}s"
            )


def select_task_settings(agent: AgentSpec, values: Settings) -> dict[str, Any]:
    """Return `task.settings`, in which the agent's keys have the prefix that it expects."""
    agent_values = select_prefix(agent.key_prefix, values) if agent.key_prefix else {}
    if agent.kind is AgentKind.REGISTERED:
        visible = {key: value for key, value in values.items() if not key.startswith(SHARED_PREFIX)}
        return visible | {f"{agent.reference}.{key}": value for key, value in agent_values.items()}
    settings = dict(values)
    if agent.kind is AgentKind.SB3:
        sb3_values = select_prefix("sb3.", values) | agent_values
        prefix = agent.key_prefix or "sb3."
        options = Sb3Options.read(
            {prefix + key: value for key, value in sb3_values.items()}, prefix
        )
        settings |= {f"sb3.{key}": value for key, value in options}
        agent_values = {
            key: value for key, value in agent_values.items() if key not in Sb3Options.model_fields
        }
    return settings | {SHARED_PREFIX + key: value for key, value in agent_values.items()}


def describe_open_settings(prefix: str, choices: Settings, help_text: str) -> dict[str, Setting]:
    """Return the keys with `prefix`, whose types are inferred from their text."""
    return {
        prefix + key: Setting(_infer_type(value), "", "", help_text)
        for key, value in select_prefix(prefix, choices).items()
    }


def _infer_type(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_infer_type, value))
    if isinstance(value, Mapping):
        return {key: _infer_type(element) for key, element in value.items()}
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError):
        return json.loads(value, parse_constant=str)
    return parse_scalar(value)
