"""examples/extension: a scenario with a baseline and a plot, a tunable learner, and a back end."""

import contextlib
import shutil
from pathlib import Path

import gymnasium
import pandas as pd
import pytest

import slicecosim
from episodes import get_mean, measure_metrics
from slicecosim.cli.main import main


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    source = Path(__file__).parents[1] / "examples/extension"
    target = tmp_path_factory.mktemp("plugins") / "extension"
    return shutil.copytree(source, target, ignore=shutil.ignore_patterns("build"))


@pytest.mark.figures
def test_a_default_run_uses_the_plugins_metric_baseline_learner_and_plot(run, plugin):
    summary = run(f"scenario={plugin} dqn.train_steps=8000")
    assert (summary["primary_metric"], summary["versus"]) == ("missed", "follow-load")
    assert summary["ranking"][-1] == "random"
    assert get_mean(summary, "linear", "missed") < 0.5 * get_mean(summary, "random", "missed")
    training = slicecosim.load("out").training.query("agent == 'linear'")
    assert training["learner.best_reward"].is_monotonic_increasing
    assert Path("out/figures/distribution-of-misses.pdf").exists()


@pytest.mark.figures
def test_report_runs_the_plugins_code_only_when_the_user_names_it(run, plugin):
    run(f"scenario={plugin} agent=follow-load steps=10")
    assert main(["report", "out"]) == 0
    assert 'alt="Distribution of misses"' not in Path("out/report.html").read_text()
    assert main(["report", "out", f"scenario={plugin}"]) == 0
    assert 'alt="Distribution of misses"' in Path("out/report.html").read_text()


@pytest.mark.slow
def test_the_learner_is_tuned_at_the_plugins_fidelity(run, run_expecting_error, plugin):
    keys = f"scenario={plugin} fidelity=fluid train_fidelity=fluid agent=linear"
    assert main(f"tune {keys} trials=3 workers=1 out=study".split()) == 0
    assert pd.read_csv("study/tables/trials.csv")["linear.noise"].nunique() == 3
    assert run("config=study/best.yaml")["fidelity"] == "fluid"
    assert "linear.noise=0: must be greater than 0" in run_expecting_error(f"{keys} linear.noise=0")


def test_the_gymnasium_id_exists_once_the_plugin_is_loaded(make, plugin):
    expected = make(str(plugin)).reset(seed=1)[0]
    with contextlib.closing(gymnasium.make("Hotspot-v0")) as env:
        assert (env.reset(seed=1)[0] == expected).all()


def test_the_fluid_back_end_without_a_buffer_equals_flow_and_has_a_separate_limit(plugin):
    def get_metrics(**keys):
        result = measure_metrics(str(plugin), lambda info: [4, 4, 4], load_mbps=20, **keys)
        return [result[name] for name in ("missed", "prb_use", "throughput_mbps")]

    expected = get_metrics(fidelity="flow")
    assert get_metrics(fidelity="fluid", fluid={"buffer_ms": 0}) == pytest.approx(
        expected, abs=1e-3
    )
    assert get_metrics(fidelity="fluid", fluid={"buffer_ms": 100})[0] < expected[0]
    with pytest.raises(slicecosim.InputError, match="the limit is 16"):
        slicecosim.make(plugin, fidelity="fluid", macro={"cells": 17})
