"""A scenario's batches as the rows of one policy: one for each replica, or for each cell."""

from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.agents.batches import apply_symlog, flatten_batch, select_row_rewards
from slicecosim.agents.dqn.layout import count_action_rows
from slicecosim.agents.ppo_options import PpoOptions
from slicecosim.agents.protocol import Array, Info, Task
from slicecosim.envs.mdp import FUNCTION_KEYS
from slicecosim.envs.spaces import Space, create_unflattener, get_action_masks, list_leaf_spaces
from slicecosim.errors import InputError
from slicecosim.sb3.actions import ActionConverter

FEATURE_LIMIT = 10
"""In standard deviations."""
_ACTION_LIMIT = 20  # in units of an action's scale


class RowLayout:
    """With `options.memory`, it holds the state of the current episodes."""

    def __init__(self, task: Task, options: PpoOptions) -> None:
        self._task, self.options = task, options
        self.row_count = _count_rows(task)
        """For each replica."""
        self.converter = ActionConverter(_select_row_space(task.action_space, self.row_count))
        self.action_space = self.converter.sb3_space
        if isinstance(self.action_space, spaces.Box):
            self.action_space = spaces.Box(-_ACTION_LIMIT, _ACTION_LIMIT, self.action_space.shape)
        self.is_discrete = not isinstance(self.action_space, spaces.Box)
        self.input_size = spaces.flatdim(task.observation_space) // self.row_count
        self.output_size = 0 if self.is_discrete else spaces.flatdim(self.action_space)
        self.memory_size = self.input_size + len(options.info_features) + self.output_size
        feature_count = self.memory_size - self.output_size
        feature_count += self.memory_size if options.memory else 0
        self.observation_space = spaces.Box(-np.inf, np.inf, (feature_count,))
        self.checkpoint_task = (
            f"{task.settings['scenario']} with {self.input_size} features and "
            f"{spaces.flatdim(self.action_space)} outputs in each row"
        )
        self.centres, self.scales = (_get_action_hints(task, index) for index in range(2))
        """By part of the action space; a policy's output of 0 is the centre."""

    def start_episodes(self, replicas: Array) -> None:
        """`replicas` is true for those whose next observation is the first of an episode."""
        self._is_new = replicas.repeat(self.row_count)[:, None]
        if replicas.all():
            self._averages = np.zeros((len(self._is_new), self.memory_size), np.float32)
            self._outputs = np.zeros((len(self._is_new), self.output_size), np.float32)

    def encode_observations(self, observations: Any, info: Info) -> Array:
        flat = flatten_batch(self._task.observation_space, observations)
        columns = [flat.reshape(len(flat) * self.row_count, -1)]
        columns += [self._select_info(info, key, len(flat)) for key in self.options.info_features]
        if memory := self.options.memory:
            latest = np.hstack([*columns, np.where(self._is_new, 0, self._outputs)])
            self._averages += np.where(self._is_new, 1, memory) * (latest - self._averages)
            self._is_new = np.zeros_like(self._is_new)
            columns.append(self._averages)
        return np.hstack(columns, dtype=np.float32)

    def get_masks(self, info: Info, row_count: int) -> Array:
        return get_action_masks(info, self.action_space, (row_count,)).reshape(row_count, -1)

    def decode_actions(self, outputs: Array) -> Any:
        if not self.is_discrete:
            self._outputs = outputs.reshape(len(outputs), -1)
        rows = self.converter.convert_actions(outputs)
        space = self._task.action_space
        parts = rows.values() if isinstance(space, spaces.Dict) else [rows]
        actions = []
        for index, (part, leaf) in enumerate(zip(parts, list_leaf_spaces(space), strict=True)):
            values = part.reshape(-1, *leaf.shape or ())
            if isinstance(leaf, spaces.Box):
                values = (self.centres[index] + self.scales[index] * values).clip(
                    leaf.low, leaf.high
                )
            actions.append(values)
        return (
            dict(zip(space, actions, strict=True)) if isinstance(space, spaces.Dict) else actions[0]
        )

    def get_row_transform(self) -> Array:
        """Return the centre, scale and bounds of each element of the first row's flat action."""
        columns = []
        for leaf, centre, scale in zip(
            list_leaf_spaces(self._task.action_space), self.centres, self.scales, strict=True
        ):
            values = (
                (centre, scale, leaf.low, leaf.high)
                if isinstance(leaf, spaces.Box)
                else (0, 1, 0, np.inf)
            )
            columns.append(
                [
                    np.broadcast_to(value, leaf.shape or ()).reshape(self.row_count, -1)[0]
                    for value in values
                ]
            )
        return np.hstack(columns, dtype=np.float32)

    def compute_rewards(self, rewards: Array, observations: Any, info: Info) -> Array:
        """Return the reward of each row, by replica and row."""
        by_row = select_row_rewards(rewards, info, self.row_count)
        names, settings = self._task.feature_names, self._task.settings
        if "cell_reward" in names and not FUNCTION_KEYS.keys() & settings.keys():
            by_row = observations[..., names.index("cell_reward")].reshape(by_row.shape)
        by_row = by_row + self.options.cooperation * (rewards[:, None] - by_row)
        return apply_symlog(by_row) if self.options.reward_transform == "symlog" else by_row

    def _select_info(self, info: Info, key: str, replica_count: int) -> Array:
        values = np.reshape(info.get(key, ()), (replica_count, -1 if key in info else 0))
        if values.shape[1] not in (1, self.row_count):
            raise InputError(
                f"info_features={key}: info must have that key, with 1 or {self.row_count} values "
                f"for each replica, but it has {values.shape[1]}"
            )
        return np.broadcast_to(values, (replica_count, self.row_count)).reshape(-1, 1)


def _count_rows(task: Task) -> int:
    observations, actions = task.observation_space, task.action_space
    if task.settings.get("control") != "cell":
        return max(1, count_action_rows(observations, actions))
    lengths = {(leaf.shape or (1,))[0] for leaf in [observations, *list_leaf_spaces(actions)]}
    return lengths.pop() if len(lengths) == 1 else 1


def _select_row_space(space: Space, row_count: int) -> Space:
    match space:
        case _ if row_count == 1 and not isinstance(space, spaces.MultiDiscrete):
            return space
        case spaces.Dict():
            return spaces.Dict([(key, _select_row_space(space[key], row_count)) for key in space])
        case spaces.Box():
            return spaces.Box(-1, 1, (space.low.size // row_count,))
    assert isinstance(space, spaces.MultiDiscrete)
    counts = space.nvec.reshape(row_count, -1)[0]
    return spaces.Discrete(counts[0]) if len(counts) == 1 else spaces.MultiDiscrete(counts)


def _get_action_hints(task: Task, index: int) -> list[Any]:
    """Return the centres (0) or scales (1) that the scenario publishes, or those of the bounds."""
    space, name = task.action_space, ("action_centres", "action_scales")[index]
    if name in task.constants and "action_function" not in task.settings:
        unflatten = create_unflattener(space)
        values = task.constants[name]
        return (
            list(unflatten(values).values()) if unflatten else [values.reshape(space.shape or ())]
        )
    return [
        ((leaf.high + leaf.low) / 2, (leaf.high - leaf.low) / 2)[index]
        if isinstance(leaf, spaces.Box) and leaf.is_bounded()
        else index
        for leaf in list_leaf_spaces(space)
    ]
