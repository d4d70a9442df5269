"""Episodes under one fixed action."""

from contextlib import closing
from typing import Any

import numpy as np

import slicecosim
from slicecosim.simulator.tensors import Array


def run_episodes(
    scenario: str, action: Any, seed_count: int = 1, /, **settings: Any
) -> list[dict[str, Any]]:
    """Return the summaries of `seed_count` episodes in which every step takes `action`."""
    with closing(slicecosim.make_vec(scenario, seed_count, **settings)) as envs:
        _, info = envs.reset(seed=1)
        while "summary" not in info:
            info = envs.step(np.array([action] * seed_count))[-1]
    return list(info["summary"])


def measure_means(action: Any = 0, seed_count: int = 1, /, **settings: Any) -> dict[str, float]:
    """Return the metrics of `qos` under `action`, as means over `seed_count` episodes."""
    metrics = [
        summary["metrics"] for summary in run_episodes("qos", action, seed_count, **settings)
    ]
    return {
        key: float(np.mean([episode.get(key, np.nan) for episode in metrics])) for key in metrics[0]
    }


def encode_ratios(*slices: tuple[float, float, float]) -> Array:
    """Return the continuous action for each slice's dedicated, min and max ratio, in percent."""
    fractions = [
        (dedicated / (low or 1), low / 100, (high - low) / (100 - low or 1))
        for dedicated, low, high in slices
    ]
    return np.asarray(2 * np.array(fractions) - 1)
