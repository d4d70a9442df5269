import contextlib
import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st
from slicecosim_native import ns3gym_pb2 as pb

import slicecosim
from episodes import get_mean
from processes import assert_exited, find_free_port, list_process_tree
from slicecosim.ns3gym import Ns3GymEnv, codec

REPLAY_SCRIPT = Path(__file__).with_name("recorded_simulation.py")
RECORDINGS = ["uint-box", "float-matrix", "dict"]
NESTED = spaces.Dict(
    a=spaces.Tuple([spaces.Discrete(3), spaces.Dict(x=spaces.Box(-5, 5, (2, 2), np.int32))]),
    b=spaces.Box(0, 1, (3,), np.float32),
)


RECORDING_DIRECTORY = Path(__file__).parent / "cases/ns3gym"


def load_recording(name):
    return json.loads((RECORDING_DIRECTORY / f"{name}.json").read_text())


def create_replay_command(name, *arguments):
    return [sys.executable, REPLAY_SCRIPT, RECORDING_DIRECTORY / f"{name}.json", *arguments]


def flatten_value(value):
    if isinstance(value, dict):
        return {key: flatten_value(part) for key, part in value.items()}
    return value.ravel().tolist() if isinstance(value, np.ndarray) else value


@pytest.mark.parametrize("name", RECORDINGS)
def test_sent_frames_equal_the_stock_clients_and_values_fit_their_spaces(tmp_path, name):
    recorded = load_recording(name)
    with contextlib.closing(
        Ns3GymEnv(create_replay_command(name, "--log", tmp_path / "seed"))
    ) as env:
        assert flatten_value(env.reset(seed=77)[0]) == recorded["first_flat_observation"]
        for step in recorded["steps"]:
            observation, reward, terminated, truncated, info = env.step(step["action"])
            assert observation in env.observation_space
            assert [flatten_value(observation), reward, info["text"]] == [
                step[key] for key in ("flat_observation", "reward", "info")
            ]
            assert terminated + truncated == step["done"]
        assert terminated == (recorded["ending"] == "game over")
        with pytest.raises(slicecosim.StateError):
            env.step(step["action"])
    assert (tmp_path / "seed").read_text() == "77"


@pytest.mark.parametrize("name", RECORDINGS)
def test_encoded_spaces_equal_the_stock_simulations(name):
    greeting = pb.Greeting.FromString(bytes.fromhex(load_recording(name)["frames"][0]["hex"]))
    for stock in (greeting.observation_space, greeting.action_space):
        codec.write_space(codec.read_space(stock), encoded := pb.Node())
        assert encoded.SerializeToString() == stock.SerializeToString()


def test_nested_values_round_trip_through_the_codec():
    codec.write_space(NESTED, description := pb.Node())
    assert codec.read_space(description) == NESTED
    NESTED.seed(1)
    codec.write_value(NESTED, value := NESTED.sample(), node := pb.Node())
    assert (
        spaces.flatten(NESTED, codec.read_value(NESTED, node)) == spaces.flatten(NESTED, value)
    ).all()


@settings(max_examples=1500)
@given(
    st.booleans(),
    st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_corrupted_frame_decodes_or_raises_simulator_error(is_space, corruptions):
    NESTED.seed(1)
    node = pb.Node()
    if is_space:
        codec.write_space(NESTED, node)
    else:
        codec.write_value(NESTED, NESTED.sample(), node)
    frame = bytearray(node.SerializeToString())
    for position, byte in corruptions:
        frame[position % len(frame)] = byte
    with contextlib.suppress(slicecosim.SimulatorError), codec.wrap_decode_errors("frame"):
        node = pb.Node.FromString(frame)
        if is_space:
            assert isinstance(codec.read_space(node), spaces.Space)
        else:
            assert codec.read_value(NESTED, node)["b"].shape == (3,)


def test_crashed_simulation_raises_with_its_output_and_reset_recovers():
    with contextlib.closing(Ns3GymEnv(create_replay_command("uint-box", "--fault=crash"))) as env:
        env.reset()
        with pytest.raises(slicecosim.ActionError, match="from 0 to 3"):
            env.step(4)
        start_time = time.monotonic()
        with pytest.raises(slicecosim.SimulatorError, match=r"(?s)status 1.*injected crash"):
            env.step(0)
        assert time.monotonic() - start_time < 2
        assert env.reset()[0].tolist() == [0, 10, 20, 30]


def test_exit_with_status_0_truncates_the_episode():
    with contextlib.closing(Ns3GymEnv(create_replay_command("uint-box", "--fault=exit"))) as env:
        env.reset()
        assert env.step(0)[2:4] == (False, True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["no-such-program"], "cannot start"),
        (["false"], "status 1"),
        ([], "no simulation connected"),
    ],
)
def test_simulation_that_never_connects_raises(command, cause):
    with pytest.raises(slicecosim.SimulatorError, match=cause):
        Ns3GymEnv(command, port=find_free_port(), timeout=0.5)


def test_client_listens_only_on_loopback_and_a_killed_python_leaves_no_simulation():
    command = list(map(str, create_replay_command("uint-box", "--fault=hang")))
    code = (
        f"import slicecosim; env = slicecosim.ns3gym.Ns3GymEnv({command}); env.reset();"
        "print(flush=True); env.step(0)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as python:
        python.stdout.readline()
        children = list_process_tree(python.pid)[1:]
        addresses = {
            connection.laddr.ip for connection in psutil.Process(python.pid).net_connections()
        }
        python.kill()
    assert addresses == {"127.0.0.1"}
    assert_exited(children)


def test_dqn_trains_on_a_stock_simulation_from_the_command_line(run):
    command = shlex.join([sys.executable, str(REPLAY_SCRIPT.with_name("matching_simulation.py"))])
    Path("stock.yaml").write_text(f"scenario: ns3gym\ncommand: {json.dumps(command)}")
    summary = run("config=stock.yaml episodes=2 dqn.train_steps=1200 dqn.batch=32 dqn.gamma=0")
    # Each of the 400 steps has reward 1 for the one action in three that matches the observation.
    assert get_mean(summary, "dqn", "return") > 0.95 * 400
    assert get_mean(summary, "random", "return") == pytest.approx(400 / 3, abs=30)
    assert slicecosim.load("out").training["transitions"].max() == 1200 - 2  # two autoresets


@pytest.mark.parametrize("scenario", ["multitier", "crossslice"])
def test_serve_runs_consecutive_episodes(make, scenario):
    port, direct = find_free_port(), make(scenario, fidelity="flow", steps=5, seed=3)
    keys = f"serve scenario={scenario} fidelity=flow steps=5 seed=3 episodes=3 port={port}"
    with psutil.Popen([sys.executable, "-m", "slicecosim", *keys.split()]) as server:
        with contextlib.closing(Ns3GymEnv(port=port, timeout=60)) as env:
            for steps in (5, 2, 5):
                assert flatten_value(env.reset()[0]) == flatten_value(direct.reset()[0])
                for _ in range(steps):
                    action = env.action_space.sample()
                    actual, expected = env.step(action), direct.step(action)
                    assert flatten_value(actual[0]) == flatten_value(expected[0])
                    assert actual[1:4] == pytest.approx(expected[1:4])
                    assert json.loads(actual[4]["text"])["prb_use"] == expected[4]["prb_use"]
        assert server.wait(30) == 0
