"""The episodes of the replicas that share one simulator process."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from slicecosim_native import wire_pb2 as wire

from slicecosim.errors import InputError, StateError
from slicecosim.settings import flatten_settings
from slicecosim.simulator.connection import Connection
from slicecosim.simulator.describe import SimulatorOrigin
from slicecosim.simulator.randomization import RANDOMIZE_PREFIX, draw_settings
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.snapshot import Snapshot
from slicecosim.simulator.tensors import Array, Reader, create_reader, to_array

_INDEX_MEASUREMENTS = ("ue.cell", "ue.slice")


class State(NamedTuple):
    """Every array has one row for each replica."""

    time: float
    observations: Array
    rewards: Array
    actions: Array | None
    masks: Array | None
    kpis: Array
    terminated: bool
    truncated: bool
    summaries: list[dict[str, Any]] | None
    arrays: Mapping[str, Array]
    """The measurements, and the drawn values as `randomize.KEY`."""


class PausedEpisode(NamedTuple):
    snapshot: Snapshot
    description: ScenarioInfo
    replica_count: int
    drawn_values: Mapping[str, Array]


class _Readers(NamedTuple):
    observations: Reader
    rewards: Reader
    actions: Reader
    masks: Reader | None
    measurements: Reader | None
    kpis: Reader


class Simulation:
    """Sending and receiving are separate calls, so that processes can run in parallel."""

    def __init__(self, scenario_info: ScenarioInfo) -> None:
        self._description = self._episode_description = scenario_info
        self._action_shape = scenario_info.actions.tensor_shape
        self._connection = _get_origin(scenario_info).location.connect()
        self._drawn_values: Mapping[str, Array] = {}
        stops = np.cumsum(
            [*map(math.prod, scenario_info.measurements.values())], dtype=int
        ).tolist()
        self._measurement_layout = [
            (name, slice(stop - math.prod(shape), stop), shape)
            for (name, shape), stop in zip(scenario_info.measurements.items(), stops, strict=True)
        ]
        self._step_request = wire.Request()
        self._actions = self._step_request.step.actions
        self._actions.dtype = wire.Tensor.FLOAT64
        self._readers: _Readers | None = None
        self._step_error: str | None = "no episode has started"
        """Why a step is not possible now; None if it is."""

    @property
    def pid(self) -> int | None:
        return self._connection.pid

    def describe_options(self, options: Mapping[str, Any] | None) -> ScenarioInfo:
        """Return the description of an episode whose keys `options` overrides.

        Raises:
            InputError: A key is unknown, or a value is invalid or changes the spaces.
        """
        base = self._description
        if not options:
            return base
        keys = flatten_settings(options)
        unrandomized = dict.fromkeys(RANDOMIZE_PREFIX + key for key in keys)
        try:
            variant = base.with_settings(unrandomized | keys)
            if difference := base.find_layout_difference(variant):
                raise InputError(f"setting {', '.join(keys)} changes {difference}")
            if _get_origin(variant).location != _get_origin(base).location:
                raise InputError("an episode cannot change plugin or endpoint")
        except InputError as error:
            raise InputError(f"reset options: {error}") from None
        return variant

    def send_reset(
        self, seeds: Sequence[int], variant: ScenarioInfo | None = None, has_first_row: bool = True
    ) -> None:
        """Start an episode for each of `seeds`.

        Args:
            seeds: They also seed the keys that `randomize.` names.
            variant: A result of `describe_options`.
            has_first_row: Whether the first seed is the environment's first replica, which
                alone is traced.
        """
        self._step_error = "the last reset failed or was interrupted"
        description = variant or self._description
        reset = wire.Reset(selection=_get_origin(description).selection, seeds=seeds)
        drawn_values: dict[str, Array] = {}
        if (is_traced := bool(description.values.get("trace"))) or description.random_ranges:
            draws = [draw_settings(description.random_ranges, seed) for seed in seeds]
            for row, draw in enumerate(draws):
                settings = {key: repr(value) for key, value in draw.items()}
                is_untraced = is_traced and (row > 0 or not has_first_row)
                reset.overrides.add(settings=settings | ({"trace": ""} if is_untraced else {}))
            drawn_values = {key: np.array([draw[key] for draw in draws]) for key in draws[0]}
        for key in self._description.random_ranges.keys() - drawn_values.keys():
            drawn_values[key] = np.full(len(seeds), description.values[key])
        self._begin_episode(description, len(seeds), drawn_values)
        self._connection.start_worker()
        self._connection.send(wire.Request(reset=reset))

    def clone_episode(self) -> PausedEpisode:
        if self._step_error:
            raise StateError(f"cannot clone the state: {self._step_error}")
        snapshot = self._get_local_connection().clone_worker()
        return PausedEpisode(
            snapshot, self._episode_description, self._actions.shape[0], self._drawn_values
        )

    def send_restore(self, episode: PausedEpisode, seed: int | None) -> None:
        connection = self._get_local_connection()
        self._step_error = "the last restore_state failed or was interrupted"
        self._begin_episode(episode.description, episode.replica_count, episode.drawn_values)
        connection.restore_worker(episode.snapshot)
        connection.send(wire.Request(resume=wire.Resume(seed=seed)))

    def send_actions(self, actions: Array) -> None:
        """`actions` is float64, and fits the action space."""
        if self._step_error:
            raise StateError(f"cannot step: {self._step_error}; call reset()")
        self._step_error = "the last step failed or was interrupted"
        self._actions.data = actions.tobytes()
        self._connection.send(self._step_request)

    def receive_state(self) -> State:
        message = self._connection.receive().state
        is_reset = self._readers is None and not message.HasField("actions")
        if self._readers is None:
            self._readers = _Readers(
                create_reader(message.observations),
                create_reader(message.rewards),
                create_reader(self._actions),
                create_reader(message.masks) if message.HasField("masks") else None,
                create_reader(message.measurements) if message.HasField("measurements") else None,
                create_reader(message.kpis),
            )
        observations, rewards, actions, masks, measurements, kpis = self._readers
        terminated, truncated = message.terminated, message.truncated
        ended = terminated or truncated
        state = State(
            message.time,
            observations(message.observations),
            rewards(message.rewards),
            None if is_reset else actions(message.actions),
            masks(message.masks) if masks else None,
            kpis(message.kpis),
            terminated,
            truncated,
            [self._convert_summary(summary) for summary in message.summaries] if ended else None,
            self._split_measurements(measurements(message.measurements))
            if measurements
            else self._copy_drawn_values(),
        )
        self._step_error = "the episode has ended" if ended else None
        return state

    def close(self) -> None:
        self._step_error = "the environment is closed"
        self._connection.close()

    def _begin_episode(
        self, description: ScenarioInfo, replica_count: int, drawn_values: Mapping[str, Array]
    ) -> None:
        self._readers = None
        self._episode_description, self._drawn_values = description, drawn_values
        self._actions.shape[:] = [replica_count, *self._action_shape]

    def _get_local_connection(self) -> Connection:
        if not isinstance(self._connection, Connection):
            raise InputError("endpoint: states can be cloned and restored only on this machine")
        return self._connection

    def _copy_drawn_values(self) -> dict[str, Array]:
        return {RANDOMIZE_PREFIX + key: rows.copy() for key, rows in self._drawn_values.items()}

    def _split_measurements(self, rows: Array) -> dict[str, Array]:
        arrays = self._copy_drawn_values()
        for name, columns, shape in self._measurement_layout:
            array = rows[:, columns].reshape(len(rows), *shape)
            arrays[name] = array.astype(np.int64) if name in _INDEX_MEASUREMENTS else array
        return arrays

    def _convert_summary(self, summary: wire.Summary) -> dict[str, Any]:
        metrics = zip(self._episode_description.metric_names, summary.metrics, strict=True)
        return {
            "metrics": {name: value for name, value in metrics if not math.isnan(value)},
            "arrays": {name: to_array(summary.arrays[name]) for name in sorted(summary.arrays)},
        }


def _get_origin(scenario_info: ScenarioInfo) -> SimulatorOrigin:
    assert isinstance(scenario_info.origin, SimulatorOrigin)
    return scenario_info.origin
