"""What Python knows of a scenario and of an agent: the entries of the registry."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from slicecosim.settings import Settings

if TYPE_CHECKING:
    from gymnasium.vector import VectorEnv

    from slicecosim.options import Options
    from slicecosim.simulator.scenario_info import ScenarioInfo


@dataclass(frozen=True)
class AgentFactory:
    """An agent that `agent=NAME` selects."""

    target: Any
    """The agent's class or function, or `module:Class` to import it only when it is used."""
    help: str = ""
    options: type[Options] | None = None
    """Its settings, whose keys start with the agent's name."""
    native_inputs: bool = False
    """Whether it bypasses `observation_function` and `action_function`."""

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.target, str) and self.target.startswith("slicecosim.")


@dataclass(frozen=True)
class RoleSpec:
    """The agent in one role of a composite agent, and the scenario in which it is trained."""

    agent: str
    settings: Settings
    """Of a run of that scenario, including the key `scenario`."""


@dataclass(frozen=True)
class Charts:
    """The standard figures of a report."""

    kpis: tuple[str, ...] = ("reward",)
    """Plotted over training and over an episode."""
    slice_kpis: tuple[str, ...] = ()
    """Plotted for each slice over the first episode."""
    background_kpis: Mapping[str, str] = field(default_factory=dict)
    """For a KPI in `slice_kpis`, one that no agent changes, which is shaded behind it."""
    tradeoffs: tuple[tuple[str, str], ...] = ()
    """Pairs of metrics for scatter plots."""
    time_axis: Callable[[Settings], tuple[str, float]] = lambda settings: ("step", 1)
    """Returns the label of the time axis and the length of a step on it."""


@dataclass(frozen=True)
class ScenarioSpec:
    """The fields after `name` are the keyword arguments of `register_scenario`."""

    name: str
    help: str = ""
    """For `slicecosim list`, if the simulator does not list the scenario."""
    plugin: str | Path | None = None
    """The directory of the C++ plugin that simulates it."""
    create_vector_env: Callable[[int, Any], VectorEnv[Any, Any, Any]] | None = None
    """Instead of C++: creates a Gymnasium vector environment from `num_envs` and `options`."""
    options: type[Options] | None = None
    """The settings of a scenario with `create_vector_env`."""
    gymnasium_id: str | None = None
    agents: Mapping[str, AgentFactory] = field(default_factory=dict)
    """Filled by `register_agent`."""
    uses_general_defaults: bool = True
    """Whether a default run includes `dqn` and `random`, with settings for an unknown task."""
    defaults: Settings | Callable[[ScenarioInfo], Settings] = field(default_factory=dict)
    """Defaults of the run's and the agents' keys."""
    evaluation_settings: Settings = field(default_factory=dict)
    """Defaults of the scenario's keys in a run, where they differ from those of `make`."""
    training_settings: Callable[[ScenarioInfo], Settings] = lambda scenario_info: {}
    """Returns the scenario's keys that differ in training; None restores a key's default."""
    agent_settings: Callable[[str, Settings], Settings] = lambda agent, settings: {}
    """Returns the scenario's keys with which the named registered agent alone is run."""
    primary_metric: str | None = None
    """By default `return` where an agent can end its episode, and `reward` elsewhere."""
    lower_is_better: bool | None = None
    """The direction of `primary_metric`; by default the one that the simulator declares."""
    can_terminate: bool | None = None
    """Whether an agent can end its episode; by default, if it takes one process per replica."""
    metrics: Sequence[str] = ()
    """The further columns of the outcome table; by default the first that the scenario declares."""
    rank_by_sla: bool = False
    """Under `primary_metric`, an agent that meets the highest-priority SLA ranks first."""
    baselines: Sequence[str] = ()
    """Agents are compared with the one that is best on tuning episodes; ties go in this order."""
    references: Sequence[str] = ()
    """Agents with privileged information, which are not ranked."""
    bounds: Callable[[ScenarioInfo], Mapping[str, float]] = lambda scenario_info: {}
    """Returns, by metric, the value that no policy exceeds in the long run."""
    notes: Callable[[Settings], list[str]] = lambda settings: []
    """Returns sentences for the terminal and the report."""
    charts: Charts = field(default_factory=Charts)
    plots: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """By title, functions from what `slicecosim.load` returns to a matplotlib figure, a data
    frame, or None to omit it."""
    option_groups: Mapping[str, type[Options]] = field(default_factory=dict)
    """Settings besides the agents', by the prefix of their keys."""
    roles: Callable[[str, Settings, ScenarioInfo], Mapping[str, RoleSpec]] | None = None
    """Returns, by role, the members of the named composite agent."""
    adapt_export: str | None = None
    """`MODULE:FUNCTION` of an `ExportedPolicy` and its task; returns the ONNX model's policy."""

    def collect_option_groups(self) -> dict[str, type[Options]]:
        """Return the agents' option models and `option_groups`, by key prefix."""
        groups = {f"{name}.": agent.options for name, agent in self.agents.items() if agent.options}
        return groups | dict(self.option_groups)
