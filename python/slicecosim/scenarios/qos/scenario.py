"""PRB ratios for slices with SLAs."""

from slicecosim.registry import register_agent, register_scenario
from slicecosim.scenarios.general import (
    register_dqn,
    register_lookahead,
    register_ppo,
    register_random,
)
from slicecosim.settings import Settings
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import Charts

_SCHEDULERS = ("priority", "edf", "nvs")
_SINGLE_ROW_PPO = {"gamma": 0.5, "rollout": 512, "initial_std": 0.3, "learning_rate": 3e-3}
_TUNED_RULES = {
    "priority": ("create_scheduler_rule", "Strict slice priority, in the order of the 5QIs"),
    "edf": ("create_scheduler_rule", "Earliest deadline first over the UEs of all slices"),
    "nvs": ("NvsAgent", "NVS (Kokku et al., 2012), with tuned reservations"),
    "queue": ("QueueAgent", "Ratios from each slice's PRB need and backlog, with tuned headroom"),
}


def _create_defaults(scenario_info: ScenarioInfo) -> Settings:
    settings = scenario_info.values
    # Each cell gives the shared network a transition.
    (row_count,) = scenario_info.measurements.get("cell.reward", (1,))
    # The reward depends on delay, which the flow model does not simulate.
    defaults: dict[str, object] = {
        "train_fidelity": "flow" if settings["fidelity"] == "flow" else "packet",
        "dqn": {
            "gamma": 0.6,
            "exploration": 0.2,
            "n_step": 1,
            "reward_transform": "symlog",  # rewards span three orders of magnitude
            "train_steps": max(32_000 // row_count, 8000),
            "initial_steps": 4000,
            "learning_rate": 2e-3,
            "hidden": (128, 128),
            "replicas": 16 if row_count < 4 else 4,
        },
    }
    defaults["agent"] = _list_default_agents(settings)
    defaults["ppo"] = defaults["ppo-lagrangian"] = _create_ppo_defaults(settings, row_count)
    if settings["dedicated_weight"] and "reward_function" not in settings:
        defaults["primary_metric"] = "total_cost"
    return defaults


def _list_default_agents(settings: Settings) -> list[str]:
    if settings["preset"] in ("bench", "link", "calibration"):
        return ["unsliced"]
    learner = "dqn" if settings["action"] == "discrete" else "ppo"
    if settings["isolation"]:
        return [learner, "queue", "static", "proportional"]
    has_edf = settings["fidelity"] != "lte" and settings["stack"] == "standard"
    schedulers = ["priority", "edf"] if has_edf else ["priority"]
    return [learner, "static", *schedulers, "proportional", "unsliced", "random"]


def _create_ppo_defaults(settings: Settings, row_count: int) -> Settings:
    has_neighbours = row_count > 1 and "cell_bias_db" in settings.get("controls", "")
    return {
        **({"gamma": 0.8} if row_count > 1 else _SINGLE_ROW_PPO),
        "reward_transform": "symlog",
        "train_steps": max(32_000 // row_count, 6000),
        "replicas": 16 if row_count < 4 else 4,
        "memory": 0.25 if has_neighbours or settings["isolation"] else 0,
        "info_features": ["cell.neighbour_load"] if has_neighbours else [],
    }


register_scenario(
    "qos",
    uses_general_defaults=False,
    primary_metric="sla_cost",
    can_terminate=False,
    defaults=_create_defaults,
    metrics=("sla_violation", "fairness"),
    rank_by_sla=True,
    adapt_export="slicecosim.scenarios.qos.export:use_physical_units",
    baselines=("static", "priority", "edf", "nvs", "queue", "proportional", "unsliced", "random"),
    references=("lookahead",),
    agent_settings=lambda agent, settings: (
        {"slice_scheduler": agent} if agent in _SCHEDULERS else {}
    ),
    charts=Charts(
        kpis=("sla_cost", "sla_violation", "fairness"),
        slice_kpis=("offered_mbps", "prb_use", "min_ratio"),
        time_axis=lambda settings: ("time (s)", settings["step_ms"] / 1000),
    ),
)
register_dqn("qos")
register_agent(
    "static",
    "slicecosim.scenarios.qos.baselines:StaticAgent",
    help="The best constant action on the tuning episodes",
    scenario="qos",
)
register_agent(
    "proportional",
    "slicecosim.scenarios.qos.baselines:ProportionalAgent",
    help="Ratios in proportion to demand",
    scenario="qos",
)
register_agent(
    "unsliced",
    "slicecosim.scenarios.qos.baselines:UnslicedAgent",
    help="No PRB guarantees or limits",
    scenario="qos",
)
for name, (attribute, help_text) in _TUNED_RULES.items():
    register_agent(
        name, f"slicecosim.scenarios.qos.tuned_rules:{attribute}", help=help_text, scenario="qos"
    )
register_random("qos")
register_ppo("qos")
register_lookahead("qos", "slicecosim.scenarios.qos.tuned_rules:QosLookaheadAgent")
