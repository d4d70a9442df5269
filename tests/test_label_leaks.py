"""Only the oracle receives the labels of held-out requests."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

from episodes import get_mean

RECORDER = """
import numpy as np

def save_rows(path, observations):
    with open(path, "ab") as file:
        np.savetxt(file, observations[observations[..., 0] >= 0][:, 1:], fmt="%.9g")

class Recorder:
    def __init__(self, task):
        self.space, self.phase = task.action_space, "evaluation"
        with open("constants", "ab") as file:
            for key, rows in task.constants.items():
                if key != "channels":
                    np.savetxt(file, rows.reshape(-1, 10)[:, :8].astype("f4"), fmt="%.9g")

    def learn(self, training):
        envs = training.envs(2)
        save_rows("training", envs.reset()[0])
        for _ in range(20):
            save_rows("training", envs.step(np.zeros((2, *self.space.shape), int))[0])
        self.phase = "tuning"
        training.score(self, episodes=2)
        self.phase = "evaluation"

    def act(self, observations, info):
        save_rows(self.phase, observations)
        return np.zeros((len(observations), *self.space.shape), int)
"""


def test_row_index_predicts_the_class_at_chance_level(run):
    shutil.copy(Path(__file__).with_name("cases") / "agents/row_index.py", ".")
    summary = run("scenario=steering fidelity=flow steps=200 agent=row_index.py:act,oracle")
    assert get_mean(summary, "row_index.py:act", "accuracy") == pytest.approx(1 / 3, abs=0.02)
    assert get_mean(summary, "oracle", "accuracy") == pytest.approx(1)


@pytest.mark.parametrize(
    "keys",
    [
        "scenario=steering steps=20 agent=recorder.py:Recorder",
        "scenario=joint steps=400 agent=baseline roles.admission=fifo "
        "roles.steering=recorder.py:Recorder",
    ],
)
def test_training_tuning_and_constants_contain_no_evaluation_row(run, keys):
    Path("recorder.py").write_text(RECORDER)
    run(f"{keys} fidelity=flow episodes=2")
    evaluation, *others = (
        set(Path(name).read_text().splitlines())
        for name in ("evaluation", "training", "tuning", "constants")
    )
    training, tuning, constants = others
    assert min(map(len, [evaluation, *others])) > 30
    assert training | tuning <= constants
    assert evaluation.isdisjoint(constants)


def test_in_joint_the_class_is_independent_of_the_index_in_the_batch(make):
    envs = make("joint", num_envs=16, fidelity="flow", reveal_labels=True, steering_period=1)
    offset = int(envs.description.constants["observation_sizes"][:2].sum())
    envs.reset(seed=1)
    actions = np.zeros(envs.action_space.shape, int)
    batches = np.concatenate([envs.step(actions)[0][:, offset::9] for _ in range(500)])
    _, indices = np.nonzero(batches[:, :3] >= 0)
    counts = scipy.stats.contingency.crosstab(indices, batches[:, :3][batches[:, :3] >= 0]).count
    assert counts.shape == (3, 3)
    assert scipy.stats.chi2_contingency(counts).pvalue > 0.01


def test_a_run_rejects_reveal_labels(run_expecting_error):
    assert "only agent=oracle" in run_expecting_error("scenario=steering reveal_labels=true")
