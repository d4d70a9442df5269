"""Dict observations and actions, in `dict_probe`: the reward is (choice == target) - |offset|."""

import contextlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import slicecosim
from processes import find_free_port
from slicecosim.ns3gym import Ns3GymEnv

pytestmark = pytest.mark.usefixtures("test_simulator")

MATCHING_AGENT = """
import numpy as np

class Matcher:
    def act(self, observations, info):
        offsets = np.where(observations["target"] == 0, 3.0, 0.25)
        return {"offset": offsets[:, None], "choice": observations["target"]}
"""


def test_gymnasium_checker_passes(make):
    check_env(make("dict_probe"))


def test_replica_equals_the_single_environment(make):
    env, envs = make("dict_probe"), make("dict_probe", num_envs=3, processes=2)
    observation, observations = env.reset(seed=7)[0], envs.reset(seed=5)[0]
    for _ in range(5):
        assert observations in envs.observation_space
        np.testing.assert_equal({key: part[2] for key, part in observations.items()}, observation)
        action = {"choice": observation["target"], "offset": [0.25]}
        observation, reward, *_, info = env.step(action)
        np.testing.assert_equal(info["action"], action)
        actions = {"offset": np.full((3, 1), -2.0), "choice": observations["target"]}
        observations, rewards, *_, infos = envs.step(actions)
        assert (reward, rewards.tolist()) == (0.75, [0, 0, 0])
        assert infos["action"]["offset"].tolist() == [[-1]] * 3


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ([0, 0], "must be a dict with the keys choice, offset"),
        ({"choice": 0}, "must be a dict with the keys choice, offset"),
        ({"choice": 3, "offset": [0]}, "choice: the action 3 is not an integer from 0 to 2"),
        ({"choice": 0, "offset": 0}, r"offset: the action has shape \(\)"),
    ],
)
def test_invalid_action_names_the_part(make, action, cause):
    env = make("dict_probe")
    env.reset()
    with pytest.raises(slicecosim.ActionError, match=cause):
        env.step(action)


def test_run_stores_flat_transitions_and_counts_clipped_actions(run):
    Path("matcher.py").write_text(MATCHING_AGENT)
    run("scenario=dict_probe agent=matcher.py:Matcher episodes=2 transitions=true")
    tables = slicecosim.load("out")
    targets = np.stack(tables.transitions["observation"])[:, 2]
    expected = np.column_stack([targets, np.where(targets == 0, 1, 0.25)])
    np.testing.assert_equal(np.stack(tables.transitions["action"]), expected)
    clipped = (tables.transitions["reward"] == 0).groupby(tables.transitions["episode"]).mean()
    assert clipped.min() > 0
    assert tables.episodes["clipped_action_fraction"].tolist() == clipped.tolist()


@pytest.mark.parametrize(("discrete_action", "minimum"), [("true", 0.95), ("false", 0.7)])
def test_ppo_learns_to_repeat_the_target(run, discrete_action, minimum):
    run(
        f"scenario=dict_probe discrete_action={discrete_action} agent=sb3:PPO episodes=2 "
        "sb3.train_steps=2000 agent.n_steps=32 agent.gamma=0 agent.learning_rate=0.002"
    )
    assert slicecosim.load("out").episodes["reward"].mean() > minimum


def test_serve_transmits_dict_observations_and_actions(make):
    port, direct = find_free_port(), make("dict_probe", seed=3)
    keys = f"serve scenario=dict_probe seed=3 episodes=1 port={port}"
    with subprocess.Popen([sys.executable, "-m", "slicecosim", *keys.split()]) as server:
        try:
            with contextlib.closing(Ns3GymEnv(port=port, timeout=60)) as env:
                observation = env.reset()[0]
                np.testing.assert_equal(observation, direct.reset()[0])
                assert env.step({"choice": observation["target"], "offset": [0.5]})[1] == 0.5
            assert server.wait(30) == 0
        finally:
            server.kill()
