"""Two agents for `multitier`: a function, and a class that learns.

slicecosim scenario=multitier agent=examples/agents.py:longest_queue,examples/agents.py:Reserve
"""

from pathlib import Path

import numpy as np

from slicecosim.agents import Info, Task, Training


def longest_queue(observation: np.ndarray, info: Info) -> int:
    """Admit from the longest queue whose first request fits."""
    # A function has no `task.feature_names`. Each queue has 4 features, the second its length.
    lengths = np.array([*observation[1:-2:4], -1])  # the last action is `wait`
    return int(np.where(info["action_mask"], lengths, -np.inf).argmax())


class Reserve:
    """Admit the low-priced IoT requests only if the free macro capacity exceeds a tuned reserve."""

    PRIORITY_ORDER = ("wait", "iot", "embb", "urllc")

    def __init__(self, task: Task) -> None:
        services = [name.rstrip("0123456789") for name in task.action_names]  # iot1, iot2, ...
        self.is_iot = np.array(services) == "iot"
        # Within a service, later actions admit larger requests and have a higher priority.
        ranks = np.array([self.PRIORITY_ORDER.index(service) for service in services])
        self.priorities = ranks * len(services) + np.arange(len(services))
        self.reserve = np.zeros(1)

    def act(self, observations: np.ndarray, info: Info) -> np.ndarray:
        is_below_reserve = info["free_capacity.macro"] < self.reserve
        mask = (info["action_mask"] == 1) & ~np.outer(is_below_reserve, self.is_iot)
        return np.where(mask, self.priorities, -1).argmax(axis=1)

    def learn(self, training: Training) -> None:
        candidates = np.arange(0, 3, 0.5)
        self.reserve = candidates.repeat(4)
        scores = training.score(self, len(candidates), episodes=4)
        self.reserve = candidates[[scores.argmax()]]

    def save(self, directory: Path) -> None:
        np.save(directory / "reserve.npy", self.reserve)

    def load(self, directory: Path) -> None:
        self.reserve = np.load(directory / "reserve.npy")
