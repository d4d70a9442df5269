import contextlib
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

import slicecosim
from processes import assert_exited, find_free_port, list_process_tree
from slicecosim.cli.main import main


@contextlib.contextmanager
def start_host(*keys, address="127.0.0.1"):
    endpoint = f"tcp://{address}:{find_free_port()}"
    command = [sys.executable, "-m", "slicecosim", "host", f"endpoint={endpoint}", *keys]
    with psutil.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            process.stderr.readline()
            yield endpoint, process
        finally:
            process.terminate()


def test_remote_run_equals_the_local_run(run):
    arguments = "scenario=multitier steps=50 episodes=3 agent=dqn,fifo dqn.train_steps=640"
    with start_host() as (endpoint, _):
        run(f"{arguments} endpoint={endpoint}", out="remote")
    run(arguments)
    assert slicecosim.load("remote").steps.equals(slicecosim.load("out").steps)


def test_killed_host_raises_within_two_seconds_and_leaves_no_simulator(make):
    with start_host() as (endpoint, process):
        env = make("multitier", endpoint=endpoint)
        env.reset()
        simulators = list_process_tree(process.pid)[1:]
        process.kill()
        start_time = time.monotonic()
        with pytest.raises(slicecosim.SimulatorError, match="closed: the host exited"):
            env.step(6)
        assert time.monotonic() - start_time < 2
    assert_exited(simulators)


def test_host_with_keys_serves_only_the_matching_agent_key(make, tmp_path):
    for name in ("keys", "other"):
        assert main(["keys", str(tmp_path / name)]) == 0
    shutil.copy(tmp_path / "keys/host.key", tmp_path / "other")
    with start_host(f"keys={tmp_path / 'keys'}") as (endpoint, _):
        assert make("qos", endpoint=endpoint, keys=tmp_path / "keys").reset()[1]["time"] == 0
        for keys in ({}, {"keys": tmp_path / "other"}):
            with pytest.raises(slicecosim.SimulatorError, match="CURVE authentication failed"):
                make("qos", endpoint=endpoint, **keys)


def test_non_loopback_endpoint_needs_keys_and_an_absent_host_is_named():
    with pytest.raises(slicecosim.InputError, match="needs keys=DIR"):
        slicecosim.simulator.remote.Endpoint("tcp://0.0.0.0:5556", None)
    with pytest.raises(slicecosim.SimulatorError, match="no `slicecosim host` answers"):
        slicecosim.make("qos", endpoint=f"tcp://127.0.0.1:{find_free_port()}")


@pytest.mark.slow
def test_stopped_client_keeps_its_episode():
    code = (
        "import os, signal, sys, slicecosim;"
        "env = slicecosim.make('multitier', endpoint=sys.argv[1]);"
        "env.reset(); print(flush=True); os.kill(os.getpid(), signal.SIGSTOP); env.step(6)"
    )
    with (
        start_host() as (endpoint, _),
        subprocess.Popen([sys.executable, "-c", code, endpoint], stdout=subprocess.PIPE) as client,
    ):
        client.stdout.readline()
        time.sleep(17)
        client.send_signal(signal.SIGCONT)
        assert client.wait() == 0


def test_worker_of_a_killed_client_exits_during_its_step():
    code = (
        "import sys, slicecosim; env = slicecosim.make('multitier', endpoint=sys.argv[1], "
        "fidelity='lte', step_ms=10000); env.reset(); print(flush=True); env.step(0); env.step(0)"
    )
    with start_host() as (endpoint, host):
        with subprocess.Popen(
            [sys.executable, "-c", code, endpoint], stdout=subprocess.PIPE
        ) as client:
            client.stdout.readline()
            time.sleep(0.5)
            worker = max(host.children(recursive=True), key=lambda child: child.cpu_times().user)
            client.kill()
        assert not psutil.wait_procs([worker], timeout=4)[1]


def test_ipv6_endpoint_binds_and_connects(make):
    with start_host(address="[::ffff:127.0.0.1]") as (endpoint, _):
        assert make("qos", endpoint=endpoint).reset()[1]["time"] == 0
