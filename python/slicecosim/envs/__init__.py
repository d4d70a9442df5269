"""The Gymnasium and PettingZoo interfaces of the simulator."""

from __future__ import annotations  # so that `inspect` can read signatures with late imports

from typing import TYPE_CHECKING, Any

from gymnasium.envs.registration import EnvSpec

from slicecosim.envs.mdp import apply_functions, remove_functions
from slicecosim.envs.mdp_envs import MdpEnv, MdpVectorEnv, probe_env, probe_vector_env
from slicecosim.envs.single import SliceEnv
from slicecosim.envs.vector import SliceVectorEnv
from slicecosim.envs.vector_base import ScenarioVectorEnv
from slicecosim.errors import InputError
from slicecosim.simulator.describe import describe_scenario

if TYPE_CHECKING:
    from slicecosim.envs.parallel import SliceParallelEnv


def make(
    scenario: str,
    *,
    seed: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> SliceEnv:
    """Create a Gymnasium environment.

    Args:
        scenario: A name or a plugin directory.
        seed: Of the first episode, unless `reset` gets one.
        render_mode: `ansi` or `rgb_array`.
        **settings: The scenario's keys, as on the command line, and any of `FUNCTION_KEYS`.

    Raises:
        InputError: The scenario or a key is unknown, or a value is invalid.
        SimulatorError: The simulator cannot be started or reached.
    """
    native = describe_scenario(scenario, remove_functions(settings))
    scenario_info = apply_functions(native, settings, probe_env)
    env = (SliceEnv if scenario_info is native else MdpEnv)(scenario_info, seed, render_mode)
    arguments = {"seed": seed, "render_mode": render_mode}
    env.spec = _create_env_spec(
        env.description.scenario, {"scenario": scenario, **arguments, **settings}
    )
    return env


def make_vec(
    scenario: str,
    num_envs: int = 1,
    *,
    seed: int | None = None,
    processes: int | None = None,
    render_mode: None = None,
    **settings: Any,
) -> ScenarioVectorEnv:
    """Create a Gymnasium vector environment, which sends one message per process and step.

    Args:
        scenario: A name or a plugin directory.
        num_envs: The number of replicas.
        seed: Of the first replica's first episode; the other replicas get consecutive seeds.
        processes: The number of simulator processes. By default one for each usable core, or
            fewer at `flow` if that is faster.
        render_mode: Must be None.
        **settings: The scenario's keys, as on the command line, and any of `FUNCTION_KEYS`.

    Raises:
        InputError: The scenario or a key is unknown, or a value is invalid.
        SimulatorError: The simulator cannot be started or reached.
    """
    if render_mode is not None:
        raise InputError(f"render_mode={render_mode}: only a single environment renders")
    native = describe_scenario(scenario, remove_functions(settings))
    scenario_info = apply_functions(native, settings, probe_vector_env)
    envs = SliceVectorEnv(native, num_envs, seed, processes)
    return envs if scenario_info is native else MdpVectorEnv(scenario_info, envs)


def make_parallel(scenario: str, **settings: Any) -> SliceParallelEnv:
    """Create a PettingZoo parallel environment with one agent for each tenant or cell.

    Args:
        scenario: A name or a plugin directory.
        **settings: The other arguments of `make`.

    Raises:
        InputError: As `make`, or the scenario has no per-tenant rewards and actions.
    """
    from slicecosim.envs.parallel import SliceParallelEnv  # PettingZoo is slow to import

    return SliceParallelEnv(make(scenario, **settings))


def _create_env_spec(name: str, arguments: dict[str, Any]) -> EnvSpec:
    return EnvSpec(
        f"slicecosim/{name.capitalize()}-v0",
        entry_point="slicecosim:make",
        vector_entry_point="slicecosim:make_vec",
        kwargs=arguments,
    )
