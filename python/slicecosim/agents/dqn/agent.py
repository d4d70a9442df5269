"""The DQN agent: action selection, the training loop, and checkpoints."""

import functools
import time
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch

from slicecosim.agents.batches import apply_symlog
from slicecosim.agents.checkpoint import has_checkpoint, load_checkpoint, save_checkpoint
from slicecosim.agents.choices import get_action_mask, select_epsilon_greedy, select_masked_argmax
from slicecosim.agents.dqn.layout import Layout, SharedRowLayout, SingleNetworkLayout
from slicecosim.agents.dqn.network import QNetwork
from slicecosim.agents.dqn.options import DqnOptions
from slicecosim.agents.dqn.updater import Updater
from slicecosim.agents.exported import ExportedPolicy, Tensors
from slicecosim.agents.protocol import Array, Info, Task, Training
from slicecosim.agents.threads import use_single_thread
from slicecosim.agents.weights import get_weights, load_weights
from slicecosim.errors import InputError
from slicecosim.settings import select_prefix

_STATE_PREFIX = "state."
_LOG_COUNT = 200


class DqnAgent:
    """A DQN with optional double Q-learning, dueling heads and n-step returns.

    A subclass overrides `create_layout` to train several networks, or several rows per replica.
    """

    def __init__(self, task: Task) -> None:
        self._task = task
        self._apply_options(task.options)

    def create_layout(self, task: Task, options: Any) -> Layout:
        is_batch = isinstance(task.action_space, gymnasium.spaces.MultiDiscrete)
        return SharedRowLayout(task) if is_batch else SingleNetworkLayout(task)

    def act(self, observations: Array, info: Info) -> Array:
        inputs = self._layout.encode_observations(observations)
        with use_single_thread():
            mask = self._get_mask(inputs, info)
            choices = [select_masked_argmax(q, mask) for q in self._compute_q_values(inputs)]
            return self._layout.decode_actions(np.array(choices))

    def learn(self, training: Training) -> None:
        """Train the networks, and log `loss`, `q_value` and `epsilon`.

        Raises:
            InputError: The snapshot in `training.folder` is unreadable, or the training diverged.
        """
        first_step, updaters, rng = self._start_training(training)
        options, layout = self.options, self._layout
        step_count = options.count_vector_steps()
        log_interval = max(1, step_count // _LOG_COUNT)
        envs = training.envs(options.replicas, options.train_steps - first_step * options.replicas)
        observations, info = envs.reset()
        inputs = layout.encode_observations(observations)
        snapshot_time = time.monotonic()
        with use_single_thread():
            for step in range(first_step, step_count):
                progress = step / step_count
                mask, epsilon = self._get_mask(inputs, info), options.compute_epsilon(progress)
                q_values = self._compute_q_values(inputs)
                choices = np.array([select_epsilon_greedy(q, mask, epsilon, rng) for q in q_values])
                for index, updater in enumerate(updaters):
                    updater.replay_buffer.begin_step(inputs[index], mask, choices[index])
                due_updaters = updaters if step % options.update_every == 0 else []
                update = functools.partial(_update_networks, due_updaters, progress)
                # The first update measures the reward scale, so it needs this step's rewards.
                is_concurrent = all(updater.update_count for updater in updaters)
                observations, rewards, terminated, truncated, info = envs.step(
                    layout.decode_actions(choices), update if is_concurrent else None
                )
                rewards = layout.compute_rewards(rewards, observations, info)
                self._finish_step(updaters, rewards, terminated, truncated)
                if not is_concurrent:
                    update()
                inputs = layout.encode_observations(observations)
                if (step + 1) % log_interval == 0:
                    training.log(_average_metrics(updaters) | {"epsilon": epsilon})
                if time.monotonic() - snapshot_time > options.snapshot_seconds:
                    self._save_snapshot(training, step + 1, updaters)
                    snapshot_time = time.monotonic()
        if not np.isfinite(self._compute_q_values(inputs)).all():
            raise InputError(f"DQN with learning_rate={options.learning_rate}: training diverged")

    def save(self, directory: Path) -> None:
        self._write_checkpoint(directory, {})

    def load(self, directory: Path) -> None:
        self._read_checkpoint(directory)

    def get_hyperparameters(self) -> dict[str, Any]:
        """Return the options, with the effective values of `replay` and `initial_steps`."""
        capacity, initial_steps = self.options.compute_replay_sizes(self._count_rows())
        effective_sizes = {"replay": capacity, "initial_steps": initial_steps}
        return self.options.model_dump(mode="json") | effective_sizes

    def export_policy(self) -> ExportedPolicy:
        """Return the greedy policy, a function of observations and masks.

        Raises:
            InputError: The agent has more than one network.
        """
        if (network_count := len(self._networks)) > 1:
            raise InputError(f"export needs a DQN with 1 network, but this one has {network_count}")
        network = self._networks[0]

        def select_actions(inputs: Tensors) -> Tensors:
            q_values = network.forward(inputs["observations"])
            return {"actions": q_values.masked_fill(~inputs["masks"], -torch.inf).argmax(dim=1)}

        examples = {
            "observations": torch.zeros(2, self._layout.input_size),
            "masks": torch.ones(2, self._layout.action_count).bool(),
        }
        return ExportedPolicy(select_actions, [network], examples)

    def _apply_options(self, options: DqnOptions) -> None:
        self.options = options
        self._layout = layout = self.create_layout(self._task, options)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self._task.seed)
            self._networks = [
                QNetwork(layout.input_size, layout.action_count, options)
                for _ in range(layout.network_count)
            ]

    def _count_rows(self) -> int:
        """Return the number of transitions that each network receives in a training step."""
        return self.options.replicas * self._layout.rows_per_replica

    def _start_training(self, training: Training) -> tuple[int, list[Updater], np.random.Generator]:
        """Return the first step, the updaters and their generator, resuming from any snapshot."""
        state = self._read_checkpoint(training.folder) if has_checkpoint(training.folder) else {}
        first_step = state["round"].item() if "round" in state else 0
        rng = np.random.default_rng(self._task.seed + first_step)
        updaters = [
            Updater(network, self.options, self._count_rows(), rng) for network in self._networks
        ]
        if state:
            try:
                training.set_state(select_prefix("training.", state))
                for index, updater in enumerate(updaters):
                    updater.set_state(select_prefix(f"updater{index}.", state))
            except (KeyError, RuntimeError, ValueError) as error:
                raise InputError(f"{training.folder}: not a readable snapshot ({error})") from None
        return first_step, updaters, rng

    def _finish_step(
        self, updaters: list[Updater], rewards: Array, terminated: Array, truncated: Array
    ) -> None:
        if self.options.reward_transform == "symlog":
            rewards = apply_symlog(rewards)
        terminated = terminated.repeat(self._layout.rows_per_replica)
        truncated = truncated.repeat(self._layout.rows_per_replica)
        for updater, network_rewards in zip(updaters, rewards, strict=True):
            updater.replay_buffer.finish_step(network_rewards, terminated, truncated)

    def _save_snapshot(self, training: Training, next_step: int, updaters: list[Updater]) -> None:
        """Write one file, so that the networks and the learning curve are of the same step."""
        parts = {f"updater{index}": updater.get_state() for index, updater in enumerate(updaters)}
        parts["training"] = training.get_state()
        state = {f"{part}.{name}": parts[part][name] for part in parts for name in parts[part]}
        self._write_checkpoint(training.folder, state | {"round": np.array([next_step])})

    def _write_checkpoint(self, directory: Path, training_state: dict[str, Array]) -> None:
        arrays = get_weights(torch.nn.ModuleList(self._networks))
        arrays |= {_STATE_PREFIX + name: array for name, array in training_state.items()}
        save_checkpoint(directory, self._layout.checkpoint_task, arrays, self.options.model_dump())

    def _read_checkpoint(self, directory: Path) -> dict[str, Array]:
        """Load the options and weights. Return the training state, which only a snapshot has."""
        arrays, settings = load_checkpoint(directory, self._layout.checkpoint_task)
        self._apply_options(type(self.options).read(settings))
        weights = {name: arrays[name] for name in arrays if not name.startswith(_STATE_PREFIX)}
        load_weights(torch.nn.ModuleList(self._networks), weights, directory)
        return select_prefix(_STATE_PREFIX, arrays)

    def _compute_q_values(self, inputs: Array) -> list[Array]:
        with torch.no_grad():
            pairs = zip(self._networks, inputs, strict=True)
            return [network.forward(torch.from_numpy(rows)).numpy() for network, rows in pairs]

    def _get_mask(self, inputs: Array, info: Info) -> Array:
        use_mask = self.options.masks and self._layout.supports_mask
        return get_action_mask(info, inputs.shape[1], self._layout.action_count, use_mask)


def _update_networks(updaters: list[Updater], progress: float) -> None:
    for updater in updaters:
        updater.update(progress)


def _average_metrics(updaters: list[Updater]) -> dict[str, float]:
    """Return the means over the networks; empty until each network has been updated."""
    metrics = [updater.get_metrics() for updater in updaters]
    names = metrics[0] if all(metrics) else ()
    return {name: sum(values[name] for values in metrics) / len(metrics) for name in names}
