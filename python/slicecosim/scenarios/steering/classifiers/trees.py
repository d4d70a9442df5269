"""The decision tree and random forest classifiers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, ShuffleSplit
from sklearn.tree import DecisionTreeClassifier

from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.protocol import Array, Training
from slicecosim.errors import InputError
from slicecosim.scenarios.steering.classifiers import tree_arrays
from slicecosim.scenarios.steering.classifiers.base import Classifier, Examples
from slicecosim.scenarios.steering.classifiers.encoding import Encoding
from slicecosim.scenarios.steering.classifiers.packets import compute_flow_statistics

_MAX_DEPTH = 40


class TreeClassifier(Classifier):
    """A decision tree, whose `min_samples_leaf` is selected on a validation split."""

    _estimators: Sequence[Any] = ()

    def fit(self, examples: Examples, training: Training | None = None) -> None:
        features = self._extract_features(examples.features)
        self._encoding = Encoding.fit(features, channel_count=1)
        # Captures differ in length by a factor of 20, so their windows are weighted.
        weights = examples.compute_balanced_weights() if self._channel_count > 1 else None
        encoded = self._encoding.transform(features)
        self._estimators = self._fit_estimators(encoded, examples.classes, weights)
        self._ensemble = tree_arrays.create_ensemble(
            self._estimators, np.unique(examples.classes), self._class_count
        )

    def predict(self, features: Array) -> Array:
        return self._ensemble.predict(self._encoding.transform(self._extract_features(features)))

    def get_hyperparameters(self) -> dict[str, Any]:
        """Return scikit-learn's parameters; a checkpoint does not store `min_samples_leaf`."""
        hyperparameters = {"n_estimators": len(self._ensemble.trees), "max_depth": _MAX_DEPTH}
        if self._estimators:
            hyperparameters["min_samples_leaf"] = self._estimators[0].min_samples_leaf
        return hyperparameters

    def save(self, directory: Path) -> None:
        arrays = tree_arrays.serialize_ensemble(self._ensemble) | self._encoding.to_arrays()
        save_checkpoint(directory, f"trees on {self._data_description}", arrays, {})

    def load(self, directory: Path) -> None:
        arrays, _ = load_checkpoint(directory, f"trees on {self._data_description}")
        try:
            self._encoding = Encoding.pop_from_arrays(arrays)
            feature_count = self._encoding.count_outputs()
            self._ensemble = tree_arrays.deserialize_ensemble(arrays, feature_count)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{directory}: not a readable checkpoint ({error})") from None

    def _extract_features(self, features: Array) -> Array:
        return compute_flow_statistics(features) if self._channel_count > 1 else features

    def _fit_estimators(self, encoded: Array, classes: Array, weights: Array | None) -> list[Any]:
        tree = DecisionTreeClassifier(max_depth=_MAX_DEPTH, random_state=self._task.seed % 2**32)
        if len(classes) < 100 or weights is not None:
            return [tree.fit(encoded, classes, weights)]
        search = GridSearchCV(
            tree,
            {"min_samples_leaf": [1, 5, 20]},
            cv=ShuffleSplit(1, test_size=0.3, random_state=0),
        )
        return [search.fit(encoded, classes).best_estimator_]


class ForestClassifier(TreeClassifier):
    """A random forest of 100 trees."""

    def _fit_estimators(self, encoded: Array, classes: Array, weights: Array | None) -> list[Any]:
        leaf_size = 2 if weights is None else 0.01  # a capture's windows are strongly correlated
        forest = RandomForestClassifier(
            max_depth=_MAX_DEPTH, min_samples_leaf=leaf_size, random_state=self._task.seed % 2**32
        )
        return list(forest.fit(encoded, classes, weights).estimators_)
