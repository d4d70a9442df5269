"""KPIs and learners' metrics over time, in memory that does not grow with the number of steps."""

from collections.abc import Mapping

import numpy as np

from slicecosim.settings import select_prefix
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

_MAX_WINDOWS = 200


class Trend:
    """KPI means over replicas and over windows of steps. The width doubles when all are full."""

    def __init__(self, scenario_info: ScenarioInfo) -> None:
        self._names = scenario_info.kpi_names
        weighted = [kpi for kpi in scenario_info.kpis if kpi.weight]
        self._weighted = np.array([self._names.index(kpi.name) for kpi in weighted], int)
        self._weights = np.array([self._names.index(kpi.weight) for kpi in weighted], int)
        self._sums = np.zeros((_MAX_WINDOWS, len(self._names)))
        self._row_counts = np.zeros(_MAX_WINDOWS)
        self._width = 1
        self.steps = 0

    def add(self, kpis: Array) -> None:
        """Add a step after the last, with a row of `kpis` for each replica."""
        self._extend_to(self.steps + 1)
        window = (self.steps - 1) // self._width
        self._sums[window] += self._weigh(kpis).sum(axis=0)
        self._row_counts[window] += len(kpis)

    def add_block(self, kpis: Array, is_included: Array, step_indices: Array) -> None:
        """Add `kpis` by step and replica. `step_indices` is sorted."""
        if not (has_rows := is_included.any(axis=1)).any():
            return
        self._extend_to(int(step_indices[has_rows][-1]) + 1)
        windows = step_indices[has_rows] // self._width
        totals = self._weigh(kpis).sum(axis=1, where=is_included[..., None])
        np.add.at(self._sums, windows, totals[has_rows])
        np.add.at(self._row_counts, windows, is_included.sum(axis=1)[has_rows])

    def _weigh(self, kpis: Array) -> Array:
        weighted = kpis.copy()
        weighted[..., self._weighted] *= kpis[..., self._weights]
        return weighted

    def _extend_to(self, step_count: int) -> None:
        while step_count > self._width * _MAX_WINDOWS:
            self._sums, self._row_counts = _merge_pairs(self._sums), _merge_pairs(self._row_counts)
            self._width *= 2
        self.steps = max(self.steps, step_count)

    def get_state(self) -> dict[str, Array]:
        position = np.array([self._width, self.steps])
        return {"sums": self._sums.copy(), "rows": self._row_counts.copy(), "position": position}

    def set_state(self, state: Mapping[str, Array]) -> None:
        self._sums[:], self._row_counts[:] = state["sums"], state["rows"]
        self._width, self.steps = state["position"].tolist()

    def compute_columns(self) -> dict[str, Array]:
        """Return a column for each KPI, `step` (each window's last) and `transitions` up to it."""
        row_counts = self._row_counts[self._row_counts > 0]
        means = self._compute_means(self._sums[: len(row_counts)], row_counts)
        return {"step": compute_window_ends(self.steps), "transitions": row_counts.cumsum()} | dict(
            zip(self._names, means.T, strict=True)
        )

    def compute_overall_means(self) -> dict[str, float]:
        sums, row_count = self._sums.sum(axis=0, keepdims=True), self._row_counts.sum(keepdims=True)
        return dict(zip(self._names, self._compute_means(sums, row_count)[0].tolist(), strict=True))

    def _compute_means(self, sums: Array, row_counts: Array) -> Array:
        weights = np.repeat(row_counts[:, None], sums.shape[1], axis=1)
        weights[:, self._weighted] = sums[:, self._weights]
        return _divide_or_nan(sums, weights)


class ScalarTrend:
    """Means of named scalars, which need not occur at every step, over the windows of `Trend`."""

    def __init__(self) -> None:
        self._totals: dict[str, Array] = {}
        """A sum and a count for each window."""
        self._width = 1

    def add(self, values: Mapping[str, float], step_index: int) -> None:
        self._extend_to(step_index + 1)
        window = step_index // self._width
        for name, value in values.items():
            if (totals := self._totals.get(name)) is None:
                totals = self._totals[name] = np.zeros((_MAX_WINDOWS, 2))
            totals[window, 0] += value
            totals[window, 1] += 1

    def compute_columns(self, step_count: int) -> dict[str, Array]:
        """Return the mean in each window of `step_count` steps; NaN where there is no value."""
        self._extend_to(step_count)
        window_count = len(compute_window_ends(step_count))
        return {
            name: _divide_or_nan(*totals[:window_count].T) for name, totals in self._totals.items()
        }

    def get_state(self, prefix: str) -> dict[str, Array]:
        state = {f"{prefix}totals.{name}": totals.copy() for name, totals in self._totals.items()}
        return state | {f"{prefix}width": np.array([self._width])}

    def set_state(self, state: Mapping[str, Array], prefix: str) -> None:
        totals = select_prefix(f"{prefix}totals.", state)
        self._totals = {name: np.array(array) for name, array in totals.items()}
        self._width = state[f"{prefix}width"].item() if totals else 1

    def _extend_to(self, step_count: int) -> None:
        while step_count > self._width * _MAX_WINDOWS:
            self._totals = {name: _merge_pairs(totals) for name, totals in self._totals.items()}
            self._width *= 2


def compute_window_ends(step_count: int) -> Array:
    """Return the number of steps up to the end of each window."""
    width = 1 << (max(step_count - 1, 0) // _MAX_WINDOWS).bit_length()
    return np.minimum(np.arange(width, step_count + width, width), step_count)


def _divide_or_nan(sums: Array, weights: Array) -> Array:
    means: Array = np.divide(sums, weights, out=np.full_like(sums, np.nan), where=weights > 0)
    return means


def _merge_pairs(windows: Array) -> Array:
    merged = windows[::2] + windows[1::2]
    return np.concatenate([merged, np.zeros_like(merged)])
