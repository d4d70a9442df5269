"""Compatibility with Gymnasium, Stable-Baselines3 and TensorBoard."""

import contextlib
import pickle
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import stable_baselines3
from gymnasium.utils.env_checker import check_env
from sb3_contrib import MaskablePPO
from stable_baselines3.common import env_checker, evaluation
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import slicecosim
from episodes import get_mean
from slicecosim.simulator.describe import list_scenarios

SCENARIOS = list(list_scenarios())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_gymnasium_checker_passes_on_every_scenario_by_its_id(scenario):
    with contextlib.closing(
        gymnasium.make(f"slicecosim:slicecosim/{scenario.capitalize()}-v0")
    ) as env:
        check_env(env.unwrapped)


@pytest.mark.filterwarnings(
    "ignore:Your observation .* has an unconventional shape",
    "ignore:.*(is an image|for an image)",
)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_sb3_checker_passes_on_every_scenario(make, scenario):
    env_checker.check_env(make(scenario, steps=5))


def test_replicas_step_and_reset_like_sync_vector_env(make):
    keys = {"fidelity": "flow", "steps": 3}
    envs = make("multitier", num_envs=2, **keys)
    reference = gymnasium.vector.SyncVectorEnv([lambda: make("multitier", **keys)] * 2)
    assert envs.metadata["autoreset_mode"] == reference.metadata["autoreset_mode"]
    np.testing.assert_equal(envs.reset(seed=1)[0], reference.reset(seed=1)[0])
    for actions in np.random.default_rng(0).integers(7, size=(10, 2)):
        (*actual, actual_info), (*expected, info) = envs.step(actions), reference.step(actions)
        np.testing.assert_equal(actual, expected)
        assert actual_info.keys() == info.keys()


def test_sb3_gets_the_last_observation_and_the_next_episodes_first(make):
    single = make("multitier", fidelity="flow", steps=2)
    with contextlib.closing(
        slicecosim.sb3.make_vec("multitier", 3, fidelity="flow", steps=2)
    ) as envs:
        envs.seed(5)
        assert (envs.reset()[1] == single.reset(seed=6)[0]).all()
        for _ in range(2):
            observations, _, ended, infos = envs.step(np.full(3, 6))
            last = single.step(6)[0]
    assert ended.all()
    assert infos[1]["TimeLimit.truncated"]
    assert (infos[1]["terminal_observation"] == last).all()
    assert (observations[1] == single.reset()[0]).all()


def test_maskable_ppo_takes_only_allowed_actions():
    def assert_actions_applied(variables, _):
        assert (envs.info.get("action", variables["actions"]) == variables["actions"]).all()
        return True

    with contextlib.closing(
        slicecosim.sb3.make_vec("multitier", 8, fidelity="flow", steps=30)
    ) as envs:
        model = MaskablePPO("MlpPolicy", envs, n_steps=32, n_epochs=1, seed=1).learn(
            256, assert_actions_applied
        )
        assert (
            evaluation.evaluate_policy(model, envs, 8, return_episode_rewards=True)[1] == [30] * 8
        )


@pytest.mark.slow
def test_unmodified_ppo_learns_qos_from_the_command_line(run):
    summary = run(
        "scenario=qos agent=sb3:PPO,random steps=100 episodes=24 sb3.train_steps=12000 "
        "agent.n_steps=128 agent.gamma=0.5"
    )
    assert summary["agents"]["sb3:PPO"]["differences"]["sla_cost"]["high"] < 0


@pytest.mark.parametrize(
    ("algorithm", "action"),
    [("SAC", "continuous"), ("DQN", "discrete"), ("MaskablePPO", "discrete")],
)
def test_other_sb3_algorithms_train_and_load_without_a_pickle(run, tmp_path, algorithm, action):
    arguments = (
        f"scenario=qos fidelity=flow steps=5 episodes=1 action={action} agent=sb3:{algorithm}"
    )
    trained = run(f"{arguments} sb3.train_steps=200 sb3.replicas=1")
    loaded = run(f"{arguments} checkpoint=out", out="loaded")
    assert get_mean(loaded, f"sb3:{algorithm}", "reward") == get_mean(
        trained, f"sb3:{algorithm}", "reward"
    )
    suffixes = [path.suffix for path in tmp_path.glob("out/checkpoints/*/*")]
    assert sorted(suffixes) == [".json", ".safetensors"]


def test_incompatible_sb3_algorithm_is_rejected(run_expecting_error):
    assert "agent=sb3:SAC" in run_expecting_error("scenario=multitier agent=sb3:SAC")
    assert "did you mean 'ppo'" in run_expecting_error("scenario=multitier agent=sb3:PP0")


def test_environments_survive_pickling_and_subprocess_workers(make):
    env = make("multitier", fidelity="flow", preset="congested")
    expected = env.reset(seed=4)[0]
    with contextlib.closing(pickle.loads(pickle.dumps(env))) as copy:
        assert (copy.reset(seed=4)[0] == expected).all()
    factories = [lambda: slicecosim.make("multitier", fidelity="flow", preset="congested")] * 2
    for context in ("fork", "spawn"):
        with contextlib.closing(
            gymnasium.vector.AsyncVectorEnv(factories, context=context)
        ) as envs:
            assert (envs.reset(seed=3)[0][1] == expected).all()
    with contextlib.closing(
        stable_baselines3.common.vec_env.SubprocVecEnv(factories, "fork")
    ) as envs:
        envs.seed(4)
        assert (envs.reset()[0] == expected).all()
    assert env.step(6)[-1]["time"] == 0.01


def test_render_shows_each_slice(make):
    text, image = (make("qos", render_mode=mode) for mode in ("ansi", "rgb_array"))
    text.reset(seed=1)
    assert f"{text.step(0)[-1]['throughput_mbps.urllc']:.3f}" in text.render().splitlines()[3]
    image.reset(seed=1)
    before = image.render()
    image.step(0)
    assert (image.render() != before).any()


@pytest.mark.parametrize("replicas", [{}, {"num_envs": 2}])
def test_reward_function_replaces_the_reward(make, replicas):
    env = make("qos", reward_function=lambda info: -info["delay_ms.urllc"], **replicas)
    env.reset(seed=1)
    _, reward, _, _, info = env.step(np.zeros(env.action_space.shape, int))
    assert np.all(reward == -info["delay_ms.urllc"])
    assert np.all(reward < 0)


def test_transitions_logs_and_an_exported_policy_agree_with_the_run(run):
    run(
        "scenario=multitier fidelity=flow steps=50 agent=dqn dqn.train_steps=6400 "
        "transitions=true tensorboard=true"
    )
    rows = slicecosim.load("out").transitions.query("episode == 0")
    observations, next_observations = (
        np.stack(rows[key]) for key in ("observation", "next_observation")
    )
    assert (observations[1:] == next_observations[:-1]).all()
    assert rows["truncated"].tolist() == [False] * 49 + [True]
    assert len(EventAccumulator("out/tensorboard/dqn").Reload().Scalars("revenue")) > 40

    seed = slicecosim.runner.seeds.RunSeeds(1).get_evaluation_seeds(1)[0]
    with contextlib.closing(slicecosim.make("multitier", fidelity="flow")) as env:
        infos = [env.reset(seed=seed)[1], *(env.step(action)[-1] for action in rows["action"][:-1])]
    np.savez("inputs", observations, np.array([info["action_mask"] for info in infos], bool))
    assert slicecosim.cli.main.main(["export", "out"]) == 0
    code = (
        "import numpy, sys, torch; policy = torch.export.load('out/policy.pt2').module();"
        "print(policy(*map(torch.tensor, numpy.load('inputs.npz').values())).tolist());"
        "assert 'slicecosim' not in sys.modules"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == str(
        rows["action"].tolist()
    )
