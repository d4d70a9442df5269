"""Rules whose parameters are searched on tuning episodes, within a learner's step budget."""

import abc
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from slicecosim.agents.batches import count_rows
from slicecosim.agents.checkpoint import load_checkpoint, save_checkpoint
from slicecosim.agents.protocol import Array, Info, Task, Training

_GENERATION_COUNT = 5
_FINALIST_COUNT = 4


class Parameter(NamedTuple):
    default: float
    low: float
    high: float
    size: int = 1


class TunedRule(abc.ABC):
    """`candidates` has a row in the unit cube for each parameter set; they divide a batch."""

    def __init__(self, task: Task, parameters: dict[str, Parameter]) -> None:
        self._task = task
        self._parameters = parameters
        self._checkpoint_task = f"{task.settings['scenario']} with the parameters " + ", ".join(
            f"{name}[{parameter.size}]" for name, parameter in parameters.items()
        )
        defaults = [
            (default - low) / (high - low)
            for default, low, high, size in parameters.values()
            for _ in range(size)
        ]
        self.candidates: Array = np.array([defaults])
        self.memory: dict[str, Array] = {}
        """The state of the current episodes, by row. Its arrays are replaced, never edited."""

    @abc.abstractmethod
    def compute_actions(self, values: dict[str, Array], observations: Array, info: Info) -> Any:
        """`values` has each parameter, by row and element."""

    def on_episode_start(self, rows: Array) -> None:
        self.memory = {}

    def act(self, observations: Array, info: Info) -> Any:
        rows = self.candidates.repeat(count_rows(observations) // len(self.candidates), axis=0)
        return self.compute_actions(self._decode_values(rows), observations, info)

    def learn(self, training: Training) -> None:
        def score_candidates(candidates: Array, episode_count: int) -> Array:
            self.candidates = candidates
            return training.score(self, len(candidates), episode_count)

        self.candidates = search_unit_cube(self._task, self.candidates[0], score_candidates)

    def get_hyperparameters(self) -> dict[str, Any]:
        values = self._decode_values(self.candidates)
        return {name: rows[0].round(4).tolist() for name, rows in values.items()}

    def save(self, directory: Path) -> None:
        save_checkpoint(directory, self._checkpoint_task, {"parameters": self.candidates}, {})

    def load(self, directory: Path) -> None:
        self.candidates = load_checkpoint(directory, self._checkpoint_task)[0]["parameters"]

    def update_average(self, name: str, value: Array, weight: Array) -> Array:
        """Return the exponential moving average `name`, in which `value` has `weight`."""
        previous = self.memory.get(name, value)
        self.memory[name] = previous + weight * (value - previous)
        return self.memory[name]

    def _decode_values(self, rows: Array) -> dict[str, Array]:
        values, start = {}, 0
        for name, (_, low, high, size) in self._parameters.items():
            values[name] = low + (high - low) * rows[:, start : start + size]
            start += size
        return values


def count_budget_episodes(task: Task, default: int) -> int:
    """Return the number of episodes in `step_budget`, or `default` if that is not set."""
    budget: int | None = task.settings.get("step_budget")
    return budget // int(task.settings["steps"]) if budget else default


def search_unit_cube(task: Task, start: Array, score: Callable[[Array, int], Array]) -> Array:
    """Return the best point as one row. `score(points, episode_count)` is maximized.

    Optuna's TPE gets three quarters of the episodes. The rest compare `start` and its best points.
    """
    import optuna  # slow to import, and an agent without parameters does not need it

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    budget = count_budget_episodes(task, default=160)
    search_budget = budget * 3 // 4
    episode_count = max(1, round(math.sqrt(search_budget) / 5))
    batch_size = search_budget // (_GENERATION_COUNT * episode_count)
    if not batch_size or budget - search_budget < _FINALIST_COUNT:
        return start[None]
    space: Any = {
        str(index): optuna.distributions.FloatDistribution(0, 1) for index in range(len(start))
    }
    sampler = optuna.samplers.TPESampler(seed=task.seed % 2**32, n_startup_trials=batch_size)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    # The first generation surrounds `start`; in many dimensions, uniform samples are all poor.
    offsets = np.random.default_rng(task.seed).normal(0, 0.2, (batch_size, len(start)))
    offsets[0] = 0
    for point in (start + offsets).clip(0, 1):
        study.enqueue_trial(dict(zip(space, point.tolist(), strict=True)))
    points, scores = [], []
    for _ in range(_GENERATION_COUNT):
        trials = [study.ask(space) for _ in range(batch_size)]
        points += [[trial.params[name] for name in space] for trial in trials]
        scores += score(np.array(points[-batch_size:]), episode_count).tolist()
        for trial, value in zip(trials, scores[-batch_size:], strict=True):
            study.tell(trial, value)
    ranking = 1 + np.argsort(-np.array(scores[1:]), kind="stable")
    finalists = np.array(points)[[0, *ranking[: _FINALIST_COUNT - 1]]]
    best: Array = finalists[
        [score(finalists, (budget - search_budget) // _FINALIST_COUNT).argmax()]
    ]
    return best
