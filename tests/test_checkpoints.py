"""A checkpoint's training record, and the runs that it fits."""

import json
from pathlib import Path

import pandas as pd
import pytest
import yaml

import slicecosim
from slicecosim.cli.main import main
from slicecosim.runner.training_record import RECORD_FILE

QOS = "scenario=qos fidelity=flow steps=5 episodes=1"
MULTITIER = "scenario=multitier fidelity=flow steps=20 episodes=1"
USER_LEARNER = """
import numpy as np

class Agent:
    def __init__(self, task):
        self.shape = task.action_space.shape
    def act(self, observations):
        return np.zeros((len(observations), *self.shape), int)
    def learn(self, training): pass
    def save(self, directory): pass
    def load(self, directory): pass
"""


def read_description(run_directory):
    return json.loads(Path(run_directory, "description.json").read_text())


def remove_records(run_directory):
    """As in format 1."""
    for path in Path(run_directory).glob(f"checkpoints/*/{RECORD_FILE}"):
        path.unlink()


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("agent", ["dqn", "learner.py:Agent", "sb3:A2C"])
def test_checkpoint_whose_actions_or_features_change_meaning_is_rejected(
    run, run_expecting_error, agent, has_record
):
    Path("learner.py").write_text(USER_LEARNER)
    arguments = f"{QOS} agent={agent}"
    run(f"{arguments} dqn.train_steps=16 sb3.train_steps=8")
    if not has_record:
        remove_records("out")
    arguments += " checkpoint=out"
    message = run_expecting_error(f"{arguments} action_sets=max")
    assert "action_sets=min (this run: action_sets=max)" in message
    message = run_expecting_error(f"{arguments} slices=urllc,embb,mmtc")
    assert "slices=embb,urllc,mmtc (this run: slices=urllc,embb,mmtc)" in message
    message = run_expecting_error(f"{MULTITIER} agent={agent} checkpoint=out")
    assert "scenario=qos (this run: scenario=multitier)" in message


@pytest.mark.parametrize("has_record", [True, False])
def test_another_spelling_and_evaluation_settings_are_no_difference(run, has_record):
    arguments = "scenario=crossslice fidelity=flow episodes=1 agent=dqn"
    run(f"{arguments} steps=5 dqn.train_steps=32 ratio_steps=0.01,0.1")
    if not has_record:
        remove_records("out")
    run(f"{arguments} steps=6 ratio_steps=1e-2,0.10 checkpoint=out", out="loaded")
    assert read_description("loaded")["notes"] == []


@pytest.mark.parametrize("has_record", [True, False])
def test_other_differences_are_listed_and_the_record_is_carried_along(run, capsys, has_record):
    arguments = f"{MULTITIER} agent=dqn,qlearning"
    run(f"{arguments} dqn.train_steps=64 qlearning.train_steps=64 train.iot.price=2")
    if not has_record:
        remove_records("out")
    run(f"{arguments} checkpoint=out", out="second")
    run(f"{arguments} checkpoint=second iot.price=3", out="third")
    (note,) = read_description("third")["notes"]
    assert "dqn, qlearning: trained with iot.price=2" in note
    assert "(this run: iot.price=3.0)" in note
    assert note in capsys.readouterr().err
    trained, loaded = (slicecosim.load(name).agents for name in ("out", "third"))
    assert loaded["train_seconds"].tolist() == [0, 0]
    assert loaded["hyperparameters"].equals(trained["hyperparameters"])
    assert loaded["train_steps"].fillna(-1).tolist() == [64 if has_record else -1] * 2


@pytest.mark.parametrize("has_record", [True, False])
def test_config_shows_the_checkpoints_hyperparameters_and_replays(run, has_record):
    arguments = f"{MULTITIER} agent=dqn,sb3:A2C"
    run(
        f"{arguments} dqn.train_steps=64 dqn.hidden=8 sb3.train_steps=8 agent.gamma=0.5 "
        'agent.policy_kwargs={"net_arch":[4]}'
    )
    if not has_record:
        remove_records("out")
    run(f"{arguments} checkpoint=out agent.n_steps=7", out="loaded")
    config = yaml.safe_load(Path("loaded/config.yaml").read_text())
    settings = read_description("loaded")["settings"]
    expected = {"dqn.train_steps": 64, "dqn.hidden": [8], "sb3.train_steps": 8, "agent.gamma": 0.5}
    assert {key: config[key] for key in expected} == expected
    assert {key: settings[key]["value"] for key in expected} == expected
    assert "agent.n_steps" not in config
    assert main(["replay", "loaded"]) == 0


def test_members_of_a_team_show_their_checkpoints_hyperparameters(run):
    arguments = "scenario=joint fidelity=flow steps=8 episodes=1 agent=baseline roles.admission=dqn"
    run(f"{arguments} admission.dqn.train_steps=64")
    remove_records("out")
    run(f"{arguments} checkpoint=out", out="loaded")
    description = read_description("loaded")
    assert description["settings"]["admission.dqn.train_steps"]["value"] == 64
    assert "training settings are not recorded" in description["notes"][-1]


def test_users_checkpoint_is_rejected_for_other_columns(run, run_expecting_error):
    Path("learner.py").write_text(USER_LEARNER)
    table = pd.DataFrame({"delay": [50, 10] * 20, "loss": [10, 50] * 20, "slice": ["a", "b"] * 20})
    table.to_csv("first.csv", index=False)
    table[["loss", "delay", "slice"]].to_csv("swapped.csv", index=False)
    arguments = "scenario=steering fidelity=flow steps=5 episodes=1 agent=learner.py:Agent"
    run(f"{arguments} data=first.csv")
    message = run_expecting_error(f"{arguments} data=swapped.csv checkpoint=out")
    assert "the columns delay, loss (this run: the columns loss, delay)" in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{", "Invalid JSON"), ('{"format": 2}', "format: "), ('{"settings": 1}', "settings: ")],
)
def test_damaged_or_newer_record_is_rejected(run, run_expecting_error, content, cause):
    run(f"{MULTITIER} agent=qlearning qlearning.train_steps=64")
    Path("out/checkpoints/qlearning", RECORD_FILE).write_text(content)
    message = run_expecting_error(f"{MULTITIER} agent=qlearning checkpoint=out")
    assert f"{RECORD_FILE}: not a readable training record ({cause}" in message
