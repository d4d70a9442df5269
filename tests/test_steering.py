import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.stats
import torch
from safetensors.numpy import load_file
from sklearn.metrics import f1_score

import slicecosim
from episodes import get_mean
from slicecosim.cli.main import main
from slicecosim.data.categories import MISSING_CODE, encode_category
from slicecosim.scenarios.steering.classifiers.encoding import Encoding

FLOW = "scenario=steering fidelity=flow episodes=1"
CLASS_FRACTIONS = {"embb": 0.5, "mmtc": 0.2, "urllc": 0.3}


def compute_erlang_b(erlangs, servers):
    call_distribution = scipy.stats.poisson(erlangs)
    return call_distribution.pmf(servers) / call_distribution.cdf(servers)


def test_request_count_matches_the_paper_and_oracle_drop_rate_matches_erlang_b(run):
    capacities = {"embb": 85, "mmtc": 30, "urllc": 55}
    keys = " ".join(f"{name}.capacity={size}" for name, size in capacities.items())
    summary = run(f"{FLOW} agent=oracle episodes=4 {keys}")
    assert get_mean(summary, "oracle", "requests") * 4320 == pytest.approx(250_000, rel=0.005)
    for name, size in capacities.items():
        erlangs = CLASS_FRACTIONS[name] * 250_000 / (12 * 3600) * 30
        blocked = compute_erlang_b(erlangs, size)
        assert get_mean(summary, "oracle", f"drop_rate.{name}") == pytest.approx(blocked, rel=0.04)
        carried = erlangs * (1 - blocked) / size
        assert get_mean(summary, "oracle", f"utilization.{name}") == pytest.approx(
            carried, rel=0.01
        )


def test_accuracy_follows_the_error_rate_and_f1_matches_scikit_learn(run, tmp_path):
    summary = run(f"{FLOW} agent=oracle oracle.error_rate=0.2 steps=500")
    counts = slicecosim.load(tmp_path / "out").episodes["confusion"][0]
    true_classes, predicted_classes = np.divmod(np.arange(9), 3)
    assert get_mean(summary, "oracle", "accuracy") == pytest.approx(0.8, abs=0.01)
    assert get_mean(summary, "oracle", "f1") == pytest.approx(
        f1_score(true_classes, predicted_classes, average="macro", sample_weight=counts)
    )


def test_misclassification_causes_deadline_misses(run):
    arguments = "scenario=steering agent=oracle steps=100 episodes=2"
    without_errors, with_errors = (
        get_mean(
            run(f"{arguments} oracle.error_rate={rate}", out=f"e{rate}"), "oracle", "deadline_miss"
        )
        for rate in (0, 0.4)
    )
    assert without_errors < 0.001 < 0.05 < with_errors


def test_master_slice_serves_overflow_and_the_requests_of_a_failed_slice(run):
    arguments = f"{FLOW} agent=oracle steps=720 failure.slice=urllc failure.start_h=1"
    without_master, with_master = (
        run(arguments),
        run(f"{arguments} master.capacity=100", out="covered"),
    )
    assert get_mean(without_master, "oracle", "drop_rate.urllc") == pytest.approx(0.53, abs=0.03)
    assert get_mean(with_master, "oracle", "drop_rate") < 0.001


@pytest.mark.parametrize("name", ["filtereddata.txt", "network_slicing_dataset.csv"])
def test_cnn_gru_labels_held_out_deepslice_rows(run, data, name):
    summary = run(f"{FLOW} steps=500 data={data}/requests/{name} agent=cnn-gru cnn-gru.rows=20000")
    assert get_mean(summary, "cnn-gru", "accuracy") >= 0.999


def test_synthetic_classes_are_separable_by_their_first_packets(run):
    summary = run(f"{FLOW} steps=50 first_packets=8 agent=cnn-gru,forest cnn-gru.epochs=3")
    assert min(get_mean(summary, agent, "accuracy") for agent in summary["agents"]) > 0.95


@pytest.mark.slow
def test_checkpoints_predict_identically_in_a_new_process_and_invalid_ones_are_rejected(
    run, run_expecting_error, tmp_path
):
    arguments = f"{FLOW} steps=30 agent=cnn-gru,cnn-lstm,cnn-rnn,tree"
    run(arguments + "".join(f" cnn-{cell}.epochs=2" for cell in ("gru", "lstm", "rnn")))
    command = [
        sys.executable,
        "-m",
        "slicecosim",
        *arguments.split(),
        "checkpoint=out",
        "out=again",
    ]
    subprocess.run(command, check=True, capture_output=True)
    trained, loaded = (slicecosim.load(name) for name in ("out", "again"))
    assert trained.steps.equals(loaded.steps)
    assert trained.results["accuracy"].between(0.75, 0.97).all()  # the classes overlap
    assert "was trained for" in run_expecting_error(f"{arguments} checkpoint=out first_packets=4")
    weights = tmp_path / "out/checkpoints/cnn-gru/agent.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    assert "not a readable checkpoint" in run_expecting_error(f"{arguments} checkpoint=out")


@pytest.mark.parametrize("source", ["", "checkpoint=out"])
def test_missing_gpu_is_reported(run, monkeypatch, capsys, source):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    arguments = f"{FLOW} steps=3 agent=cnn-gru cnn-gru.epochs=1 cnn-gru.rows=100"
    run(arguments)
    assert main(f"{arguments} cnn-gru.device=cuda {source}".split()) == 2
    assert "cnn-gru.device=cuda: torch finds no GPU" in capsys.readouterr().err


@pytest.mark.skipif(not Path("/dev/nvidiactl").exists(), reason="needs an NVIDIA GPU")
@pytest.mark.parametrize("agent", ["cnn-gru", "cnn-lstm", "cnn-rnn"])
def test_gpu_training_is_repeatable_and_its_checkpoint_runs_on_the_cpu(run, agent):
    arguments = f"{FLOW} steps=100 agent={agent},forest {agent}.epochs=4 {agent}.layers=2"
    accuracies = [
        get_mean(run(f"{arguments} {keys}", out), agent, "accuracy")
        for out, keys in {
            "first": f"{agent}.device=cuda",
            "second": f"{agent}.device=cuda",
            "loaded": "checkpoint=first",
        }.items()
    ]
    first, second = (
        Path(f"{out}/checkpoints/{agent}/agent.safetensors") for out in ("first", "second")
    )
    np.testing.assert_equal(load_file(first), load_file(second))
    assert accuracies[0] > 0.75
    assert accuracies[2] == pytest.approx(accuracies[0], abs=1e-3)


def test_checkpoint_accepts_another_table_only_with_the_same_columns(run, run_expecting_error):
    table = pd.DataFrame({"Delay": [50, 10] * 20, "Loss": [10, 50] * 20, "slice": ["a", "b"] * 20})
    table.to_csv("first.csv", index=False)
    table.rename(columns=str.upper).to_csv("upper.csv", index=False)
    table[["Loss", "Delay", "slice"]].to_csv("swapped.csv", index=False)
    arguments = f"{FLOW} steps=30 agent=tree"
    run(f"{arguments} data=first.csv")
    loaded = run(f"{arguments} data=upper.csv checkpoint=out", "again")
    assert loaded["agents"]["tree"]["metrics"]["accuracy"]["mean"] == pytest.approx(1)
    message = run_expecting_error(f"{arguments} data=swapped.csv checkpoint=out")
    assert "columns delay, loss" in message
    assert "columns loss, delay" in message


def test_unknown_category_sets_no_indicator_and_a_missing_value_is_imputed_with_the_median():
    words = [encode_category(word) for word in ("lte", "5g", "lte", "6g")]
    rows = np.array([words, [1, 50, 400, MISSING_CODE]], np.float32).T
    encoding = Encoding.fit(rows[:3], channel_count=1)
    encoded = encoding.transform(rows)
    assert 0 == encoded[0, 1] < encoded[1, 1] < encoded[2, 1] == 1
    assert encoded[3, 1] == encoded[1, 1]
    assert encoded[:, 2:].sum(axis=1).tolist() == [2, 2, 2, 0]


@pytest.mark.slow
def test_classify_tests_every_row_once_and_group_holdout_lowers_accuracy(tmp_path):
    assert main(["classify", "agent=tree", "workers=1", f"out={tmp_path}"]) == 0
    predictions = pd.read_parquet(tmp_path / "answers.parquet")
    assert predictions["holdout"].value_counts().to_dict() == {
        "folds": 24_000,
        "groups": 24_000,
        "split": 7200,
    }
    accuracy = (predictions["true"] == predictions["chosen"]).groupby(predictions["holdout"]).mean()
    assert (
        accuracy["groups"] + 0.1 < accuracy["folds"] == pytest.approx(accuracy["split"], abs=0.02)
    )
    table = pd.read_csv(tmp_path / "tables/70-30-split.csv").iloc[0]
    assert table["accuracy low"] < table["accuracy"] == pytest.approx(accuracy["split"])


def test_confusion_table_sums_the_episodes_under_the_class_names(run):
    run(f"{FLOW} agent=oracle oracle.error_rate=0.2 steps=20 episodes=2")
    expected = np.sum(slicecosim.load("out").episodes["confusion"].tolist(), axis=0)
    table = pd.read_csv("out/tables/confusion.csv")
    assert table["true class"].tolist() == list(CLASS_FRACTIONS)
    assert table.filter(like="chose").to_numpy().ravel().tolist() == expected.tolist()
    assert len(list(Path("out/tables").glob("confusion*.csv"))) == 1
