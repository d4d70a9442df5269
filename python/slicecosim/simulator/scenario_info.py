"""The description of a configured scenario: settings, spaces, KPIs and metrics."""

import copy
import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from gymnasium import Space
from numpy.typing import NDArray

from slicecosim.data.dataset import Dataset
from slicecosim.settings import Setting, Settings
from slicecosim.simulator.randomization import UniformRange

_MAX_CACHED_VARIANTS = 64


@dataclass(frozen=True)
class Quantity:
    """A KPI or a metric."""

    name: str
    unit: str = ""
    help: str = ""
    weight: str = ""
    """The KPI that weights this KPI's mean over steps, if any."""
    low: float = -math.inf
    high: float = math.inf
    lower_is_better: bool | None = None
    """None if the quantity has no direction."""


@dataclass(frozen=True)
class SpaceInfo:
    """An observation or action space, with the names of its features or actions."""

    space: Space[Any]
    names: tuple[str, ...] = ()
    parts: Mapping[str, SpaceInfo] = field(default_factory=dict)
    """Of a Dict space, or of a space that was flattened from one."""

    @property
    def tensor_shape(self) -> tuple[int, ...]:
        """Of one value in the protocol, where a Dict is its flattened parts in order."""
        if self.space.shape is not None:
            return self.space.shape
        return (sum(math.prod(part.tensor_shape) for part in self.parts.values()),)

    def copy_space(self) -> Space[Any]:
        """Return a copy, since a space holds the state of its random number generator."""
        return copy.deepcopy(self.space)


class PartInfo(NamedTuple):
    """The observation and the action that have the same key in flattened Dict spaces."""

    observation_space: Space[Any]
    action_space: Space[Any]
    feature_names: tuple[str, ...]
    action_names: tuple[str, ...]


class Origin(Protocol):
    """What produced a `ScenarioInfo`: the simulator, or a Gymnasium vector environment."""

    @property
    def keys(self) -> Settings:
        """The settings that the scenario was described with."""

    def describe(self, settings: Settings) -> ScenarioInfo:
        """Describe the same scenario with `settings` instead of `keys`."""

    def get_pickle_recipe(self) -> tuple[Any, ...]:
        """Return the function and the arguments that describe the scenario in another process."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ScenarioInfo:
    """A scenario with all its settings resolved."""

    scenario: str
    """The registered name, also for a plugin directory."""
    settings: Mapping[str, Setting]
    overrides: Mapping[str, str]
    """The keys that the scenario was described with, as command-line text."""
    observations: SpaceInfo
    actions: SpaceInfo
    kpis: tuple[Quantity, ...]
    metrics: tuple[Quantity, ...]
    measurements: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """The shapes of the arrays in `info`, by name."""
    random_ranges: Mapping[str, UniformRange] = field(default_factory=dict)
    """By key, the settings that are drawn for each episode."""
    steps: int
    """The maximum episode length; 0 if it is unknown."""
    warmup_steps: int = 0
    masked: bool = False
    """Whether `info` has an `action_mask`."""
    max_replicas: int = 1
    """In one simulator process."""
    space_keys: tuple[str, ...] = ()
    """The settings that define the meaning of features or actions."""
    slice_names: tuple[str, ...] = ()
    class_names: tuple[str, ...] = ()
    ns3_version: str = ""
    declared_constants: Mapping[str, NDArray[Any]] = field(default_factory=dict, repr=False)
    datasets: Mapping[str, Dataset] = field(default_factory=dict, repr=False)
    """The contents of the files that settings name, by key."""
    origin: Origin = field(repr=False)
    _variants: dict[str, ScenarioInfo] = field(default_factory=dict, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.origin.get_pickle_recipe()

    def with_settings(self, keys: Settings) -> ScenarioInfo:
        """Return the description with other values for some settings. Results are cached.

        Args:
            keys: The new values; None restores a key's default.

        Returns:
            This object if no value changes.

        Raises:
            InputError: A key is unknown, or a value is invalid.
        """
        if all(self._has_value(key, value) for key, value in keys.items()):
            return self
        merged = {**self.origin.keys, **keys}
        settings = {key: value for key, value in merged.items() if value is not None}
        if (cache_key := repr(sorted(settings.items()))) not in self._variants:
            if len(self._variants) == _MAX_CACHED_VARIANTS:
                del self._variants[next(iter(self._variants))]
            self._variants[cache_key] = self.origin.describe(settings)
        return self._variants[cache_key]

    def find_layout_difference(self, other: ScenarioInfo) -> str | None:
        """Name what prevents one environment from running episodes of both descriptions."""
        if other is self:
            return None
        comparisons = {
            "the scenario": self.scenario == other.scenario,
            "the observation space": self.observations == other.observations,
            "the action space": self.actions == other.actions,
            "the measurements": self.measurements == other.measurements,
            "the KPIs": self.kpi_names == other.kpi_names,
            **{key: self.values[key] == other.values.get(key) for key in self.space_keys},
        }
        return next((name for name, is_equal in comparisons.items() if not is_equal), None)

    def _has_value(self, key: str, value: Any) -> bool:
        return key not in self.overrides if value is None else self.values.get(key) == value

    @functools.cached_property
    def values(self) -> dict[str, Any]:
        return {name: setting.value for name, setting in self.settings.items()}

    @property
    def constants(self) -> dict[str, NDArray[Any]]:
        """Copies of the scenario's constants, which an agent may edit, and the datasets'."""
        constants = {name: array.copy() for name, array in self.declared_constants.items()}
        for dataset in self.datasets.values():
            constants |= dataset.constants
        return constants

    @property
    def observation_space(self) -> Space[Any]:
        return self.observations.copy_space()

    @property
    def action_space(self) -> Space[Any]:
        return self.actions.copy_space()

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.observations.names

    @property
    def action_names(self) -> tuple[str, ...]:
        return self.actions.names

    @property
    def parts(self) -> dict[str, PartInfo]:
        """For each key that both spaces have, in the order of concatenation."""
        return {
            key: PartInfo(part.copy_space(), action.copy_space(), part.names, action.names)
            for key, part in self.observations.parts.items()
            if (action := self.actions.parts.get(key))
        }

    @property
    def kpi_names(self) -> list[str]:
        return _list_names(self.kpis)

    @property
    def metric_names(self) -> list[str]:
        return _list_names(self.metrics)


def _list_names(quantities: Sequence[Quantity]) -> list[str]:
    return [quantity.name for quantity in quantities]
