"""Slice admission (Okumu, 2021)."""

from slicecosim.agents.qlearning import QLearningOptions
from slicecosim.registry import register_agent, register_scenario
from slicecosim.scenarios.general import (
    register_dqn,
    register_lookahead,
    register_ppo,
    register_random,
)
from slicecosim.scenarios.multitier.bounds import compute_revenue_bound
from slicecosim.scenarios.multitier.presets import COMMON_DEFAULTS, PRESETS
from slicecosim.settings import Settings
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import Charts


def _create_defaults(scenario_info: ScenarioInfo) -> Settings:
    settings = scenario_info.values
    # The Q-table's state is the free capacities or, with observation=running, the paper's counts.
    capacities = [name for name in scenario_info.feature_names if name.startswith("free_capacity.")]
    state: Settings = {"qlearning.features": capacities} if capacities else {"qlearning.bins": 0}
    return {
        **state,
        **COMMON_DEFAULTS,
        **PRESETS[settings["preset"]],
        "train_fidelity": _get_train_fidelity(settings),
    }


def _get_train_fidelity(settings: Settings) -> str:
    """Only the packet model determines how much overbooking still meets the delay budgets."""
    is_radio_limited = settings["overbooking"] > 1 and settings["billing"] == "delivered"
    return "packet" if is_radio_limited and settings["fidelity"] != "flow" else "flow"


register_scenario(
    "multitier",
    uses_general_defaults=False,
    primary_metric="revenue",
    can_terminate=False,
    defaults=_create_defaults,
    bounds=compute_revenue_bound,
    metrics=("utility", "queue_length", "normalized_delay", "blocking"),
    baselines=("trunk", "measured", "greedy", "fifo", "random"),
    references=("lookahead",),
    agent_settings=lambda agent, settings: (
        {"observation": "measured"} if agent in ("measured", "lookahead") else {}
    ),
    charts=Charts(kpis=("revenue", "utility", "queue_length", "normalized_delay")),
)
register_dqn("multitier")
register_agent(
    "qlearning",
    "slicecosim.agents.qlearning:QLearningAgent",
    help="Tabular Q-learning",
    options=QLearningOptions,
    native_inputs=False,
    scenario="multitier",
)
register_random("multitier")
register_agent(
    "fifo",
    "slicecosim.scenarios.multitier.baselines:FifoAgent",
    help="Admits the oldest request that fits",
    scenario="multitier",
)
register_agent(
    "greedy",
    "slicecosim.scenarios.multitier.baselines:GreedyAgent",
    help="Admits the highest-priced request that fits",
    scenario="multitier",
)
register_agent(
    "trunk",
    "slicecosim.scenarios.multitier.baselines:TrunkAgent",
    help="Greedy, with a tuned reserve for the macro cell's higher-priced service",
    scenario="multitier",
)
register_agent(
    "measured",
    "slicecosim.scenarios.multitier.baselines:MeasuredAgent",
    help="Greedy within tuned limits on the measured PRB load and the overbooking",
    scenario="multitier",
)
register_ppo("multitier")
register_lookahead("multitier", "slicecosim.scenarios.multitier.baselines:AdmissionLookaheadAgent")
