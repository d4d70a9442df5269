"""`reward_function`, `observation_function` and `action_function`."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import slicecosim
from episodes import get_mean
from slicecosim.cli.main import main

MDP = """
import numpy as np
from gymnasium import spaces

def reward(info):
    return -info["prb_use"]

def observe(observation, info):
    return np.stack([info["prb_use"], info["time"]], axis=-1)

def act(choice, info):
    return choice * 10

act.space = spaces.Discrete(3)
"""
FUNCTIONS = {
    "reward_function": "mdp.py:reward",
    "observation_function": "mdp.py:observe",
    "action_function": "mdp.py:act",
}
KEYS = " ".join(f"{key}={value}" for key, value in FUNCTIONS.items())
SHORT = "steps=10 episodes=2 dqn.train_steps=64"


@pytest.fixture(autouse=True)
def mdp_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mdp.py").write_text(MDP)


def test_single_and_vector_environments_apply_the_functions(make):
    native, env = make("qos", steps=2), make("qos", steps=2, **FUNCTIONS)
    envs = pickle.loads(pickle.dumps(make("qos", num_envs=2, steps=2, **FUNCTIONS)))
    check_env(env, skip_render_check=True)
    for each in (native, env, envs):
        each.reset(seed=1)
    expected = native.step(20)[-1]
    observation, reward, _, _, info = env.step(2)
    assert observation.tolist() == pytest.approx([expected["prb_use"], 0.1])
    assert (reward, info["scenario_reward"]) == (-expected["prb_use"], expected["reward"])
    assert (info["action"], info["scenario_action"]) == (2, 20)
    observations, rewards, *_ = envs.step([2, 0])
    assert (observations[0].tolist(), rewards[0]) == (observation.tolist(), reward)
    _, last_rewards, _, _, info = envs.step([0, 0])
    assert info["summary"][1]["metrics"]["return"] == pytest.approx(rewards[1] + last_rewards[1])
    assert envs.step([0, 0])[1].tolist() == [0, 0]
    with pytest.raises(slicecosim.ActionError, match="not an integer from 0 to 2"):
        envs.step([3, 0])
    envs.close()


def test_learners_see_the_mdp_and_rules_keep_their_inputs(run):
    native = run(f"scenario=qos {SHORT} agent=proportional", "native")
    summary = run(f"scenario=qos {SHORT} {KEYS} agent=dqn,random,proportional transitions=true")
    assert summary["primary_metric"] == "reward"
    for agent in summary["agents"]:
        assert get_mean(summary, agent, "reward") == pytest.approx(
            -get_mean(summary, agent, "prb_use")
        )
        assert get_mean(summary, agent, "offered_mbps") == get_mean(
            native, "proportional", "offered_mbps"
        )
    assert get_mean(summary, "proportional", "scenario_reward") == get_mean(
        native, "proportional", "reward"
    )
    results = slicecosim.load("out")
    assert set(results.steps.query("agent == 'random'")["action"]) == {0, 10, 20}
    assert set(results.transitions["action"]) == {0, 1, 2}
    assert set(results.transitions["observation"].map(len)) == {2}
    assert results.training["reward"].equals(-results.training["prb_use"])


@pytest.mark.slow
def test_a_learner_optimizes_the_reward_function():
    results = slicecosim.run(
        "multitier",
        agent="dqn,random,fifo",
        fidelity="flow",
        steps=200,
        dqn={"train_steps": 30_000, "initial_steps": 1000},
        reward_function=lambda info: -info["revenue"],
        out="out",
    )
    revenue = results.results.set_index("agent")["revenue"]
    assert revenue["dqn"] < 0.05 * revenue["fifo"]
    assert results.summary["ranking"] == ["dqn", "random", "fifo"]


@pytest.mark.parametrize(
    "keys",
    [
        "scenario=multitier qlearning.train_steps=64 dqn.train_steps=64 agent=dqn,fifo",
        "scenario=crossslice dqn.train_steps=64 agent=dqn,proportional",
        "scenario=steering agent=tree,random",
        "scenario=joint agent=baseline roles.admission=fifo",
    ],
)
def test_a_reward_function_works_in_every_scenario(run, keys):
    summary = run(f"{keys} fidelity=flow steps=6 episodes=2 reward_function=mdp.py:reward")
    for agent in summary["agents"]:
        assert get_mean(summary, agent, "reward") == pytest.approx(
            -get_mean(summary, agent, "prb_use")
        )


def test_a_stored_run_needs_its_functions_named_again(run, run_expecting_error):
    run(f"scenario=qos {SHORT} agent=dqn {KEYS}")
    assert "add reward_function=mdp.py:reward" in run_expecting_error("replay out").replace(
        "action_function=mdp.py:act", "reward_function=mdp.py:reward"
    )
    assert main(f"replay out {KEYS}".split()) == 0
    assert "observation_function=observe" in run_expecting_error("scenario=qos checkpoint=out")


@pytest.mark.slow
def test_sweep_and_tune_take_functions():
    results = slicecosim.sweep(
        "qos",
        agent="unsliced",
        steps=4,
        episodes=2,
        reward_function=[lambda info: info["prb_use"], "mdp.py:reward"],
        randomize={"load.scale": [0.5, 1]},
        workers=1,
    ).results
    assert (results["reward"] / results["prb_use"]).tolist() == pytest.approx([1, -1])
    assert main(f"tune scenario=qos agent=dqn {SHORT} {KEYS} trials=2 workers=1".split()) == 0


def return_one_row(observation, info):
    return np.zeros(3)


def fail_in_reward(info):
    return info["missing"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"reward_function": "mdp.py:rewrad"}, "did you mean 'reward'"),
        ({"reward_function": "mdp.py"}, "expected FILE.py:NAME"),
        ({"reward_function": fail_in_reward}, "reward_function: KeyError: 'missing'"),
        ({"reward_function": lambda info: np.zeros(5)}, r"returned the shape \(5,\)"),
        ({"observation_function": return_one_row}, "a row for each of the 2 replicas"),
        ({"action_function": lambda action, info: action - 1}, "the action -1 is not"),
    ],
)
def test_an_invalid_function_names_the_cause(make, settings, cause):
    def run_step():
        envs = make("qos", num_envs=2, **settings)
        envs.reset()
        envs.step([0, 0])

    with pytest.raises(slicecosim.InputError, match=cause):
        run_step()


@pytest.mark.slow
def test_the_paper_example_is_short_and_draws_bands():
    source = Path(__file__).parents[1] / "examples/paper"
    assert sum(len(path.read_text().splitlines()) for path in source.glob("*.*")) <= 60
    shutil.copytree(source, ".", dirs_exist_ok=True)
    keys = "steps=4 step_ms=20 episodes=2 dqn.train_steps=64"
    assert main(f"sweep config=paper.yaml {keys} out=out".split()) == 0
    results = slicecosim.load("out")
    assert results.results.groupby("agent")["seed"].nunique().tolist() == [5, 5, 5]
    assert "A band spans" in Path("out/report.html").read_text()
    env = slicecosim.make_parallel(config="paper.yaml")
    observations, _ = env.reset()
    assert (len(env.agents), env.action_space("cell20")) == (21, spaces.Discrete(10))
    assert observations["cell0"].shape == (10,)
    _, rewards, _, _, infos = env.step(dict.fromkeys(env.agents, 3))
    assert rewards["cell4"] == pytest.approx(-infos["cell4"]["cell.deadline_miss"] @ [1, 10, 1])
    env.close()
