"""The reference agent that knows the labels."""

import numpy as np

from slicecosim.agents.protocol import Array, Info, Task
from slicecosim.scenarios.steering.classifiers.base import INDEX_FEATURE


class OracleAgent:
    """Reads each request's class with `reveal_labels=true`, and misclassifies at `error_rate`."""

    def __init__(self, task: Task) -> None:
        self._class_count = len(task.class_names)
        self._label_column = task.feature_names.index(INDEX_FEATURE)
        self._error_rate = task.options.error_rate
        self._rng = np.random.default_rng(task.seed)

    def act(self, observations: Array, info: Info) -> Array:
        labels = observations[..., self._label_column].astype(int)
        is_error = self._rng.random(labels.shape) < self._error_rate
        offsets = self._rng.integers(1, self._class_count, labels.shape)
        actions: Array = np.where(is_error, labels + offsets, labels) % self._class_count
        return actions
