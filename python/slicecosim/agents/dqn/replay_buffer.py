"""Experience replay with n-step returns, for environments that step together."""

import math
from typing import NamedTuple

import numpy as np

from slicecosim.agents.protocol import Array


class Batch(NamedTuple):
    """Sampled n-step transitions."""

    observations: Array
    actions: Array
    returns: Array
    reward_weights: Array
    """The sum of the discount factors in each return."""
    discounts: Array
    """The factor of the bootstrap value: zero after termination, but not after truncation."""
    next_observations: Array
    next_masks: Array


class ReplayBuffer:
    """A ring buffer of steps. The next observations of step t are the observations of step t + 1.

    Under next-step autoreset, the step after the end of an episode holds the final observation
    and is not a transition.

    Args:
        capacity: The number of transitions.
        row_count: The number of transitions in a step.
        input_size: The length of an observation.
        action_count: The length of an action mask.
        n_step: The maximum number of rewards in a return.
        gamma: The discount factor.
    """

    def __init__(
        self,
        capacity: int,
        row_count: int,
        input_size: int,
        action_count: int,
        n_step: int,
        gamma: float,
    ) -> None:
        self._row_count = row_count
        self._step_capacity = math.ceil(capacity / row_count) + n_step
        size = self._step_capacity * row_count
        self._observations = np.zeros((size, input_size), np.float32)
        self._masks = np.ones((size, action_count), bool)
        self._actions = np.zeros(size, np.int64)
        self._rewards = np.zeros(size, np.float32)
        self._terminated = np.zeros(size, bool)
        self._is_transition = np.zeros(size, bool)
        self._is_done = np.zeros(row_count, bool)
        self._step_offsets = np.arange(n_step)[:, None] * row_count
        self._gamma_powers = gamma ** np.arange(n_step + 1, dtype=np.float32)
        self._n_step = n_step
        self._step_count = 0
        self._newest_rows = slice(0)

    def __len__(self) -> int:
        """Return the number of entries whose `n_step` following steps are stored."""
        return max(0, min(self._step_count, self._step_capacity) - self._n_step) * self._row_count

    def begin_step(self, observations: Array, masks: Array, actions: Array) -> None:
        """Store a step's inputs. `sample_batch` may run before the matching `finish_step`."""
        start = self._step_count % self._step_capacity * self._row_count
        rows = self._newest_rows = slice(start, start + self._row_count)
        self._observations[rows] = observations
        self._masks[rows] = masks
        self._actions[rows] = actions
        self._is_transition[rows] = ~self._is_done
        self._step_count += 1

    def finish_step(self, rewards: Array, terminated: Array, truncated: Array) -> None:
        """Store the results of the step that `begin_step` started."""
        self._rewards[self._newest_rows] = rewards
        self._terminated[self._newest_rows] = terminated
        self._is_done = terminated | truncated

    def get_rewards(self) -> Array:
        """Return the rewards of all stored transitions."""
        return self._rewards[self._is_transition]

    def sample_batch(self, batch_size: int, rng: np.random.Generator) -> Batch:
        """Draw `batch_size` entries uniformly, and return those that are transitions."""
        size = len(self._rewards)
        oldest_index = max(0, self._step_count - self._step_capacity) * self._row_count
        indices = (oldest_index + rng.integers(len(self), size=batch_size)) % size
        indices = indices[self._is_transition[indices]]
        trajectories = (indices + self._step_offsets) % size
        is_same_episode = np.logical_and.accumulate(self._is_transition[trajectories])
        lengths = is_same_episode.sum(axis=0)
        weights = is_same_episode * self._gamma_powers[:-1, None]
        next_indices = (indices + lengths * self._row_count) % size
        return Batch(
            self._observations[indices],
            self._actions[indices],
            (weights * self._rewards[trajectories]).sum(axis=0),
            weights.sum(axis=0),
            self._gamma_powers[lengths] * ~self._terminated[next_indices - self._row_count],
            self._observations[next_indices],
            self._masks[next_indices],
        )
