"""Any Gymnasium vector environment as a `ScenarioVectorEnv`."""

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AsyncVectorEnv, VectorEnv
from gymnasium.vector.utils import iterate

from slicecosim.envs.spaces import Space, flatten_rows, get_choice_counts, is_supported_space
from slicecosim.envs.vector_base import (
    MAX_REPLICAS,
    ResetResult,
    ScenarioVectorEnv,
    StepResult,
    concatenate_rows,
    validate_count,
)
from slicecosim.errors import InputError, SimulatorError, StateError, wrap_user_errors
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

type ExternalEnv = VectorEnv[Any, Any, Any]

_SEED_LIMIT = 2**32  # of NumPy's legacy generator, which many environments still seed


class _Result(NamedTuple):
    """Of one instance of the external environment."""

    observations: Array
    rewards: Array
    terminated: Array
    truncated: Array
    info: dict[str, Any]


class ExternalVectorEnv(ScenarioVectorEnv):
    """Gymnasium has no general way to seed or to reset one row of a vector environment.

    So each replica gets a separate instance, with `num_envs=1`, after a reset with a list of seeds,
    under a `step_limit`, or unless the environment `resets_in_next_step`. Otherwise one instance
    holds all replicas.
    """

    def __init__(
        self,
        scenario_info: ScenarioInfo,
        num_envs: int,
        seed: int | None,
        create_env: Callable[[int], ExternalEnv],
        step_limit: int | None,
        resets_in_next_step: bool,
    ) -> None:
        validate_count("num_envs", num_envs, MAX_REPLICAS)
        super().__init__(scenario_info, num_envs, seed)
        self._label = f"scenario={scenario_info.scenario}"
        self._create_env = create_env
        self._step_limit = step_limit
        self._can_batch = resets_in_next_step and step_limit is None
        self._is_batched = False
        self._choice_count = int(get_choice_counts(self.single_action_space).sum())
        self._instances: list[ExternalEnv] = []
        self._results: list[_Result] = []
        self._ended = np.zeros(num_envs, bool)
        self._episode_rewards: list[list[float]] = []

    def reset_ended(self) -> ResetResult:
        if self._is_batched:
            raise StateError("reset_ended: needs a preceding reset with a list of seeds")
        with wrap_user_errors(self._label):
            for row in np.flatnonzero(self._ended):
                self._results[row] = self._reset_instance(row, self._seeds[row].draw_seed())
                self._episode_rewards[row] = []
        self._ended = np.zeros(self.num_envs, bool)
        observations, *_, info = self._merge_results()
        return observations, info

    def step(self, actions: Any, meanwhile: Callable[[], object] | None = None) -> StepResult:
        if not self._results:
            raise StateError("cannot step: no episode is running; call reset()")
        values, has_stepped = self._validate_actions(actions), ~self._ended
        self._results = []  # so that a failed step is followed by a reset
        with wrap_user_errors(self._label):
            receivers = [self._start_step(index, values) for index in range(len(self._instances))]
        try:
            if meanwhile:
                meanwhile()
        finally:
            with wrap_user_errors(self._label):
                self._results = [receive() for receive in receivers]
        rewards = concatenate_rows([result.rewards for result in self._results]).tolist()
        for history, reward, is_step in zip(
            self._episode_rewards, rewards, has_stepped, strict=True
        ):
            if is_step:
                history.append(reward)
            else:
                history.clear()
        observations, reward_array, terminated, truncated, info = self._merge_results()
        if self._step_limit is not None:
            truncated = truncated | (info["time"] >= self._step_limit)
        self._ended = terminated | truncated
        if has_stepped.any():
            info["action"], info["_action"] = self._convert_actions(values), has_stepped
        if self._ended.any():
            info["summary"], info["_summary"] = np.full(self.num_envs, None), self._ended.copy()
            for row in np.flatnonzero(self._ended):
                info["summary"][row] = _summarize_episode(self._episode_rewards[row])
        return observations, reward_array, terminated, truncated, info

    def close_extras(self, **kwargs: Any) -> None:
        instances, self._instances, self._results = self._instances, [], []
        with contextlib.ExitStack() as stack:
            for instance in instances:
                stack.callback(instance.close)

    def _start_episodes(
        self, seeds: list[int], has_seed_list: bool, options: dict[str, Any] | None
    ) -> ResetResult:
        if options:
            raise InputError(f"reset options: {self._label} takes none")
        self._is_batched = self._can_batch and not has_seed_list
        instance_count = 1 if self._is_batched else self.num_envs
        if len(self._instances) != instance_count:
            self.close_extras()
            for _ in range(instance_count):
                self._instances.append(self._create_env(self.num_envs // instance_count))
        self._ended = np.zeros(self.num_envs, bool)
        self._episode_rewards = [[] for _ in range(self.num_envs)]
        with wrap_user_errors(self._label):
            self._results = list(
                map(self._reset_instance, range(instance_count), seeds, strict=False)
            )
        observations, *_, info = self._merge_results()
        return observations, info

    def _reset_instance(self, index: Any, seed: int) -> _Result:
        instance = self._instances[index]
        observations, info = instance.reset(seed=seed % _SEED_LIMIT)
        flags = np.zeros(instance.num_envs, bool)
        return self._convert_result(instance, (observations, flags, flags, flags, info))

    def _start_step(self, index: int, values: Array) -> Callable[[], _Result]:
        """Return the function that completes the step of one instance."""
        instance = self._instances[index]
        if not self._is_batched and self._ended[index]:
            return lambda: self._reset_instance(index, self._seeds[index].draw_seed())
        actions = self._convert_actions(values if self._is_batched else values[index : index + 1])
        if isinstance(instance, AsyncVectorEnv):
            instance.step_async(actions)
            return lambda: self._convert_result(instance, instance.step_wait())
        return lambda: self._convert_result(instance, instance.step(actions))

    def _convert_actions(self, values: Array) -> Any:
        unflatten = self._unflatten_actions
        return unflatten(values) if unflatten else values.astype(self.single_action_space.dtype)

    def _convert_result(self, instance: ExternalEnv, result: tuple[Any, ...]) -> _Result:
        """Copies the arrays, since an environment may reuse its buffers."""
        batch, rewards, terminated, truncated, info = result
        source_space, space = instance.single_observation_space, self.single_observation_space
        if "final_obs" in info:  # same-step autoreset, so this instance has one row
            observations = _stack_observations(source_space, space, [info["final_obs"][0]])
            info = info.get("final_info", {})
        elif not is_supported_space(source_space):
            rows = list(iterate(instance.observation_space, batch))
            observations = _stack_observations(source_space, space, rows)
        elif isinstance(space, spaces.Dict):
            observations = flatten_rows(space, batch, np.float32)
        else:
            observations = np.array(batch, space.dtype)
        if self.description.masked:
            info = info | {"action_mask": self._convert_masks(info, instance.num_envs)}
        flags = np.array(terminated, bool), np.array(truncated, bool)
        return _Result(observations, np.array(rewards, np.float64), *flags, info)

    def _convert_masks(self, info: dict[str, Any], row_count: int) -> Array:
        """A row without a mask allows every action."""
        masks = np.ones((row_count, self._choice_count), np.int8)
        if "action_mask" in info:
            for row in np.flatnonzero(info.get("_action_mask", np.ones(row_count))):
                mask = info["action_mask"][row]
                masks[row] = np.hstack(mask) if isinstance(mask, tuple) else mask
        return masks

    def _merge_results(self) -> StepResult:
        *columns, infos = map(list, zip(*self._results, strict=True))
        observations, rewards, terminated, truncated = map(np.concatenate, columns)
        times = np.array(list(map(len, self._episode_rewards)), np.float64)
        for is_invalid, cause in (
            (~np.isfinite(rewards), "the reward is NaN or infinite"),
            (np.isnan(observations.reshape(self.num_envs, -1)).any(1), "the observation has NaN"),
        ):
            if is_invalid.any():
                self._results = []
                raise SimulatorError(f"{self._label}: {cause} at step {times[is_invalid][0]:.0f}")
        self.kpis = rewards.astype(np.float32)[:, None]
        info = _merge_infos(infos, self.num_envs) | {"reward": self.kpis[:, 0], "time": times}
        keys = ["reward", "time", *(["action_mask"] if self.description.masked else [])]
        info |= {f"_{key}": np.ones(self.num_envs, bool) for key in keys}
        unflatten = self._unflatten_observations
        batch = unflatten(observations) if unflatten else observations
        return batch, rewards, terminated, truncated, info


def _stack_observations(source_space: Space, space: Space, rows: list[Any]) -> Array:
    if not is_supported_space(source_space):
        return np.array([spaces.flatten(source_space, row) for row in rows], np.float32)
    if isinstance(space, spaces.Dict):
        return flatten_rows(space, {key: [row[key] for row in rows] for key in space}, np.float32)
    return np.array(rows, space.dtype)


def _merge_infos(infos: list[dict[str, Any]], num_envs: int) -> dict[str, Any]:
    """Concatenate the entries that have a row for each replica; a missing row is zero."""
    row_count = num_envs // len(infos)
    templates = {
        key: value
        for info in infos
        for key, value in info.items()
        if isinstance(value, np.ndarray)
        and value.shape[:1] == (row_count,)
        and key.lstrip("_") not in ("action", "summary")
    }
    merged = {}
    for key, template in templates.items():
        parts = [info[key] if key in info else np.zeros_like(template) for info in infos]
        if all(np.shape(part) == template.shape for part in parts):
            merged[key] = np.concatenate(parts)
    return merged


def _summarize_episode(rewards: list[float]) -> dict[str, Any]:
    total, length = sum(rewards), len(rewards)
    metrics = {"return": total, "reward": total / length, "episode_length": float(length)}
    return {"metrics": metrics, "arrays": {}}
