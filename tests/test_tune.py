from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
import yaml

from slicecosim.cli.main import main
from slicecosim.search.trial import TrialResult
from slicecosim.search.tune import sample_round

DQN = "scenario=multitier fidelity=flow steps=100 episodes=2 dqn.train_steps=3200"


@pytest.fixture(autouse=True)
def in_an_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_study(arguments, out="study", workers=1):
    assert main(["tune", *arguments.split(), f"workers={workers}", f"out={out}"]) == 0
    return pd.read_csv(f"{out}/tables/trials.csv")


def load_trials(directory="study"):
    backend = optuna.storages.journal.JournalFileBackend(f"{directory}/study.log")
    storage = optuna.storages.JournalStorage(backend)
    return optuna.load_study(study_name="tune", storage=storage).trials


@pytest.mark.slow
def test_a_study_searches_the_papers_space_prunes_and_resumes():
    arguments = "scenario=steering agent=cnn-rnn cnn-rnn.rows=300 cnn-rnn.epochs=6 cnn-rnn.width=8"
    first = run_study(f"{arguments} trials=3")
    trials = run_study(f"{arguments} trials=9")
    pd.testing.assert_frame_equal(trials[:3], first)
    assert len(trials) == 9
    assert set(trials["state"]) == {"complete", "pruned"}
    assert trials["cnn-rnn.learning_rate"].between(1e-4, 1).all()
    best = yaml.safe_load(Path("study/best.yaml").read_text())
    chosen = trials[(trials["cnn-rnn.dropout"] - best["cnn-rnn.dropout"]).abs() < 1e-9]
    assert chosen["score"].item() > trials["score"].max() - 0.002


def test_the_best_settings_of_a_dqn_run_as_they_are(run):
    trials = run_study("scenario=multitier fidelity=flow steps=100 dqn.train_steps=3000 trials=2")
    assert trials["score"].nunique() == 2
    assert list(run("config=study/best.yaml")["agents"]) == ["dqn"]


@pytest.mark.slow
def test_study_is_the_same_on_any_number_of_workers_and_when_extended(run_expecting_error):
    expected = run_study(f"{DQN} trials=11")
    run_study(f"{DQN} trials=9", "extended", workers=2)
    actual = run_study(f"{DQN} trials=11", "extended", workers=2)
    pd.testing.assert_frame_equal(actual, expected, check_exact=True)
    assert expected["dqn.learning_rate"].nunique() == 11
    assert "different experiment" in run_expecting_error(f"tune {DQN} parallel_trials=2 out=study")


@pytest.mark.parametrize("optimum", [0.2, 0.8])
def test_later_rounds_concentrate_near_the_optimum(optimum):
    space, history = {"x": optuna.distributions.FloatDistribution(0, 1)}, []
    for _ in range(10):
        history += [
            optuna.create_trial(
                params=params, distributions=space, value=-abs(params["x"] - optimum)
            )
            for params in sample_round(history, space, seed=1, trial_count=4)
        ]
    # Uniform sampling has a median distance of 0.3 from either optimum.
    assert np.median([-trial.value for trial in history[16:]]) < 0.15


def test_minimized_metric_keeps_its_sign_and_its_lowest_trial_wins(capsys):
    trials = run_study(f"{DQN} primary_metric=queue_length trials=4")
    assert trials["score"].min() > 0
    best = trials["score"].idxmin()
    assert f"queue_length; lower is better. Trial {best} is the best" in capsys.readouterr().out
    assert all(max(trial.intermediate_values.values()) <= 0 for trial in load_trials())


@pytest.mark.usefixtures("test_simulator")
@pytest.mark.slow
def test_scenario_with_termination_is_tuned_by_return_without_pruning(capsys):
    trials = run_study("scenario=corridor agent=dqn dqn.train_steps=3200 episodes=2 trials=3")
    assert "The score is return; higher is better" in capsys.readouterr().out
    assert trials["score"].max() == 5  # its reward per step is 1.25
    assert not any(trial.intermediate_values for trial in load_trials())


def test_classifier_is_tuned_by_the_primary_metric_if_one_is_set(capsys):
    arguments = "scenario=steering fidelity=flow steps=20 episodes=2 agent=cnn-rnn cnn-rnn.rows=100"
    run_study(f"{arguments} cnn-rnn.epochs=2 trials=1 primary_metric=drop_rate")
    assert "The score is drop_rate; lower is better" in capsys.readouterr().out
    assert not load_trials()[0].intermediate_values


@pytest.mark.parametrize(("score", "worse_score"), [(0.99, 0.98), (-5, -5.05), (0, -1e-4)])
def test_the_smaller_of_two_equally_good_models_wins_but_not_a_worse_one(score, worse_score):
    large, small, worse = (
        TrialResult({}, *fields).penalized_score
        for fields in [(score, 400), (score, 100), (worse_score, 100)]
    )
    assert small > large > worse


def test_an_agent_without_settings_is_rejected(run_expecting_error):
    assert "no setting left to search" in run_expecting_error("tune scenario=multitier agent=fifo")


@pytest.mark.slow
def test_reproduce_sets_each_papers_figures_beside_ours():
    assert main(["reproduce", "mode=check", "out=papers"]) == 0
    table = pd.read_csv("papers/tables/cross-slicing.csv").set_index("figure")
    row = table.loc["sla, complementary load"]
    assert (row["paper"], row["reproduced"]) == (
        "above 0.97",
        "yes" if row["preset=paper"] >= 0.97 else "no",
    )
    assert row["simple baseline"] > 0.99
    assert (
        "| order by revenue | dqn > qlearning > random |" in Path("papers/results.md").read_text()
    )
