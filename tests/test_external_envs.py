"""Scenarios that a Gymnasium vector environment simulates."""

import contextlib

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import slicecosim
from episodes import get_mean
from slicecosim.envs.external import create_vector_env, describe_vector_env
from slicecosim.options import Options
from slicecosim.registry import Registry, use_registry
from slicecosim.runner.rollout import roll_out
from slicecosim.sb3 import Sb3VecEnv
from slicecosim.settings import Source
from slicecosim.specs import ScenarioSpec

CARTPOLE_ARGUMENTS = {
    "native": {"vectorization_mode": "vector_entry_point"},
    "async": {"vectorization_mode": "async", "vector_kwargs": {"context": "fork"}},
} | {
    mode.value: {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    for mode in AutoresetMode
}


def describe_registered_env(env_id, arguments=None, **overrides):
    def create_envs(num_envs, options):
        return gymnasium.make_vec(env_id, num_envs, **arguments or {})

    return describe_vector_env(ScenarioSpec("test", create_vector_env=create_envs), overrides)


class ConstantAgent:
    def act(self, observations, info):
        return np.zeros(len(observations), int)


def run_reference_episode(seed):
    """Return the observations of Gymnasium's single CartPole under the action 0."""
    env = gymnasium.make("CartPole-v1")
    observations, terminated = [env.reset(seed=seed)[0]], False
    while not terminated:
        observation, _, terminated, *_ = env.step(0)
        observations.append(observation)
    return observations


@pytest.mark.parametrize("kind", CARTPOLE_ARGUMENTS)
def test_each_evaluation_episode_equals_the_single_environment_with_its_seed(kind):
    scenario_info = describe_registered_env("CartPole-v1", CARTPOLE_ARGUMENTS[kind])
    seeds, steps = [4, 0, 4, 1], []
    summaries = roll_out(scenario_info, ConstantAgent(), seeds, steps.append)
    assert len({summary["metrics"]["return"] for summary in summaries}) > 1
    for row, seed in enumerate(seeds):
        expected = run_reference_episode(seed)[1:]
        actual = [step.next_observations[row] for step in steps if step.running[row]]
        np.testing.assert_allclose(actual, expected, rtol=1e-6)
        length = len(expected)
        assert summaries[row]["metrics"] == {
            "return": length,
            "reward": 1,
            "episode_length": length,
        }


@pytest.mark.parametrize("kind", CARTPOLE_ARGUMENTS)
@pytest.mark.parametrize("overrides", [{}, {"steps": 9}])
def test_ended_replica_is_reset_in_the_next_step(kind, overrides):
    scenario_info = describe_registered_env("CartPole-v1", CARTPOLE_ARGUMENTS[kind], **overrides)
    calls, lengths, ended = [], [], np.zeros(3, bool)
    with contextlib.closing(create_vector_env(scenario_info, 3, seed=1)) as envs:
        envs.reset()
        for _ in range(40):
            observations, rewards, terminated, truncated, info = envs.step(
                np.zeros(3, int), meanwhile=lambda: calls.append(None)
            )
            assert (abs(observations[ended]) <= 0.05).all()  # CartPole's initial states
            assert rewards.tolist() == (~ended).tolist() == (info["time"] > 0).tolist()
            assert (abs(observations[terminated, 2]) > 0.2).all()  # its terminal angle
            assert (truncated == (info["time"] == overrides.get("steps", -1))).all()
            ended = terminated | truncated
            lengths += [
                info["summary"][row]["metrics"]["episode_length"] for row in ended.nonzero()[0]
            ]
    assert len(calls) == 40
    assert len(lengths) >= 9
    assert 8 <= min(lengths) <= max(lengths) <= overrides.get("steps", 11)


@pytest.mark.parametrize("kind", ["native", "SameStep"])
def test_sb3_gets_the_terminal_observation_and_the_next_initial_one(kind):
    scenario_info = describe_registered_env("CartPole-v1", CARTPOLE_ARGUMENTS[kind])
    expected = run_reference_episode(4)
    with contextlib.closing(Sb3VecEnv(create_vector_env(scenario_info, 2, seed=4))) as envs:
        envs.reset()
        for _ in expected[1:]:
            observations, _, ended, infos = envs.step(np.zeros(2, int))
    assert ended[0]
    np.testing.assert_allclose(infos[0]["terminal_observation"], expected[-1], rtol=1e-6)
    assert (abs(observations[0]) <= 0.05).all()


def test_dqn_learns_a_registered_environment(run):
    with use_registry(Registry()):
        slicecosim.register_scenario(
            "cartpole", create_vector_env=lambda count, _: gymnasium.make_vec("CartPole-v1", count)
        )
        summary = run("scenario=cartpole dqn.train_steps=3000 steps=200")
    assert get_mean(summary, "dqn", "return") > 3 * get_mean(summary, "random", "return")


def test_action_mask_and_other_info_entries_reach_the_agent():
    (env_id,) = (name for name in gymnasium.registry if name.startswith("Taxi"))
    scenario_info, reference = describe_registered_env(env_id, steps=5), gymnasium.make(env_id)
    assert scenario_info.masked
    with contextlib.closing(create_vector_env(scenario_info, 2)) as envs:
        info = envs.reset(seed=[3, 8])[1]
    expected = reference.reset(seed=8)[1]
    assert info["action_mask"][1].tolist() == expected["action_mask"].tolist()
    assert info["prob"][1] == expected["prob"]


def test_tuple_observation_is_flattened():
    scenario_info, reference = (
        describe_registered_env("Blackjack-v1"),
        gymnasium.make("Blackjack-v1"),
    )
    with contextlib.closing(create_vector_env(scenario_info, 2, seed=5)) as envs:
        observation = envs.reset()[0][1]
    assert observation in scenario_info.observation_space
    expected = spaces.flatten(reference.observation_space, reference.reset(seed=6)[0])
    assert observation.tolist() == expected.tolist()


class RewardOptions(Options):
    reward: float
    """Of each step"""
    scale: float = 1
    """Factor of the reward"""


class DictEnv(gymnasium.Env):
    observation_space = action_space = spaces.Dict(
        level=spaces.Box(0, 1, (2,), np.float64), choice=spaces.Discrete(3)
    )

    def __init__(self, options):
        self._options = options

    def reset(self, *, seed=None, options=None):
        return {"level": np.zeros(2), "choice": 0}, {}

    def step(self, action):
        return action, self._options.reward / self._options.scale, False, False, {}


DICT_SPEC = ScenarioSpec(
    "echo",
    create_vector_env=lambda count, options: SyncVectorEnv([lambda: DictEnv(options)] * count),
    options=RewardOptions,
)


def test_options_and_dict_spaces_reach_the_environment():
    scenario_info = describe_vector_env(DICT_SPEC, {"reward": "2"}).with_settings({"steps": 1})
    assert scenario_info.values == {"reward": 2, "scale": 1, "steps": 1}
    sources = [setting.source for setting in scenario_info.settings.values()]
    assert sources == [Source.OVERRIDE, Source.DEFAULT, Source.OVERRIDE]
    with contextlib.closing(create_vector_env(scenario_info, 2)) as envs:
        envs.reset()
        observations, rewards, _, truncated, _ = envs.step(
            {"level": [[0.5, 2], [0, 0.25]], "choice": [2, 1]}
        )
        assert observations in envs.observation_space
    np.testing.assert_equal(observations, {"level": [[0.5, 1], [0, 0.25]], "choice": [2, 1]})
    assert (rewards.tolist(), truncated.tolist()) == ([2, 2], [True, True])


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({}, "scenario=echo: needs reward="),
        ({"reward": 1, "scael": 2}, "did you mean 'scale'"),
        ({"reward": 1, "steps": 0}, "steps=0: must"),
        ({"reward": 1, "scale": 0}, r"scenario=echo: ZeroDivisionError.*test_external_envs.py"),
        ({"reward": 1e308, "scale": 1e-9}, "reward is NaN or infinite at step 1"),
    ],
)
def test_invalid_setting_or_failing_environment_names_the_cause(overrides, cause):
    with pytest.raises(slicecosim.Error, match=cause):  # noqa: PT012
        scenario_info = describe_vector_env(DICT_SPEC, overrides)
        with contextlib.closing(create_vector_env(scenario_info, 1)) as envs:
            envs.reset()
            envs.step(envs.action_space.sample())


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "not a Gymnasium VectorEnv"),
        (lambda: gymnasium.make_vec("CartPole-v1", 2), "returned 2 replicas for num_envs=1"),
    ],
)
def test_factory_with_a_wrong_result_is_rejected(env, cause):
    with pytest.raises(slicecosim.InputError, match=cause):
        describe_vector_env(ScenarioSpec("test", create_vector_env=lambda *_: env()), {})
