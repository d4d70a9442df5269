"""Asking the simulator for its scenarios, and for the description of one."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from slicecosim_native import wire_pb2 as wire

from slicecosim.data.dataset import Dataset
from slicecosim.errors import InputError, SimulatorError, create_unknown_name_error
from slicecosim.files import resolve_path
from slicecosim.settings import (
    Setting,
    Settings,
    Source,
    flatten_settings,
    format_value,
    select_prefix,
)
from slicecosim.simulator.connection import Channel
from slicecosim.simulator.dataset_cache import DatasetCache
from slicecosim.simulator.location import LOCATION_KEYS, SimulatorLocation
from slicecosim.simulator.messages import to_quantity, to_setting, to_space_info
from slicecosim.simulator.plugins import is_plugin
from slicecosim.simulator.randomization import RANDOMIZE_PREFIX, UniformRange
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.session import share_simulator
from slicecosim.simulator.tensors import to_array, to_tensor


@dataclass(frozen=True)
class SimulatorOrigin:
    """What a `Simulation` needs to run a described scenario."""

    scenario: str
    """A name or a plugin directory."""
    keys: Mapping[str, str]
    location: SimulatorLocation
    selection: wire.Selection
    datasets: DatasetCache

    def describe(self, settings: Settings) -> ScenarioInfo:
        with share_simulator() as session:
            session.datasets.update(self.datasets)
            session.locations.setdefault(
                _get_location_key(self.scenario, self.keys),
                (self.location, self.selection.scenario),
            )
            scenario_info = describe_scenario(self.scenario, settings)
            self.datasets.update(session.datasets)
        return scenario_info

    def get_pickle_recipe(self) -> tuple[Any, ...]:
        return describe_scenario, (self.scenario, self.keys)


def list_scenarios(
    location: SimulatorLocation | None = None, with_presets: bool = False
) -> dict[str, wire.Catalog.Scenario]:
    """Return, by name, the scenarios of the simulator at `location` (by default the local one)."""
    with share_simulator() as session:
        return _request_catalog(session.start_worker(location or SimulatorLocation()), with_presets)


def resolve_scenario_name(scenario: str, settings: Settings) -> str:
    """Return the registered name of `scenario`; for a plugin directory, after building it.

    Args:
        scenario: A name, which is returned unchecked, or a plugin directory.
        settings: Only `plugin`, `endpoint` and `keys` are read.

    Raises:
        InputError: The plugin does not build, or does not register exactly one scenario.
    """
    if not is_plugin(str(scenario)):
        return str(scenario)
    return _locate_scenario(str(scenario), _format_settings(settings))[1]


def describe_scenario(
    scenario: str, settings: Settings, other_keys: Iterable[str] = ()
) -> ScenarioInfo:
    """Validate and resolve the settings of a C++ scenario.

    Args:
        scenario: A name or a plugin directory.
        settings: The overrides, flat or nested.
        other_keys: Further candidates for the suggestion after an unknown key.

    Raises:
        InputError: The scenario or a key is unknown, or a value or a file is invalid.
        SimulatorError: The simulator cannot be started or reached.
    """
    overrides = _format_settings(settings)
    if select_prefix(RANDOMIZE_PREFIX, overrides):
        return _describe_randomized(scenario, overrides, other_keys)
    scenario_keys = {key: text for key, text in overrides.items() if key not in LOCATION_KEYS}
    with share_simulator() as session:
        location, name = _locate_scenario(str(scenario), overrides)
        channel = session.start_worker(location)
        if name not in (catalog := _request_catalog(channel)):
            raise create_unknown_name_error("scenario", name, catalog)
        selection = wire.Selection(scenario=name, settings=scenario_keys)
        message, datasets = _request_description(channel, selection, session.datasets)
    declared = {entry.name: to_setting(entry) for entry in message.settings}
    if unknown_keys := [key for key in scenario_keys if key in message.unknown_keys]:
        candidates = [*declared, *LOCATION_KEYS, *other_keys]
        raise create_unknown_name_error("key", unknown_keys[0], candidates)
    location_settings = {
        key: Setting(overrides[key], "", "", help_text, Source.OVERRIDE)
        for key, help_text in LOCATION_KEYS.items()
        if key in overrides
    }
    return ScenarioInfo(
        scenario=name,
        settings=declared | location_settings,
        overrides=overrides,
        observations=to_space_info(message.observation_space),
        actions=to_space_info(message.action_space),
        kpis=tuple(map(to_quantity, message.kpis)),
        metrics=tuple(map(to_quantity, message.metrics)),
        measurements={entry.quantity.name: tuple(entry.shape) for entry in message.measurements},
        steps=message.steps,
        warmup_steps=message.warmup_steps,
        masked=message.masked,
        max_replicas=message.max_replicas,
        space_keys=tuple(message.space_keys),
        slice_names=tuple(message.slice_names),
        class_names=tuple(message.class_names),
        ns3_version=channel.ns3_version,
        declared_constants={key: to_array(tensor) for key, tensor in message.constants.items()},
        datasets=datasets,
        origin=SimulatorOrigin(str(scenario), overrides, location, selection, session.datasets),
    )


@share_simulator()
def _describe_randomized(
    scenario: str, overrides: dict[str, str], other_keys: Iterable[str]
) -> ScenarioInfo:
    """Both ends of each range must be valid, and must keep the spaces."""
    fixed = {key: text for key, text in overrides.items() if not key.startswith(RANDOMIZE_PREFIX)}
    base = describe_scenario(scenario, fixed, other_keys)
    ranges, settings = dict[str, UniformRange](), dict(base.settings)
    for key, text in select_prefix(RANDOMIZE_PREFIX, overrides).items():
        if key not in base.settings:
            error = create_unknown_name_error("key", key, base.settings)
            raise InputError(f"{RANDOMIZE_PREFIX}{key}: {error}")
        ranges[key] = UniformRange.parse(key, text, base.settings[key])
        ends = ranges[key].low, ranges[key].high
        try:
            for end in ends:
                variant = base.with_settings({key: end})
                if difference := base.find_layout_difference(variant):
                    raise InputError(f"changes {difference}")
                lengths = {(info.steps, info.warmup_steps) for info in (base, variant)}
                if len(lengths) > 1 or key == "step_ms":
                    raise InputError("changes the timing, which the replicas share")
        except InputError as error:
            raise InputError(f"{RANDOMIZE_PREFIX}{key}={text}: {error}") from None
        help_text = f"Range from which {key} is drawn for each training episode"
        settings[RANDOMIZE_PREFIX + key] = Setting(
            list(ends), base.settings[key].unit, "", help_text, Source.OVERRIDE
        )
    assert isinstance(base.origin, SimulatorOrigin)
    origin = dataclasses.replace(base.origin, keys=overrides)
    return dataclasses.replace(
        base, settings=settings, overrides=overrides, random_ranges=ranges, origin=origin
    )


def _format_settings(settings: Settings) -> dict[str, str]:
    return {key: format_value(value) for key, value in flatten_settings(settings).items()}


def _get_location_key(scenario: str, overrides: Mapping[str, str]) -> tuple[str | None, ...]:
    return scenario, str(resolve_path(scenario).absolute()), *map(overrides.get, LOCATION_KEYS)


def _locate_scenario(scenario: str, overrides: Mapping[str, str]) -> tuple[SimulatorLocation, str]:
    with share_simulator() as session:
        if (key := _get_location_key(scenario, overrides)) not in session.locations:
            session.locations[key] = _build_location(scenario, overrides)
        return session.locations[key]


def _build_location(scenario: str, overrides: Mapping[str, str]) -> tuple[SimulatorLocation, str]:
    """A directory stands for the one scenario that its plugin registers."""
    location = SimulatorLocation.from_settings(overrides)
    if not is_plugin(scenario):
        return location, scenario
    if scenario.isidentifier() and scenario in list_scenarios(location):
        return location, scenario
    plugin_location = location.with_plugin(scenario)
    new_names = sorted(set(list_scenarios(plugin_location)) - set(list_scenarios(location)))
    if len(new_names) != 1:
        raise InputError(
            f"scenario={scenario}: registers {len(new_names)} new scenarios; "
            f"use plugin={scenario} scenario=NAME"
        )
    return plugin_location, new_names[0]


def _request_catalog(
    channel: Channel, with_presets: bool = False
) -> dict[str, wire.Catalog.Scenario]:
    reply = channel.request(wire.Request(list=wire.ListScenarios(with_presets=with_presets)))
    return {scenario.name: scenario for scenario in reply.catalog.scenarios}


def _request_description(
    channel: Channel, selection: wire.Selection, cache: DatasetCache
) -> tuple[wire.Description, dict[str, Dataset]]:
    """Adds the tables that the simulator requests to `selection`."""
    settings, datasets = dict(selection.settings), dict[str, Dataset]()
    while (reply := channel.request(wire.Request(describe=selection))).HasField("table_request"):
        key = reply.table_request.key
        if key in datasets or key not in settings:
            raise SimulatorError(f"the simulator requested a file for {key}, which names none")
        dataset = datasets[key] = cache.read_dataset(
            key, reply.table_request.reader, settings, datasets
        )
        table = wire.Table(values=to_tensor(dataset.rows), names=dataset.names)
        selection.tables[key].CopyFrom(table)
    return reply.description, datasets
