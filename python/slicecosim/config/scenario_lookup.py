"""From the key `scenario` to a ScenarioSpec and a ScenarioInfo."""

import dataclasses
import difflib
import os
from collections.abc import Iterable
from typing import Any

from gymnasium import spaces

from slicecosim.agents.dqn.layout import count_action_rows
from slicecosim.config.agent_spec import AgentKind, AgentSpec
from slicecosim.envs.external import describe_vector_env, probe_scenario
from slicecosim.envs.mdp import FUNCTION_KEYS, apply_functions, get_native_info, remove_functions
from slicecosim.errors import InputError, create_unknown_name_error
from slicecosim.registry import (
    BUILT_IN_SCENARIOS,
    get_general_agents,
    get_scenario,
    list_registered_scenarios,
)
from slicecosim.settings import Settings, flatten_settings, parse_list
from slicecosim.simulator.describe import describe_scenario, resolve_scenario_name
from slicecosim.simulator.plugins import is_plugin
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import ScenarioSpec

_GENERAL_AGENTS = ("dqn", "random")


def get_scenario_value(settings: Settings) -> str:
    """Return the value of `scenario`: a registered or C++ name, or a plugin directory."""
    if "scenario" not in settings:
        for key in settings:
            if difflib.get_close_matches(key, ["scenario"]):
                raise create_unknown_name_error("key", key, ["scenario"])
        raise InputError(f"name a scenario: scenario={' or '.join(list_registered_scenarios())}")
    value = settings["scenario"]
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"scenario={value!r}: expected a name or a plugin directory")
    name = str(value)
    return name.lower() if name.lower() in BUILT_IN_SCENARIOS and not is_plugin(name) else name


def list_plugin_directories(settings: Settings) -> list[str]:
    """Return the directories that the keys `plugin` and `scenario` name."""
    values = [str(settings[key]) for key in ("plugin", "scenario") if settings.get(key)]
    return [value for value in values if value not in BUILT_IN_SCENARIOS and is_plugin(value)]


def find_scenario(settings: Settings, agents: Iterable[AgentSpec] = ()) -> ScenarioSpec:
    """Return the scenario's spec, in which each registered one of `agents` has its display name.

    Raises:
        InputError: The scenario or one of `agents` is unknown.
    """
    name, plugins = get_scenario_value(settings), list_plugin_directories(settings)
    spec = get_scenario(resolve_scenario_name(name, settings) if name in plugins else name, plugins)
    general = get_general_agents(plugins)
    factories = dict(spec.agents)
    baselines, references = list(spec.baselines), list(spec.references)
    if spec.uses_general_defaults:
        factories = {key: general[key] for key in _GENERAL_AGENTS} | factories
        baselines.append("random")
    available = general | factories
    for agent in agents:
        if agent.kind is not AgentKind.REGISTERED:
            continue
        if agent.reference not in available:
            raise create_unknown_name_error("agent", agent.reference, available)
        if agent.name != agent.reference and agent.name in available:
            raise InputError(f"agent={agent}: {agent.name} is the name of another agent")
        factories |= dict.fromkeys([agent.reference, agent.name], available[agent.reference])
        for names in (baselines, references):
            names += [agent.name] if agent.reference in names else []
    return dataclasses.replace(
        spec,
        agents=factories,
        baselines=tuple(dict.fromkeys(baselines)),
        references=tuple(dict.fromkeys(references)),
    )


def describe_spec(
    spec: ScenarioSpec, value: str, settings: Settings, other_keys: list[str]
) -> ScenarioInfo:
    """Check the scenario's `settings`. A misspelt key may have meant one of `other_keys`."""
    native_keys, other_keys = remove_functions(settings), [*other_keys, *FUNCTION_KEYS]
    native = (
        describe_vector_env(spec, native_keys, other_keys)
        if spec.create_vector_env
        else describe_scenario(*locate_simulation(spec, value, native_keys), other_keys)
    )
    return apply_functions(native, settings, probe_scenario)


def locate_simulation(spec: ScenarioSpec, value: str, settings: Settings) -> tuple[str, Settings]:
    """Return the arguments of `describe_scenario`, with the plugin that `spec` registered."""
    if (
        spec.plugin
        and value == spec.name
        and not is_plugin(value)
        and not {"plugin", "endpoint"} & set(settings)
    ):
        return value, {**settings, "plugin": str(spec.plugin)}
    return value, settings


def create_run_defaults(spec: ScenarioSpec, evaluation: ScenarioInfo) -> dict[str, Any]:
    """Return the defaults of the run's and the agents' keys for this scenario."""
    defaults: dict[str, Any] = {"agent": tuple(spec.agents)}
    if spec.uses_general_defaults:
        replicas = 16 if evaluation.max_replicas >= 16 else 2
        defaults |= {
            # Nothing says that `flow` models what an unknown reward measures.
            "train_fidelity": "flow" if evaluation.values.get("fidelity") == "flow" else "packet",
            "dqn.replicas": replicas,
            "dqn.train_steps": 3000 * replicas,
            "dqn.initial_steps": 500,
            "dqn.gamma": 0.9,
        }
    defaults |= flatten_settings(
        spec.defaults(get_native_info(evaluation)) if callable(spec.defaults) else spec.defaults
    )
    names = parse_list(defaults["agent"])
    if spec.name in BUILT_IN_SCENARIOS:  # their defaults list only built-in agents
        names += [
            name
            for name, agent in spec.agents.items()
            if not agent.is_built_in and name not in names
        ]
    return defaults | {"agent": _remove_unfit_learners(names, evaluation)}


def _remove_unfit_learners(names: list[Any], evaluation: ScenarioInfo) -> list[Any]:
    """The value-based learners need discrete actions, and a table needs known features."""
    native, space = get_native_info(evaluation), evaluation.actions.space
    is_usable = {
        "dqn": bool(count_action_rows(evaluation.observations.space, space)),
        "qlearning": isinstance(space, spaces.Discrete)
        and native.observations is evaluation.observations,
    }
    return [name for name in names if not isinstance(name, str) or is_usable.get(name, True)]
