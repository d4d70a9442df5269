"""Cross-slicing (Ferrús et al., 2020)."""

from slicecosim.registry import register_agent, register_scenario
from slicecosim.scenarios.crossslice import dqn_options
from slicecosim.scenarios.general import register_lookahead, register_ppo, register_random
from slicecosim.settings import Settings
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import Charts


def _create_defaults(scenario_info: ScenarioInfo) -> Settings:
    settings = scenario_info.values
    dqn_defaults = (
        dqn_options.PAPER_DQN
        if settings["observation"] == "paper"
        else dqn_options.create_shared_dqn_defaults(settings["tenants"] * settings["cells"])
    )
    ppo_defaults = {
        "gamma": 0.5,
        "train_steps": 30_000,
        "replicas": 8,
        "rollout": 3072,
        "epochs": 6,
    }
    defaults = {
        "agent": ["dqn", "static", "proportional", "headroom", "random"],
        "episodes": 4,
        "dqn": dqn_defaults,
        "ppo": ppo_defaults,
        "ppo-lagrangian": ppo_defaults,
        "lookahead": {"interval": 10, "tail": 2},
    }
    if settings["weight.on_time"] and settings["fidelity"] != "flow":
        return defaults | {
            "train_fidelity": "packet",
            "agent": ["dqn", "margin", "proportional", "headroom"],
        }
    return defaults


def _create_training_settings(scenario_info: ScenarioInfo) -> Settings:
    """Train on varied synthetic days, never on the evaluation load."""
    settings = scenario_info.values
    restored_keys = [key for key in settings if key.startswith("load.")] + ["steps", "warmup"]
    spread = 0 if settings["observation"] == "paper" else 0.3
    return dict.fromkeys(restored_keys) | {"load.case": "varied", "load.spread": spread}


def _create_notes(settings: Settings) -> list[str]:
    if settings["fidelity"] == "flow":
        return []
    return [f"Each minute is simulated by {settings['step_ms']} ms of packets."]


register_scenario(
    "crossslice",
    uses_general_defaults=False,
    primary_metric="reward",
    can_terminate=False,
    defaults=_create_defaults,
    training_settings=_create_training_settings,
    notes=_create_notes,
    metrics=("sla", "sla_p5", "utilization", "served"),
    references=("lookahead",),
    baselines=("proportional", "margin", "headroom", "static", "random"),
    charts=Charts(
        kpis=("sla", "utilization", "served"),
        slice_kpis=("ratio",),
        background_kpis={"ratio": "load"},
        tradeoffs=(("utilization", "sla"), ("utilization", "served")),
        time_axis=lambda settings: ("time (h)", 1 / 60),
    ),
)
register_agent(
    "dqn",
    "slicecosim.scenarios.crossslice.dqn:TenantDqnAgent",
    help="Deep Q-network",
    options=dqn_options.TenantDqnOptions,
    native_inputs=False,
    scenario="crossslice",
)
register_agent(
    "static",
    "slicecosim.scenarios.crossslice.baselines:StaticAgent",
    help="Keeps each tenant's ratio at its guarantee",
    scenario="crossslice",
)
register_agent(
    "proportional",
    "slicecosim.scenarios.crossslice.baselines:ProportionalAgent",
    help="Sets each ratio to the PRB demand of the previous minute",
    scenario="crossslice",
)
register_agent(
    "headroom",
    "slicecosim.scenarios.crossslice.baselines:HeadroomAgent",
    help="Assigns all PRBs in proportion to demand",
    scenario="crossslice",
)
register_random("crossslice")
register_agent(
    "margin",
    "slicecosim.scenarios.crossslice.baselines:MarginAgent",
    help="Follows the smoothed demand, with tuned headroom",
    scenario="crossslice",
)
register_ppo("crossslice")
register_lookahead("crossslice", "slicecosim.scenarios.crossslice.baselines:TenantLookaheadAgent")
