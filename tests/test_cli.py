import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import scipy.stats

from episodes import get_mean
from slicecosim.cli.main import main

EXAMPLES = Path(__file__).parents[1] / "examples"
SHORT = "scenario=multitier steps=100 episodes=3"


def shown(capsys, arguments):
    assert main(["show", *arguments.split()]) == 0
    return capsys.readouterr().out


@pytest.mark.figures
def test_run_directory_holds_tables_that_agree_with_the_summary(run, tmp_path, capsys):
    summary = run(f"{SHORT} warmup=0.1 agent=dqn,fifo dqn.train_steps=2000")
    assert re.search(r"fifo +\d+.* ± ", capsys.readouterr().out)
    directory = tmp_path / "out"
    assert {path.name for path in directory.iterdir()} == {
        *("config.yaml", "manifest.json", "summary.json", "report.html", "checkpoints"),
        *("description.json", "tables", "figures", "episodes_at_train_fidelity.parquet"),
        "users.parquet",
        "cells.parquet",
        *(f"{name}.parquet" for name in ("steps", "episodes", "training", "trends", "agents")),
    }
    assert [summary[key] for key in ("format", "fidelity", "seed")] == [2, "packet", 1]
    steps = pq.read_table(
        directory / "steps.parquet", filters=[("agent", "=", "fifo"), ("step", ">", 10)]
    )
    revenues = steps.group_by("episode").aggregate([("revenue", "mean")])["revenue_mean"].to_numpy()
    interval = scipy.stats.ttest_1samp(revenues, 0).confidence_interval()
    assert summary["agents"]["fifo"]["metrics"]["revenue"] == pytest.approx(
        {"mean": revenues.mean(), "low": interval.low, "high": interval.high, "episode_count": 3}
    )
    seeds = json.loads((directory / "manifest.json").read_text())["seeds"]
    assert seeds["training"] not in seeds["evaluation"]


@pytest.mark.figures
def test_report_needs_no_other_file_and_keeps_a_users_text_as_text(run, tmp_path):
    (tmp_path / "<b>$x$.py").write_text("def act(observation): return 6")
    run(f"{SHORT} agent=fifo,<b>$x$.py:act")
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;$x$.py:act" in page
    assert "<b>" not in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}


def test_one_episode_has_no_interval(run):
    metrics = run("scenario=multitier steps=50 episodes=1 agent=fifo")["agents"]["fifo"]["metrics"]
    assert metrics["revenue"]["low"] is None


def test_existing_run_is_never_overwritten(run, run_expecting_error, tmp_path):
    first = run(f"{SHORT} agent=fifo")
    assert "is not empty" in run_expecting_error(f"{SHORT} agent=random out=out")
    assert json.loads((tmp_path / "out/summary.json").read_text()) == first


def test_a_runs_config_repeats_it(run):
    first = run(f"{SHORT} agent=random seed=7 preset=congested iot.price=2")
    assert run("config=out/config.yaml", out="again") == first


def test_show_reads_back_and_the_command_line_overrides_the_file(capsys, tmp_path):
    path = tmp_path / "my.yaml"
    path.write_text(shown(capsys, "scenario=multitier dqn.hidden=8,9 urllc.price=5"))
    assert shown(capsys, f"config={path}") == path.read_text()
    assert shown(capsys, f"config={path} preset=congested urllc.price=6") == shown(
        capsys, "scenario=multitier dqn.hidden=8,9 preset=congested urllc.price=6"
    )


def test_list_names_scenarios_presets_and_agents(capsys):
    assert main(["list"]) == 0
    assert {"multitier:", "preset=congested", "agent=trunk"} <= set(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scenario=multitire", "did you mean 'multitier'"),
        ("senario=multitier", "did you mean 'scenario'"),
        ("scenario=multitier epsiodes=2", "did you mean 'episodes'"),
        ("scenario=multitier dqn.gama=1", "did you mean 'dqn.gamma'"),
        ("scenario=multitier dqn.gamma=2", "dqn.gamma=2: must be less than or equal to 1"),
        ("scenario=multitier steps=0", "steps=0: must be an integer from 1 to"),
        ("scenario=multitier agent=fifi", "did you mean 'fifo'"),
        ("scenario=multitier agent=none.py:act", "none.py: no such Python file"),
        ("scenario=multitier train_fidelity=x", "train_fidelity=x: must be one of"),
        ("scenario=multitier checkpoint=none", "checkpoint=none: is not a run directory"),
        ("scenario=multitier --seed 2", "key=value"),
        ("config=none.yaml", "config=none.yaml: No such file"),
        ("rnu scenario=multitier", "did you mean 'run'"),
    ],
)
def test_bad_input_gives_one_line_that_names_the_cause(run_expecting_error, arguments, cause):
    assert cause in run_expecting_error(arguments)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("scenario: [", "is not YAML"),
        ("- a\n- b", "key: value"),
        ("format: 99\nscenario: multitier", "has format 99"),
        ("scenario: !!python/object/apply:os.getcwd []", "is not YAML"),
        ("scenario: multitier\nsteps: 5\nsteps: 6", "'steps' twice"),
    ],
)
def test_bad_config_file_is_rejected(run_expecting_error, tmp_path, content, cause):
    (tmp_path / "bad.yaml").write_text(content)
    assert cause in run_expecting_error("config=bad.yaml")


def test_installed_command_exits_with_status_2_and_no_traceback():
    command = [Path(sys.executable).with_name("slicecosim"), "scenario=multitier", "seed=-1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_example_agents_run_and_the_learner_loads_again(run, tmp_path):
    shutil.copy(EXAMPLES / "agents.py", tmp_path)
    arguments = f"{SHORT} fidelity=flow agent=agents.py:longest_queue,agents.py:Reserve,random"
    trained = run(arguments)
    loaded = run(f"{arguments} checkpoint=out", out="loaded")
    for agent in ("agents.py:longest_queue", "agents.py:Reserve"):
        assert get_mean(trained, agent, "revenue") > get_mean(trained, "random", "revenue")
        assert get_mean(loaded, agent, "revenue") == get_mean(trained, agent, "revenue")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("float('nan')", "agent=mine.py:act: the action is NaN"),
        ("[1, 2]", "the action has shape (3, 2), but must have (3,)"),
    ],
)
def test_faulty_user_agent_is_named_before_anything_runs(
    run_expecting_error, tmp_path, body, cause
):
    (tmp_path / "mine.py").write_text(f"def act(observation): return {body}")
    assert cause in run_expecting_error(f"{SHORT} agent=dqn,mine.py:act")
