"""Whole episodes, for tests."""

import contextlib
import pickle

import numpy as np

import slicecosim


def select_first_allowed(info):
    return np.argmax(info["action_mask"], axis=-1)


def run_episode(scenario, policy=select_first_allowed, seed=1, **settings):
    """The `info` of every step of one episode, from the reset on."""
    with contextlib.closing(slicecosim.make(scenario, **settings)) as env:
        infos = [env.reset(seed=seed)[1]]
        while "summary" not in infos[-1]:
            infos.append(env.step(policy(infos[-1]))[-1])
    return infos


def measure_metrics(scenario, policy=select_first_allowed, seed=1, **settings):
    return run_episode(scenario, policy, seed, **settings)[-1]["summary"]["metrics"]


def get_column(infos, key):
    return np.array([info[key] for info in infos])


def get_mean(summary, agent, metric):
    return summary["agents"][agent]["metrics"][metric]["mean"]


def run_steps(env, step_count):
    env.action_space.seed(1)
    return [pickle.dumps(env.step(env.action_space.sample())) for _ in range(step_count)]


def assert_restores_exactly(env, step_count=4):
    env.reset(seed=1)
    latest = pickle.loads(run_steps(env, step_count)[-1])
    state = env.unwrapped.clone_state()
    expected = run_steps(env, step_count)
    for _ in range(2):
        np.testing.assert_equal(env.unwrapped.restore_state(state), (latest[0], latest[-1]))
        assert run_steps(env, step_count) == expected
