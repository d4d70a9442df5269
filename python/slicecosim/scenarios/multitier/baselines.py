"""Rule-based slice admission. Queue state comes from `info`, so any `observation` works."""

from pathlib import Path

import numpy as np

from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.choices import select_masked_argmax
from slicecosim.agents.lookahead import LookaheadAgent
from slicecosim.agents.protocol import Array, Info, Task, Training
from slicecosim.agents.tuned_rule import Parameter, TunedRule, count_budget_episodes

_WAIT_ACTION = "wait"
_MAX_HEAD_NEED = 0.15  # a head with a very poor channel would otherwise block its queue forever
_MACRO_POOL = 0  # in the constants `action_pools` and `pool_capacities`


def _insert_wait_value(task: Task, admission_values: Array, wait_value: float) -> Array:
    """Extend an array with an element for each admitting action to all actions."""
    return np.insert(admission_values, task.action_names.index(_WAIT_ACTION), wait_value)


class FifoAgent:
    """Admits the oldest head-of-line request that fits."""

    def __init__(self, task: Task) -> None:
        self._age_keys = [
            None if name == _WAIT_ACTION else f"head_age.{name}" for name in task.action_names
        ]

    def act(self, observations: Array, info: Info) -> Array:
        wait_ages = np.full(len(observations), -1)
        ages = [info[key] if key else wait_ages for key in self._age_keys]
        return select_masked_argmax(np.array(ages).T, info["action_mask"])


class GreedyAgent:
    """Admits the head-of-line request with the highest revenue per step that fits."""

    def __init__(self, task: Task) -> None:
        self._revenues = _insert_wait_value(task, task.constants["action_revenues"], 0)

    def act(self, observations: Array, info: Info) -> Array:
        return select_masked_argmax(self._revenues, info["action_mask"])


class TrunkAgent(GreedyAgent):
    """Trunk reservation: greedy, but the macro cell's lowest-priced service must leave a reserve.

    Training selects the reserve by a grid search on the tuning episodes.
    """

    _RESERVE_FRACTIONS = (0, *np.geomspace(1 / 96, 1, 15))

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._task = task
        services, loads = task.constants["action_services"], task.constants["action_loads"]
        unit_prices = task.constants["action_revenues"] / loads
        macro_prices = np.where(task.constants["action_pools"] == _MACRO_POOL, unit_prices, np.inf)
        # One action for each service, so that rounding errors cannot decide a tie.
        service_ids, first_actions = np.unique(services, return_index=True)
        restricted_service = service_ids[macro_prices[first_actions].argmin()]
        restricted_loads = np.where(services == restricted_service, loads, -np.inf)
        self._restricted_loads = _insert_wait_value(task, restricted_loads, -np.inf)
        self._reserve = np.zeros(1)

    def act(self, observations: Array, info: Info) -> Array:
        unreserved = info["free_capacity.macro"] - self._reserve + 1e-4  # KPIs are float32
        mask = info["action_mask"] & (self._restricted_loads <= unreserved[:, None])
        return select_masked_argmax(self._revenues, mask)

    def learn(self, training: Training) -> None:
        capacity = self._task.constants["pool_capacities"][_MACRO_POOL]
        reserves = np.array(self._RESERVE_FRACTIONS) * capacity
        episode_count = max(1, count_budget_episodes(self._task, default=256) // len(reserves))
        self._reserve = reserves.repeat(episode_count)
        scores = training.score(self, len(reserves), episode_count)
        self._reserve = reserves[[scores.argmax()]]

    def save(self, directory: Path) -> None:
        save_checkpoint(directory, self._task, {"reserve": self._reserve}, {})

    def load(self, directory: Path) -> None:
        self._reserve = load_checkpoint(directory, self._task)[0]["reserve"]


class MeasuredAgent(TunedRule):
    """Measurement-based admission: greedy, among the requests that keep two loads within limits.

    One is the pool's PRB load with the request, from measured use and from the users' channels.
    The other is its nominal load, whose limit is the tuned overbooking. Limits are per service.
    """

    def __init__(self, task: Task) -> None:
        service_count = len(task.slice_names)
        parameters = {
            "prb_limit": Parameter(0.9, 0, 1.3, service_count),
            "nominal_limit": Parameter(1, 0.4, 1.1, service_count),  # of the overbooked capacity
            "measurement_weight": Parameter(0.5, 0, 1),
        }
        super().__init__(task, parameters)
        self._revenues = _insert_wait_value(task, task.constants["action_revenues"], 0)
        self._services = task.constants["action_services"].astype(int)
        pools = task.constants["action_pools"].astype(int)
        service_pools = pools[np.unique(self._services, return_index=True)[1]]
        self._shares_pool = service_pools[:, None] == pools  # by service and queue
        self._nominal_loads = (
            task.constants["action_loads"] / task.constants["pool_capacities"][pools]
        )
        queues = [name for name in task.action_names if name != _WAIT_ACTION]
        self._columns = {
            feature: [task.feature_names.index(f"{feature}.{name}") for name in names]
            for feature, names in {
                "prb_use": task.slice_names,
                "prb_need": task.slice_names,
                "head_prb_need": queues,
                "occupancy": queues,
            }.items()
        }

    def compute_actions(self, values: dict[str, Array], observations: Array, info: Info) -> Array:
        features = {name: observations[:, columns] for name, columns in self._columns.items()}
        weight = values["measurement_weight"]
        loads = weight * features["prb_use"] + (1 - weight) * features["prb_need"]
        prb_loads = loads @ self._shares_pool + features["head_prb_need"].clip(max=_MAX_HEAD_NEED)
        nominal_loads = (
            features["occupancy"] @ self._shares_pool[self._services] + self._nominal_loads
        )
        fits = prb_loads <= values["prb_limit"][:, self._services]
        fits &= nominal_loads <= values["nominal_limit"][:, self._services]
        is_allowed = np.insert(fits, self._task.action_names.index(_WAIT_ACTION), True, axis=1)
        return select_masked_argmax(self._revenues, info["action_mask"] & is_allowed)


class AdmissionLookaheadAgent(LookaheadAgent):
    rule_type = MeasuredAgent
