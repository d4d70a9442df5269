"""Slice classification."""

from typing import Any

from slicecosim.registry import register_agent, register_scenario
from slicecosim.scenarios.general import register_random
from slicecosim.scenarios.steering.classifiers.options import NetworkOptions, OracleOptions
from slicecosim.settings import Settings
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import Charts

NETWORKS = ("cnn-gru", "cnn-lstm", "cnn-rnn")
CLASSIFIERS = (*NETWORKS, "tree", "forest")
# Table 3 of the paper.
_PAPER_OPTIONS = {"batch": 64, "learning_rate": 1e-3, "epochs": 100, "dropout": 0.2, "layers": 2}


def _create_defaults(scenario_info: ScenarioInfo) -> Settings:
    is_paper = scenario_info.values["preset"] == "paper"
    baseline = "forest" if scenario_info.constants["channels"].item() > 1 else "tree"
    agents = (*(NETWORKS if is_paper else ["cnn-gru"]), baseline, "oracle", "random")
    network_defaults = dict.fromkeys(NETWORKS, _PAPER_OPTIONS) if is_paper else {}
    return {"episodes": 2, "agent": agents} | network_defaults


def _create_notes(settings: Settings) -> list[str]:
    notes = [] if settings.get("data") else ["The requests are synthetic."]
    if settings["fidelity"] != "flow":
        notes.append(
            f"Each {settings['period_s']:g} s is simulated by {settings['step_ms']} ms of packets."
        )
    return notes


def _create_confusion_table(results: Any) -> Any:
    from slicecosim.scenarios.steering import confusion  # imports pandas

    return confusion.create_run_confusion_table(results)


register_scenario(
    "steering",
    uses_general_defaults=False,
    primary_metric="accuracy",
    can_terminate=False,
    defaults=_create_defaults,
    notes=_create_notes,
    metrics=("f1", "utilization", "drop_rate", "deadline_miss"),
    baselines=("tree", "forest", "random"),
    evaluation_settings={"split": "held_out"},
    training_settings=lambda scenario_info: {"split": "training"},
    agent_settings=lambda agent, settings: {"reveal_labels": True} if agent == "oracle" else {},
    references=("oracle",),
    plots={"Confusion": _create_confusion_table},
    charts=Charts(
        kpis=("utilization", "drop_rate", "deadline_miss"),
        slice_kpis=("utilization", "drop_rate"),
        time_axis=lambda settings: ("time (h)", settings["period_s"] / 3600),
    ),
)
register_agent(
    "cnn-gru",
    "slicecosim.scenarios.steering.classifiers.neural:CnnGruClassifier",
    help="Convolutions, then GRU layers",
    options=NetworkOptions,
    scenario="steering",
)
register_agent(
    "cnn-lstm",
    "slicecosim.scenarios.steering.classifiers.neural:CnnLstmClassifier",
    help="Convolutions, then LSTM layers",
    options=NetworkOptions,
    scenario="steering",
)
register_agent(
    "cnn-rnn",
    "slicecosim.scenarios.steering.classifiers.neural:CnnRnnClassifier",
    help="Convolutions, then RNN layers",
    options=NetworkOptions,
    scenario="steering",
)
register_agent(
    "tree",
    "slicecosim.scenarios.steering.classifiers.trees:TreeClassifier",
    help="A decision tree",
    scenario="steering",
)
register_agent(
    "forest",
    "slicecosim.scenarios.steering.classifiers.trees:ForestClassifier",
    help="A random forest",
    scenario="steering",
)
register_agent(
    "oracle",
    "slicecosim.scenarios.steering.classifiers.oracle:OracleAgent",
    help="Reads the true class of each request",
    options=OracleOptions,
    scenario="steering",
)
register_random("steering")
