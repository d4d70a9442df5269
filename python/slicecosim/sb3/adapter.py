"""A scenario's replicas as a Stable-Baselines3 `VecEnv`."""

import time
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from slicecosim.agents.batches import select_row
from slicecosim.envs.spaces import get_action_masks
from slicecosim.envs.vector_base import ScenarioVectorEnv
from slicecosim.sb3.actions import ActionConverter
from slicecosim.sb3.replica_info import ReplicaInfo
from slicecosim.simulator.tensors import Array


class Sb3VecEnv(VecEnv):
    """Each of `infos` maps the KPIs' names to their values; `info` has each KPI as a column."""

    def __init__(self, envs: ScenarioVectorEnv) -> None:
        self.envs = envs
        self.info: dict[str, Any] = {}
        self._kpi_names = dict.fromkeys(envs.description.kpi_names).keys()
        self._converter = ActionConverter(envs.single_action_space)
        self._returns, self._lengths = np.zeros(envs.num_envs), np.zeros(envs.num_envs, int)
        self._start_time = time.monotonic()
        super().__init__(envs.num_envs, envs.single_observation_space, self._converter.sb3_space)

    def reset(self) -> Any:
        observations, self.info = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        self._returns[:], self._lengths[:] = 0, 0
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        actions = np.reshape(self._actions, (self.num_envs, *(self.action_space.shape or ())))
        observations, rewards, terminated, truncated, self.info = self.envs.step(
            self._converter.convert_actions(actions)
        )
        self._returns += rewards
        self._lengths += 1
        ended = terminated | truncated
        table = self._kpi_names, self.envs.kpis
        infos: list[Any] = [ReplicaInfo(table, row) for row in range(self.num_envs)]
        if "summary" in self.info:
            for row in np.flatnonzero(ended):
                infos[row] = infos[row].data | {
                    "terminal_observation": select_row(observations, row),
                    "TimeLimit.truncated": not terminated[row],
                    "episode": {
                        "r": self._returns[row],
                        "l": self._lengths[row],
                        "t": time.monotonic() - self._start_time,
                    },
                    "summary": self.info["summary"][row],
                }
            self._returns[ended], self._lengths[ended] = 0, 0
            observations, self.info = self.envs.reset_ended()
        return observations, rewards.astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        """Return the allowed choices of each replica, as sb3-contrib expects them."""
        return get_action_masks(self.info, self.action_space, (self.num_envs,))

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        owner = self if attr_name == "action_masks" else self.envs
        return [getattr(owner, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"a replica has no method {method_name}")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """True for `Monitor`, whose episode statistics `infos` already has."""
        return [wrapper_class.__name__ == "Monitor" for _ in self._get_indices(indices)]
