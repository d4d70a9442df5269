"""The agent in each role of `joint`, and the settings of the scenario in which it is trained."""

from typing import Any, NamedTuple

from slicecosim.config.agent_spec import AgentKind, AgentSpec, parse_agents
from slicecosim.options import Options
from slicecosim.settings import Settings, select_prefix
from slicecosim.simulator.location import LOCATION_KEYS
from slicecosim.simulator.randomization import RANDOMIZE_PREFIX
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import RoleSpec


class Role(NamedTuple):
    scenario: str
    learner: str
    baseline: str


ROLES = {
    "admission": Role("multitier", "dqn", "trunk"),
    "slicing": Role("crossslice", "dqn", "headroom"),
    "steering": Role("steering", "cnn-gru", "tree"),
}
_STEERING_KEYS = ("data", "label", "group")
_JOINT_ONLY_KEYS = ("split", "slicing_period", "steering_period", "steps", "warmup")


class RoleOptions(Options):
    admission: str | None = None
    """The `multitier` agent that replaces the learner in the admission role"""
    slicing: str | None = None
    """The `crossslice` agent that replaces the learner in the slicing role"""
    steering: str | None = None
    """The `steering` agent that replaces the learner in the steering role"""


def create_role_specs(
    composite_name: str, settings: Settings, scenario_info: ScenarioInfo
) -> dict[str, RoleSpec]:
    """Return the members of a composite agent, by role.

    Args:
        composite_name: The agent's name, such as `learned` or `only-slicing`.
        settings: Every key of the run.
        scenario_info: `joint` with its training settings.
    """
    specs = {}
    for role, scenario_settings in _create_scenario_settings(scenario_info).items():
        agent = get_role_agent(composite_name, role, settings)
        run_keys = ["seed", "train_fidelity", "tensorboard"]
        if agent.kind is not AgentKind.REGISTERED:
            run_keys += [key for key in settings if key.startswith(("agent.", "sb3."))]
        specs[role] = RoleSpec(
            str(agent),
            {"scenario": ROLES[role].scenario, **scenario_settings}
            | {key: settings[key] for key in run_keys}
            | select_prefix(f"{role}.", settings)
            | {"fidelity": "flow"},
        )
    return specs


def get_role_agent(composite_name: str, role: str, settings: Settings) -> AgentSpec:
    """Return the member that has `role` in the named composite agent."""
    is_learned = composite_name in ("learned", f"only-{role}")
    is_overridable = is_learned or settings["agent"] == [composite_name]
    override = settings[f"roles.{role}"] if is_overridable else None
    return parse_agents(
        [override or (ROLES[role].learner if is_learned else ROLES[role].baseline)]
    )[0]


def count_tenants_and_cells(scenario_info: ScenarioInfo) -> tuple[int, int]:
    """Return the dimensions of the slicing role's observation."""
    tenant_count, cell_count, _ = scenario_info.parts["slicing"].observation_space.shape or ()
    return tenant_count, cell_count


def _create_scenario_settings(scenario_info: ScenarioInfo) -> dict[str, dict[str, Any]]:
    """Return, by role, the settings that give the role's scenario the spaces it has in `joint`."""
    overrides = scenario_info.overrides
    location = {key: overrides[key] for key in LOCATION_KEYS if key in overrides}
    slicing_settings = {
        key: value
        for key, value in scenario_info.values.items()
        if key in ("cap", "ratio_steps") or key.startswith("weight.")
    }
    steering_settings = {
        key: text for key, text in overrides.items() if key.partition(".")[0] in _STEERING_KEYS
    }
    non_admission_keys = (*slicing_settings, *_JOINT_ONLY_KEYS)
    tenant_count, cell_count = count_tenants_and_cells(scenario_info)
    return {
        "admission": {"preset": "congested"}
        | {
            key: value
            for key, value in overrides.items()
            if key.removeprefix(RANDOMIZE_PREFIX) not in non_admission_keys
            and key not in steering_settings
        },
        "slicing": {
            "tenants": tenant_count,
            "cells": cell_count,
            **location,
            **slicing_settings,
        },
        "steering": {
            "period_s": 1,
            "requests_per_hour": 3600 * scenario_info.constants["requests_per_batch"].item(),
            **location,
            **steering_settings,
        },
    }
