"""The tenants' DQN."""

import math

import numpy as np

from slicecosim.agents.dqn.agent import DqnAgent
from slicecosim.agents.dqn.layout import Layout, SharedRowLayout
from slicecosim.agents.protocol import Array, Info, Task
from slicecosim.envs.mdp import FUNCTION_KEYS
from slicecosim.errors import InputError
from slicecosim.scenarios.crossslice.dqn_options import TenantDqnOptions

_MAX_JOINT_ACTIONS = 20_000


class TenantDqnAgent(DqnAgent):
    """Each tenant learns from its individual reward."""

    def create_layout(self, task: Task, options: TenantDqnOptions) -> Layout:
        if FUNCTION_KEYS.keys() & task.settings.keys():
            return super().create_layout(task, options)
        return TenantCellLayout(task) if options.shared else PerTenantLayout(task)


class TenantCellLayout(SharedRowLayout):
    """A row for each tenant in each cell, which learns from that row's reward."""

    def __init__(self, task: Task) -> None:
        if "cell_reward" not in task.feature_names:
            raise InputError("DQN with shared=true: requires observation=needs")
        super().__init__(task)
        changes = task.constants["changes"].tolist()
        self.checkpoint_task = (
            f"crossslice with {self.input_size} features and the changes {changes}"
        )
        self._reward_index = task.feature_names.index("cell_reward")

    def compute_rewards(self, rewards: Array, observations: Array, info: Info) -> Array:
        # The square root amplifies differences near the maximum of 1, which are otherwise small
        # compared with the losses from exploration.
        cell_rewards = observations[..., self._reward_index].reshape(1, -1)
        shaped_rewards: Array = -np.sqrt(1.001 - cell_rewards)
        return shaped_rewards


class PerTenantLayout(Layout):
    """As in the paper: each tenant has a network, which selects a joint action for all cells."""

    def __init__(self, task: Task) -> None:
        self.network_count, cell_count, feature_count = task.observation_space.shape or ()
        self._joint_shape = (len(task.constants["changes"]),) * cell_count
        self._reward_keys = [f"reward.{tenant}" for tenant in task.slice_names]
        self.input_size = cell_count * feature_count
        self.action_count = math.prod(self._joint_shape)
        self.checkpoint_task = task
        if self.action_count > _MAX_JOINT_ACTIONS:
            raise InputError(
                f"DQN with shared=false: cells={cell_count} gives more than "
                f"{_MAX_JOINT_ACTIONS} joint actions"
            )

    def encode_observations(self, observations: Array) -> Array:
        return observations.reshape(-1, self.network_count, self.input_size).swapaxes(0, 1)

    def decode_actions(self, choices: Array) -> Array:
        cell_actions = np.stack(np.unravel_index(choices.T, self._joint_shape), -1)
        return cell_actions.reshape(choices.shape[1], -1)

    def compute_rewards(self, rewards: Array, observations: Array, info: Info) -> Array:
        return np.array([info[key] for key in self._reward_keys])
