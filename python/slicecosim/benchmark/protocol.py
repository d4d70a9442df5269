"""The tasks, seeds and step budgets of the benchmark."""

from dataclasses import dataclass
from typing import Literal

from slicecosim.settings import Settings

VERSION = 1
"""Increase it with any change to this module, or to a task's settings or model."""
EVALUATION_SEED = 28_541
TRAINING_SEEDS = (1, 2, 3, 4, 5)
QUICK_EPISODES = 4
QUICK_BUDGET_DIVISOR = 4

type Mode = Literal["full", "quick"]


@dataclass(frozen=True)
class BenchmarkTask:
    scenario: str
    preset: str
    metric: str
    lower_is_better: bool
    step_budget: int
    episodes: int
    rules: tuple[str, ...]
    """The built-in rules that fit. The first needs no tuning, and checks the shipped results."""
    learners: tuple[str, ...] = ("ppo", "ppo-lagrangian")

    @property
    def built_in_agents(self) -> tuple[str, ...]:
        return *self.learners, *self.rules, "lookahead"

    def create_settings(self, mode: Mode) -> Settings:
        is_quick = mode == "quick"
        return {
            "scenario": self.scenario,
            "preset": self.preset,
            "fidelity": "packet",
            "train_fidelity": "packet",
            "evaluation_seed": EVALUATION_SEED,
            "episodes": QUICK_EPISODES if is_quick else self.episodes,
            "step_budget": self.step_budget // (QUICK_BUDGET_DIVISOR if is_quick else 1),
        }


_QOS_RULES = ("unsliced", "static", "priority", "edf", "nvs", "queue")
_ALL_LEARNERS = ("dqn", "ppo", "ppo-lagrangian")
TASKS = {
    "qos": BenchmarkTask("qos", "default", "sla_cost", True, 32_000, 16, _QOS_RULES, _ALL_LEARNERS),
    "urban": BenchmarkTask("qos", "urban", "sla_cost", True, 5250, 8, _QOS_RULES),
    "factory": BenchmarkTask("qos", "factory", "sla_cost", True, 32_000, 16, _QOS_RULES),
    "dedicated": BenchmarkTask(
        "qos", "dedicated", "total_cost", True, 32_000, 16, ("proportional", "static", "queue")
    ),
    "overbooked": BenchmarkTask(
        "multitier",
        "overbooked",
        "revenue",
        False,
        80_000,
        16,
        ("greedy", "trunk", "measured"),
        _ALL_LEARNERS,
    ),
    "crossslice": BenchmarkTask(
        "crossslice",
        "delay",
        "reward",
        False,
        28_800,
        6,
        ("proportional", "headroom", "static", "margin"),
        _ALL_LEARNERS,
    ),
}
