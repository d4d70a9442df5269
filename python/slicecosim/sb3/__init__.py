"""Vector environments for Stable-Baselines3."""

from typing import Any

from slicecosim import api
from slicecosim.sb3.adapter import Sb3VecEnv

__all__ = ["Sb3VecEnv", "make_vec"]


def make_vec(scenario: api.ScenarioName = None, num_envs: int = 1, **settings: Any) -> Sb3VecEnv:
    """Create replicas of a scenario as a Stable-Baselines3 `VecEnv`.

    Args:
        scenario: A name or a plugin directory; optional if the `config` file has one.
        num_envs: The number of replicas.
        **settings: The other arguments of `slicecosim.make_vec`.

    Raises:
        InputError: The scenario or a key is unknown, or a value is invalid.
    """
    return Sb3VecEnv(api.make_vec(scenario, num_envs, **settings))
