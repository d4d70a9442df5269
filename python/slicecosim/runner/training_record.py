"""How a checkpoint was trained, and whether it fits another run."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic

from slicecosim.config.agent_spec import AgentKind, AgentSpec
from slicecosim.config.resolution import Config
from slicecosim.envs.mdp import NATIVE_INPUTS
from slicecosim.errors import InputError
from slicecosim.registry import BUILT_IN_SCENARIOS
from slicecosim.settings import are_values_equal, format_value, select_prefix
from slicecosim.simulator.location import LOCATION_KEYS
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.storage.run_directory import read_json

RECORD_FILE = "slicecosim-training.json"

type _Count = Annotated[int, pydantic.Field(ge=0, lt=2**63)] | None


class TrainingRecord(pydantic.BaseModel, frozen=True, defer_build=True):
    """None and an empty mapping mean unknown."""

    format: Literal[1] = 1
    scenario: str | None = None
    settings: dict[str, Any] = {}
    """The scenario's settings in training."""
    data: dict[str, list[str]] = {}
    """The `classes` and `columns` of the labelled requests."""
    hyperparameters: dict[str, Any] = {}
    train_steps: _Count = None
    tuning_steps: _Count = None
    epochs: _Count = None


def create_record(scenario_info: ScenarioInfo, **fields: Any) -> TrainingRecord:
    return TrainingRecord(
        scenario=scenario_info.scenario,
        settings={
            key: value for key, value in scenario_info.values.items() if key not in LOCATION_KEYS
        },
        data=_describe_data(scenario_info),
        **fields,
    )


def write_record(record: TrainingRecord, checkpoint_directory: Path) -> None:
    (checkpoint_directory / RECORD_FILE).write_text(record.model_dump_json(indent=1), "utf-8")


def read_record(checkpoint_directory: Path) -> TrainingRecord | None:
    path = checkpoint_directory / RECORD_FILE
    try:
        return TrainingRecord.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(map(str, [*first["loc"], first["msg"]]))
        raise InputError(f"{path}: not a readable training record ({cause})") from None


def derive_record(
    run_directory: Path, agent: AgentSpec, config: Config, is_role: bool
) -> TrainingRecord:
    """For a format-1 checkpoint, from its run's `description.json`.

    That file describes the scenario of a composite agent, not the one in which a role was trained.
    """
    if not (path := run_directory / "description.json").exists():
        return TrainingRecord()
    try:
        values = {key: entry["value"] for key, entry in read_json(path)["settings"].items()}
        scenario, train_fidelity = str(values["scenario"]), values["train_fidelity"]
    except (AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{path}: has no readable settings ({error!r})") from None
    prefix = "sb3." if agent.kind is AgentKind.SB3 else "agent."
    hyperparameters = (
        select_prefix(prefix, values) if agent.kind is not AgentKind.REGISTERED else {}
    )
    if is_role:
        return TrainingRecord(hyperparameters=hyperparameters)
    values |= {"fidelity": train_fidelity, **config.scenario.training_settings(config.evaluation)}
    values |= select_prefix("train.", values)
    scenario_keys = (
        config.training.values | config.evaluation.values
    ).keys() - LOCATION_KEYS.keys()
    return TrainingRecord(
        # A plugin's directory can move.
        scenario=scenario if scenario in BUILT_IN_SCENARIOS else None,
        settings={
            key: value
            for key, value in values.items()
            if key in scenario_keys and value is not None
        },
        hyperparameters=hyperparameters,
    )


def find_incompatibilities(record: TrainingRecord, scenario_info: ScenarioInfo) -> list[str]:
    """The differences that change the meaning of the agent's features or actions."""
    if record.scenario not in (None, scenario_info.scenario):
        return list_differences({"scenario": record.scenario}, {"scenario": scenario_info.scenario})
    function_names = (  # a function's file can move
        {key: str(settings.get(key, "none")).rpartition(":")[2] for key in NATIVE_INPUTS}
        for settings in (record.settings, scenario_info.values)
    )
    return (
        list_differences(next(function_names), next(function_names))
        + list_differences(record.settings, scenario_info.values, scenario_info.space_keys)
        + [
            f"the {key} {', '.join(record.data[key])} (this run: the {key} {', '.join(names)})"
            for key, names in _describe_data(scenario_info).items()
            if names and record.data.get(key) not in (None, [], names)
        ]
    )


def list_differences(
    recorded: Mapping[str, Any],
    current: Mapping[str, Any],
    keys: Iterable[str] | None = None,
    prefix: str = "",
) -> list[str]:
    """Compare those of `keys` (by default all) that both mappings have."""
    return [
        f"{prefix}{key}={format_value(recorded[key])} "
        f"(this run: {prefix}{key}={format_value(current[key])})"
        for key in (current if keys is None else keys)
        if key in recorded and key in current and not are_values_equal(recorded[key], current[key])
    ]


def _describe_data(scenario_info: ScenarioInfo) -> dict[str, list[str]]:
    if not scenario_info.class_names:
        return {}
    columns = list(map(str, scenario_info.constants.get("columns", [])))
    return {"classes": list(scenario_info.class_names), "columns": columns}
