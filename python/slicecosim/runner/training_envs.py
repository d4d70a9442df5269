"""The vector environment that `training.envs` returns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.vector import VectorWrapper

from slicecosim.envs.vector_base import ResetResult, ScenarioVectorEnv, Seeds, StepResult
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array


class TrainingEnvs(VectorWrapper):
    """Passes the KPIs of every transition to `record_kpis`, and adds `info["episode_start"]`.

    That entry is True for the replicas whose observation is the first of an episode.
    """

    env: ScenarioVectorEnv

    def __init__(self, envs: ScenarioVectorEnv, record_kpis: Callable[[Array], None]) -> None:
        super().__init__(envs)
        self._record_kpis = record_kpis

    @property
    def description(self) -> ScenarioInfo:
        return self.env.description

    @property
    def kpis(self) -> Array:
        return self.env.kpis

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> ResetResult:
        observations, info = self.env.reset(seed=seed, options=options)
        _add_episode_start(info, np.ones(self.num_envs, bool))
        return observations, info

    def reset_ended(self) -> ResetResult:
        observations, info = self.env.reset_ended()
        _add_episode_start(info, info["time"] == 0)
        return observations, info

    def step(self, actions: Any, meanwhile: Callable[[], object] | None = None) -> StepResult:
        result = self.env.step(actions, meanwhile)
        info = result[-1]
        if (has_stepped := info.get("_action")) is None:
            _add_episode_start(info, np.ones(self.num_envs, bool))
        else:
            _add_episode_start(info, ~has_stepped)
            self._record_kpis(self.env.kpis[has_stepped])
        return result


def _add_episode_start(info: dict[str, Any], rows: Array) -> None:
    info["episode_start"], info["_episode_start"] = rows, info["_time"]
