"""From a sweep's settings to its points."""

import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from slicecosim.config.agent_settings import SHARED_PREFIX
from slicecosim.config.agent_spec import AgentKind, AgentSpec, parse_agents
from slicecosim.config.layers import merge_config_file
from slicecosim.config.resolution import Config, resolve_config
from slicecosim.config.run_options import RunOptions
from slicecosim.envs.mdp import FUNCTION_KEYS
from slicecosim.errors import InputError
from slicecosim.runner.agent_set import is_composite
from slicecosim.runner.manifest import compute_digests, list_input_paths
from slicecosim.search.batch import Point
from slicecosim.settings import Settings, flatten_settings, format_value, select_prefix, split_list
from slicecosim.simulator.randomization import RANDOMIZE_PREFIX
from slicecosim.simulator.session import share_simulator

MAX_POINTS = 100_000
_EVALUATION_KEYS = ("agent", "seed", "evaluation_seed", "episodes", "versus", "transitions", "out")


class Grid:
    """An override with commas or a list is an axis, as is a list under `sweep:` in a file."""

    def __init__(self, overrides: Settings) -> None:
        overrides = {
            key: value for key, value in flatten_settings(overrides).items() if value is not None
        }
        values = {
            key: _split_axis(key, value) for key, value in overrides.items() if key != "agent"
        }
        self._functions = {
            format_value(function): function
            for key in FUNCTION_KEYS.keys() & overrides.keys()
            for function in (
                overrides[key] if isinstance(overrides[key], list | tuple) else [overrides[key]]
            )
            if callable(function)
        }
        settings = merge_config_file(overrides | {key: axis[0] for key, axis in values.items()})
        file_axes = {
            key: axis
            for key, axis in select_prefix("sweep.", settings).items()
            if key not in overrides
        }
        self._agents = parse_agents(file_axes.pop("agent", settings.pop("agent", [])))
        self.axes = {key: _split_axis(key, axis) for key, axis in file_axes.items()}
        self.axes |= {key: axis for key, axis in values.items() if len(axis) > 1}
        if self._agents:
            self.axes["agent"] = list(map(str, self._agents))
        self.versus: str | None = settings.pop("versus", None)
        self.fixed = {
            key: value
            for key, value in settings.items()
            if key not in self.axes and not key.startswith("sweep.")
        }
        self.coordinates: dict[str, dict[str, str]] = {}
        """By point name: its agent's display name, its seed and its value on each other axis."""
        self._validate_axes()

    @share_simulator()
    def create_points(self) -> list[Point]:
        """Return the points. Invalid settings fail their points, or the sweep if they fail all."""
        points = [point for case in self._iterate_cases() for point in self._create_points(case)]
        if all(point.error for point in points):
            raise InputError(str(points[0].error))
        return points

    def _validate_axes(self) -> None:
        for key, values in self.axes.items():
            text = ",".join(values)
            if key in ("scenario", "config"):
                raise InputError(f"{key}={text}: a sweep has only one")
            if len(set(values)) < len(values) or not all(values):
                raise InputError(
                    f"{key}={text}: an axis needs different values; write one list as [{text}]"
                )
        if math.prod(map(len, self.axes.values())) > MAX_POINTS:
            raise InputError(f"the sweep has more than {MAX_POINTS} points")
        for seed in self.axes.get("seed", []):
            RunOptions.read({"agent": "any", "seed": seed})

    def _iterate_cases(self) -> Iterator[dict[str, Any]]:
        axes = {key: values for key, values in self.axes.items() if key not in ("agent", "seed")}
        for values in itertools.product(*axes.values()):
            case = self.fixed | dict(zip(axes, values, strict=True))
            yield case | {
                key: self._functions.get(case[key], case[key])
                for key in FUNCTION_KEYS
                if key in case
            }

    def _create_points(self, case: dict[str, Any]) -> Iterator[Point]:
        """One resolution serves all the agents and seeds of a case."""
        seeds = self.axes.get("seed", [case.get("seed", "1")])
        try:
            config = resolve_config(case | {"agent": self._agents or None, "versus": self.versus})
        except InputError as error:
            names = [agent.name for agent in self._agents] or ["all"]
            for name, seed in itertools.product(names, seeds):
                yield Point(self._add_coordinates(case, name, seed), {}, error=str(error))
            return
        baselines = set(config.agents).intersection(config.scenario.baselines)
        needs_selection = len(baselines) > 1 and not self.versus
        for agent in config.agents.values():
            other_prefixes = _list_other_prefixes(config, agent)
            settings = {
                key: value for key, value in case.items() if not key.startswith(other_prefixes)
            }
            input_paths = list_input_paths(config, [agent])
            training = _compute_training_digest(config, agent, input_paths)
            for seed in seeds:
                yield Point(
                    self._add_coordinates(case, agent.name, seed),
                    settings | {"agent": agent, "seed": seed},
                    input_paths,
                    f"{training}-{seed}",
                    score_baselines=needs_selection and agent.name in baselines,
                )

    def _add_coordinates(self, case: Settings, agent_name: str, seed: str) -> str:
        """Record the next point's coordinates, and return its directory name."""
        values = {key: format_value(value) for key, value in case.items()} | {
            "agent": agent_name,
            "seed": seed,
        }
        parts = [agent_name, *(f"{key}={values[key]}" for key in self.axes if key != "agent")]
        label = re.sub(
            r"[^\w.=]+", "-", " ".join(part.rpartition("/")[2] for part in parts), flags=re.ASCII
        )
        name = f"{len(self.coordinates) + 1:04}-{label[:100]}"
        self.coordinates[name] = {key: str(values[key]) for key in ("agent", "seed", *self.axes)}
        return name


def _split_axis(key: str, value: Any) -> list[str]:
    if key.startswith(RANDOMIZE_PREFIX) and "," not in (ends := _split_axis("", value))[0]:
        return [",".join(ends)]  # one range, not an axis of its two ends
    if isinstance(value, str):
        return split_list(value)
    values = list(value) if hasattr(value, "__len__") else [value]
    if not values:
        raise InputError(f"{key}: an axis needs at least one value")
    return list(map(format_value, values))


def _list_other_prefixes(config: Config, agent: AgentSpec) -> tuple[str, ...]:
    """Return the prefixes of the keys that only the sweep's other agents read."""
    inherited = {f"{agent.name}.", f"{agent.reference}."}
    prefixes = {
        f"{name}."
        for other in config.agents.values()
        for name in (other.name, other.reference)
        if not any(key.startswith(f"{name}.") for key in config.evaluation.values)
    }
    if agent.kind is AgentKind.REGISTERED and not is_composite(config, agent):
        prefixes.add(SHARED_PREFIX)
    return tuple(prefixes - inherited)


def _compute_training_digest(config: Config, agent: AgentSpec, input_paths: list[str]) -> str:
    """Points with equal digests and seeds share one training."""
    other_prefixes = (
        *_list_other_prefixes(config, agent),
        *(f"{name}." for name in config.scenario.agents if name != agent.name),
    )
    settings = {
        key: value
        for key, value in config.values.items()
        if key not in (*_EVALUATION_KEYS, *config.evaluation.values)
        and not key.startswith(other_prefixes)
    }
    evaluation_paths, training_paths = (
        {dataset.path for dataset in scenario_info.datasets.values()}
        for scenario_info in (config.evaluation, config.training)
    )
    digests = compute_digests(
        path for path in input_paths if path not in evaluation_paths - training_paths
    )
    identity = json.dumps(
        [str(agent), settings, config.training.values, digests], sort_keys=True, default=str
    )
    return hashlib.sha256(identity.encode()).hexdigest()[:16]
