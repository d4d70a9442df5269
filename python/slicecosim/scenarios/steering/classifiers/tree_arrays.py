"""Conversion between scikit-learn's trees and plain arrays, since it only persists by pickle."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from slicecosim.agents.protocol import Array

_NO_CHILD = -1


class TreeEnsemble(NamedTuple):
    trees: Sequence[Any]
    """The `tree_` attributes of scikit-learn estimators."""
    votes: Sequence[Array]
    """For each tree, the class probabilities at each node."""

    def predict(self, features: Array) -> Array:
        """Return the class with the highest mean probability for each row of float32 features."""
        pairs = zip(self.trees, self.votes, strict=True)
        totals = np.sum([votes[tree.apply(features)] for tree, votes in pairs], axis=0)
        classes: Array = totals.argmax(axis=1)
        return classes


def create_ensemble(estimators: Sequence[Any], classes: Array, class_count: int) -> TreeEnsemble:
    """Return the ensemble of fitted decision trees, whose outputs are the sorted `classes`."""
    trees = [estimator.tree_ for estimator in estimators]
    votes = [np.zeros((tree.node_count, class_count), np.float32) for tree in trees]
    for tree, tree_votes in zip(trees, votes, strict=True):
        tree_votes[:, classes] = tree.value[:, 0]
    return TreeEnsemble(trees, votes)


def serialize_ensemble(ensemble: TreeEnsemble) -> dict[str, Array]:
    """Return the concatenated nodes of all trees. In `children`, a leaf refers to itself."""
    trees = ensemble.trees
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = np.hstack(
        [
            np.where(
                tree.children_left == _NO_CHILD,
                np.arange(tree.node_count),
                [tree.children_left, tree.children_right],
            )
            + root
            for tree, root in zip(trees, roots, strict=True)
        ]
    )
    return {
        "roots": roots,
        "children": children,
        "features": np.concatenate([tree.feature for tree in trees]).clip(0),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "votes": np.concatenate(ensemble.votes),
    }


def deserialize_ensemble(arrays: Mapping[str, Array], feature_count: int) -> TreeEnsemble:
    """Rebuild the trees from the result of `serialize_ensemble`.

    Raises:
        ValueError: The arrays do not describe trees over `feature_count` features.
    """
    # The root of a fitted tree is a numeric split in the installed scikit-learn's node layout.
    template = DecisionTreeRegressor().fit(np.outer([0, 1], np.ones(feature_count)), [0, 1]).tree_
    tree_type, constructor_arguments, template_state = template.__reduce__()
    node_ranges = np.split(np.arange(len(arrays["votes"])), arrays["roots"][1:])
    trees = []
    for indices in node_ranges:
        nodes = template_state["nodes"][:1].repeat(len(indices))
        children = arrays["children"][:, indices]
        nodes["left_child"], nodes["right_child"] = np.where(
            children == indices, _NO_CHILD, children - indices[0]
        )
        nodes["feature"] = arrays["features"][indices]
        nodes["threshold"] = arrays["thresholds"][indices]
        _validate_nodes(nodes, feature_count)
        state = {"nodes": nodes, "node_count": len(nodes), "values": np.zeros((len(nodes), 1, 1))}
        tree = tree_type(*constructor_arguments)  # `__setstate__` requires an empty tree
        tree.__setstate__(template_state | state)
        trees.append(tree)
    return TreeEnsemble(trees, [arrays["votes"][indices] for indices in node_ranges])


def _validate_nodes(nodes: Array, feature_count: int) -> None:
    """scikit-learn traverses the nodes in compiled code, without bounds or cycle checks."""
    (split_indices,) = np.nonzero(nodes["left_child"] != _NO_CHILD)
    children = np.array([nodes["left_child"], nodes["right_child"]])[:, split_indices]
    if not np.all((split_indices < children) & (children < len(nodes))):
        raise ValueError("a child index is out of range")
    if not np.all((nodes["feature"] >= 0) & (nodes["feature"] < feature_count)):
        raise ValueError("a feature index is out of range")
