"""Jobs on local worker processes and on a Dask cluster."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import distributed
import pytest

from slicecosim.config.resolution import resolve_config
from slicecosim.errors import InputError, wrap_user_errors
from slicecosim.files import compute_sha256, resolve_path
from slicecosim.registry import get_scenario
from slicecosim.runner.manifest import list_input_paths
from slicecosim.search.jobs import Dispatcher, get_failure_message, run_point
from slicecosim.search.workers import WorkerOptions, start_workers

SETTINGS = {"scenario": "multitier", "fidelity": "flow", "steps": 20, "episodes": 1}
UNGUARDED_SCRIPT = f"""
from slicecosim.search.jobs import Dispatcher
from slicecosim.search.workers import WorkerOptions, start_workers

class Doubler:
    def apply(self, value): return 2 * value

print("started")
with start_workers(WorkerOptions(workers=1)) as workers:
    job = lambda config, doubler_class: doubler_class().apply(config.run.seed)
    print(Dispatcher(workers).submit(job, {SETTINGS} | dict(seed=21), [], Doubler).result())
"""


def test_script_without_a_main_guard_sends_its_classes_to_workers(tmp_path):
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    completed = subprocess.run(
        [sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=100
    )
    assert (completed.stdout, completed.stderr) == ("started\n42\n", "")


def test_job_that_kills_its_worker_is_the_only_one_that_fails():
    with start_workers(WorkerOptions(workers=1)) as workers:
        crashing = workers.executor.submit(os._exit, 1)
        following = workers.executor.submit(pow, 2, 5)
        assert get_failure_message(crashing) == "its worker process died 3 times"
        assert following.result() == 32


def test_failure_message_has_the_traceback_within_the_users_code():
    def divide_by_zero(config):
        with wrap_user_errors("my agent"):
            return 1 / 0

    with start_workers(WorkerOptions(workers=1)) as workers:
        message = get_failure_message(Dispatcher(workers).submit(divide_by_zero, SETTINGS, []))
    assert message.startswith("my agent: ZeroDivisionError")
    assert "Traceback (most recent call last)" in message
    assert "in divide_by_zero" in message


def test_argument_that_cannot_be_serialized_is_rejected():
    with (
        start_workers(WorkerOptions(workers=1)) as workers,
        pytest.raises(InputError, match=r"cannot serialize the settings.*generator"),
    ):
        Dispatcher(workers).submit(print, SETTINGS, [], (value for value in ()))


@pytest.fixture
def remote_dispatcher(tmp_path, monkeypatch):
    """For a Dask worker whose working directory is not the test's."""
    for name in ("worker", "client"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "worker")
    with contextlib.ExitStack() as stack:
        cluster = distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        )
        options = WorkerOptions(cluster=stack.enter_context(cluster).scheduler_address)
        monkeypatch.chdir(tmp_path / "client")
        yield Dispatcher(stack.enter_context(start_workers(options)))


ignore_dask_warnings = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@ignore_dask_warnings
def test_dask_worker_receives_a_plugins_python_file(remote_dispatcher):
    Path("plugin").mkdir()
    Path("plugin/scenario.py").write_text(
        "from slicecosim.registry import register_scenario\n"
        "register_scenario('copied', help='from the plugin')"
    )

    def inspect_plugin(config):
        return get_scenario("copied", ["plugin"]).help, compute_sha256(resolve_path("plugin"))

    future = remote_dispatcher.submit(inspect_plugin, SETTINGS, ["plugin"])
    assert future.result() == ("from the plugin", compute_sha256(Path("plugin")))


@ignore_dask_warnings
def test_dask_worker_receives_the_description_of_a_format_1_checkpoint(remote_dispatcher):
    shutil.copytree(Path(__file__).parent / "cases/format-1/multitier", "old")
    settings = SETTINGS | {"agent": "dqn", "checkpoint": "old"}
    files = remote_dispatcher.submit(run_point, settings, ["old"], None, False, False).result()
    assert b"checkpoint=old, dqn: trained with" in files["description.json"]
    assert compute_sha256(Path("old/checkpoints")).encode() in files["manifest.json"]


@ignore_dask_warnings
def test_dask_worker_receives_a_reward_function_file(remote_dispatcher):
    Path("mdp.py").write_text("def reward(info): return 7")
    settings = SETTINGS | {"agent": "fifo", "reward_function": "mdp.py:reward"}
    inputs = list_input_paths(resolve_config(settings))
    files = remote_dispatcher.submit(run_point, settings, inputs, None, False, False).result()
    (agent,) = json.loads(files["summary.json"])["agents"].values()
    assert agent["metrics"]["reward"]["mean"] == 7


@ignore_dask_warnings
def test_study_queues_a_whole_round_before_any_worker_has_joined(tmp_path):
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        arguments = (
            f"tune scenario=multitier agent=dqn cluster={cluster.scheduler_address} out={tmp_path}"
        )
        with subprocess.Popen([sys.executable, "-m", "slicecosim", *arguments.split()]) as study:
            while study.poll() is None and len(cluster.scheduler.tasks) < 4:
                time.sleep(0.1)
            task_count = len(cluster.scheduler.tasks)
            study.terminate()
    assert task_count == 4
