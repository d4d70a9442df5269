import contextlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slicecosim
from episodes import get_column, run_episode

STEPS = 60
FIDELITIES = ["flow", "packet"]


def record_trace(env, seed, actions):
    """Return the observations, rewards and KPIs of each step, as bytes."""
    observation, _ = env.reset(seed=seed)
    parts = [observation.tobytes()]
    for action in actions:
        observation, reward, _, _, info = env.step(action)
        kpis = np.float32([info[name] for name in env.description.kpi_names])
        parts.append(observation.tobytes() + np.float64(reward).tobytes() + kpis.tobytes())
    return parts


def record_vector_traces(envs, seed, actions):
    observations, _ = envs.reset(seed=seed)
    traces = [[row.tobytes()] for row in observations]
    for batch in actions:
        observations, rewards, *_ = envs.step(batch)
        for trace, *values in zip(traces, observations, rewards, envs.kpis, strict=True):
            trace.append(b"".join(value.tobytes() for value in values))
    return traces


@pytest.mark.parametrize("fidelity", FIDELITIES)
def test_episode_does_not_depend_on_earlier_ones(make, fidelity):
    actions = np.random.default_rng(0).integers(7, size=STEPS)
    env = make("multitier", fidelity=fidelity)
    first = record_trace(env, 5, actions)
    other = record_trace(env, 6, actions[:17])
    assert record_trace(env, 5, actions) == first
    assert other != first[:18]


@pytest.mark.parametrize("fidelity", FIDELITIES)
@settings(max_examples=5)
@given(seed=st.integers(0, 2**40), replicas=st.integers(1, 5), processes=st.integers(1, 3))
def test_replica_equals_the_single_environment_however_replicas_are_grouped(
    fidelity, seed, replicas, processes
):
    actions = np.random.default_rng(seed).integers(7, size=(STEPS, replicas))
    with (
        contextlib.closing(slicecosim.make("multitier", fidelity=fidelity)) as env,
        contextlib.closing(
            slicecosim.make_vec("multitier", replicas, processes=processes, fidelity=fidelity)
        ) as envs,
    ):
        singles = [record_trace(env, seed + index, actions[:, index]) for index in range(replicas)]
        assert record_vector_traces(envs, seed, actions) == singles


def test_concurrent_environments_are_independent(make):
    actions = np.random.default_rng(0).integers(7, size=STEPS)
    envs = [make("multitier") for _ in range(4)]

    def record_episodes(seed):
        return [record_trace(envs[seed], seed, actions) for _ in range(3)]

    expected = list(map(record_episodes, range(4)))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(record_episodes, range(4))) == expected


def test_unseeded_reset_gives_a_new_episode_that_follows_from_the_last_seed(make):
    env = make("multitier", fidelity="flow")
    actions = [6] * STEPS
    series = [record_trace(env, seed, actions) for seed in (3, None, 3, None)]
    assert series[0] != series[1]
    assert series[:2] == series[2:]


def test_requests_are_the_same_for_every_policy_and_fidelity():
    admitting = run_episode("multitier", fidelity="packet", steps=400)
    waiting = run_episode("multitier", lambda info: 6, fidelity="flow", steps=400, queue_limit=5)
    assert get_column(waiting, "blocked").sum() > 0
    for service in ("iot", "urllc", "embb"):
        key = f"arrivals.{service}"
        assert np.array_equal(get_column(admitting, key), get_column(waiting, key))
