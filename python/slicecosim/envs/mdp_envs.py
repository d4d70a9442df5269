"""The environments that present a user's MDP."""

import contextlib
import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from slicecosim.envs.mdp import get_native_info
from slicecosim.envs.mdp_transform import MdpTransform
from slicecosim.envs.single import SliceEnv
from slicecosim.envs.state import EnvState
from slicecosim.envs.vector import SliceVectorEnv
from slicecosim.envs.vector_base import ResetResult, ScenarioVectorEnv, Seeds, StepResult
from slicecosim.simulator.scenario_info import ScenarioInfo


class MdpEnv(SliceEnv):
    def __init__(
        self, scenario_info: ScenarioInfo, seed: int | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__(get_native_info(scenario_info), seed, render_mode)
        self._arguments = scenario_info, seed, render_mode
        self._transform = MdpTransform(scenario_info, ())
        self.description = scenario_info
        self.observation_space = scenario_info.observation_space
        self.action_space = scenario_info.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, self._latest_info = self._transform.convert_reset(
            *super().reset(seed=seed, options=options)
        )
        return observation, self._latest_info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super().step(
            self._transform.convert_actions(action)
        )
        observation, reward, self._latest_info = self._transform.convert_step(
            observation, reward, info
        )
        return observation, reward, terminated, truncated, self._latest_info

    def clone_state(self) -> EnvState:
        return dataclasses.replace(super().clone_state(), mdp_state=self._transform.get_state())

    def restore_state(self, state: EnvState, seed: int | None = None) -> tuple[Any, dict[str, Any]]:
        result = super().restore_state(state, seed)
        observation, self._latest_info = self._transform.convert_restore(*result, state.mdp_state)
        return observation, self._latest_info


class MdpVectorEnv(ScenarioVectorEnv):
    """Applies the functions of `scenario_info` to `envs`, which simulates its native form."""

    def __init__(self, scenario_info: ScenarioInfo, envs: ScenarioVectorEnv) -> None:
        super().__init__(scenario_info, envs.num_envs, 0)
        self._envs = envs
        self._transform = MdpTransform(scenario_info, (envs.num_envs,))
        self._reward_column = scenario_info.kpi_names.index("reward")

    def __reduce__(self) -> tuple[Any, ...]:
        return MdpVectorEnv, (self.description, copy.copy(self._envs))

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> ResetResult:
        observations, info = self._envs.reset(seed=seed, options=options)
        self.np_random, self._np_random_seed = self._envs.np_random, self._envs.np_random_seed
        return self._record_kpis(*self._transform.convert_reset(observations, info))

    def reset_ended(self) -> ResetResult:
        observations, info = self._envs.reset_ended()
        rows = info["time"] == 0
        return self._record_kpis(*self._transform.convert_reset(observations, info, rows))

    def step(self, actions: Any, meanwhile: Callable[[], object] | None = None) -> StepResult:
        observations, rewards, terminated, truncated, info = self._envs.step(
            self._transform.convert_actions(actions), meanwhile
        )
        observations, rewards, info = self._transform.convert_step(observations, rewards, info)
        self._record_kpis(observations, info)
        return observations, rewards, terminated, truncated, info

    def clone_state(self) -> EnvState:
        return dataclasses.replace(self._envs.clone_state(), mdp_state=self._transform.get_state())

    def restore_state(self, state: EnvState, seed: int | None = None) -> ResetResult:
        result = self._envs.restore_state(state, seed)
        return self._record_kpis(*self._transform.convert_restore(*result, state.mdp_state))

    def close_extras(self, **kwargs: Any) -> None:
        self._envs.close()

    def _record_kpis(self, observations: Any, info: dict[str, Any]) -> ResetResult:
        self.kpis = self._envs.kpis
        if "scenario_reward" in info:
            self.kpis = np.column_stack([self.kpis, self.kpis[:, self._reward_column]])
            self.kpis[:, self._reward_column] = info["reward"]
        return observations, info


def probe_env(native: ScenarioInfo) -> tuple[Any, dict[str, Any], tuple[int, ...]]:
    """The `Probe` for functions that receive one replica."""
    with contextlib.closing(SliceEnv(native, seed=1)) as env:
        return *env.reset(), ()


def probe_vector_env(
    native: ScenarioInfo, create_envs: Callable[..., ScenarioVectorEnv] = SliceVectorEnv
) -> tuple[Any, dict[str, Any], tuple[int, ...]]:
    """The `Probe` for functions that receive batches."""
    with contextlib.closing(create_envs(native, 2, 1)) as envs:
        return *envs.reset(), (envs.num_envs,)
