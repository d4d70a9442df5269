"""The scenarios and agents that settings can name.

Built-in scenarios, installed packages, plugin directories and scripts all call the same two
functions. What a plugin directory registers applies only to runs that name that directory.
"""

import contextlib
import contextvars
import dataclasses
import functools
import importlib
import pkgutil
import re
import sys
import types
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium

from slicecosim.errors import InputError, wrap_user_errors
from slicecosim.files import resolve_path
from slicecosim.specs import AgentFactory, ScenarioSpec

if TYPE_CHECKING:
    from slicecosim.options import Options

ENTRY_POINT_GROUP = "slicecosim"
NAME_PATTERN = re.compile(r"[A-Za-z][\w-]*", re.ASCII)
BUILT_IN_SCENARIOS = tuple(
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("scenarios"))])
    if module.ispkg
)


class _AgentEntry(NamedTuple):
    factory: AgentFactory
    is_baseline: bool


@dataclass
class Registry:
    plugin_directory: Path | None = None
    scenarios: dict[str, ScenarioSpec] = field(default_factory=dict)
    agents: dict[tuple[str | None, str], _AgentEntry] = field(default_factory=dict)
    """By scenario, or None for all scenarios, and name."""


_installed_registry = Registry()
"""Of the built-in scenarios and the entry points, which every process can import."""
_script_registry = Registry()
_current_registry = contextvars.ContextVar("registry", default=_script_registry)


def register_scenario(name: str, **fields: Any) -> None:
    """Add baselines, defaults, a primary metric, plots or a Gymnasium id to a scenario.

    Args:
        name: The name of the C++ `Registration`, or a new one with `create_vector_env`.
        **fields: The fields of `ScenarioSpec`.

    Raises:
        InputError: A field is unknown, or `name` is that of a built-in scenario.
    """
    registry = _installed_registry if name in BUILT_IN_SCENARIOS else _current_registry.get()
    _import_built_in(name)
    if name in BUILT_IN_SCENARIOS and name in _installed_registry.scenarios:
        raise InputError(f"register_scenario: {name} is built in; register_agent can extend it")
    fields.setdefault("plugin", registry.plugin_directory)
    try:
        spec = ScenarioSpec(name, **fields)
    except TypeError as error:
        raise InputError(f"register_scenario: {error}") from None
    registry.scenarios[name] = spec
    if spec.gymnasium_id:
        register_gymnasium_id(spec.gymnasium_id, str(registry.plugin_directory or name))


def register_agent(
    name: str,
    agent: Any,
    *,
    help: str = "",
    options: type[Options] | None = None,
    scenario: str | None = None,
    baseline: bool = False,
    native_inputs: bool | None = None,
) -> None:
    """Make an agent available as `agent=NAME`. A later call with the same name replaces it.

    Args:
        name: Letters, digits, `-` and `_`; letter case is ignored.
        agent: A class or function as for `agent=FILE.py:NAME`, or `"module:Class"`.
        help: One line for `slicecosim list`.
        options: An `Options` model. Its fields are the keys `NAME.FIELD`, and the agent receives
            their validated values as `task.options`. `tune` searches its `SEARCH`.
        scenario: The scenario whose default run includes the agent; None for use in any scenario.
        baseline: Whether other agents may be compared with it.
        native_inputs: Whether it keeps the scenario's observations and actions under a user's
            `observation_function` and `action_function`; by default, if it is built in.

    Raises:
        InputError: `name` is not valid.
    """
    if not NAME_PATTERN.fullmatch(name):
        raise InputError(f"register_agent: name={name!r} must be letters, digits, - and _")
    _import_built_in(scenario)  # its agents come first
    factory = AgentFactory(agent, help, options)
    native_inputs = factory.is_built_in if native_inputs is None else native_inputs
    entry = _AgentEntry(dataclasses.replace(factory, native_inputs=native_inputs), baseline)
    registry = _installed_registry if entry.factory.is_built_in else _current_registry.get()
    registry.agents[scenario, name.lower()] = entry


def register_gymnasium_id(gymnasium_id: str, scenario: str) -> None:
    gymnasium.registry.pop(gymnasium_id, None)  # Gymnasium warns of a replaced entry
    gymnasium.register(
        gymnasium_id,
        "slicecosim:make",
        vector_entry_point="slicecosim:make_vec",
        kwargs={"scenario": scenario},
    )


def get_scenario(name: str, plugins: Iterable[str | Path] = ()) -> ScenarioSpec:
    """Return the spec of a scenario, with the agents that are registered for it.

    Args:
        name: A name, or a plugin directory. An unregistered scenario gets the default spec.
        plugins: Directories whose `scenario.py` is executed, if they have one.
    """
    _import_built_in(name)
    registries = _collect_registries(plugins)
    specs = {key: spec for registry in registries for key, spec in registry.scenarios.items()}
    spec = specs.get(name) or ScenarioSpec(name)
    entries = _select_agents(registries, name)
    added_baselines = [
        key for key, entry in _select_agents(registries, name, None).items() if entry.is_baseline
    ]
    return dataclasses.replace(
        spec,
        agents={**spec.agents} | {key: entry.factory for key, entry in entries.items()},
        baselines=tuple(dict.fromkeys([*spec.baselines, *added_baselines])),
    )


def get_general_agents(plugins: Iterable[str | Path] = ()) -> dict[str, AgentFactory]:
    """Return the agents that are registered for all scenarios."""
    entries = _select_agents(_collect_registries(plugins), None)
    return {name: entry.factory for name, entry in entries.items()}


def list_registered_scenarios(plugins: Iterable[str | Path] = ()) -> list[str]:
    names = (name for registry in _collect_registries(plugins) for name in registry.scenarios)
    return list(dict.fromkeys([*BUILT_IN_SCENARIOS, *names]))


def get_script_registry() -> Registry:
    """Return what the calling script has registered, which a worker process cannot import."""
    return _current_registry.get()


def _select_agents(registries: list[Registry], *scenarios: str | None) -> dict[str, _AgentEntry]:
    return {
        name: entry
        for registry in registries
        for (scenario, name), entry in registry.agents.items()
        if scenario in scenarios
    }


def _collect_registries(plugins: Iterable[str | Path]) -> list[Registry]:
    _load_installed_packages()
    files = (resolve_path(str(plugin)).resolve() / "scenario.py" for plugin in plugins)
    return [
        _installed_registry,
        _current_registry.get(),
        *(_load_plugin(file, file.read_bytes()) for file in files if file.is_file()),
    ]


@contextlib.contextmanager
def use_registry(registry: Registry) -> Iterator[None]:
    """Replace the calling script's registry, as a worker process does with its parent's."""
    token = _current_registry.set(registry)
    try:
        yield
    finally:
        _current_registry.reset(token)


def _import_built_in(scenario: str | None) -> None:
    if scenario in BUILT_IN_SCENARIOS:
        importlib.import_module(f"slicecosim.scenarios.{scenario}.scenario")


@functools.cache
def _load_installed_packages() -> None:
    from importlib import metadata  # slow to import, and `make` of a built-in does not need it

    with use_registry(_installed_registry):
        importlib.import_module("slicecosim.scenarios.general")
        for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP):
            with wrap_user_errors(f"entry point {entry_point.value}"):
                entry_point.load()


@functools.cache
def _load_plugin(file: Path, source: bytes) -> Registry:
    """`source` is part of the cache key, so that an edited file is executed again."""
    module = types.ModuleType(f"slicecosim_plugin_{zlib.crc32(bytes(file)):08x}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # for the modules beside it
    registry = Registry(file.parent)
    with use_registry(registry), wrap_user_errors(str(file)):
        exec(compile(source, file, "exec"), vars(module))
    return registry
