import contextlib
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import slicecosim
from episodes import assert_restores_exactly, get_mean, measure_metrics
from slicecosim.cli.main import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(tmp_path):
    return lambda name: shutil.copytree(
        EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns("build")
    )


def test_a_new_scenario_runs_learns_follows_edits_and_shows_errors_and_logs(
    run, capsys, monkeypatch
):
    assert main(["new", "mine"]) == 0
    summary = run("scenario=mine dqn.train_steps=24000")
    assert get_mean(summary, "dqn", "missed") < 0.5 * get_mean(summary, "random", "missed")
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd="mine", check=True, capture_output=True
    )

    with contextlib.closing(slicecosim.make("mine")) as env:
        assert_restores_exactly(env)

    source = Path("mine/scenario.cc")
    text = source.read_text()
    source.write_text(text.replace("= 1 - missed", "= 7"))
    monkeypatch.setenv("NS_LOG", "MyScenario")
    assert (
        get_mean(run("scenario=mine agent=random steps=2", out="edited"), "random", "reward") == 7
    )
    assert "video gets" in capsys.readouterr().err

    source.write_text(text.replace("= 1 - missed", "= 1 - misssed"))
    assert main(["scenario=mine"]) == 2
    assert "scenario.cc:" in capsys.readouterr().err
    assert main(["new", "mine"]) == 2


def test_the_best_channel_scheduler_carries_more_than_round_robin(example):
    settings = {
        "plugin": example("scheduler"),
        "slices": "a",
        "a.traffic": "full_buffer",
        "steps": 10,
        "macro.radius_m": 500,
    }
    best, fair = (
        measure_metrics("qos", lambda info: 0, radio={"scheduler": name}, **settings)[
            "throughput_mbps"
        ]
        for name in ("best_channel", "round_robin")
    )
    assert best > 1.15 * fair


def test_pareto_traffic_has_its_mean_rate_and_its_own_key(example):
    traffic = {"traffic": "pareto", "shape": 3, "users": 5, "user_mbps": 2}
    outcome = measure_metrics(
        "qos", lambda info: 0, plugin=example("traffic"), slices="a", a=traffic
    )
    assert outcome["offered_mbps"] == pytest.approx(10, rel=0.02)


def test_a_scenario_on_stock_ns3_ends_its_own_episodes(run, example):
    run(f"scenario={example('router')} episodes=3 dqn.train_steps=600 transitions=true")
    rows = slicecosim.load("out").transitions.query("agent == 'random'")
    last = rows.groupby("episode").last()
    assert last["terminated"].all()
    assert last["step"].nunique() > 1
    assert (np.stack(last["next_observation"])[:, 1] == 1).all()
