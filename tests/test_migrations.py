"""Directories that were stored in format 1."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import slicecosim
from slicecosim.cli.main import main
from slicecosim.config.file import read_config_file
from slicecosim.config.resolution import resolve_config
from slicecosim.settings import format_value

PRIMARY_METRICS = {
    "multitier": ("revenue", "highest"),
    "qos": ("sla_violation", "lowest"),
    "crossslice": ("reward", "highest"),
    "steering": ("accuracy", "highest"),
}


@pytest.fixture
def copy_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def copy_sample(name):
        return Path(shutil.copytree(Path(__file__).parent / "cases/format-1" / name, "old"))

    return copy_sample


@pytest.mark.parametrize("scenario", PRIMARY_METRICS)
def test_run_loads_and_redraws_with_its_stored_metric_and_baseline(copy_sample, capsys, scenario):
    copy_sample(scenario)
    metric, extreme = PRIMARY_METRICS[scenario]
    tables = slicecosim.load("old")
    stored = {
        name: agent["metrics"][metric]["mean"] for name, agent in tables.summary["agents"].items()
    }
    assert tables.results.set_index("agent")[metric].to_dict() == pytest.approx(stored)
    assert main(["report", "old"]) == 0
    best = (min if extreme == "lowest" else max)(stored, key=stored.get)
    assert f"{best} has the {extreme} {metric}: " in capsys.readouterr().out
    assert f"Each agent minus {tables.summary['versus']} " in Path("old/report.html").read_text()
    assert Path("old/figures/over-an-episode.pdf").is_file()
    assert Path("old/figures/each-slice.pdf").is_file() == (scenario != "multitier")
    assert Path("old/tables/confusion.csv").is_file() == (scenario == "steering")
    current = resolve_config({"config": "old"}).evaluation
    assert tuple(tables.description["slice_names"]) == current.slice_names
    assert tuple(tables.description["class_names"]) == current.class_names


@pytest.mark.parametrize("scenario", PRIMARY_METRICS)
def test_run_serves_as_config_and_checkpoint(copy_sample, run, capsys, scenario):
    stored = read_config_file(copy_sample(scenario) / "config.yaml")
    assert stored.pop("format") == 1
    values = resolve_config({"config": "old"}).values
    assert {key: format_value(values[key]) for key in stored} == {
        key: format_value(value) for key, value in stored.items()
    }
    summary = run("config=old/config.yaml checkpoint=old steps=20")
    assert (summary["format"], list(summary["agents"])) == (2, stored["agent"])
    progress = capsys.readouterr().err
    assert not [
        path for path in Path("old/checkpoints").iterdir() if f"train {path.name}" in progress
    ]


def test_sweep_loads_redraws_and_serves_as_config(copy_sample, run, capsys):
    copy_sample("sweep")
    stored = slicecosim.load("old").results
    assert main(["report", "old"]) == 0
    assert "fifo has revenue" in capsys.readouterr().out
    assert main(["sweep", "config=old", "workers=1", "out=new"]) == 0
    columns = ["point", "seed", "revenue"]
    pd.testing.assert_frame_equal(slicecosim.load("new").results[columns], stored[columns])
    summary = run("config=old/0002-fifo-seed=2")
    assert summary["agents"]["fifo"]["metrics"]["revenue"]["mean"] == stored["revenue"][1]


@pytest.mark.parametrize(
    ("command", "file_name"),
    [("run", "manifest.json"), ("sweep", "sweep.json"), ("tune", "tune.json")],
)
def test_resuming_format_1_is_rejected(run_expecting_error, command, file_name):
    Path("old").mkdir()
    Path("old", file_name).write_text(json.dumps({"format": 1}))
    error = run_expecting_error(f"{command} scenario=multitier agent=dqn out=old")
    assert "out=old: holds an experiment in format 1" in error
    assert "cannot resume" in error
