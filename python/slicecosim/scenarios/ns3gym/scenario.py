"""`scenario=ns3gym`: a stock ns3-gym simulation, started by `command=`."""

import shlex
from typing import Any

from gymnasium.vector import SyncVectorEnv
from pydantic import Field, PrivateAttr

from slicecosim.envs.external import PROBE_SEED
from slicecosim.errors import InputError
from slicecosim.options import Options
from slicecosim.registry import register_scenario


class Ns3GymOptions(Options):
    command: str
    """Command line that starts the simulation; --openGymPort and --simSeed are appended"""
    steps: int = Field(100_000, ge=1, le=10**9)
    """Number of steps after which an episode is truncated"""

    _spaces: Any = PrivateAttr(None)
    """Cached, since reading them costs a launch of the simulation."""


def create_ns3gym_envs(num_envs: int, options: Ns3GymOptions) -> SyncVectorEnv:
    """Return `num_envs` simulations with flat spaces.

    Raises:
        InputError: `options.command` cannot be parsed, or the action space is unbounded.
        SimulatorError: The simulation does not start.
    """
    from slicecosim.scenarios.ns3gym.adapter import Ns3GymAdapter  # `list` does not need it

    try:
        command = shlex.split(options.command) or [""]
    except ValueError as error:
        raise InputError(f"command={options.command}: {error}") from None

    def create_env() -> Ns3GymAdapter:
        env = Ns3GymAdapter(command, options._spaces, PROBE_SEED)
        options._spaces = env.observation_space, env.action_space
        return env

    return SyncVectorEnv([create_env] * num_envs)


register_scenario(
    "ns3gym",
    help="A stock ns3-gym simulation, started by command=",
    create_vector_env=create_ns3gym_envs,
    options=Ns3GymOptions,
    defaults={"dqn.replicas": 1},
)
