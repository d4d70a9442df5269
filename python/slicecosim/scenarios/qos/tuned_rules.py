"""Rules for `qos` with tuned parameters. Each uses the limits and biases that the action has."""

from typing import Any

import numpy as np

from slicecosim.agents.lookahead import LookaheadAgent
from slicecosim.agents.protocol import Agent, Array, Info, Task
from slicecosim.agents.tuned_rule import Parameter, TunedRule
from slicecosim.scenarios.qos.baselines import UnslicedAgent
from slicecosim.scenarios.qos.splits import SplitEncoder


class SliceRule(TunedRule):
    """Guarantees nothing, and so leaves each slot to `slice_scheduler`."""

    def __init__(self, task: Task, parameters: dict[str, Parameter] | None = None) -> None:
        self._encoder = SplitEncoder(task)
        parameters = dict(parameters or {})
        if self._encoder.can_limit:
            parameters["limit"] = Parameter(1, 0.1, 1.2, len(task.slice_names))
        if self._encoder.is_per_cell and "cell_bias_db" in self._encoder.controls:
            parameters["bias_per_load_db"] = Parameter(4, 0, 20)
            parameters["bias_per_backlog_db"] = Parameter(4, 0, 20)
            parameters["bias_smoothing"] = Parameter(0.2, 0.02, 0.6)
        super().__init__(task, parameters)

    def compute_splits(self, values: dict[str, Array], features: dict[str, Array]) -> Array:
        """Features and the result are by replica, cell and slice. `values` broadcast with them."""
        return np.zeros_like(features["prb_use"])

    def compute_actions(self, values: dict[str, Array], observations: Array, info: Info) -> Any:
        by_cell = observations if self._encoder.is_per_cell else observations[:, None]
        features = dict(zip(self._task.feature_names, np.moveaxis(by_cell, -1, 0), strict=True))
        values = {name: value[:, None] for name, value in values.items()}
        limits = values["limit"].clip(max=1) if "limit" in values else None
        actions = self._encoder.encode_splits(self.compute_splits(values, features), limits)
        if "bias_smoothing" in values:
            actions["cell_bias_db"] += self._balance_load(values, features, info)[..., 0]
        return actions

    def _balance_load(
        self, values: dict[str, Array], features: dict[str, Array], info: Info
    ) -> Array:
        """Mobility load balancing: a cell that is busier than its neighbours sheds UEs."""
        load = features["prb_use"].sum(axis=-1, keepdims=True)
        target = values["bias_per_load_db"] * (info["cell.neighbour_load"][..., None] - load)
        target -= values["bias_per_backlog_db"] * features["backlog"].max(axis=-1, keepdims=True)
        return self.update_average("bias_db", target, values["bias_smoothing"])


def create_scheduler_rule(task: Task) -> Agent:
    """Without a limit or a bias to tune, the agent needs no training and no checkpoint."""
    rule = SliceRule(task)
    return rule if rule.candidates.size else UnslicedAgent(task)


class NvsAgent(SliceRule):
    """Constant reservations, for `slice_scheduler=nvs`."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, {"reservation": Parameter(0.5, 0.01, 1, len(task.slice_names))})

    def compute_splits(self, values: dict[str, Array], features: dict[str, Array]) -> Array:
        weights = values["reservation"] ** 2
        splits: Array = weights / weights.sum(axis=-1, keepdims=True)
        return splits


class QueueAgent(SliceRule):
    """Each slice gets its smoothed PRB need with headroom, more for a backlog, and a margin."""

    def __init__(self, task: Task) -> None:
        slice_count = len(task.slice_names)
        parameters = {
            "headroom": Parameter(1.2, 0.5, 3, slice_count),
            "sqrt_margin": Parameter(0.2, 0, 1.5 / slice_count**0.5, slice_count),
            "backlog_gain": Parameter(0.5, 0, 3),
            "smoothing": Parameter(0.5, 0.05, 1),
        }
        super().__init__(task, parameters)

    def compute_splits(self, values: dict[str, Array], features: dict[str, Array]) -> Array:
        needs = self.update_average("prb_need", features["prb_need"], values["smoothing"])
        factors = values["headroom"] + values["backlog_gain"] * features["backlog"]
        splits: Array = (needs * factors + values["sqrt_margin"] ** 2).clip(max=1)
        return splits if self._encoder.splits is None else self._encoder.normalize_demands(splits)


class QosLookaheadAgent(LookaheadAgent):
    rule_type = QueueAgent
