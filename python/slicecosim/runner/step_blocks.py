"""Evaluation steps in blocks, because NumPy's cost per call exceeds its cost per row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from slicecosim.runner.rollout import Step

_BLOCK_BYTES = 8_000_000
_MAX_BLOCK_STEPS = 1024


class StepBuffer:
    """Calls `on_block` with a `Step` whose fields have a leading axis of consecutive steps."""

    def __init__(self, on_block: Callable[[Step], None], keeps_observations: bool) -> None:
        self._on_block = on_block
        self._dropped = () if keeps_observations else ("observations", "next_observations")
        self._steps: list[Step] = []
        self._capacity = 0

    def add_step(self, step: Step) -> None:
        if step.number == 1:  # a new batch can have another row count
            self.flush()
            step_bytes = sum(getattr(field, "nbytes", 0) for field in step)
            self._capacity = min(_BLOCK_BYTES // step_bytes + 1, _MAX_BLOCK_STEPS)
        self._steps.append(step)
        if len(self._steps) >= self._capacity:
            self.flush()

    def flush(self) -> None:
        if not self._steps:
            return
        columns = zip(Step._fields, zip(*self._steps, strict=True), strict=True)
        fields: dict[str, Any] = {
            name: None if name in self._dropped or values[0] is None else np.array(values)
            for name, values in columns
        }
        self._steps = []
        self._on_block(Step(**fields))
