"""Replicas of a C++ scenario as a Gymnasium vector environment."""

import copy
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from slicecosim.cores import count_usable_cores
from slicecosim.envs.seeds import validate_seed
from slicecosim.envs.state import EnvState, count_state_copies
from slicecosim.envs.vector_base import (
    MAX_REPLICAS,
    ResetResult,
    ScenarioVectorEnv,
    StepResult,
    concatenate_rows,
    validate_count,
)
from slicecosim.errors import InputError
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.simulation import Simulation, State
from slicecosim.simulator.tensors import Array

MAX_PROCESSES = 256
_ELEMENTS_PER_ROUND_TRIP = 1500  # at `flow`, computing this many features takes one round trip


class SliceVectorEnv(ScenarioVectorEnv):
    """One message steps all the replicas of a simulator process."""

    def __init__(
        self,
        scenario_info: ScenarioInfo,
        num_envs: int,
        seed: int | None = None,
        processes: int | None = None,
    ) -> None:
        self._default_rows = _partition_replicas(scenario_info, num_envs, processes)
        super().__init__(scenario_info, num_envs, seed)
        self._arguments = scenario_info, num_envs, seed, processes
        self._groups: list[tuple[slice, Simulation]] = []
        self._assign_rows(self._default_rows)
        self._states: list[State] = []
        self._kpi_names = scenario_info.kpi_names

        self._action_shape = self.num_envs, *scenario_info.actions.tensor_shape
        self._action_dtype = self.single_action_space.dtype or np.float64
        self._all_rows = np.ones(self.num_envs, bool)
        keys = ["time", *self._kpi_names, *(["action_mask"] if scenario_info.masked else [])]
        self._presence_masks = {f"_{key}": self._all_rows for key in keys}

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same settings, and no episode yet."""
        return SliceVectorEnv, self._arguments

    def reset_ended(self) -> ResetResult:
        indices = [index for index, has_ended in enumerate(self._ended) if has_ended]
        for rows, simulation in (self._groups[index] for index in indices):
            self._send_autoreset(rows, simulation)
        for index in indices:
            self._states[index] = self._groups[index][1].receive_state()
        observations, *_, info = self._merge_states(self._states)
        return observations, info

    def step(self, actions: Any, meanwhile: Callable[[], object] | None = None) -> StepResult:
        values = self._validate_actions(actions)
        for (rows, simulation), has_ended in zip(self._groups, self._ended, strict=True):
            if has_ended:
                self._send_autoreset(rows, simulation)
            else:
                simulation.send_actions(values[rows])
        if meanwhile:
            meanwhile()
        return self._merge_states([simulation.receive_state() for _, simulation in self._groups])

    def clone_state(self) -> EnvState:
        episodes = tuple(simulation.clone_episode() for _, simulation in self._groups)
        seeds = tuple(map(copy.copy, self._seeds))
        return EnvState(self.description, episodes, seeds)

    def restore_state(self, state: EnvState, seed: int | None = None) -> ResetResult:
        copy_count = count_state_copies(state, self.description, self.num_envs)
        episodes = state.episodes * copy_count
        if len(episodes) > MAX_PROCESSES:
            raise InputError(
                f"restore_state: {copy_count} copies need {len(episodes)} simulator processes, "
                f"and the limit is {MAX_PROCESSES}"
            )
        first_seed = None if seed is None else validate_seed(seed)
        edges = itertools.accumulate((episode.replica_count for episode in episodes), initial=0)
        self._assign_rows(list(itertools.starmap(slice, itertools.pairwise(edges))))
        for (rows, simulation), episode in zip(self._groups, episodes, strict=True):
            simulation.send_restore(
                episode, None if first_seed is None else (first_seed + rows.start) % 2**64
            )
        if copy_count == 1:
            self._seeds = list(map(copy.copy, state.seeds))
        return self._receive_first_states()

    def close_extras(self, **kwargs: Any) -> None:
        self._ended = [False] * len(self._groups)
        for _, simulation in self._groups:
            simulation.close()

    def _start_episodes(
        self, seeds: list[int], has_seed_list: bool, options: dict[str, Any] | None
    ) -> ResetResult:
        variant = self._groups[0][1].describe_options(options)
        self._assign_rows(self._default_rows)
        for rows, simulation in self._groups:
            simulation.send_reset(seeds[rows], variant, rows.start == 0)
        return self._receive_first_states()

    def _assign_rows(self, partition: list[slice]) -> None:
        """Give each slice of rows a simulator process."""
        simulations = [simulation for _, simulation in self._groups]
        for simulation in simulations[len(partition) :]:
            simulation.close()
        simulations += [Simulation(self.description) for _ in partition[len(simulations) :]]
        self._groups = list(zip(partition, simulations, strict=False))
        self._group_sizes = np.array([rows.stop - rows.start for rows in partition])
        self._ended = [False] * len(partition)

    def _send_autoreset(self, rows: slice, simulation: Simulation) -> None:
        seeds = [series.draw_seed() for series in self._seeds[rows]]
        simulation.send_reset(seeds, None, rows.start == 0)

    def _receive_first_states(self) -> ResetResult:
        states = [simulation.receive_state() for _, simulation in self._groups]
        observations, *_, info = self._merge_states(states)
        return observations, info

    def _merge_states(self, states: list[State]) -> StepResult:
        self._states = states
        self._ended = [state.summaries is not None for state in states]
        self.kpis = concatenate_rows([state.kpis for state in states])
        self._all_rows.fill(True)  # the caller may have edited the previous `info` in place
        info: dict[str, Any] = self._presence_masks.copy()
        info.update(zip(self._kpi_names, self.kpis.T, strict=False))
        info["time"] = self._repeat_per_replica([state.time for state in states])
        if states[0].masks is not None:
            info["action_mask"] = concatenate_rows([state.masks for state in states])
        for name in states[0].arrays:
            info[name] = concatenate_rows([state.arrays[name] for state in states])
            info[f"_{name}"] = self._all_rows
        self._add_optional_info(info, states)
        observations = concatenate_rows([state.observations for state in states])
        unflatten = self._unflatten_observations
        return (
            unflatten(observations) if unflatten else observations,
            concatenate_rows([state.rewards for state in states]),
            self._repeat_per_replica([state.terminated for state in states]),
            self._repeat_per_replica([state.truncated for state in states]),
            info,
        )

    def _add_optional_info(self, info: dict[str, Any], states: list[State]) -> None:
        has_stepped = [state.actions is not None for state in states]
        if any(has_stepped):
            info["_action"] = self._repeat_per_replica(has_stepped)
            info["action"] = np.zeros(self._action_shape, self._action_dtype)
        if any(self._ended):
            info["_summary"] = self._repeat_per_replica(self._ended)
            info["summary"] = np.full(self.num_envs, None)
        for (rows, _), state in zip(self._groups, states, strict=True):
            if state.actions is not None:
                info["action"][rows] = state.actions
            if state.summaries is not None:
                info["summary"][rows] = state.summaries
        if self._unflatten_actions and "action" in info:
            info["action"] = self._unflatten_actions(info["action"])

    def _repeat_per_replica(self, per_process: list[Any]) -> Array:
        return np.array(per_process).repeat(self._group_sizes)


def _partition_replicas(
    scenario_info: ScenarioInfo, num_envs: int, processes: int | None
) -> list[slice]:
    """Return the rows of each process."""
    per_process = scenario_info.max_replicas
    validate_count("num_envs", num_envs, min(MAX_REPLICAS, MAX_PROCESSES * per_process))
    if processes is None:
        processes = _choose_process_count(scenario_info, num_envs)
    validate_count("processes", processes, MAX_PROCESSES)
    process_count = max(min(processes, num_envs), math.ceil(num_envs / per_process))
    edges = [num_envs * index // process_count for index in range(process_count + 1)]
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def _choose_process_count(scenario_info: ScenarioInfo, num_envs: int) -> int:
    optimum = num_envs
    if scenario_info.values.get("fidelity") == "flow":
        # n processes take work / n + n round trips, which is minimal at the square root.
        element_count = num_envs * math.prod(scenario_info.observations.tensor_shape)
        optimum = math.isqrt(element_count // _ELEMENTS_PER_ROUND_TRIP)
    return min(optimum, count_usable_cores(), MAX_PROCESSES) if optimum > 1 else 1
