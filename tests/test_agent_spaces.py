"""The general agents on spaces other than a Box observation and a Discrete action."""

import numpy as np
import pytest
import scipy.stats
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate

from episodes import get_mean
from slicecosim import InputError
from slicecosim.agents import Task
from slicecosim.agents.batches import flatten_batch
from slicecosim.agents.dqn.agent import DqnAgent
from slicecosim.agents.dqn.options import DqnOptions
from slicecosim.agents.qlearning import QLearningAgent, QLearningOptions
from slicecosim.agents.random import RandomAgent

NESTED_SPACE = spaces.Dict(
    queue=spaces.Box(0, 5, (2, 3), np.float64),
    mode=spaces.Discrete(3, start=2),
    nested=spaces.Tuple([spaces.MultiDiscrete([2, 4]), spaces.MultiBinary(2)]),
)


def create_task(observation_space, action_space, options=None):
    return Task(observation_space, action_space, {"scenario": "test"}, 1, {}, options)


def sample_batch(space, row_count):
    batched_space = batch_space(space, row_count)
    batched_space.seed(1)
    return batched_space.sample()


@pytest.mark.parametrize("space", [NESTED_SPACE, *NESTED_SPACE.values()])
def test_flatten_batch_matches_gymnasium(space):
    batch = sample_batch(space, 5)
    expected = [spaces.flatten(space, row) for row in iterate(batch_space(space, 5), batch)]
    np.testing.assert_array_equal(flatten_batch(space, batch), np.float32(expected), strict=True)


def test_random_agent_samples_a_dict_space_uniformly():
    agent = RandomAgent(create_task(NESTED_SPACE, NESTED_SPACE))
    actions = agent.act(sample_batch(NESTED_SPACE, 600), {})
    assert actions in batch_space(NESTED_SPACE, 600)
    assert scipy.stats.chisquare(np.bincount(actions["mode"] - 2, minlength=3)).pvalue > 0.01
    assert scipy.stats.kstest(actions["queue"].ravel() / 5, "uniform").pvalue > 0.01


def test_dqn_checkpoint_of_a_dict_observation_requires_the_same_subspaces(tmp_path):
    def create_agent(observation_space, **options):
        task = create_task(observation_space, spaces.Discrete(9, start=1), DqnOptions(**options))
        return DqnAgent(task)

    saved, loaded = create_agent(NESTED_SPACE, hidden=(8,)), create_agent(NESTED_SPACE)
    saved.save(tmp_path)
    loaded.load(tmp_path)
    observations = sample_batch(NESTED_SPACE, 20)
    np.testing.assert_array_equal(loaded.act(observations, {}), saved.act(observations, {}))
    assert saved.act(observations, {"action_mask": np.eye(9)[[0] * 20]}).tolist() == [1] * 20
    with pytest.raises(InputError, match="was trained for"):
        create_agent(spaces.Dict(queue=NESTED_SPACE["queue"])).load(tmp_path)


def test_qlearning_rejects_a_dict_observation():
    with pytest.raises(InputError, match="needs a Box observation"):
        QLearningAgent(create_task(NESTED_SPACE, spaces.Discrete(2), QLearningOptions()))


@pytest.mark.usefixtures("test_simulator")
def test_dqn_learns_from_a_dict_observation_and_random_acts_on_a_dict_action(run):
    summary = run(
        "scenario=dict_probe discrete_action=true agent=dqn episodes=2 dqn.gamma=0 "
        "dqn.train_steps=800 dqn.replicas=2 dqn.initial_steps=100 dqn.batch=32"
    )
    assert get_mean(summary, "dqn", "reward") == 1
    summary = run("scenario=dict_probe agent=random episodes=4 steps=200", out="random")
    # The choice is correct with probability 1/3, and the mean of |offset| is 1/2.
    assert get_mean(summary, "random", "reward") == pytest.approx(1 / 3 - 1 / 2, abs=0.06)
