import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

import slicecosim
from processes import assert_exited, list_process_tree


@pytest.mark.parametrize("process_index", [0, 1], ids=["supervisor", "worker"])
def test_killed_simulator_raises_within_two_seconds_and_reset_recovers(make, process_index):
    env = make("multitier")
    env.reset(seed=1)
    process = list_process_tree(env.pid)[process_index]
    process.kill()
    start_time = time.monotonic()
    with pytest.raises(slicecosim.SimulatorError, match="killed by signal 9"):  # noqa: PT012
        while True:  # the worker outlives its supervisor by an instant
            env.step(6)
    assert time.monotonic() - start_time < 2
    env.reset(seed=1)
    assert env.step(6)[-1]["time"] == 0.01


@pytest.mark.usefixtures("test_simulator")
def test_crash_raises_with_the_simulators_output(make):
    env = make("probe", crash_at=1)
    env.reset()
    with pytest.raises(slicecosim.SimulatorError, match=r"(?s)signal 6.*the probe gives up"):
        env.step([0, 0])


def test_missing_simulator_is_named(monkeypatch):
    monkeypatch.setenv("SLICECOSIM_SIMULATOR", "/no/such/simulator")
    with pytest.raises(slicecosim.SimulatorError, match="/no/such/simulator"):
        slicecosim.make("multitier")


@pytest.mark.usefixtures("test_simulator")
def test_slow_step_does_not_time_out(make):
    env = make("probe", sleep_ms=300)
    env.reset()
    assert env.step([1, 2])[0].tolist() == [1, 2]


@pytest.mark.usefixtures("test_simulator")
def test_reset_recovers_from_ctrl_c_in_a_step(make):
    env = make("probe", sleep_ms=100_000)
    env.reset()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        env.step([0, 0])
    with pytest.raises(slicecosim.StateError, match="interrupted"):
        env.step([0, 0])
    assert env.reset()[1]["time"] == 0


@pytest.mark.usefixtures("test_simulator")
def test_killed_python_leaves_no_process_or_file_even_in_a_step(tmp_path):
    code = (
        "import slicecosim; env = slicecosim.make('probe', sleep_ms=100000); env.reset();"
        "print(flush=True); env.step([0, 0])"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, env=environment
    ) as python:
        python.stdout.readline()
        simulators = list_process_tree(python.pid)[1:]
        python.kill()
    assert len(simulators) == 2
    assert_exited(simulators)
    assert not list(tmp_path.iterdir())


def test_close_terminates_the_simulator(make):
    env = make("multitier")
    env.reset()
    simulators = list_process_tree(env.pid)
    env.close()
    assert_exited(simulators)


def test_environment_outlives_the_thread_that_started_it(make):
    env = make("multitier", fidelity="flow")
    thread = threading.Thread(target=env.reset)
    thread.start()
    thread.join()
    assert env.step(6)[-1]["time"] == 0.01


@pytest.mark.slow
def test_thousands_of_resets_clones_and_restores_keep_descriptors_and_memory_flat():
    # In a bare process: the memory of a pytest worker varies by more than the bound.
    script = Path(__file__).with_name("measure_resets.py")
    output = subprocess.check_output([sys.executable, script, "50", "2000"])
    (descriptors, memory), (later_descriptors, later_memory) = json.loads(output)
    assert later_descriptors <= descriptors + 4  # ZeroMQ closes sockets in the background
    assert later_memory < memory + 2000 * 500


def test_works_with_a_long_spaced_non_ascii_temporary_directory(make, tmp_path, monkeypatch):
    directory = tmp_path / ("répertoire très long " * 8)
    directory.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(directory))
    monkeypatch.chdir(directory)
    assert make("multitier").reset(seed=1)[1]["time"] == 0


def test_no_tcp_port_opens(make):
    env = make("multitier")
    env.reset()
    for process in [psutil.Process(), *list_process_tree(env.pid)]:
        assert process.net_connections("inet") == []


def test_forked_child_must_reset_and_leaves_the_parents_episode_intact():
    code = """
import os, slicecosim
env = slicecosim.make("multitier")
env.reset(seed=1)
if not os.fork():
    try:
        env.step(6)
    except slicecosim.Error as error:
        print(error)
    env.reset(seed=1)
    print(env.step(6)[4]["time"], flush=True)
    os._exit(0)
os.wait()
print(env.step(6)[4]["time"])
"""
    message, child_time, parent_time = subprocess.check_output(
        [sys.executable, "-Wignore", "-c", code], text=True, timeout=30
    ).splitlines()
    assert "forked; call reset()" in message
    assert float(child_time) == float(parent_time) > 0


def test_queues_fail_at_their_limit(make):
    settings = {"a.users": 200, "a.packet_bytes": 32, "a.user_mbps": 1000, "a.queue_kb": 100_000}
    env = make("qos", slices="a", **settings, **{"a.traffic": "periodic"})
    env.reset()
    with pytest.raises(slicecosim.InputError, match=r"more than 1 GB.*queue_kb"):
        env.step(0)
