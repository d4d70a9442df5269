import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import slicecosim
from episodes import get_mean
from slicecosim.agents.dqn.replay_buffer import ReplayBuffer
from slicecosim.agents.optimizer import Optimizer


@pytest.mark.usefixtures("test_simulator")
@pytest.mark.parametrize(
    "variant", ["", "dqn.double=false dqn.dueling=false dqn.n_step=1 dqn.normalize_rewards=false"]
)
def test_dqn_prefers_a_large_delayed_reward_to_a_small_immediate_one(run, variant):
    summary = run(
        "scenario=corridor agent=dqn episodes=1 dqn.train_steps=1500 dqn.replicas=1 dqn.batch=64 "
        f"dqn.initial_steps=100 dqn.target_every=20 dqn.exploration=0.8 {variant}"
    )
    assert get_mean(summary, "dqn", "reward") == 5 / 4


def test_dqn_and_qlearning_outperform_random_admission(run):
    summary = run(
        "scenario=multitier fidelity=flow agent=dqn,qlearning,fifo,random steps=2000 "
        "dqn.train_steps=100000 qlearning.train_steps=100000"
    )
    revenue = {agent: get_mean(summary, agent, "revenue") for agent in summary["agents"]}
    assert revenue["dqn"] > 0.98 * revenue["fifo"] > 1.1 * revenue["random"]
    assert revenue["qlearning"] > 1.1 * revenue["random"]


def test_training_is_deterministic_and_a_checkpoint_reproduces_its_results(run):
    arguments = "scenario=multitier fidelity=flow agent=dqn,qlearning,trunk steps=200 episodes=2"
    short_training = "dqn.train_steps=20000 qlearning.train_steps=5000"
    runs = [
        run(f"{arguments} {short_training}", out="first"),
        run(f"{arguments} {short_training}", out="second"),
        run(f"{arguments} checkpoint=first", out="loaded"),
    ]
    first, second, loaded = (
        {name: agent["metrics"] for name, agent in summary["agents"].items()} for summary in runs
    )
    assert first == second == loaded
    assert all(agent["train_seconds"] == 0 for agent in runs[2]["agents"].values())


def test_incompatible_or_corrupt_checkpoint_is_rejected(run, run_expecting_error, tmp_path):
    arguments = "scenario=multitier fidelity=flow agent=dqn steps=10 dqn.train_steps=64"
    run(arguments)
    assert "was trained for" in run_expecting_error(f"{arguments} max_size=3 checkpoint=out")
    (tmp_path / "out/checkpoints/dqn/agent.safetensors").write_bytes(b"\x80\x04junk")
    assert "not a readable checkpoint" in run_expecting_error(f"{arguments} checkpoint=out")


@pytest.mark.parametrize(("terminated", "discount"), [(True, 0), (False, 0.25)])
def test_n_step_return_stops_at_episode_end_and_bootstraps_only_after_truncation(
    terminated, discount
):
    replay_buffer = ReplayBuffer(
        capacity=100, row_count=1, input_size=1, action_count=2, n_step=3, gamma=0.5
    )
    for step, reward in enumerate([1, 2, 0, 4, 8, 16, 32]):
        is_done = np.array([step == 1])
        replay_buffer.begin_step(np.array([[step]]), np.ones((1, 2), bool), np.zeros(1))
        replay_buffer.finish_step(
            np.array([reward]), is_done & terminated, is_done & (not terminated)
        )
    batch = replay_buffer.sample_batch(100, np.random.default_rng(0))
    columns = (
        batch.observations[:, 0],
        batch.returns,
        batch.discounts,
        batch.next_observations[:, 0],
    )
    assert set(zip(*columns, strict=True)) == {
        (0, 1 + 2 / 2, discount, 2),
        (1, 2, 2 * discount, 2),
        (3, 4 + 8 / 2 + 16 / 4, 0.125, 6),
    }


@given(seed=st.integers(0, 99), n_step=st.integers(1, 4), capacity=st.integers(3, 30))
def test_sampled_batch_is_independent_of_the_unfinished_step(seed, n_step, capacity):
    rng = np.random.default_rng(seed)
    replay_buffer = ReplayBuffer(
        capacity, row_count=3, input_size=1, action_count=2, n_step=n_step, gamma=0.5
    )
    for step in range(30):
        replay_buffer.begin_step(
            rng.random((3, 1)), rng.random((3, 2)) < 0.5, rng.integers(2, size=3)
        )
        concurrent_batch = (
            replay_buffer.sample_batch(20, np.random.default_rng(step))
            if len(replay_buffer)
            else None
        )
        replay_buffer.finish_step(rng.random(3), *(rng.random((2, 3)) < 0.1))
        if concurrent_batch:
            np.testing.assert_equal(
                concurrent_batch, replay_buffer.sample_batch(20, np.random.default_rng(step))
            )


def test_dqn_and_neural_classifier_log_their_metrics(run):
    run(
        "scenario=multitier fidelity=flow agent=dqn steps=200 episodes=1 dqn.train_steps=400 "
        "dqn.replicas=4 dqn.initial_steps=40 dqn.exploration=0.5 dqn.epsilon_end=0.1"
    )
    curve = slicecosim.load("out").training
    expected_epsilons = np.interp(np.arange(100), [0, 50], [1, 0.1])
    assert curve["learner.epsilon"].to_numpy() == pytest.approx(expected_epsilons)
    assert curve["learner.loss"][:10].isna().all()  # before the first update
    assert (curve["learner.loss"][20:] > 0).all()
    assert np.isfinite(curve["learner.q_value"][20:]).all()

    run(
        "scenario=steering fidelity=flow agent=cnn-gru steps=5 episodes=1 "
        "cnn-gru.epochs=3 cnn-gru.rows=500 cnn-gru.batch=32",
        out="classifier",
    )
    first_loss, *_, last_loss = slicecosim.load("classifier").training["learner.loss"]
    assert 0 < last_loss < first_loss < 1.1 * np.log(3)


def test_qlearning_features_accept_names_and_indices(run, run_expecting_error):
    arguments = "scenario=multitier fidelity=flow agent=qlearning steps=100 episodes=1"
    by_name, by_index, other = (
        run(f"{arguments} qlearning.train_steps=3000 qlearning.features={features}", f"out{index}")
        for index, features in enumerate(["free_capacity.macro,-1", "-2,25", "queue_length.iot1"])
    )
    assert by_name["agents"]["qlearning"]["metrics"] == by_index["agents"]["qlearning"]["metrics"]
    assert by_name["agents"]["qlearning"]["metrics"] != other["agents"]["qlearning"]["metrics"]
    for feature in ("26", "free_capacity"):
        message = run_expecting_error(f"{arguments} qlearning.features={feature}")
        assert f"features={feature}: expected an index from -26 to 25 or one of " in message


@pytest.mark.parametrize("max_norm", [0, 0.1])
def test_optimizer_matches_torch_adam(max_norm):
    inputs = torch.linspace(-1, 1, 12).reshape(4, 3)
    network = torch.nn.Linear(3, 2)
    reference = copy.deepcopy(network)
    optimizer = Optimizer(network, max_norm=max_norm)
    reference_optimizer = torch.optim.Adam(reference.parameters(), lr=0.01)
    for scale in (1, 10, 0.1, 5):
        optimizer.step(network(scale * inputs).square().mean(), 0.01)
        reference_optimizer.zero_grad()
        reference(scale * inputs).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(reference.parameters(), max_norm or np.inf)
        reference_optimizer.step()
    torch.testing.assert_close(network.state_dict(), reference.state_dict())
