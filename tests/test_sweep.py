import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import distributed
import pandas as pd
import psutil
import pytest

import slicecosim
from processes import assert_exited
from slicecosim.cli.main import main
from slicecosim.report.notebook import DisplayableResults

GRID = "sweep scenario=multitier fidelity=flow steps=100 episodes=2 dqn.train_steps=2000"
SMALL = f"{GRID} agent=dqn,my_agent.py:act embb.arrivals=0.2,0.5 seed=1,2"


@pytest.fixture(scope="module")
def project_directory(tmp_path_factory):
    """A directory with an agent's files, and the results of SMALL from one worker."""
    directory = tmp_path_factory.mktemp("sweeps")
    (directory / "helper.py").write_text("CHOICE = 2")
    (directory / "my_agent.py").write_text(
        "import helper, os, time\ndef act(observation):\n"
        "    time.sleep(float(os.environ.get('STEP_SECONDS', 0)))\n    return helper.CHOICE"
    )
    with contextlib.chdir(directory):
        assert main(f"{SMALL} workers=1 out=one".split()) == 0
    return directory


@pytest.fixture
def in_project_directory(project_directory, monkeypatch):
    monkeypatch.chdir(project_directory)


def assert_same_episodes(directory):
    pd.testing.assert_frame_equal(
        slicecosim.load(directory).episodes, slicecosim.load("one").episodes, check_exact=True
    )


def start_sweep(out, **popen_arguments):
    """Return the sweep's process once it has finished a point."""
    process = psutil.Popen(
        [sys.executable, "-m", "slicecosim", *SMALL.split(), "workers=2", f"out={out}"],
        stdout=subprocess.DEVNULL,
        **popen_arguments,
    )
    while not any(Path(out).glob("*[0-9]/summary.json")):  # not a .partial directory
        assert process.poll() is None
        time.sleep(0.02)
    return process


@pytest.mark.usefixtures("in_project_directory")
def test_point_is_a_run_directory_equal_to_a_single_run():
    results = slicecosim.load("one").results
    assert len(results) == 8
    assert (
        main(f"{GRID.removeprefix('sweep')} agent=dqn embb.arrivals=0.5 seed=2 out=plain".split())
        == 0
    )
    (point,) = results.query("agent == 'dqn' and `embb.arrivals` == 0.5 and seed == 2")["point"]
    assert slicecosim.load(f"one/{point}").steps.equals(slicecosim.load("plain").steps)
    assert Path("one/figures/over-embb-arrivals.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.usefixtures("in_project_directory")
@pytest.mark.slow
def test_two_workers_give_equal_results_even_if_one_is_killed():
    process = start_sweep("two")
    next(child for child in process.children() if "popen_loky_posix" in str(child.cmdline())).kill()
    assert process.wait() == 0
    assert_same_episodes("two")


@pytest.mark.usefixtures("in_project_directory")
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.slow
def test_stopped_sweep_leaves_no_process_or_file_and_resumes(tmp_path_factory, stop_signal):
    out, temporary_directory = stop_signal.name, tmp_path_factory.mktemp("t")
    environment = os.environ | {"TMPDIR": str(temporary_directory), "STEP_SECONDS": "0.02"}
    process = start_sweep(out, env=environment, start_new_session=True, stderr=subprocess.PIPE)
    children = process.children(recursive=True)
    if stop_signal == signal.SIGINT:
        os.killpg(process.pid, stop_signal)  # as a terminal does
    else:
        process.kill()
    assert b"Traceback" not in process.communicate()[1]
    assert_exited(children)
    assert not list(temporary_directory.glob("slicecosim-*"))
    finished = {path: path.stat().st_mtime_ns for path in Path(out).glob("*[0-9]/summary.json")}
    assert 0 < len(finished) < 8
    expected = "points finished" if stop_signal == signal.SIGINT else "can be resumed"
    assert expected in DisplayableResults(out)._repr_html_()
    assert main(f"{SMALL} out={out}".split()) == 0
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert_same_episodes(out)


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
@pytest.mark.slow
def test_dask_workers_without_access_to_the_users_files_give_equal_results(
    project_directory, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    cluster_options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **cluster_options) as cluster:
        monkeypatch.chdir(project_directory)
        assert main(f"{SMALL} cluster={cluster.scheduler_address} out=dask".split()) == 0
    assert_same_episodes("dask")


@pytest.mark.usefixtures("in_project_directory")
def test_directory_with_another_experiment_or_changed_inputs_is_rejected(capsys):
    assert main(f"{SMALL} steps=101 out=one".split()) == 2
    assert "holds a different experiment" in capsys.readouterr().err
    original_source = Path("my_agent.py").read_text()
    Path("my_agent.py").write_text(f"{original_source} + 1")
    assert main(f"{SMALL} out=one".split()) == 2
    Path("my_agent.py").write_text(original_source)
    assert "my_agent.py has changed" in capsys.readouterr().err


@pytest.mark.slow
def test_points_share_a_training_and_failed_ones_do_not_stop_the_others(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("agents.py").write_text(
        "class Counted:\n"
        "    def act(self, observations): return [0] * len(observations)\n"
        "    def learn(self, training): print(end='x', file=open('trainings', 'a'), flush=True)\n"
        "    def save(self, directory): (directory / 'nothing').touch()\n"
        "    def load(self, directory): pass\n"
        "def broken(observation): return 1 / 0\n"
    )
    axes = "agent=agents.py:Counted,agents.py:broken fidelity=flow,packet iot.price=1,2,-1"
    assert main(f"{GRID} {axes} train.iot.price=1 out=out".split()) == 1
    results = slicecosim.load("out").results
    assert Path("trainings").read_text() == "x"
    assert results["error"].isna().sum() == results["revenue"].notna().sum() == 4
    output = capsys.readouterr().out
    assert "ZeroDivisionError" in output
    assert "iot.price=-1: must be" in output


def test_brackets_quote_a_list_and_a_config_file_defines_axes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("grid.yaml").write_text("agent: unsliced\nsweep:\n  seed: [3, 4]\n")
    assert (
        main(
            [
                "sweep",
                "config=grid.yaml",
                "scenario=qos",
                "steps=2",
                "episodes=1",
                "slices=[a,b],c",
                "workers=1",
                "out=out",
            ]
        )
        == 0
    )
    results = slicecosim.load("out").results
    assert results[["slices", "seed"]].to_numpy().tolist() == [
        ["a,b", 3],
        ["a,b", 4],
        ["c", 3],
        ["c", 4],
    ]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("dqn.hidden=64,64", "write one list as [64,64]"),
        ("sed=1,2", "did you mean 'seed'"),
        ("workers=-1", "workers=-1"),
    ],
)
def test_invalid_sweep_is_rejected_before_it_starts(run_expecting_error, keys, cause):
    assert cause in run_expecting_error(f"{GRID} {keys}")
