"""`clone_state` and `restore_state`, `reset(options=...)` and `randomize.KEY`."""

import gc
import pickle
import subprocess
import sys

import numpy as np
import psutil
import pytest

import slicecosim
from episodes import assert_restores_exactly, run_steps
from processes import assert_exited, list_process_tree

SHORT_LTE = {"fidelity": "lte", "step_ms": 20, "embb.users": 3, "urllc.users": 2, "mmtc.users": 2}
SCENARIOS = ["qos", "multitier", "crossslice", "steering", "joint"]


@pytest.mark.parametrize("fidelity", ["flow", "packet"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_steps_after_a_restore_equal_the_original(make, scenario, fidelity):
    assert_restores_exactly(make(scenario, fidelity=fidelity, steps=8))


def test_restore_at_lte_and_in_a_vector_environment(make):
    assert_restores_exactly(make("qos", **SHORT_LTE))
    assert_restores_exactly(make("qos", num_envs=5, processes=2, steps=6))


def test_restore_keeps_the_return_of_a_reward_function(make):
    assert_restores_exactly(make("qos", steps=8, reward_function=lambda info: info["prb_use"]))


@pytest.mark.parametrize("fidelity", ["flow", "packet"])
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_seed_redraws_the_future_and_keeps_the_present(make, scenario, fidelity):
    env = make(scenario, fidelity=fidelity)
    env.reset(seed=1)
    run_steps(env, 3)
    state = env.clone_state()
    presents, futures = [], []
    for seed in (None, 7, 7, 8):
        presents.append(pickle.dumps(env.restore_state(state, seed=seed)))
        futures.append(tuple(run_steps(env, 12)))
    assert len(set(presents)) == 1
    assert futures[1] == futures[2]
    assert len(set(futures)) == 3


def test_a_vector_environment_starts_all_replicas_from_one_state(make):
    env, envs = make("qos"), make("qos", num_envs=3)
    env.reset(seed=1)
    observation = env.step(5)[0]
    state = env.clone_state()
    expected = env.step(9)[0]
    env.close()
    assert np.array_equal(envs.restore_state(state)[0], [observation] * 3)
    rows = envs.step([9, 9, 0])[0]
    assert [np.array_equal(row, expected) for row in rows] == [True, True, False]
    envs.restore_state(state, seed=1)
    assert len({row.tobytes() for row in envs.step([9, 9, 9])[0]}) == 3
    assert np.array_equal(envs.reset(seed=1)[0], make("qos", num_envs=3).reset(seed=1)[0])


def test_invalid_clones_and_restores_name_the_cause(make, monkeypatch):
    env = make("qos", steps=1)
    with pytest.raises(slicecosim.StateError, match="no episode has started"):
        env.clone_state()
    env.reset()
    states = [env.clone_state()]
    with pytest.raises(slicecosim.InputError, match="differ in the action space"):
        make("qos", action="continuous").restore_state(states[0])
    gc.collect()
    monkeypatch.setattr("slicecosim.simulator.snapshot.MAX_SNAPSHOTS", 1)
    with pytest.raises(slicecosim.StateError, match="which is the limit"):
        env.clone_state()
    states.clear()
    env.restore_state(env.clone_state())
    assert env.step(0)[3]
    with pytest.raises(slicecosim.StateError, match="the episode has ended"):
        env.clone_state()


def test_a_state_exits_with_its_object_and_a_dead_one_is_reported(make):
    env = make("multitier")
    env.reset()
    before = set(list_process_tree(env.pid))
    state = env.clone_state()
    (holder,) = set(list_process_tree(env.pid)) - before
    del state

    state = env.clone_state()
    (second,) = set(list_process_tree(env.pid)) - before - {holder}
    second.kill()
    with pytest.raises(slicecosim.SimulatorError, match="held the state exited"):
        env.restore_state(state)
    assert not holder.is_running() or holder.status() == psutil.STATUS_ZOMBIE
    assert env.reset()[1]["time"] == 0


@pytest.mark.usefixtures("test_simulator")
def test_killed_python_leaves_no_state_or_restored_worker():
    code = (
        "import slicecosim; env = slicecosim.make('probe', sleep_ms=100000); env.reset();"
        "first = env.clone_state(); env.restore_state(first); second = env.clone_state();"
        "print(flush=True); env.step([0, 0])"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as python:
        python.stdout.readline()
        simulators = list_process_tree(python.pid)[1:]
        python.kill()
    assert len(simulators) == 5
    assert_exited(simulators)


def test_options_set_keys_for_one_episode(make):
    env = make("qos", fidelity="flow")

    def measure_load(env, options):
        env.reset(seed=1, options=options)
        return env.step(np.zeros(env.action_space.shape, int))[-1]["offered_mbps"]

    full = measure_load(env, None)
    assert measure_load(env, {"load": {"scale": 0.5}}) == pytest.approx(full / 2)
    assert measure_load(env, {}) == full
    envs = make("qos", num_envs=2, fidelity="flow")
    assert measure_load(envs, {"load.scale": 0.5})[0] == pytest.approx(full / 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"load.scael": 2}, "did you mean 'load.scale'"),
        ({"action": "continuous"}, "setting action changes the action space"),
        ({"action_sets": "max"}, "changes action_sets"),
        ({"load.scale": -1}, "load.scale=-1"),
    ],
)
def test_invalid_options_name_the_cause_and_keep_the_episode(make, options, cause):
    env = make("qos")
    env.reset()
    with pytest.raises(slicecosim.InputError, match=cause):
        env.reset(options=options)
    assert env.step(0)[-1]["time"] == pytest.approx(0.1)


def test_randomized_keys_are_drawn_for_each_episode_and_replica(make):
    ranges = {"load.scale": [0.2, 2], "embb.users": [10, 40]}
    envs = make("qos", num_envs=8, fidelity="flow", steps=1, randomize=ranges)
    envs.reset(seed=1)
    first, second = envs.step([0] * 8)[-1], envs.step([0] * 8)[-1]
    scales = np.append(first["randomize.load.scale"], second["randomize.load.scale"])
    assert len(set(scales)) == 16
    assert 0.2 <= scales.min() < scales.max() <= 2
    fixed = make("qos", fidelity="flow", **{key: first[f"randomize.{key}"][3] for key in ranges})
    fixed.reset(seed=4)
    assert fixed.step(0)[-1]["offered_mbps"] == first["offered_mbps"][3]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("randomize.load.scael=[1,2]", "did you mean 'load.scale'"),
        ("randomize.load.scale=[2,1]", "two numbers in increasing order"),
        ("randomize.load.scale=[-1,1]", "load.scale=-1"),
        ("randomize.embb.users=[1.5,3]", "embb.users=1.5"),
        ("randomize.action_parts=[5,10]", "changes the action space"),
        ("randomize.steps=[5,10]", "changes the timing"),
        ("randomize.action=[1,2]", "action is not a number"),
    ],
)
def test_an_invalid_range_names_the_cause(run_expecting_error, argument, cause):
    assert cause in run_expecting_error(f"scenario=qos {argument}")


def test_a_run_randomizes_training_alone_and_repeats_from_its_config(run, tmp_path):
    keys = "scenario=qos fidelity=flow agent=dqn dqn.train_steps=320 steps=5 episodes=2"
    run(keys, "plain"), run(f"{keys} randomize.load.scale=[3,4]"), run("config=out", "again")
    plain, randomized, again = (slicecosim.load(tmp_path / x) for x in ("plain", "out", "again"))
    assert randomized.episodes["offered_mbps"].equals(plain.episodes["offered_mbps"])
    assert (
        3 < randomized.training["offered_mbps"].mean() / plain.training["offered_mbps"].mean() < 4
    )
    assert again.training.equals(randomized.training)
