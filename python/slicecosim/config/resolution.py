"""Resolution of a run's settings: defaults, then the preset, the config file and the overrides."""

import dataclasses
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from slicecosim.config.agent_settings import (
    check_agent_names,
    check_slice_names,
    collect_option_groups,
    describe_open_settings,
    list_open_prefixes,
    resolve_agent_settings,
)
from slicecosim.config.agent_spec import AgentSpec, parse_agents
from slicecosim.config.layers import load_user_settings
from slicecosim.config.objective import Objective, create_objectives
from slicecosim.config.run_options import RunOptions
from slicecosim.config.scenario_lookup import (
    create_run_defaults,
    describe_spec,
    find_scenario,
    get_scenario_value,
)
from slicecosim.envs.mdp import NATIVE_INPUTS
from slicecosim.errors import InputError
from slicecosim.settings import Setting, Settings, Source, format_value, select_prefix
from slicecosim.simulator.randomization import RANDOMIZE_PREFIX
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.session import share_simulator
from slicecosim.specs import ScenarioSpec

_logger = logging.getLogger(__name__)
_TRAIN_PREFIX = "train."


@dataclass(frozen=True)
class Config:
    run: RunOptions
    """Its `agent` holds the display names."""
    agents: dict[str, AgentSpec]
    scenario: ScenarioSpec
    evaluation: ScenarioInfo
    comparison: ScenarioInfo
    """The evaluation at `train_fidelity`."""
    training: ScenarioInfo
    settings: dict[str, Setting]
    """Every key of the run, the scenario and the agents."""
    notes: list[str]
    """How files were interpreted, and how settings were mapped."""
    objective: Objective
    """The primary metric."""
    score_objective: Objective
    """The metric of `training.score`."""

    @property
    def values(self) -> dict[str, Any]:
        return {key: setting.value for key, setting in self.settings.items()}

    @property
    def has_default_agents(self) -> bool:
        return not self.settings["agent"].is_user_choice

    def get_agent_settings(self, name: str) -> Settings:
        """Return the scenario's keys that only the named agent is run with."""
        factory = self.scenario.agents.get(name)
        native_inputs = NATIVE_INPUTS if factory and factory.native_inputs else {}
        return {
            **native_inputs,
            **self.scenario.agent_settings(self.agents[name].reference, self.values),
        }


@share_simulator()
def resolve_config(overrides: Settings) -> Config:
    """Resolve and validate every setting of a run.

    Args:
        overrides: Dotted or nested keys. `config` names a file that they override.

    Raises:
        InputError: A key is unknown or a value is invalid; the message names the key.
    """
    choices, sources = load_user_settings(overrides)
    _logger.debug("resolving the settings %s", choices)
    agents = parse_agents(choices.get("agent", []))
    check_slice_names(choices)
    spec = find_scenario(choices, agents)
    scenario_value = get_scenario_value(choices)
    declared = describe_spec(
        spec,
        scenario_value,
        {**spec.evaluation_settings, **_select_scenario_keys(choices, spec, agents)},
        [*_list_run_keys(spec), "config"],
    )
    randomized = {
        key: text for key, text in declared.overrides.items() if key.startswith(RANDOMIZE_PREFIX)
    }
    evaluation = declared.with_settings(dict.fromkeys([*randomized, "trace"]))
    defaults = create_run_defaults(spec, evaluation)
    if "agent" not in choices:
        agents = parse_agents(defaults["agent"])
        spec = find_scenario(choices, agents)
    check_agent_names(agents, evaluation.values)
    run = _resolve_run_options(defaults, choices, agents, evaluation)
    if run.step_budget:
        defaults |= {
            f"{prefix}train_steps": run.step_budget for prefix in collect_option_groups(spec)
        }
    comparison = _select_fidelity(evaluation, run.train_fidelity)
    training = _describe_training(
        spec, evaluation, comparison, randomized | select_prefix(_TRAIN_PREFIX, choices)
    )

    settings = {
        "scenario": Setting(scenario_value, "", "", "Name or plugin directory of the scenario")
    }
    settings |= run.describe_settings() | dict(declared.settings)
    settings["agent"] = dataclasses.replace(settings["agent"], value=list(map(str, agents)))
    settings |= resolve_agent_settings(spec, agents, defaults, choices)
    settings |= describe_open_settings(_TRAIN_PREFIX, choices, "Value of that key during training")
    return Config(
        run,
        {agent.name: agent for agent in agents},
        spec,
        evaluation,
        comparison,
        training,
        _assign_sources(settings, sources),
        _create_notes(evaluation) + spec.notes(evaluation.values),
        *create_objectives(run, spec, evaluation, training),
    )


@share_simulator()
def select_scenario_settings(overrides: Settings) -> dict[str, Any]:
    """Merge `overrides` over their config file, less the file's keys that only a run reads."""
    choices, sources = load_user_settings(overrides)
    if Source.FILE not in sources.values():
        return choices
    agents = parse_agents(choices.get("agent", []))
    scenario_keys = _select_scenario_keys(choices, find_scenario(choices), agents)
    prefixes = ("sweep.", *filter(None, (agent.key_prefix for agent in agents)))
    return {
        key: value
        for key, value in choices.items()
        if sources[key] is Source.OVERRIDE
        or key in ("scenario", "seed")
        or (key in scenario_keys and not key.startswith(prefixes))
    }


def _list_run_keys(spec: ScenarioSpec) -> list[str]:
    groups = collect_option_groups(spec).items()
    return [
        "scenario",
        *RunOptions.list_keys(),
        *(key for prefix, group in groups for key in group.list_keys(prefix)),
    ]


def _select_scenario_keys(
    choices: Settings, spec: ScenarioSpec, agents: Iterable[AgentSpec]
) -> dict[str, Any]:
    run_keys = set(_list_run_keys(spec))
    open_prefixes = (_TRAIN_PREFIX, *list_open_prefixes(agents))
    return {
        key: value
        for key, value in choices.items()
        if key not in run_keys and not key.startswith(open_prefixes)
    }


def _resolve_run_options(
    defaults: Settings, choices: Settings, agents: list[AgentSpec], evaluation: ScenarioInfo
) -> RunOptions:
    values = {**defaults, **choices, "agent": [agent.name for agent in agents]}
    if "out" in values:
        values["out"] = str(values["out"])
    if "checkpoint" in values:
        values["checkpoint"] = str(values["checkpoint"])
    run = RunOptions.read(values)
    if run.versus not in (None, *run.agent):
        raise InputError(f"versus={run.versus}: is none of the agents, {', '.join(run.agent)}")
    is_unmeasured = (
        "train_fidelity" not in choices
        and run.primary_metric in evaluation.metric_names
        and run.primary_metric not in _select_fidelity(evaluation, run.train_fidelity).metric_names
    )
    return run.model_copy(update={"train_fidelity": "packet"}) if is_unmeasured else run


def _select_fidelity(scenario_info: ScenarioInfo, fidelity: str) -> ScenarioInfo:
    if "fidelity" not in scenario_info.values:
        return scenario_info
    try:
        return scenario_info.with_settings({"fidelity": fidelity.lower()})
    except InputError as error:
        raise InputError(str(error).replace("fidelity=", "train_fidelity=")) from None


def _describe_training(
    spec: ScenarioSpec, evaluation: ScenarioInfo, comparison: ScenarioInfo, overrides: Settings
) -> ScenarioInfo:
    try:
        training = comparison.with_settings({**spec.training_settings(evaluation), **overrides})
    except InputError as error:
        raise InputError(f"in training: {error}") from None
    for key in evaluation.space_keys:
        if (value := training.values.get(key)) != evaluation.values[key]:
            raise InputError(
                f"train.{key}={format_value(value)}: changes what features or actions mean, "
                f"so it must equal {key}={format_value(evaluation.values[key])}"
            )
    if evaluation.values.get("reveal_labels") or training.values.get("reveal_labels"):
        raise InputError("reveal_labels=true: in a run only agent=oracle may see the labels")
    return training


def _assign_sources(
    settings: Mapping[str, Setting], sources: Mapping[str, Source]
) -> dict[str, Setting]:
    """The simulator reports as overrides the defaults that a ScenarioSpec sent it."""
    return {
        key: dataclasses.replace(
            setting,
            source=sources.get(key, Source.DEFAULT if setting.is_user_choice else setting.source),
        )
        for key, setting in settings.items()
    }


def _create_notes(evaluation: ScenarioInfo) -> list[str]:
    notes = [
        f"{key}={dataset.path}: {dataset.note}" for key, dataset in evaluation.datasets.items()
    ]
    if evaluation.values.get("fidelity") == "lte":
        unmapped = _select_fidelity(evaluation, "flow").values
        mapped = [
            f"{key}={format_value(value)}"
            for key, value in evaluation.values.items()
            if key != "fidelity" and value != unmapped.get(key, value)
        ]
        notes.append(f"Mapped to ns-3's LTE: {' '.join(mapped)}")
    return notes
