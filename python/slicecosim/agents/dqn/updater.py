"""The Q-learning update of a network from replayed transitions."""

import copy
from collections.abc import Mapping

import numpy as np
import torch

from slicecosim.agents.choices import select_masked_argmax
from slicecosim.agents.dqn.network import QNetwork
from slicecosim.agents.dqn.options import DqnOptions
from slicecosim.agents.dqn.replay_buffer import Batch, ReplayBuffer
from slicecosim.agents.optimizer import Optimizer
from slicecosim.agents.protocol import Array


class Updater:
    """The training state of one Q-network: replay buffer, target network and optimizer.

    Args:
        network: The online network.
        options: The DQN's settings.
        row_count: The number of transitions in a step.
        rng: The generator for sampling from the replay buffer.
    """

    def __init__(
        self, network: QNetwork, options: DqnOptions, row_count: int, rng: np.random.Generator
    ) -> None:
        capacity, self._initial_steps = options.compute_replay_sizes(row_count)
        self.replay_buffer = ReplayBuffer(
            capacity,
            row_count,
            network.input_size,
            network.action_count,
            options.n_step,
            options.gamma,
        )
        self._rng = rng
        self._network = network
        self._target_network = copy.deepcopy(network) if options.target_every > 1 else network
        self._options = options
        self._optimizer = Optimizer(network, options.optimizer == "adam")
        self.update_count = 0
        self._reward_mean, self._reward_scale = 0.0, 1.0
        self._latest_tensors: dict[str, torch.Tensor] = {}

    def get_state(self) -> dict[str, Array]:
        """Return the state for a snapshot, without the online network and the replay buffer."""
        return {name: tensor.numpy().copy() for name, tensor in self._get_tensors().items()} | {
            "updates": np.array([self.update_count]),
            "reward_normalization": np.array([self._reward_mean, self._reward_scale]),
        }

    def set_state(self, state: Mapping[str, Array]) -> None:
        """Restore a result of `get_state`."""
        for name, tensor in self._get_tensors().items():
            tensor.copy_(torch.tensor(state[name]))
        self.update_count = state["updates"].item()
        self._reward_mean, self._reward_scale = state["reward_normalization"].tolist()

    def get_metrics(self) -> dict[str, float]:
        """Return the latest update's `loss` and mean `q_value`, in normalized reward units."""
        return {name: tensor.mean().item() for name, tensor in self._latest_tensors.items()}

    def update(self, progress: float) -> None:
        """Take one gradient step, once the replay buffer holds `initial_steps` transitions.

        Args:
            progress: The completed fraction of the training, which anneals the learning rate.
        """
        options = self._options
        if len(self.replay_buffer) < self._initial_steps:
            return
        batch = self.replay_buffer.sample_batch(options.batch, self._rng)
        if not len(batch.actions):
            return
        if options.normalize_rewards and not self.update_count:
            self._fit_reward_normalization()
        q_values = self._network.evaluate_actions(
            torch.from_numpy(batch.observations), torch.from_numpy(batch.actions)
        )
        loss = torch.nn.functional.mse_loss(q_values, self._compute_targets(batch))
        self._optimizer.step(loss, options.learning_rate * (1 - progress if options.anneal else 1))
        self._latest_tensors = {"loss": loss.detach(), "q_value": q_values.detach()}
        self.update_count += 1
        if (
            self.update_count % options.target_every == 0
            and self._target_network is not self._network
        ):
            self._target_network.load_state_dict(self._network.state_dict())

    def _fit_reward_normalization(self) -> None:
        """Give Q-values a mean near 0 and a standard deviation near 1, in any reward unit."""
        rewards = self.replay_buffer.get_rewards()
        self._reward_mean = float(rewards.mean())
        reward_std = float(rewards.std()) or abs(self._reward_mean) or 1.0
        self._reward_scale = max(1 - self._options.gamma, 1e-3) ** 0.5 / reward_std

    def _get_tensors(self) -> dict[str, torch.Tensor]:
        return self._optimizer.get_tensors() | self._target_network.state_dict(prefix="target.")

    @torch.no_grad()
    def _compute_targets(self, batch: Batch) -> torch.Tensor:
        gamma, next_observations = self._options.gamma, torch.from_numpy(batch.next_observations)
        selection_values = target_values = self._target_network.forward(next_observations).numpy()
        if self._options.double:
            selection_values = self._network.forward(next_observations).numpy()
        next_actions = select_masked_argmax(selection_values, batch.next_masks)
        next_values = target_values[np.arange(len(target_values)), next_actions]
        # A terminal state yields zero rewards forever, and those must be centred too.
        tail_returns = -self._reward_mean * (1 - batch.reward_weights * (1 - gamma))
        tail_returns = tail_returns * (batch.discounts == 0) / max(1 - gamma, 1e-3)
        returns = (
            batch.returns - self._reward_mean * batch.reward_weights + tail_returns
        ) * self._reward_scale
        return torch.from_numpy((returns + batch.discounts * next_values).astype(np.float32))
