"""Writing, redrawing, replaying and resuming run directories."""

import csv
import json
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import scipy.stats

import slicecosim
from slicecosim.cli.main import main

SHORT = "scenario=multitier fidelity=flow steps=100 episodes=2"
COMMAND = [sys.executable, "-m", "slicecosim"]


@pytest.mark.parametrize(
    "arguments",
    [
        "scenario=multitier agent=dqn,random dqn.train_steps=3000",
        "scenario=qos agent=dqn,proportional dqn.train_steps=200",
        "scenario=crossslice agent=dqn,random cells=2 dqn.train_steps=1000",
        "scenario=steering agent=cnn-gru,oracle cnn-gru.epochs=1 oracle.error_rate=0.1",
        "scenario=joint agent=baseline roles.admission=random",
    ],
)
@pytest.mark.figures
def test_replay_finds_every_scenario_identical(run, capsys, arguments):
    run(f"{arguments} steps=20 episodes=2")
    assert main(["replay", "out"]) == 0
    assert "identical" in capsys.readouterr().out


def test_replay_executes_only_confirmed_code_and_names_the_changed_input(
    run, run_expecting_error, capsys
):
    Path("my_agent.py").write_text("def act(observation): return 2")
    run(f"{SHORT} agent=fifo,my_agent.py:act")
    Path("my_agent.py").write_text("open('ran', 'w').close()\ndef act(observation): return 3")
    assert "add agent=fifo,my_agent.py:act" in run_expecting_error("replay out")
    assert main(["report", "out"]) == 0
    assert not Path("ran").exists()
    assert main(["replay", "out", "agent=my_agent.py:act"]) == 1
    assert "my_agent.py has changed" in capsys.readouterr().out


@pytest.mark.figures
def test_report_draws_the_same_page_from_a_moved_directory(run):
    run("scenario=qos agent=unsliced,proportional steps=20 episodes=2")
    Path("out").rename("moved")
    page = Path("moved/report.html").read_text()
    Path("moved/report.html").unlink()
    assert main(["report", "moved"]) == 0
    assert Path("moved/report.html").read_text() == page
    assert page.count("<img") == len(list(Path("moved/figures").glob("*.pdf")))
    assert page.count('class="scroll"') == len(list(Path("moved/tables").glob("*.tex")))


@pytest.mark.figures
def test_names_stay_text_in_every_output(run, capsys):
    Path("=A1+\\x{$_}.py").write_text("def act(observation): return 0")
    agent = "=A1+\\x{$_}.py:act"
    summary = run(
        f"scenario=qos steps=5 episodes=2 slices=<img/src=x>,=1+$^$,\\bf% agent={agent},unsliced"
    )
    assert agent in summary["agents"]
    assert agent in capsys.readouterr().out
    page = Path("out/report.html").read_text()
    assert "<img/" not in page
    assert "&lt;img/src=x&gt;" in page
    assert r"=A1+\textbackslash x\{\$\_\}.py:act" in Path("out/tables/outcome.tex").read_text()
    for path in Path("out/tables").glob("*.csv"):
        assert not [
            cell
            for row in csv.reader(path.read_text().splitlines())
            for cell in row
            if cell.startswith("=")
        ]


def test_paired_differences_are_those_of_the_episodes(run):
    summary = run(f"{SHORT} episodes=8 agent=random,fifo,greedy versus=greedy")
    revenue = slicecosim.load("out").episodes.pivot(
        index="episode", columns="agent", values="revenue"
    )
    difference = summary["agents"]["random"]["differences"]["revenue"]
    assert difference["mean"] == pytest.approx((revenue["random"] - revenue["greedy"]).mean())
    interval = scipy.stats.ttest_rel(revenue["random"], revenue["greedy"]).confidence_interval()
    assert (difference["low"], difference["high"]) == pytest.approx(interval)
    assert difference["high"] < 0
    assert pd.read_csv("out/tables/paired-differences.csv")["revenue high"][0] == pytest.approx(
        difference["high"]
    )


@pytest.mark.parametrize("stop_signal", [signal.SIGTERM, signal.SIGKILL])
def test_stopped_run_keeps_finished_agents_and_resumes_training(
    run, run_expecting_error, capsys, stop_signal
):
    arguments = f"{SHORT} agent=fifo,dqn dqn.train_steps=40000 dqn.snapshot_seconds=0.1"
    with subprocess.Popen(
        [*COMMAND, *arguments.split(), "out=out"], stderr=subprocess.PIPE
    ) as process:
        while not any(Path("out").glob("*/dqn/snapshot/*.safetensors")):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        assert "in use by another run" in run_expecting_error(f"{arguments} out=out")
        process.send_signal(stop_signal)
        process.send_signal(signal.SIGCONT)
        assert b"Traceback" not in process.communicate()[1]
    assert slicecosim.load("out").results["agent"].tolist() == ["fifo"]
    assert "different experiment" in run_expecting_error(f"{arguments} seed=2 out=out")
    assert list(run(arguments)["agents"]) == ["fifo", "dqn"]
    progress_output = capsys.readouterr().err
    assert "train dqn from its snapshot" in progress_output
    assert "evaluate fifo" not in progress_output


def test_failed_write_prints_one_line_and_the_run_can_be_resumed(run):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))

    arguments = f"{SHORT} agent=fifo,random"
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    completed = subprocess.run(
        [*COMMAND, *arguments.split(), "out=out"],
        preexec_fn=limit_file_size,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 1
    assert "File too large" in completed.stderr.splitlines()[-1]
    assert "Traceback" not in completed.stderr
    assert not Path("out/summary.json").exists()
    assert len(slicecosim.load("out").steps) == 400
    assert run(arguments)["agents"] == run(arguments, out="uninterrupted")["agents"]


def test_concurrent_runs_get_separate_directories_and_equal_results(tmp_path):
    command = [*COMMAND, *SHORT.split(), "agent=random"]
    processes = [
        subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) for _ in range(2)
    ]
    assert [process.wait() for process in processes] == [0, 0]
    first, second = (json.loads(path.read_text()) for path in tmp_path.glob("runs/*/summary.json"))
    assert first == second


def test_directory_with_unrelated_files_or_a_later_format_is_rejected(run, run_expecting_error):
    Path("notes").mkdir()
    Path("notes/config.yaml").write_text("unrelated")
    assert "name a new output directory" in run_expecting_error(f"{SHORT} agent=fifo out=notes")
    assert [path.read_text() for path in Path("notes").iterdir()] == ["unrelated"]
    assert "is not a run directory" in run_expecting_error("report notes")
    Path("notes/manifest.json").write_text('{"format": 99}')
    assert "has format 99" in run_expecting_error("report notes")


def test_run_resumes_with_the_fixed_agent_and_keeps_its_earlier_output(run, capsys):
    source = "def good(observation):\n    return {}\ndef bad(observation, info):\n    return {}\n"
    Path("mine.py").write_text(source.format(6, "6 if info['time'] < 0.05 else 1 / 0"))
    arguments = f"{SHORT} agent=fifo,mine.py:good,mine.py:bad"
    assert main([*arguments.split(), "out=out"]) == 2
    Path("mine.py").write_text(source.format(0, 0))
    capsys.readouterr()
    agents = run(arguments)["agents"]
    assert "evaluate fifo" not in capsys.readouterr().err
    assert agents["mine.py:good"]["metrics"]["revenue"]["mean"] > 0
    assert any(Path("out/superseded").glob("*/unfinished/mine.py-good/episodes.parquet"))
