"""`agent=ppo-lagrangian`: PPO under the constraint that each slice meets its SLA."""

import numpy as np
from stable_baselines3.common.running_mean_std import RunningMeanStd

from slicecosim.agents.ppo_options import LagrangianOptions
from slicecosim.agents.protocol import Array, Info, Task
from slicecosim.errors import InputError
from slicecosim.sb3.ppo import PpoAgent

_INITIAL_MULTIPLIER = 1.0  # a policy that has settled on starving a slice no longer explores
_MIN_MULTIPLIER = 1e-3


class LagrangianAgent(PpoAgent):
    """A slice's multiplier grows while its `deadline_miss` in a rollout exceeds its target.

    The penalty is the multiplier times log(1 + deadline_miss / target), since that ratio spans
    orders of magnitude.
    """

    options: LagrangianOptions

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        if "sla_targets" not in task.constants:
            raise InputError(
                "ppo-lagrangian needs the constant sla_targets, which the scenario lacks"
            )
        if task.settings["train_fidelity"] == "flow":
            raise InputError("ppo-lagrangian needs deadlines, so set train_fidelity=packet")
        self._targets = task.constants["sla_targets"]
        self._multipliers = np.full(len(self._targets), _INITIAL_MULTIPLIER)
        self._reward_statistics = RunningMeanStd()
        self._missed, self._resolved = np.zeros((2, len(self._targets)))

    def shape_rewards(self, rewards: Array, info: Info) -> Array:
        misses, counts = (
            np.stack([info[f"{kpi}.{name}"] for name in self._task.slice_names], axis=-1)
            for kpi in ("deadline_miss", "packets_resolved")
        )
        self._missed += (misses * counts).sum(axis=0)
        self._resolved += counts.sum(axis=0)
        by_row = info.get("cell.deadline_miss")
        if by_row is None or by_row.shape[1] != rewards.shape[1]:
            by_row = misses[:, None]
        self._reward_statistics.update(rewards.ravel())
        penalties = np.log1p(by_row / self._targets) @ self._multipliers
        standardized = (rewards - self._reward_statistics.mean) / np.sqrt(
            self._reward_statistics.var
        )
        shaped: Array = (standardized - penalties) / (1 + self._multipliers.sum())
        return shaped

    def finish_rollout(self) -> dict[str, float]:
        excess = self._missed / np.maximum(self._resolved * self._targets, 1e-12) - 1
        self._multipliers *= np.exp(self.options.multiplier_rate * excess.clip(-1, 1))
        self._multipliers = self._multipliers.clip(_MIN_MULTIPLIER, self.options.max_multiplier)
        self._missed[:] = self._resolved[:] = 0
        return {
            f"multiplier.{name}": multiplier
            for name, multiplier in zip(
                self._task.slice_names, self._multipliers.tolist(), strict=True
            )
        }
