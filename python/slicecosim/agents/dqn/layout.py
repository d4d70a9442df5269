"""The mapping between an environment's batches and the rows of one or several Q-networks."""

import abc
import math
from typing import Any

import gymnasium
from gymnasium import spaces

from slicecosim.agents.batches import flatten_batch, select_row_rewards
from slicecosim.agents.choices import count_actions
from slicecosim.agents.protocol import Array, Info, Task
from slicecosim.errors import InputError


class Layout(abc.ABC):
    input_size: int
    action_count: int
    checkpoint_task: Task | str
    """The `task` argument of `save_checkpoint`."""
    network_count = 1
    rows_per_replica = 1
    supports_mask = False
    """Whether the environment's action mask has a row and a column for each network output."""

    @abc.abstractmethod
    def encode_observations(self, observations: Array) -> Array:
        """Return the networks' inputs, indexed by network, row and feature."""

    @abc.abstractmethod
    def decode_actions(self, choices: Array) -> Array:
        """Return the environment's actions for `choices`, which is indexed by network and row."""

    @abc.abstractmethod
    def compute_rewards(self, rewards: Array, observations: Array, info: Info) -> Array:
        """Return the rewards of a step, indexed by network and row."""


class SingleNetworkLayout(Layout):
    """One network, with a row for each replica. Observations are flattened."""

    supports_mask = True

    def __init__(self, task: Task) -> None:
        self._observation_space = task.observation_space
        self.input_size = gymnasium.spaces.flatdim(task.observation_space)
        self.action_count = count_actions(task.action_space, "DQN")
        self.checkpoint_task = task
        self._first_action = int(getattr(task.action_space, "start", 0))

    def encode_observations(self, observations: Array) -> Array:
        return flatten_batch(self._observation_space, observations)[None]

    def decode_actions(self, choices: Array) -> Array:
        actions: Array = choices[0] + self._first_action
        return actions

    def compute_rewards(self, rewards: Array, observations: Array, info: Info) -> Array:
        return rewards[None]


class SharedRowLayout(Layout):
    """One network with a row for each element of a MultiDiscrete action, such as each cell.

    The parameters are shared, so a checkpoint fits any number of rows.
    """

    def __init__(self, task: Task) -> None:
        self.rows_per_replica = count_action_rows(task.observation_space, task.action_space)
        if not self.rows_per_replica:
            raise InputError(
                "DQN needs a discrete action space, or a row of features for each of equal "
                f"discrete actions, but the scenario has {task.action_space}"
            )
        assert isinstance(task.action_space, spaces.MultiDiscrete)
        self.input_size = spaces.flatdim(task.observation_space) // self.rows_per_replica
        self.action_count = int(task.action_space.nvec[0])
        self.checkpoint_task = (
            f"{task.settings['scenario']} with {self.input_size} features and "
            f"{self.action_count} actions in each row"
        )

    def encode_observations(self, observations: Array) -> Array:
        return observations.reshape(1, -1, self.input_size).astype("f4", copy=False)

    def decode_actions(self, choices: Array) -> Array:
        return choices.reshape(-1, self.rows_per_replica)

    def compute_rewards(self, rewards: Array, observations: Array, info: Info) -> Array:
        return select_row_rewards(rewards, info, self.rows_per_replica).reshape(1, -1)


def count_action_rows(observations: spaces.Space[Any], actions: spaces.Space[Any]) -> int:
    """Return the number of choices that a DQN makes for one replica; 0 if it fits no layout."""
    if not isinstance(actions, spaces.MultiDiscrete) or not isinstance(observations, spaces.Box):
        return int(isinstance(actions, spaces.Discrete))
    shape, count = observations.shape, actions.nvec.size
    has_rows = any(math.prod(shape[:axis]) == count for axis in range(len(shape)))
    return count if has_rows and actions.shape == (count,) and len(set(actions.nvec)) == 1 else 0
