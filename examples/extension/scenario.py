"""The Python side of `hotspot`: a baseline, a tunable learner, a plot and a Gymnasium id.

slicecosim scenario=examples/extension
slicecosim scenario=examples/extension fidelity=fluid
slicecosim tune scenario=examples/extension agent=linear
"""

from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

import slicecosim
from slicecosim.agents import Info, Task, Training


class FollowLoad:
    """In each cell, the split that is closest to the video slice's fraction of the load."""

    def __init__(self, task: Task) -> None:
        self.load_index = task.feature_names.index("video_load")
        self.video_fractions = np.array(
            [int(name.split("/")[0]) / 100 for name in task.action_names]
        )

    def act(self, observations: np.ndarray, info: Info) -> np.ndarray:
        return self.select_splits(observations[..., self.load_index])

    def select_splits(self, fractions: np.ndarray) -> np.ndarray:
        return np.abs(fractions[..., None] - self.video_fractions).argmin(axis=-1)


class LinearOptions(slicecosim.Options):
    SEARCH: ClassVar = {"noise": (0.02, 1.0), "population": [4, 8, 16]}

    noise: float = Field(0.4, gt=0, le=10)
    """Standard deviation of the perturbations of the weights"""
    population: int = Field(12, ge=2, le=256)
    """Number of candidates in an iteration"""
    iterations: int = Field(4, ge=1, le=1000)
    """Number of iterations of the random search"""


class LinearPolicy(FollowLoad):
    """The video fraction is linear in the video load. Random search finds the two weights."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.options: LinearOptions = task.options
        self.rng = np.random.default_rng(task.seed)
        self.weights = np.zeros((1, 2))  # one row, or a row for each candidate

    def act(self, observations: np.ndarray, info: Info) -> np.ndarray:
        slopes, offsets = self.weights.T[..., None]
        return self.select_splits(
            0.5 + offsets + slopes * (observations[..., self.load_index] - 0.5)
        )

    def learn(self, training: Training) -> None:
        for _ in range(self.options.iterations):
            perturbations = self.rng.normal(0, self.options.noise, (self.options.population, 2))
            perturbations[0] = 0  # keeps the best weights so far
            self.weights = self.weights + perturbations
            rewards = training.score(self, self.options.population, episodes=1)
            self.weights = self.weights[[rewards.argmax()]]
            training.log({"best_reward": rewards.max()})

    def save(self, directory: Path) -> None:
        np.save(directory / "weights.npy", self.weights)

    def load(self, directory: Path) -> None:
        self.weights = np.load(directory / "weights.npy")


def plot_miss_distribution(results: Any) -> Any:
    from matplotlib.figure import Figure  # slow to import, and `show` does not need it

    axes = Figure(figsize=(8, 3), layout="constrained").subplots()
    for agent, steps in results.steps.groupby("agent", sort=False):
        axes.ecdf(steps["missed"], label=agent)
    axes.set(xlabel="fraction of traffic missed in a step", ylabel="CDF")
    axes.legend()
    return axes.figure


slicecosim.register_scenario(
    "hotspot",
    primary_metric="missed",
    defaults={"episodes": 4},
    charts=slicecosim.Charts(kpis=("missed",)),
    plots={"Distribution of misses": plot_miss_distribution},
    gymnasium_id="Hotspot-v0",
)
slicecosim.register_agent(
    "follow-load",
    FollowLoad,
    help="Splits in proportion to the load",
    scenario="hotspot",
    baseline=True,
)
slicecosim.register_agent(
    "linear",
    LinearPolicy,
    help="Linear policy by random search",
    options=LinearOptions,
    scenario="hotspot",
)
