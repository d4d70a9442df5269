"""`training.log`, `on_episode_start` and `info["episode_start"]`."""

import contextlib
import json
from pathlib import Path

import numpy as np
import pytest

import slicecosim
from slicecosim.config.objective import Objective
from slicecosim.runner.progress import NullProgress
from slicecosim.runner.seeds import RunSeeds
from slicecosim.runner.training import TrainingContext
from slicecosim.simulator.describe import describe_scenario

HOOKED_LEARNER = """
import numpy as np

class Learner:
    def on_episode_start(self, rows):
        self.step_count = 0
        with open("starts", "a") as file:
            print(rows.tolist(), file=file)

    def act(self, observations, info):
        assert (info["time"] == 0).all() == (self.step_count == 0)
        self.step_count += 1
        return np.full(len(observations), 6)

    def learn(self, training):
        training.score(self, episodes=3)
        for loss in (3, 2, 1):
            training.log({"loss": loss})
        training.validated(0.5)
"""


@pytest.fixture
def create_training(tmp_path):
    scenario_info = describe_scenario("multitier", {"fidelity": "flow", "steps": 1000})
    with contextlib.ExitStack() as stack:

        def create_training(**settings):
            training = TrainingContext(
                scenario_info.with_settings(settings),
                RunSeeds(1),
                Objective("reward", lower_is_better=False),
                NullProgress(),
                "test",
                tmp_path,
            )
            return stack.enter_context(contextlib.closing(training))

        yield create_training


def step_and_log(training, steps):
    envs = training.envs(2, 2 * 500)
    envs.reset()
    for step in steps:
        envs.step([6, 6])
        training.log({"index": step} | ({"late": 1} if step >= 400 else {}))


def test_logged_values_are_averaged_over_the_curves_windows_across_a_resumption(create_training):
    interrupted, resumed, reports = create_training(), create_training(), []
    interrupted.observer = lambda count, values: reports.append((count, values["learner.index"]))
    step_and_log(interrupted, range(250))
    resumed.set_state(interrupted.get_state())
    step_and_log(resumed, range(250, 500))
    curve = resumed.compute_curve()
    assert curve["transitions"].tolist() == list(range(8, 1001, 8))
    np.testing.assert_equal(curve["learner.index"], np.arange(500).reshape(-1, 4).mean(axis=1))
    np.testing.assert_equal(curve["learner.late"], [np.nan] * 100 + [1] * 25)
    assert reports[1] == (40, np.mean(range(9, 19)))


@pytest.mark.parametrize("values", [{"loss": "high"}, {"loss": [1, 2]}, {1: 1}, 0.5])
def test_log_rejects_anything_but_numbers_by_name(create_training, values):
    with pytest.raises(slicecosim.InputError, match="expected numbers by name"):
        create_training().log(values)


def test_training_info_marks_each_episodes_first_observation(create_training):
    envs = create_training(steps=2).envs(2)
    infos = [envs.reset()[1], *(envs.step([6, 6])[-1] for _ in range(4))]
    expected = [[is_first] * 2 for is_first in (True, False, False, True, False)]
    assert [info["episode_start"].tolist() for info in infos] == expected


def test_run_calls_on_episode_start_and_stores_logs_by_call(run):
    Path("hooked.py").write_text(HOOKED_LEARNER)
    run("scenario=multitier fidelity=flow steps=5 episodes=2 agent=hooked.py:Learner")
    assert Path("starts").read_text().splitlines() == [str([True] * 3), str([True] * 2)]
    table = slicecosim.load("out").training
    assert table[["log_calls", "learner.loss"]].to_numpy().tolist() == [[1, 3], [2, 2], [3, 1]]
    assert table["validation"].dropna().tolist() == [0.5]


def test_sb3_infos_have_each_replicas_kpis(make):
    env = make("multitier", fidelity="flow", steps=2)
    env.reset(seed=6)
    with contextlib.closing(
        slicecosim.sb3.make_vec("multitier", 2, seed=5, fidelity="flow", steps=2)
    ) as envs:
        envs.reset()
        infos = [envs.step(np.zeros(2, int))[-1][1] for _ in range(2)]
    assert infos[0].get("episode") is None
    assert json.dumps(infos[0].copy()) == json.dumps(infos[0] | {})
    for info in infos:
        expected = env.step(0)[-1]
        names = env.description.kpi_names
        np.testing.assert_equal(list(map(info.get, names)), list(map(expected.get, names)))
