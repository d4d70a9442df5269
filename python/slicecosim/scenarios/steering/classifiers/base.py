"""Labelled examples, and the base class of the classifiers."""

import abc
from typing import NamedTuple, Self

import numpy as np

from slicecosim.agents.protocol import Array, Info, Task, Training

INDEX_FEATURE = "request_index"
"""Negative in the padding rows of a batch. With `reveal_labels=true` it is the class."""


class Examples(NamedTuple):
    """Labelled requests, with a row in each array for each request."""

    features: Array
    classes: Array
    groups: Array

    @classmethod
    def from_task(cls, task: Task, *constant_names: str) -> Self:
        """Concatenate the named constants: `training_rows`, `held_out_rows` or both."""
        feature_count = len(list_feature_indices(task))
        table = np.concatenate([task.constants[name] for name in constant_names])
        features, labels = np.hsplit(table.reshape(-1, feature_count + 2), [feature_count])
        classes, groups = labels.T
        return cls(features.astype(np.float32), classes.astype(np.int64), groups)

    def select_rows(self, rows: Array | slice) -> Examples:
        return Examples(self.features[rows], self.classes[rows], self.groups[rows])

    def compute_balanced_weights(self) -> Array:
        """Return row weights that sum to 1, equal for all classes and for all groups of a class."""
        pairs, pair_indices, counts = np.unique(
            np.column_stack([self.classes, self.groups]),
            axis=0,
            return_inverse=True,
            return_counts=True,
        )
        classes = pairs[:, 0].astype(int)
        weights: Array = (1 / counts / np.bincount(classes)[classes])[pair_indices.ravel()]
        weights /= weights.sum()
        return weights


def list_feature_indices(task: Task) -> list[int]:
    """Return the columns of the observation that describe a request."""
    # A data file may have a column of the same name, and then the scenario's comes first.
    index_column = task.feature_names.index(INDEX_FEATURE)
    return [index for index in range(len(task.feature_names)) if index != index_column]


class Classifier(abc.ABC):
    """An agent that is fitted to the training rows, and steers each request by its prediction."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._class_count = len(task.class_names)
        self._channel_count = int(task.constants["channels"].item())
        self._index_column = task.feature_names.index(INDEX_FEATURE)
        self._feature_indices = list_feature_indices(task)
        # With the names, a checkpoint is rejected for a table whose columns are in another order.
        columns = ", ".join(task.constants.get("columns", []))
        features = f"the columns {columns}" if columns else f"{len(self._feature_indices)} features"
        classes = ", ".join(task.class_names)
        self._data_description = f"requests with {features} and the classes {classes}"

    @abc.abstractmethod
    def fit(self, examples: Examples, training: Training | None = None) -> None:
        """Train on `examples`, and report progress to `training` if there is one."""

    @abc.abstractmethod
    def predict(self, features: Array) -> Array:
        """Return the class index for each row of `features`."""

    def learn(self, training: Training) -> None:
        self.fit(Examples.from_task(self._task, "training_rows"), training)

    def act(self, observations: Array, info: Info) -> Array:
        actions = np.zeros(observations.shape[:-1], np.int64)
        is_request = observations[..., self._index_column] >= 0
        if is_request.any():
            features = observations[is_request].take(self._feature_indices, axis=1)
            actions[is_request] = self.predict(features)
        return actions
