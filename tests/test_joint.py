from pathlib import Path

import numpy as np
import pytest

from episodes import get_mean
from slicecosim.config.resolution import resolve_config

JOINT = "scenario=joint fidelity=flow steps=1500 episodes=2"
RULE_BASED_ROLES = "roles.admission=fifo roles.slicing=headroom"


@pytest.mark.parametrize("fidelity", ["flow", "packet"])
@pytest.mark.slow
def test_each_role_affects_the_reward_and_the_revenue(run, fidelity):
    def get_means(override):
        arguments = (
            f"{JOINT} fidelity={fidelity} agent=learned {RULE_BASED_ROLES} roles.steering=oracle"
        )
        summary = run(f"{arguments} {override}", out=f"o{len(override)}")
        keys = ("revenue", "reward", "accuracy")
        return {key: get_mean(summary, "learned", key) for key in keys}

    reference = get_means("")
    admission = get_means("roles.admission=greedy")
    slicing = get_means("roles.slicing=random")
    steering = get_means("steering.oracle.error_rate=0.5")
    for key in ("revenue", "reward"):
        assert admission[key] > 1.03 * reference[key]
        assert max(slicing[key], steering[key]) < 0.9 * reference[key]
    assert reference["accuracy"] == pytest.approx(1)
    assert steering["accuracy"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
def test_composite_agents_share_trained_members_and_are_compared_with_the_baseline(run, tmp_path):
    short_training = (
        "admission.dqn.train_steps=640 slicing.dqn.train_steps=260 steering.cnn-gru.epochs=1"
    )
    trained = run(f"{JOINT} steps=200 {short_training}")
    assert len(list((tmp_path / "out/checkpoints").iterdir())) == 5
    differences = trained["agents"]["only-slicing"]["differences"]
    assert differences["accuracy"]["mean"] == 0 > differences["revenue"]["mean"]
    loaded = run(f"{JOINT} steps=200 checkpoint=out", out="loaded")
    assert loaded["agents"]["learned"]["metrics"] == trained["agents"]["learned"]["metrics"]


def test_each_role_acts_at_its_configured_period(make):
    env = make("joint", fidelity="flow", slicing_period=5, steering_period=3)
    env.reset(seed=1)
    env.action_space.seed(1)
    infos = [env.step(env.action_space.sample())[-1] for _ in range(30)]
    changes = np.flatnonzero(np.diff([info["ratio.urllc"] for info in infos]))
    assert len(changes) > 2
    assert len(set(changes % 5)) == 1
    assert {step % 3 for step, info in enumerate(infos) if info["requests"]} == {0}


def test_unknown_role_agent_is_rejected_with_the_role_key(run_expecting_error):
    assert "roles.slicing: unknown agent 'fifo'" in run_expecting_error(
        f"{JOINT} roles.slicing=fifo"
    )


def test_role_agents_are_notified_of_episode_starts(run):
    Path("listener.py").write_text(
        "class Listener:\n"
        "    def on_episode_start(self, rows):\n"
        "        with open('starts', 'a') as file:\n"
        "            print(rows.tolist(), file=file)\n"
        "    def act(self, observations, info):\n"
        "        return info['action_mask'].argmax(axis=1)\n"
    )
    run(
        f"{JOINT} steps=20 agent=learned {RULE_BASED_ROLES} roles.steering=oracle "
        "roles.admission=listener.py:Listener"
    )
    assert set(Path("starts").read_text().splitlines()) == {"[True, True]"}


@pytest.mark.parametrize(
    "overrides",
    [{}, {"steering_period": 4, "urllc.arrivals": 0.25}, {"steering_period": 50, "small.cells": 5}],
)
def test_role_scenarios_have_the_spaces_of_their_parts(overrides):
    config = resolve_config({"scenario": "joint", "fidelity": "flow", **overrides})
    for role, spec in config.scenario.roles("learned", config.values, config.training).items():
        role_info, part = resolve_config(spec.settings).evaluation, config.evaluation.parts[role]
        assert role_info.observation_space.shape == part.observation_space.shape
        assert role_info.action_space == part.action_space
        assert role_info.feature_names == part.feature_names
