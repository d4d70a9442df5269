"""Constructing the agents of a run."""

import contextlib
import copy
import pkgutil
from typing import Any

from slicecosim.agents import Task
from slicecosim.agents.user import AgentConstructor, adapt_agent, import_agent, wrap_agent_errors
from slicecosim.config.agent_settings import select_task_settings
from slicecosim.config.agent_spec import AgentKind, AgentSpec
from slicecosim.config.resolution import Config
from slicecosim.runner.seeds import RunSeeds
from slicecosim.simulator.scenario_info import ScenarioInfo


def create_task(config: Config, scenario_info: ScenarioInfo, agent_name: str | None = None) -> Task:
    """Return the constructor argument of the named agent of the run."""
    settings, options = config.values | scenario_info.values, None
    if agent := config.agents.get(agent_name or ""):
        settings = select_task_settings(agent, settings)
    if (factory := config.scenario.agents.get(agent_name or "")) and factory.options:
        options = factory.options.read(config.values, f"{agent_name}.")
    return Task(
        observation_space=scenario_info.observation_space,
        action_space=scenario_info.action_space,
        settings=copy.deepcopy(settings),  # an agent may edit its lists
        seed=RunSeeds(config.run.seed).agent,
        constants=scenario_info.constants,
        options=options,
        feature_names=scenario_info.feature_names,
        action_names=scenario_info.action_names,
        slice_names=scenario_info.slice_names,
        class_names=scenario_info.class_names,
    )


def create_agent(config: Config, scenario_info: ScenarioInfo, name: str) -> Any:
    """Return a new instance of a registered agent of the scenario."""
    constructor = load_constructor(config, AgentSpec(name, AgentKind.REGISTERED, name))
    return constructor(create_task(config, scenario_info, name))


def load_constructor(config: Config, agent: AgentSpec) -> AgentConstructor:
    """Import the agent's code."""
    if agent.kind is AgentKind.IMPORT:
        return import_agent(agent.reference)
    if agent.kind is AgentKind.OBJECT:
        return adapt_agent(agent.name, agent.target)
    if agent.kind is AgentKind.SB3:
        sb3_agent = pkgutil.resolve_name("slicecosim.sb3.agent:Sb3Agent")
        return lambda task: sb3_agent(agent.reference.removeprefix("sb3:"), task)
    factory = config.scenario.agents[agent.name]
    if factory.is_built_in:
        constructor: AgentConstructor = pkgutil.resolve_name(factory.target)
        return constructor
    if isinstance(factory.target, str):
        return import_agent(factory.target)
    return adapt_agent(agent.name, factory.target)


def is_built_in(config: Config, agent: AgentSpec) -> bool:
    return agent.kind is AgentKind.REGISTERED and config.scenario.agents[agent.name].is_built_in


def wrap_errors(config: Config, agent: AgentSpec) -> contextlib.AbstractContextManager[None]:
    return wrap_agent_errors(agent.name, is_built_in(config, agent))
