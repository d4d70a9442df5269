"""Rule-based agents that adjust the tenants' PRB ratios in `crossslice`."""

import numpy as np

from slicecosim.agents.lookahead import LookaheadAgent
from slicecosim.agents.protocol import Array, Info, Task
from slicecosim.agents.tuned_rule import Parameter, TunedRule


class StaticAgent:
    """Keeps every ratio at the tenant's guarantee."""

    def __init__(self, task: Task) -> None:
        self._changes = task.constants["changes"]

    def act(self, observations: Array, info: Info) -> Array:
        return self._select_nearest_actions(np.zeros(observations.shape[:-1]))

    def _select_nearest_actions(self, requested_changes: Array) -> Array:
        actions: Array = np.abs(requested_changes[..., None] - self._changes).argmin(axis=-1)
        return actions.reshape(len(requested_changes), -1)


class ProportionalAgent(StaticAgent):
    """Moves each ratio towards the PRB demand of the previous period."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._feature_indices = {name: index for index, name in enumerate(task.feature_names)}
        self._load_keys = [f"load.{tenant}" for tenant in task.slice_names]

    def act(self, observations: Array, info: Info) -> Array:
        ratios, demands = self._get_ratios_and_demands(observations, info)
        return self._select_nearest_actions(demands - ratios)

    def _get_ratios_and_demands(self, observations: Array, info: Info) -> tuple[Array, Array]:
        """Return fractions of a cell's PRBs, indexed by replica, tenant and cell."""
        ratios = observations[..., self._feature_indices["ratio"]]
        if "need" in self._feature_indices:
            return ratios, observations[..., self._feature_indices["need"]]
        # observation=paper omits the load in excess of the ratio.
        return ratios, np.transpose([info[key] for key in self._load_keys])[..., None]


class HeadroomAgent(ProportionalAgent):
    """Assigns all PRBs in proportion to demand, so that queues can drain."""

    _MIN_DEMAND = 0.02  # keeps PRBs for a tenant that was idle in the previous period

    def act(self, observations: Array, info: Info) -> Array:
        ratios, demands = self._get_ratios_and_demands(observations, info)
        weights = demands + self._MIN_DEMAND * (ratios > 0)
        targets = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        return self._select_nearest_actions(targets - ratios)


class MarginAgent(TunedRule, ProportionalAgent):
    """Moves each ratio towards its smoothed demand, with tuned headroom and margin."""

    def __init__(self, task: Task) -> None:
        ProportionalAgent.__init__(self, task)
        parameters = {
            "headroom": Parameter(1.1, 0.9, 1.6),
            "margin": Parameter(0.02, 0, 0.15),
            "smoothing": Parameter(0.3, 0.02, 1),
        }
        TunedRule.__init__(self, task, parameters)

    def compute_actions(self, values: dict[str, Array], observations: Array, info: Info) -> Array:
        ratios, demands = self._get_ratios_and_demands(observations, info)
        demands = self.update_average("demand", demands, values["smoothing"][:, None])
        targets = demands * values["headroom"][:, None] + values["margin"][:, None]
        return self._select_nearest_actions(targets - ratios)


class TenantLookaheadAgent(LookaheadAgent):
    rule_type = MarginAgent
