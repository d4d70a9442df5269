"""Steering, admission and cross-slicing on one network. Each role trains in its base scenario."""

from slicecosim.registry import get_scenario, register_agent, register_scenario
from slicecosim.scenarios.crossslice.dqn_options import create_shared_dqn_defaults
from slicecosim.scenarios.joint import roles
from slicecosim.scenarios.multitier.bounds import compute_revenue_bound
from slicecosim.scenarios.multitier.presets import PRESETS
from slicecosim.settings import Settings
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import Charts

_ROLE_SCENARIOS = {name: get_scenario(role.scenario) for name, role in roles.ROLES.items()}
_STEERING = _ROLE_SCENARIOS["steering"]
_HELP_BY_AGENT = {
    "learned": "DQN admission, DQN slicing and CNN-GRU steering",
    "baseline": "Trunk reservation, headroom slicing and a decision tree",
} | {f"only-{role}": f"The baseline with the {role} learner" for role in roles.ROLES}


def _create_defaults(scenario_info: ScenarioInfo) -> Settings:
    tenant_count, cell_count = roles.count_tenants_and_cells(scenario_info)
    return {
        "episodes": 4,
        "admission": PRESETS["congested"],
        "slicing": {"dqn": create_shared_dqn_defaults(tenant_count * cell_count)},
    }


def _create_agent_settings(composite_name: str, settings: Settings) -> Settings:
    if composite_name not in _HELP_BY_AGENT:
        return {}  # a user's agent for all roles
    classifier = roles.get_role_agent(composite_name, "steering", settings)
    return _STEERING.agent_settings(classifier.reference, settings)


register_scenario(
    "joint",
    uses_general_defaults=False,
    primary_metric="revenue",
    can_terminate=False,
    defaults=_create_defaults,
    bounds=compute_revenue_bound,
    metrics=("blocking", "sla", "utilization", "accuracy"),
    baselines=("baseline",),
    evaluation_settings=_STEERING.evaluation_settings,
    training_settings=_STEERING.training_settings,
    agent_settings=_create_agent_settings,
    charts=Charts(kpis=("revenue", "sla", "utilization"), slice_kpis=("ratio",)),
    plots=_STEERING.plots,
    option_groups={"roles.": roles.RoleOptions}
    | {
        f"{role}.{prefix}": group
        for role, scenario in _ROLE_SCENARIOS.items()
        for prefix, group in scenario.collect_option_groups().items()
    },
    roles=roles.create_role_specs,
)
for _name, _help in _HELP_BY_AGENT.items():
    register_agent(
        _name, "slicecosim.agents.composite:CompositeAgent", help=_help, scenario="joint"
    )
