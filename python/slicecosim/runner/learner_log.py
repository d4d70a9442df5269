"""The metrics that a learner reports with `training.log`."""

import math
import reprlib
from collections.abc import Mapping
from typing import SupportsFloat

import numpy as np

from slicecosim.errors import InputError
from slicecosim.runner.trend import ScalarTrend, compute_window_ends
from slicecosim.simulator.tensors import Array
from slicecosim.storage.parts import LEARNER_COLUMN_PREFIX


class LearnerLog:
    """Window means by environment step, and by call for a learner that steps no environment."""

    def __init__(self) -> None:
        self.call_count = 0
        """Of the calls before the first environment step."""
        self._by_step, self._by_call = ScalarTrend(), ScalarTrend()
        self._recent: dict[str, tuple[float, int]] = {}

    def add(self, values: Mapping[str, SupportsFloat], step_count: int) -> None:
        """Record `values` after `step_count` environment steps, omitting those that are NaN."""
        try:
            numbers = {LEARNER_COLUMN_PREFIX + name: float(value) for name, value in values.items()}
        except AttributeError, TypeError, ValueError, RuntimeError:
            raise InputError(
                f"training.log: expected numbers by name, got {reprlib.repr(values)}"
            ) from None
        numbers = {name: value for name, value in numbers.items() if not math.isnan(value)}
        self._by_step.add(numbers, max(step_count - 1, 0))
        if not step_count:
            self._by_call.add(numbers, self.call_count)
            self.call_count += 1
        for name, value in numbers.items():
            total, count = self._recent.get(name, (0.0, 0))
            self._recent[name] = total + value, count + 1

    def pop_recent_means(self) -> dict[str, float]:
        """Return the means of the values since the previous call."""
        recent, self._recent = self._recent, {}
        return {name: total / count for name, (total, count) in recent.items()}

    def compute_columns(self, step_count: int) -> dict[str, Array]:
        """Return a row for each window of steps, or of calls (`log_calls`) if there was no step."""
        if step_count:
            return self._by_step.compute_columns(step_count)
        columns = self._by_call.compute_columns(self.call_count)
        return {"log_calls": compute_window_ends(self.call_count)} | columns if columns else {}

    def get_state(self) -> dict[str, Array]:
        state = self._by_step.get_state("log.by_step.") | self._by_call.get_state("log.by_call.")
        return state | {"log.call_count": np.array([self.call_count])}

    def set_state(self, state: Mapping[str, Array]) -> None:
        self._by_step.set_state(state, "log.by_step.")
        self._by_call.set_state(state, "log.by_call.")
        self.call_count = state["log.call_count"].item() if "log.call_count" in state else 0
