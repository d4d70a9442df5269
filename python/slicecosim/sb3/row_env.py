"""The training environment of `ppo`, in which each row of a `RowLayout` is one environment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from slicecosim.agents.protocol import Array, Info
from slicecosim.sb3.adapter import Sb3VecEnv
from slicecosim.sb3.rows import RowLayout


class RowVecEnv(Sb3VecEnv):
    """`shape_rewards` maps the rewards, by replica and row, and `info` to the learner's."""

    def __init__(
        self, envs: Any, layout: RowLayout, shape_rewards: Callable[[Array, Info], Array]
    ) -> None:
        self.envs = envs
        self._layout = layout
        self._shape_rewards = shape_rewards
        row_count = envs.num_envs * layout.row_count
        VecEnv.__init__(self, row_count, layout.observation_space, layout.action_space)

    def reset(self) -> Array:
        observations, self.info = self.envs.reset()
        self._layout.start_episodes(np.ones(self.envs.num_envs, bool))
        return self._layout.encode_observations(observations, self.info)

    def step_wait(self) -> tuple[Any, Array, Array, list[dict[str, Any]]]:
        layout = self._layout
        observations, rewards, terminated, truncated, self.info = self.envs.step(
            layout.decode_actions(self._actions)
        )
        rewards = self._shape_rewards(
            layout.compute_rewards(rewards, observations, self.info), self.info
        )
        rows = layout.encode_observations(observations, self.info)
        ended = (terminated | truncated).repeat(layout.row_count)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        if ended.any():
            for row in np.flatnonzero(ended):
                is_truncated = not terminated[row // layout.row_count]
                infos[row] = {
                    "terminal_observation": rows[row],
                    "TimeLimit.truncated": is_truncated,
                }
            observations, self.info = self.envs.reset_ended()
            layout.start_episodes(terminated | truncated)
            rows = np.where(
                ended[:, None], layout.encode_observations(observations, self.info), rows
            )
        return rows, rewards.ravel().astype(np.float32), ended, infos

    def action_masks(self) -> Array:
        return self._layout.get_masks(self.info, self.num_envs)
