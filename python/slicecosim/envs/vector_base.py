"""The vector environment interface that the runner and the SB3 adapter use."""

import abc
import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from slicecosim.envs.seeds import EpisodeSeeds, validate_seed
from slicecosim.envs.spaces import create_action_validator, create_unflattener
from slicecosim.envs.state import EnvState
from slicecosim.errors import InputError
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

MAX_REPLICAS = 65_536

type Seeds = int | Sequence[int | None] | None
type ResetResult = tuple[Any, dict[str, Any]]
type StepResult = tuple[Any, Array, Array, Array, dict[str, Any]]


class ScenarioVectorEnv(VectorEnv[Any, Any, Array], abc.ABC):
    """A replica whose episode has ended starts a new one in the next call of `step`.

    `info` has the KPIs, `time`, the applied `action`, an ended episode's `summary`, and an
    `action_mask` if the scenario has one.
    """

    def __init__(self, scenario_info: ScenarioInfo, num_envs: int, seed: int | None) -> None:
        self.description = scenario_info
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = int(num_envs)
        self.single_observation_space = scenario_info.observation_space
        self.single_action_space = scenario_info.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.kpis = np.zeros((self.num_envs, len(scenario_info.kpis)), np.float32)
        """The latest KPIs as one table, with a column for each of `description.kpi_names`."""
        self._validate_actions = create_action_validator(self.single_action_space, (self.num_envs,))
        self._unflatten_observations = create_unflattener(self.single_observation_space)
        self._unflatten_actions = create_unflattener(self.single_action_space)
        self._seeds = [EpisodeSeeds(first_seed) for first_seed in self._expand_seed(seed)]

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> ResetResult:
        """Start an episode in every replica.

        Args:
            seed: One seed for each replica, or the first of consecutive ones. None continues
                from the previous seeds.
            options: The scenario's keys for these episodes; later automatic resets omit them.

        Returns:
            The observations and `info`.

        Raises:
            InputError: A seed or an option is invalid, or `options` has a `reset_mask`.
        """
        if options and "reset_mask" in options:
            raise InputError("reset_mask: is not supported; all replicas are reset together")
        overrides = zip(self._seeds, self._expand_seed(seed), strict=True)
        seeds = [series.draw_seed(override) for series, override in overrides]
        super().reset(seed=None if seed is None else seeds[0])
        return self._start_episodes(seeds, isinstance(seed, Sequence | np.ndarray), options)

    def clone_state(self) -> EnvState:
        """Return a copy of all replicas, as `SliceEnv.clone_state` does of one."""
        raise InputError(f"scenario={self.description.scenario}: its state cannot be cloned")

    def restore_state(self, state: EnvState, seed: int | None = None) -> ResetResult:
        """Continue from `state`, repeated to fill the replicas.

        Args:
            state: Of an environment whose number of replicas divides `num_envs`.
            seed: Redraws the future, differently in each replica.
        """
        raise InputError(f"scenario={self.description.scenario}: its state cannot be restored")

    @abc.abstractmethod
    def reset_ended(self) -> ResetResult:
        """Start the ended replicas' next episodes now, instead of in the next `step`."""

    @abc.abstractmethod
    def step(self, actions: Any, meanwhile: Callable[[], object] | None = None) -> StepResult:
        """Advance every replica by one step.

        Args:
            actions: One row for each replica; a dict of such arrays for a Dict space.
            meanwhile: Called once, while the replicas are simulated.

        Returns:
            Observations, rewards, terminated, truncated and `info`.

        Raises:
            ActionError: `actions` does not fit the action space.
            StateError: No episode is running.
            SimulatorError: The simulation failed.
        """

    def _start_episodes(
        self, seeds: list[int], has_seed_list: bool, options: dict[str, Any] | None
    ) -> ResetResult:
        raise NotImplementedError

    def _expand_seed(self, seed: Seeds) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence | np.ndarray):
            return list(range(validate_seed(seed), validate_seed(seed) + self.num_envs))
        if len(seed) != self.num_envs:
            raise InputError(f"seed: got {len(seed)} seeds for {self.num_envs} replicas")
        return list(seed)


def validate_count(name: str, value: object, limit: int) -> None:
    """Raise an InputError that starts with `name` unless `value` is from 1 to `limit`."""
    if not isinstance(value, numbers.Integral) or not 1 <= int(value) <= limit:
        raise InputError(f"{name}={value!r}: must be an integer from 1 to {limit}")


def concatenate_rows(parts: list[Any]) -> Array:
    """Like `np.concatenate`, but a single part is not copied."""
    rows: Array = parts[0] if len(parts) == 1 else np.concatenate(parts)
    return rows
