"""Applying a user's MDP to the steps of one replica or of a batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.envs.mdp import SCENARIO_REWARD, Mdp, add_initial_action
from slicecosim.envs.spaces import Space, create_action_validator, create_unflattener
from slicecosim.errors import InputError
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

type Info = dict[str, Any]


class MdpTransform:
    """Converts between a scenario's steps and the agent's, and sums the user's rewards.

    Args:
        scenario_info: A description whose origin is an `Mdp`.
        batch_shape: Empty for a single environment, else the number of replicas.
    """

    def __init__(self, scenario_info: ScenarioInfo, batch_shape: tuple[int, ...]) -> None:
        mdp = scenario_info.origin
        assert isinstance(mdp, Mdp)
        self._description = scenario_info
        self._native = mdp.native
        self._batch_shape = batch_shape
        self._reward_function = mdp.functions.get("reward_function")
        self._observation_function = mdp.functions.get("observation_function")
        self._action_function = mdp.functions.get("action_function")
        self._validate_actions = create_action_validator(scenario_info.actions.space, batch_shape)
        self._unflatten_actions = create_unflattener(scenario_info.actions.space)
        self._info: Info = {}
        self._action_values = np.zeros((*batch_shape, *scenario_info.actions.tensor_shape))
        self._totals = np.zeros((*batch_shape, 3))
        """The step count, the sum of the rewards, and that sum after the warm-up."""

    def get_state(self) -> dict[str, Array]:
        """Return arrays with a row for each replica, also in a single environment."""
        arrays = {"totals": self._totals, "actions": self._action_values}
        return {key: array if self._batch_shape else array[None] for key, array in arrays.items()}

    def convert_restore(
        self, observations: Any, info: Info, state: Mapping[str, Array]
    ) -> tuple[Any, Info]:
        """Return the agent's observations and `info` at `state`, a result of `get_state`."""
        current = self.get_state()
        if any(
            key not in state or state[key].shape[1:] != current[key].shape[1:] for key in current
        ):
            raise InputError("restore_state: the state was cloned with other user functions")
        self._action_values = np.resize(state["actions"], self._action_values.shape)
        observations, _, info = self.convert_step(observations, info["reward"], info)
        self._totals = np.resize(state["totals"], self._totals.shape)
        return observations, info

    def convert_actions(self, actions: Any) -> Any:
        """Return the scenario's actions for the agent's."""
        if not self._action_function or not self._info:  # the scenario reports a missing reset
            return actions
        self._action_values = self._validate_actions(actions)
        return self._action_function(self._get_actions(), self._info)

    def convert_reset(self, observations: Any, info: Info, rows: Any = True) -> tuple[Any, Info]:
        """Return the agent's observations and `info`, after the episodes of `rows` started."""
        self._totals = np.where(np.asarray(rows)[..., None], 0, self._totals)
        return self.convert_observations(observations, info)

    def convert_observations(self, observations: Any, info: Info) -> tuple[Any, Info]:
        self._info = add_initial_action(info, self._native, self._batch_shape)
        if function := self._observation_function:
            space = self._description.observations.space
            observations = self._validate_observations(function(observations, self._info), space)
        info = dict(info)
        if self._reward_function:
            info = self._add_columns(info, {SCENARIO_REWARD.name: info["reward"]}) | info
        if self._action_function:
            info.pop("action", None)
        if not self._description.masked:
            info.pop("action_mask", None)
            info.pop("_action_mask", None)
        return observations, info

    def convert_step(self, observations: Any, rewards: Any, info: Info) -> tuple[Any, Any, Info]:
        """Return the agent's observations, rewards and `info`."""
        has_stepped = np.broadcast_to(info.get("_action", "action" in info), self._batch_shape)
        if self._reward_function:
            rewards, info = self._replace_rewards(info, has_stepped)
        observations, agent_info = self.convert_observations(observations, info)
        if self._action_function and "action" in info:
            columns = {"action": self._get_actions(), "scenario_action": info["action"]}
            agent_info = self._add_columns(agent_info, columns) | agent_info
        return observations, rewards, agent_info

    def _get_actions(self) -> Any:
        if self._unflatten_actions:
            return self._unflatten_actions(self._action_values)
        return self._action_values.astype(self._description.actions.space.dtype)[()]

    def _replace_rewards(self, info: Info, has_stepped: Array) -> tuple[Any, Info]:
        shape = self._batch_shape
        by_agent = self._compute_rewards(info) if "action" in info else np.zeros((*shape, 1))
        by_agent = np.where(has_stepped[..., None], by_agent, 0)
        means = by_agent.mean(axis=-1)
        if not (is_finite := np.isfinite(means)).all():
            where = f"for replica {is_finite.argmin()}" if shape else f"at time {info['time']:g} s"
            value = "NaN" if np.isnan(means).any() else "an infinite value"
            raise InputError(f"reward_function: returned {value} {where}")
        is_scored = self._totals[..., 0] >= self._native.warmup_steps
        increments = np.stack([has_stepped, means, means * is_scored], axis=-1)
        self._totals = (self._totals + increments) * has_stepped[..., None]
        columns = {
            "reward": means if shape else float(means),
            SCENARIO_REWARD.name: info["reward"],
            "agent_rewards": by_agent,
        }
        if "cell.reward" in info:
            columns["cell.reward"] = broadcast_rewards(by_agent, info["cell.reward"].shape[-1])
        info = self._add_columns(info, columns)
        for row in np.ndindex(shape) if "summary" in info else ():
            if summary := info["summary"][row] if shape else info["summary"]:
                self._replace_metrics(summary["metrics"], *self._totals[row].tolist())
        return columns["reward"], info

    def _compute_rewards(self, info: Info) -> Array:
        """Return the rewards with a last axis of agents, which may have one element."""
        assert self._reward_function is not None
        result, shape = self._reward_function(info), self._batch_shape
        try:
            values = np.asarray(result, np.float64)
        except TypeError, ValueError:
            raise InputError(f"reward_function: must return numbers, not {result!r}") from None
        if values.ndim == 0:
            return np.full((*shape, 1), values)
        if values.shape[: len(shape)] != shape or values.ndim > len(shape) + 1:
            raise InputError(
                f"reward_function: returned the shape {values.shape}; expected {shape}, "
                "or a further last axis with a reward for each cell or tenant"
            )
        return values.reshape(*shape, -1)

    def _replace_metrics(
        self, metrics: dict[str, float], step_count: float, total: float, scored_total: float
    ) -> None:
        metrics["return"] = total
        if "reward" in metrics and step_count > self._native.warmup_steps:
            metrics[SCENARIO_REWARD.name] = metrics["reward"]
            metrics["reward"] = scored_total / (step_count - self._native.warmup_steps)

    def _add_columns(self, info: Info, columns: Info) -> Info:
        masks = {f"_{key}": info["_time"] for key in columns} if self._batch_shape else {}
        return info | masks | columns

    def _validate_observations(self, values: Any, space: Space) -> Any:
        try:
            if isinstance(space, spaces.Dict):
                return {key: self._validate_observations(values[key], space[key]) for key in space}
            array = np.asarray(values, space.dtype)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"observation_function: does not fit {space}: {error!r}") from None
        if array.shape != (expected := (*self._batch_shape, *(space.shape or ()))):
            raise InputError(
                f"observation_function: returned the shape {array.shape}; expected {expected}"
            )
        if not np.isfinite(array).all():
            raise InputError("observation_function: returned NaN or an infinite value")
        return array[()]


def broadcast_rewards(rewards: Array, agent_count: int) -> Array:
    """Return `info["agent_rewards"]` with one element for each agent along the last axis."""
    if agent_count % rewards.shape[-1]:
        raise InputError(
            f"reward_function: returned {rewards.shape[-1]} rewards for {agent_count} agents"
        )
    return rewards.repeat(agent_count // rewards.shape[-1], axis=-1)
