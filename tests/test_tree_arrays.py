"""Trees that are rebuilt from a checkpoint's arrays, compared with scikit-learn's estimators."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from slicecosim.scenarios.steering.classifiers import tree_arrays

FEATURE_COUNT = 8


@pytest.fixture(scope="module")
def forest_and_test_features():
    features, classes = make_classification(
        1000, FEATURE_COUNT, n_informative=5, n_classes=3, random_state=0
    )
    features = features.astype(np.float32)
    forest = RandomForestClassifier(15, min_samples_leaf=3, random_state=0)
    return forest.fit(features[:500], 2 * classes[:500]), features[500:]  # classes 1, 3 are absent


def serialize_forest(forest):
    ensemble = tree_arrays.create_ensemble(forest.estimators_, forest.classes_, class_count=5)
    return tree_arrays.serialize_ensemble(ensemble)


def test_rebuilt_forest_predicts_like_scikit_learn(forest_and_test_features):
    forest, features = forest_and_test_features
    ensemble = tree_arrays.deserialize_ensemble(serialize_forest(forest), FEATURE_COUNT)
    np.testing.assert_array_equal(ensemble.predict(features), forest.predict(features))


@pytest.mark.parametrize(
    ("name", "index", "value"),
    [
        ("children", (0, 0), 10**6),
        ("children", (1, 0), 0),
        ("children", (0, 1), 0),
        ("children", (1, 0), -5),
        ("features", 0, FEATURE_COUNT),
        ("features", 0, -1),
    ],
)
def test_out_of_range_indices_and_cycles_are_rejected(forest_and_test_features, name, index, value):
    arrays = serialize_forest(forest_and_test_features[0])
    arrays[name][index] = value
    with pytest.raises(ValueError, match="index is out of range"):
        tree_arrays.deserialize_ensemble(arrays, FEATURE_COUNT)
