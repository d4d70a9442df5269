"""The cost of optional features, compared with the same environment without them."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import slicecosim
from benchmarks.timing import Row, measure_interleaved, measure_rate

_NETWORK: dict[str, Any] = {
    "macro.cells": 21,
    "embb.users": 160,
    "urllc.users": 25,
    "mmtc.users": 25,
    "steps": 10**8,
}
_CONTROL = {"control": "cell", "measurements": "cell,ue"}
_FUNCTIONS = {
    "reward_function": lambda info: -info["prb_use"],
    "observation_function": lambda observation, info: observation[..., 0],
    "action_function": lambda action, info: action,
}
_FEATURES: dict[str, dict[str, Any]] = {
    "measurements and per-cell control": _CONTROL,
    "three user functions": _FUNCTIONS,
    "traces": {"trace": "packets,slots"},
    "4 sub-bands": {"radio.subbands": 4},
}


def measure_rows() -> Iterator[Row]:
    makers: dict[str, Callable[..., Any]] = {
        "Env": slicecosim.make,
        "VectorEnv of 4": functools.partial(slicecosim.make_vec, num_envs=4),
    }
    for size, network in (("1 cell", {"steps": 10**8}), ("21 cells", _NETWORK)):
        for feature, settings in _FEATURES.items():
            for interface, make in makers.items():
                envs = make("qos", **network, **settings), make("qos", **network)
                yield _compare_steps(f"{interface}, {size}: {feature}", *envs)
    envs = (
        slicecosim.make_parallel("qos", **_NETWORK, **_CONTROL),
        slicecosim.make("qos", **_NETWORK),
    )
    yield _compare_steps("PettingZoo, 21 cells: measurements and per-cell control", *envs)
    for size, network in (("1 cell", {"steps": 10**8}), ("21 cells", _NETWORK)):
        yield _compare_snapshots(f"{size}: clone and restore after 1,000 steps", network)


def _compare_steps(case: str, *envs: Any) -> Row:
    def measure_step_ms(env: Any) -> float:
        env.reset(seed=1)
        agents = getattr(env, "agents", None)
        action = dict.fromkeys(agents, 0) if agents else np.zeros(env.action_space.shape, int)
        return 1000 / 30 / measure_rate(lambda: [env.step(action) for _ in range(30)], 1e-3)

    with contextlib.closing(envs[0]), contextlib.closing(envs[1]):
        step_ms, baseline_ms = measure_interleaved(
            *(functools.partial(measure_step_ms, env) for env in envs), repeats=9
        )
    return Row(case, step_ms, "ms a step", baseline_ms, "without")


def _compare_snapshots(case: str, settings: dict[str, Any]) -> Row:
    with (
        contextlib.closing(slicecosim.make("qos", **settings)) as env,
        contextlib.closing(slicecosim.make("qos", **settings)) as baseline,
    ):
        env.reset(seed=1)
        for _ in range(1000):
            env.step(0)
        state = env.clone_state()

        def measure_snapshot_rate() -> float:
            return measure_rate(lambda: (env.clone_state(), env.restore_state(state)))

        rate, reset_rate = measure_interleaved(
            measure_snapshot_rate, lambda: measure_rate(baseline.reset)
        )
    return Row(case, 1000 / rate, "ms", 2000 / reset_rate, "two resets")
