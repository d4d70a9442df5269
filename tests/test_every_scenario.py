"""A short episode of each scenario and fidelity, which `scripts/sanitize` also runs."""

import itertools

import numpy as np
import pytest

from slicecosim.simulator.describe import list_scenarios

SCENARIOS = list(list_scenarios())
NON_DEFAULT_SETTINGS = [
    {"mobility.speed_kmh": 120, "macro.cells": 3, "embb.direction": "both", "action": "continuous"},
    {
        "radio.numerology": 2,
        "embb.traffic": "full_buffer",
        "urllc.traffic": "ftp",
        "small.cells": 2,
    },
]


@pytest.mark.parametrize(
    ("scenario", "fidelity", "settings"),
    [
        *itertools.product(SCENARIOS, ["flow", "packet", "lte"], [{}]),
        *itertools.product(["qos"], ["packet"], NON_DEFAULT_SETTINGS),
    ],
)
def test_defaults_run_at_every_fidelity_in_the_same_spaces(make, scenario, fidelity, settings):
    steps = 2 if fidelity == "lte" else 30
    env = make(scenario, fidelity=fidelity, steps=steps, **settings)
    flow_env = make(scenario, fidelity="flow", **settings)
    assert (env.observation_space, env.action_space) == (
        flow_env.observation_space,
        flow_env.action_space,
    )
    env.reset(seed=1)
    env.action_space.seed(1)
    for _ in range(steps):
        observation, reward, _, truncated, info = env.step(env.action_space.sample())
        assert observation in env.observation_space
        assert np.isfinite(reward)
    assert truncated
    assert "throughput_mbps" in info["summary"]["metrics"]
