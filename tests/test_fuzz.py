"""The simulator replies to any input, and does not crash."""

import contextlib
import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from slicecosim_native import wire_pb2 as wire

import slicecosim
from slicecosim.simulator.connection import Connection
from slicecosim.simulator.describe import describe_scenario, list_scenarios
from slicecosim.simulator.session import share_simulator
from slicecosim.simulator.tensors import to_tensor

SCENARIOS = list(list_scenarios())
NUMBERS = st.sampled_from([np.nan, np.inf, -1, 0, 0.5, 1, 2, 1e30, -1e30])
TEXTS = st.sampled_from(
    ["0", "1", "-1", "2", "0.5", "1e-300", "1e300", "nan", "inf", "x", ",", "1,2", "1e9"]
)


@pytest.fixture(scope="module")
def connection():
    with contextlib.closing(Connection()) as connection:
        yield connection


def send_frame(connection, frame):
    connection.socket.send(bytes(frame), connection.raise_if_dead)
    reply = wire.Reply.FromString(connection.socket.receive(connection.raise_if_dead))
    assert reply.WhichOneof("kind")
    return reply


def encode_reset(scenario, tables=None, **keys):
    selection = wire.Selection(
        scenario=scenario, settings={"fidelity": "flow", **keys}, tables=tables
    )
    return wire.Request(reset=wire.Reset(selection=selection, seeds=[1])).SerializeToString()


def encode_step(actions):
    return wire.Request(step=wire.Step(actions=to_tensor(np.array(actions)))).SerializeToString()


@settings(max_examples=300)
@given(
    st.booleans(),
    st.lists(st.tuples(st.integers(0, 99), st.integers(0, 255)), max_size=3),
    st.binary(max_size=20),
)
def test_corrupted_frames_get_a_reply(connection, corrupt_step, corruptions, tail):
    connection.start_worker()
    frames = [bytearray(encode_reset("multitier", steps="10")), bytearray(encode_step([3]))]
    for position, byte in corruptions:
        frames[corrupt_step][position % len(frames[corrupt_step])] = byte
    for frame in (*frames, tail):
        send_frame(connection, frame)


@settings(max_examples=100)
@given(
    st.sampled_from(
        [("crossslice", "load.mno1", 1440), ("steering", "data", 4), ("qos", "embb.capture", 3)]
    ),
    st.lists(NUMBERS, max_size=5),
    st.integers(0, 12),
    st.integers(-1, 0),
)
def test_malformed_tables_get_a_reply(connection, case, values, row_count, column_change):
    scenario, key, column_count = case
    connection.start_worker()
    table = wire.Table(
        values=to_tensor(np.resize(values, (row_count, column_count + column_change))),
        names=["a", "b"],
    )
    keys = (
        {key: "file", "embb.traffic": "replay"}
        if scenario == "qos"
        else {key: "file", "fidelity": "flow"}
    )
    send_frame(connection, encode_reset(scenario, {key: table}, **keys))
    send_frame(connection, encode_step([0] * (10 if scenario == "crossslice" else 1)))


@functools.cache
def list_setting_keys(scenario):
    return [key for key in describe_scenario(scenario, {}).settings if key != "fidelity"]


@settings(max_examples=150)
@given(st.sampled_from(SCENARIOS), st.data())
def test_any_setting_is_rejected_or_runs(scenario, data):
    keys = data.draw(
        st.dictionaries(st.sampled_from(list_setting_keys(scenario)), TEXTS, min_size=1, max_size=2)
    )
    with (
        contextlib.suppress(slicecosim.InputError),
        share_simulator(),
        contextlib.closing(slicecosim.make(scenario, **keys)) as env,
    ):
        env.reset(seed=1)
        env.action_space.seed(1)
        observation, reward, *_ = env.step(env.action_space.sample())
        assert observation in env.observation_space
        assert np.isfinite(reward)


@pytest.mark.parametrize(
    ("scenario", "keys"),
    [
        ("qos", {"embb.users": 10**7}),
        ("qos", {"macro.cells": 10**6}),
        ("qos", {"steps": 10**12}),
        ("qos", {"num_envs": 10**7}),
        ("qos", {"fidelity": "lte", "embb.users": 5000}),
        ("crossslice", {"cells": 1000, "tenants": 64}),
        ("steering", {"requests_per_hour": 10**7}),
    ],
)
def test_sizes_beyond_the_limits_are_rejected(make, scenario, keys):
    with pytest.raises(slicecosim.InputError, match=r"\d{3}"):
        make(scenario, **keys)
