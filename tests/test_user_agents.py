"""A user's agent: independent episodes, protected results, and errors that name it."""

import shutil
import sys
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slicecosim
from episodes import measure_metrics
from slicecosim.config.resolution import resolve_config
from slicecosim.runner.progress import NullProgress
from slicecosim.runner.run import Run
from slicecosim.runner.seeds import RunSeeds

CASES = Path(__file__).with_name("cases") / "agents"
FLOW = "scenario=multitier fidelity=flow"
JOINT = "scenario=joint fidelity=flow agent=baseline roles.steering=oracle"


def compute_round_robin_revenue(episode_count, **settings):
    """The reference: each evaluation episode alone, in a single environment."""

    def run_episode(seed):
        actions = (step % 6 for step in range(1, 10**6))
        return measure_metrics("multitier", lambda info: next(actions), seed, **settings)["revenue"]

    return list(map(run_episode, RunSeeds(1).get_evaluation_seeds(episode_count)))


@pytest.mark.parametrize(("episode_count", "steps"), [(1, 5000), (6, 300), (8, 300)])
def test_stateful_function_has_independent_results_per_episode(run, tmp_path, episode_count, steps):
    shutil.copy(CASES / "stateful.py", tmp_path)
    run(f"{FLOW} agent=stateful.py:act episodes={episode_count} steps={steps}")
    revenue = slicecosim.load("out").episodes["revenue"]
    assert revenue.tolist() == compute_round_robin_revenue(
        episode_count, fidelity="flow", steps=steps
    )
    assert steps < 5000 or revenue.mean() == pytest.approx(58, abs=1.5)


def test_state_does_not_carry_over_between_fidelities(run, tmp_path):
    shutil.copy(CASES / "stateful.py", tmp_path)
    run("scenario=multitier agent=stateful.py:act episodes=2 steps=50")
    revenue = slicecosim.load("out").episodes_at_train_fidelity["revenue"]
    assert revenue.tolist() == compute_round_robin_revenue(2, fidelity="flow", steps=50)


@pytest.mark.parametrize(
    ("spec", "path", "source"),
    [
        ("eager.py:act", "eager.py", "from eager_state import act"),
        ("lazy.py:act", "lazy.py", "def act(x):\n import lazy_state\n return lazy_state.act(x)"),
        ("dotted:act", "dotted.py", "from dotted_state import act"),
        (
            "namespace.main:act",
            "namespace/main.py",
            "from . import main_state\nact = main_state.act",
        ),
    ],
)
def test_imported_modules_are_copied_too(run, tmp_path, spec, path, source):
    (path := tmp_path / path).parent.mkdir(exist_ok=True)
    path.write_text(source)
    shutil.copy(CASES / "stateful.py", path.with_stem(f"{path.stem}_state"))
    run(f"{FLOW} agent={spec} episodes=3 steps=50")
    revenue = slicecosim.load("out").episodes["revenue"]
    assert revenue.tolist() == compute_round_robin_revenue(3, fidelity="flow", steps=50)


def test_function_of_an_extension_package_runs_without_a_copy(run):
    run(f"{FLOW} agent=numpy:ndim episodes=2 steps=5")
    assert slicecosim.load("out").episodes["masked_action_fraction"].notna().all()


@pytest.mark.parametrize("expression", ["random.random()", "np.random.rand()", "torch.rand(())"])
def test_global_generators_are_independent_for_each_episode(run, expression):
    Path("noisy.py").write_text(
        "import random, torch, numpy as np\n"
        f"def act(observation): return np.full((3, 3), float({expression}))"
    )

    def get_actions(episode_count):
        arguments = "scenario=qos fidelity=flow action=continuous steps=6 agent=noisy.py:act"
        run(f"{arguments} episodes={episode_count}", out=f"out{episode_count}")
        steps = slicecosim.load(f"out{episode_count}").steps.sort_values(["episode", "step"])
        return np.stack(steps["action"]).reshape(episode_count, 6, -1)[..., -1]

    two, three = get_actions(2), get_actions(3)
    np.testing.assert_array_equal(two, three[:2])
    assert len(np.unique(three)) == three.size


def test_more_episodes_than_a_batch_give_the_tables_of_one_batch(run, tmp_path):
    shutil.copy(CASES / "stateful.py", tmp_path)
    Path("batched.py").write_text(
        "class Agent:\n"
        "    step_count = 0\n"
        "    def act(self, observations):\n"
        "        self.step_count += 1\n"
        "        return [self.step_count % 6] * len(observations)\n"
    )
    run(f"{FLOW} agent=stateful.py:act,batched.py:Agent episodes=35 steps=210 transitions=true")
    frames = slicecosim.load("out")
    for table in (frames.episodes, frames.steps, frames.transitions, frames.trends):
        index = [key for key in ("episode", "step") if key in table]
        function_rows, class_rows = (
            rows.select_dtypes("number").sort_values(index, ignore_index=True)
            for _, rows in table.groupby("agent")
        )
        pd.testing.assert_frame_equal(function_rows, class_rows, rtol=1e-4)


def test_at_most_32_module_copies_are_alive(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "shared_markers", markers := weakref.WeakSet())
    Path("counting.py").write_text(
        "import pathlib, shared_markers\n"
        "def act(observation):\n"
        "    shared_markers.add(act)\n"
        "    pathlib.Path('count').write_text(str(len(shared_markers)))\n"
        "    return 6\n"
    )
    run(f"{FLOW} agent=counting.py:act episodes=96 steps=2")
    assert Path("count").read_text() == "32"
    assert len(markers) <= 32


def test_stateful_function_in_a_role_of_joint(run, tmp_path):
    shutil.copy(CASES / "stateful.py", tmp_path)
    first_episodes = []
    for count in (1, 6):
        run(f"{JOINT} roles.admission=stateful.py:act steps=100 episodes={count}", f"out{count}")
        first_episodes.append(slicecosim.load(f"out{count}").steps.query("episode == 0"))
    alone, together = (np.stack(steps["action"])[:, 0] for steps in first_episodes)
    np.testing.assert_array_equal(alone, together)
    assert set(alone) == set(range(7))


def test_editing_info_in_place_does_not_change_the_stored_steps(run, tmp_path):
    shutil.copy(CASES / "mutate_info.py", tmp_path)
    Path("constant.py").write_text("def act(observation): return 30")
    run("scenario=qos agent=mutate_info.py:InPlaceAgent,constant.py:act episodes=2")
    mutated, expected = (
        rows.select_dtypes("number").reset_index(drop=True)
        for _, rows in slicecosim.load("out").steps.groupby("agent", sort=False)
    )
    pd.testing.assert_frame_equal(mutated, expected)
    assert mutated["throughput_mbps"].mean() == pytest.approx(
        mutated["offered_mbps"].mean(), rel=0.1
    )


OVERWRITING_LEARNER = """
import numpy as np

class Plain:
    def edit(self, *arrays):
        pass

    def act(self, observations, info):
        self.edit(observations, *info.values())
        return np.ones(len(observations), int)

    def learn(self, training):
        envs = training.envs(2)
        observations, info = envs.reset()
        for _ in range(25):
            observations, *outcome, info = envs.step(self.act(observations, info))
            self.edit(*outcome)

class Overwriting(Plain):
    def edit(self, *arrays):
        for array in arrays:
            if array.dtype != object:
                array[...] = 0
                continue
            for summary in filter(None, array):
                summary["metrics"].clear()
"""


def test_overwriting_every_input_changes_no_table(run):
    Path("learners.py").write_text(OVERWRITING_LEARNER)
    run(f"{FLOW} agent=learners.py:Plain,learners.py:Overwriting steps=20 transitions=true")
    frames = slicecosim.load("out")
    for name in ("episodes", "steps", "transitions", "trends", "training"):
        plain, overwriting = (
            rows.drop(columns="agent").reset_index(drop=True)
            for _, rows in getattr(frames, name).groupby("agent")
        )
        pd.testing.assert_frame_equal(plain, overwriting, obj=name)


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("sys.exit(0)", f"{FLOW} agent=exiting.py:A"),
        ("def A(observation): sys.exit(0)", f"{FLOW} agent=exiting.py:A"),
        ("def A(observation): sys.exit(0)", f"{JOINT} roles.admission=exiting.py:A"),
        (
            "class A:\n def act(self, _): pass\n def learn(self, _): sys.exit(0)",
            f"{FLOW} agent=exiting.py:A",
        ),
    ],
    ids=["import", "act", "role", "learn"],
)
def test_sys_exit_is_an_error_that_names_the_agent(tmp_path, monkeypatch, source, keys):
    monkeypatch.chdir(tmp_path)
    Path("exiting.py").write_text(f"import sys\n{source}")
    config = resolve_config(dict(key.split("=") for key in keys.split()) | {"steps": 8})
    with pytest.raises(slicecosim.InputError, match=r"agent=exiting.py:A: called sys.exit\(0\)"):
        Run(config, NullProgress()).execute(lambda results: None)


def test_clipped_action_fraction_counts_steps_after_the_warmup(run):
    Path("clipping.py").write_text(
        "values = iter([9, 9, -1, 1, 0, 1.001, -2, 0.5, 3, 0])\n"
        "def act(observation): return [[-1, 0, 1], [-1, 0, 1], [-1, 0, next(values)]]"
    )
    arguments = "scenario=qos fidelity=flow action=continuous steps=10 warmup=0.2 episodes=2"
    run(f"{arguments} agent=clipping.py:act,random")
    episodes = slicecosim.load("out").episodes
    assert episodes["clipped_action_fraction"].tolist() == [3 / 8, 3 / 8, 0, 0]
    assert "masked_action_fraction" not in episodes


@pytest.mark.parametrize("scenario", ["multitier", "joint"])
def test_masked_action_fraction_equals_the_count_in_a_single_environment(run, make, scenario):
    keys = {"split": "held_out"} if scenario == "joint" else {}
    env = make(scenario, fidelity="flow", steps=40, warmup=0.25, **keys)
    action = np.zeros(env.action_space.shape, int)
    action.flat[0] = 4  # admit the smallest eMBB request
    info, is_masked = env.reset(seed=RunSeeds(1).get_evaluation_seeds(1)[0])[1], []
    while "summary" not in info:
        is_masked.append(not info["action_mask"][4])
        info = env.step(action)[-1]
    Path("constant.py").write_text(f"def act(observation): return {action.tolist()}")
    run(f"scenario={scenario} fidelity=flow steps=40 warmup=0.25 episodes=1 agent=constant.py:act")
    (fraction,) = slicecosim.load("out").episodes["masked_action_fraction"]
    assert 0 < fraction == np.mean(is_masked[10:]) < 1
