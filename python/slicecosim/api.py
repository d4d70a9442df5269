"""The functions of the package's top level. Their heavy imports are deferred to the call."""

from __future__ import annotations  # so that `inspect` can read signatures with deferred imports

import os
from typing import TYPE_CHECKING, Any

from slicecosim import envs
from slicecosim.errors import InputError
from slicecosim.registry import BUILT_IN_SCENARIOS, register_gymnasium_id
from slicecosim.simulator.session import share_simulator

if TYPE_CHECKING:
    from slicecosim.envs.parallel import SliceParallelEnv
    from slicecosim.envs.single import SliceEnv
    from slicecosim.envs.vector_base import ScenarioVectorEnv
    from slicecosim.report.notebook import DisplayableResults

type ScenarioName = str | os.PathLike[str] | None


def make(scenario: ScenarioName = None, **settings: Any) -> SliceEnv:
    """Create a Gymnasium environment.

    Args:
        scenario: A scenario's name or a plugin directory; optional if the config file has one.
        **settings: The scenario's keys, dotted or nested, and these:
            config: A config file. Its keys for agents and runs are ignored.
            seed: Seeds the first reset.
            render_mode: `ansi` or `rgb_array`.
            reward_function, observation_function, action_function: Callables or
                `FILE.py:NAME`, which replace the scenario's reward, observation and action.

    Raises:
        InputError: A key is unknown or a value is invalid.
    """
    name, settings = _resolve_environment(scenario, settings)
    return envs.make(name, **settings)


def make_vec(
    scenario: ScenarioName = None, num_envs: int = 1, **settings: Any
) -> ScenarioVectorEnv:
    """Create a Gymnasium vector environment whose replicas step in one message per process.

    Args:
        scenario: As for `make`.
        num_envs: The number of replicas. Replica i has the seed `seed + i`.
        **settings: As for `make`, and `processes`, the number of simulator processes.

    Raises:
        InputError: A key is unknown or a value is invalid.
    """
    name, settings = _resolve_environment(scenario, settings)
    return envs.make_vec(name, num_envs, **settings)


def make_parallel(scenario: ScenarioName = None, **settings: Any) -> SliceParallelEnv:
    """Create a PettingZoo environment from the arguments of `make`.

    It has an agent for each tenant or, with `control=cell`, for each cell.

    Raises:
        InputError: A setting is invalid, or the scenario has neither.
    """
    name, settings = _resolve_environment(scenario, settings)
    return envs.make_parallel(name, **settings)


def run(scenario: ScenarioName = None, **settings: Any) -> DisplayableResults:
    """Train the learners, evaluate every agent, and write a run directory.

    Args:
        scenario: As for `make`.
        **settings: The command line's keys. `agent` may hold classes, instances and functions.

    Returns:
        What `load` returns for the run directory.

    Raises:
        InputError: A setting is invalid, or a user's agent raised an exception.
        SimulatorError: The simulator failed.
    """
    from slicecosim.config.resolution import resolve_config
    from slicecosim.report.run_page import write_run_report
    from slicecosim.runner.logging_progress import LoggingProgress
    from slicecosim.runner.run import Run

    with share_simulator():
        experiment = Run(resolve_config({"scenario": scenario, **settings}), LoggingProgress())
    return load(experiment.execute(write_run_report).directory)


def sweep(scenario: ScenarioName = None, **settings: Any) -> DisplayableResults:
    """Run every combination of the axes on worker processes, and write a sweep directory.

    Args:
        scenario: As for `make`.
        **settings: As for `run`, and `workers` or `cluster`. A list, or text with commas, is an
            axis; write one list value as `[[64, 64]]`.

    Returns:
        What `load` returns for the sweep directory.

    Raises:
        InputError: The settings of every point are invalid.
        Error: Some points failed. The directory holds the others.
    """
    from slicecosim.runner.logging_progress import LoggingProgress
    from slicecosim.search.sweep import raise_if_points_failed, run_sweep

    directory, _, failed_count = run_sweep({"scenario": scenario, **settings}, LoggingProgress())
    raise_if_points_failed(failed_count, directory)
    return load(directory)


def load(directory: str | os.PathLike[str]) -> DisplayableResults:
    """Open a run or sweep directory, without running any code that it names.

    Returns:
        An object with a pandas data frame for each table, such as `results` and `episodes`.

    Raises:
        InputError: `directory` holds no run or sweep, or has a newer format.
    """
    from slicecosim.report.notebook import DisplayableResults

    return DisplayableResults(directory)


def _resolve_environment(
    scenario: ScenarioName, settings: dict[str, Any]
) -> tuple[str, dict[str, Any]]:
    if scenario in _SIMULATED_SCENARIOS and "config" not in settings:
        return str(scenario), settings  # the settings' models take longer to import than this call
    from slicecosim.config.resolution import select_scenario_settings
    from slicecosim.config.scenario_lookup import (
        find_scenario,
        get_scenario_value,
        locate_simulation,
    )
    from slicecosim.settings import parse_scalar

    merged = select_scenario_settings({"scenario": scenario, **settings})
    spec, value = find_scenario(merged), get_scenario_value(merged)
    if spec.create_vector_env:
        raise InputError(
            f"scenario={value}: is not simulated by slicecosim, so only `run` takes it"
        )
    del merged["scenario"]
    if isinstance(merged.get("seed"), str):
        merged["seed"] = parse_scalar(merged["seed"])
    value, located = locate_simulation(spec, value, merged)
    return value, dict(located)


_SIMULATED_SCENARIOS = [name for name in BUILT_IN_SCENARIOS if name != "ns3gym"]
for _name in _SIMULATED_SCENARIOS:
    register_gymnasium_id(f"slicecosim/{_name.capitalize()}-v0", _name)
