"""Tabular Q-learning."""

from pathlib import Path
from typing import Annotated, ClassVar

import gymnasium
import numpy as np
from pydantic import Field

from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.choices import (
    count_actions,
    get_action_mask,
    select_epsilon_greedy,
    select_masked_argmax,
)
from slicecosim.agents.protocol import Array, Info, Task, Training
from slicecosim.agents.value_options import ValueLearningOptions
from slicecosim.errors import InputError
from slicecosim.options import CommaSeparated, Fraction

_Feature = Annotated[int | str, Field(union_mode="left_to_right")]


class QLearningOptions(ValueLearningOptions):
    SEARCH: ClassVar = {"learning_rate": (1e-3, 0.3), "gamma": [0.1, 0.9, 0.99], "bins": (3, 20)}

    learning_rate: Fraction = 0.01
    """Minimum step size; a Q-value is the mean of its first 1 / learning_rate targets"""
    features: Annotated[tuple[_Feature, ...], CommaSeparated] = ()
    """Names or indices of the features that form the state with the action mask; empty means all"""
    bins: int = Field(8, ge=0, le=1000)
    """Number of quantization levels of each state feature; 0 rounds features to integers"""


class QLearningAgent:
    """Row 0 of the Q-table represents all states that were not visited in training."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._action_count = count_actions(task.action_space, "Q-learning")
        self._row_by_state: dict[bytes, int] = {}
        self._q_table = np.zeros((1024, self._action_count))
        self._visit_counts = np.zeros_like(self._q_table)
        self._apply_options(task.options)

    def act(self, observations: Array, info: Info) -> Array:
        mask = get_action_mask(info, len(observations), self._action_count, self.options.masks)
        states = self._encode_states(observations, mask)
        rows = [self._row_by_state.get(state, 0) for state in states]
        return select_masked_argmax(self._q_table[rows], mask)

    def learn(self, training: Training) -> None:
        options, step_count = self.options, self.options.count_vector_steps()
        rng = np.random.default_rng(self._task.seed)
        envs = training.envs(options.replicas, options.train_steps)
        rows, mask = self._insert_states(*envs.reset())
        running = np.ones(options.replicas, bool)
        for step in range(step_count):
            epsilon = options.compute_epsilon(step / step_count)
            actions = select_epsilon_greedy(self._q_table[rows], mask, epsilon, rng)
            observations, rewards, terminated, truncated, info = envs.step(actions)
            next_rows, mask = self._insert_states(observations, info)
            next_actions = select_masked_argmax(self._q_table[next_rows], mask)
            targets = rewards + options.gamma * self._q_table[next_rows, next_actions] * ~terminated
            self._update_entries((rows[running], actions[running]), targets[running])
            rows, running = next_rows, ~(terminated | truncated)

    def save(self, directory: Path) -> None:
        state_count = len(self._row_by_state)
        states = np.frombuffer(b"".join(self._row_by_state), np.uint8).reshape(state_count, -1)
        arrays: dict[str, Array] = {"states": states, "table": self._q_table[: state_count + 1]}
        save_checkpoint(directory, self._task, arrays, self.options.model_dump())

    def load(self, directory: Path) -> None:
        arrays, settings = load_checkpoint(directory, self._task)
        self._apply_options(QLearningOptions.read(settings))
        self._row_by_state = {state.tobytes(): row for row, state in enumerate(arrays["states"], 1)}
        self._q_table = arrays["table"]

    def _apply_options(self, options: QLearningOptions) -> None:
        space = self._task.observation_space
        if not isinstance(space, gymnasium.spaces.Box):
            raise InputError(f"Q-learning needs a Box observation, but the scenario has {space}")
        self.options = options
        self._feature_indices = [
            index
            for feature in options.features or range(space.low.size)
            for index in _resolve_feature(feature, self._task.feature_names, space.low.size)
        ]
        if options.bins and np.abs(space.high.ravel()[self._feature_indices]).max() > 1e30:
            raise InputError("Q-learning needs features with bounds, or bins=0")
        self._lows = space.low.ravel()[self._feature_indices]
        self._ranges = (space.high - space.low).ravel()[self._feature_indices]

    def _encode_states(self, observations: Array, mask: Array) -> list[bytes]:
        levels = observations.reshape(len(observations), -1)[:, self._feature_indices]
        if self.options.bins:
            levels = (levels - self._lows) / self._ranges * (self.options.bins - 1)
        states = np.hstack([levels.round(), mask]).astype("<i4", order="C")
        keys: list[bytes] = states.view(f"V{states[0].nbytes}").ravel().tolist()
        return keys

    def _insert_states(self, observations: Array, info: Info) -> tuple[Array, Array]:
        """Add new states to the Q-table. Return the rows of all states, and the action mask."""
        mask = get_action_mask(info, len(observations), self._action_count, self.options.masks)
        row_by_state = self._row_by_state
        states = self._encode_states(observations, mask)
        rows = [row_by_state.setdefault(state, len(row_by_state) + 1) for state in states]
        if len(row_by_state) >= len(self._q_table):
            padding = ((0, len(row_by_state)), (0, 0))
            self._q_table = np.pad(self._q_table, padding)
            self._visit_counts = np.pad(self._visit_counts, padding)
        return np.array(rows), mask

    def _update_entries(self, entries: tuple[Array, Array], targets: Array) -> None:
        """All replicas that visit the same entry in one step contribute to its update."""
        old_counts = self._visit_counts[entries]
        np.add.at(self._visit_counts, entries, 1)
        new_counts = self._visit_counts[entries]
        min_step_sizes = np.minimum(self.options.learning_rate, 1 / (new_counts - old_counts))
        step_sizes = np.maximum(1 / new_counts, min_step_sizes)
        np.add.at(self._q_table, entries, step_sizes * (targets - self._q_table[entries]))


def _resolve_feature(feature: int | str, names: tuple[str, ...], size: int) -> range:
    """Return the indices in the flattened observation. A name selects its column in every row."""
    if isinstance(feature, int) and -size <= feature < size:
        return range(feature, feature + 1)
    if isinstance(feature, str) and feature in names:
        return range(names.index(feature), size, len(names))
    named = f" or one of {', '.join(names)}" if names else ""
    raise InputError(
        f"Q-learning with features={feature}: expected an index from {-size} to {size - 1}{named}"
    )
