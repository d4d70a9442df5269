"""Timing utilities that compare a measurement with its baseline."""

import statistics
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

import slicecosim


class Row(NamedTuple):
    case: str
    value: float
    unit: str
    baseline: float
    baseline_name: str


def measure_rate(work: Callable[[], object], seconds: float = 0.4) -> float:
    """Return the calls of `work` per second."""
    call_count, start_time = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start_time) < seconds:
        work()
        call_count += 1
    return call_count / elapsed


def measure_duration(work: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    work()
    return time.perf_counter() - start_time


def measure_interleaved(*measures: Callable[[], float], repeats: int = 5) -> list[float]:
    """Return each measure's median. They are interleaved, so that noise affects them equally."""
    samples = [[measure() for measure in measures] for _ in range(repeats)]
    return [statistics.median(values) for values in zip(*samples, strict=True)]


def create_stepper(env: Any) -> Callable[[], object]:
    """Return a function that steps a non-terminating environment with presampled actions."""
    env.reset(seed=1)
    env.action_space.seed(1)
    actions = [env.action_space.sample() for _ in range(97)]
    step_count = 0

    def step() -> None:
        nonlocal step_count
        step_count += 1
        env.step(actions[step_count % len(actions)])

    return step


def measure_episode_seconds(scenario: str, replicas: int = 1, **settings: Any) -> float:
    """Return the duration of a reset and a full episode with the action 0."""
    with closing(slicecosim.make_vec(scenario, replicas, **settings)) as envs:
        action = np.zeros(envs.action_space.shape or (), int)
        envs.reset(seed=0)

        def run_episode() -> None:
            info = envs.reset(seed=1)[1]
            while "summary" not in info:
                info = envs.step(action)[-1]

        return measure_duration(run_episode)
