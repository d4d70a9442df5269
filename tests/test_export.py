"""Exported policies against the agents' recorded episodes, and ratios in real stacks' formats."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import slicecosim
from slicecosim import testbed
from slicecosim.cli.main import main

RATIOS = ("dedicated_ratio", "min_ratio", "max_ratio")
SHORT = "steps=40 episodes=1 step_budget=640 transitions=true"
CONTROLLER = """
import json, sys, numpy, onnxruntime
session, episode = onnxruntime.InferenceSession("policy.onnx"), numpy.load("episode.npz")
description = json.load(open("policy.json"))
shapes = {entry["name"]: entry["shape"] for entry in description["inputs"]}
inputs = {name: numpy.zeros([1, *shape[1:]], "f4") for name, shape in shapes.items()}
output_names = [entry["name"] for entry in description["outputs"]]
results = []
for step in range(len(episode["prb_use"])):
    outputs = dict(zip(output_names, session.run(None, inputs)))
    results.append([outputs[f"{name}_ratio"][0].tolist() for name in ("dedicated", "min", "max")])
    inputs |= {name[5:]: value for name, value in outputs.items() if name.startswith("next_")}
    inputs |= {name: episode[name][step : step + 1] for name in episode}
    inputs["previous_min_ratio"] = outputs["min_ratio"]
assert not {"torch", "slicecosim"} & sys.modules.keys()
print(json.dumps(results))
"""


@pytest.mark.parametrize(
    "arguments",
    [
        "agent=dqn load.scale=1.5 embb.sla_mbps=20 dqn.learning_rate=1e-6",
        "agent=ppo action=continuous ppo.learning_rate=0.02",
        "agent=ppo preset=dedicated ppo.learning_rate=0.02",
    ],
)
def test_onnx_model_gives_the_agents_ratios_from_measurements(run, capsys, arguments):
    run(f"scenario=qos {SHORT} {arguments}")
    assert main(["export", "out", "out=policy.onnx"]) == 0
    assert "derive them: packets_offered, packets_queued, deadline_miss" in capsys.readouterr().out
    description, steps = json.loads(Path("policy.json").read_text()), slicecosim.load("out").steps

    def select_columns(kpi):
        return steps[[f"{kpi}.{entry['name']}" for entry in description["slices"]]].to_numpy("f4")

    np.savez(
        "episode",
        **{entry["name"]: select_columns(entry["name"]) for entry in description["inputs"][:6]},
    )
    ratios = json.loads(subprocess.check_output([sys.executable, "-c", CONTROLLER]))
    expected = np.stack([select_columns(name) for name in RATIOS], axis=1)
    np.testing.assert_allclose(ratios, expected, atol=0.01)
    assert len(np.unique(expected, axis=0)) > 1


@pytest.mark.parametrize(
    "arguments",
    [
        "scenario=qos agent=sb3:SAC action=continuous step_budget=160",
        "scenario=qos agent=sb3:DQN",
        "scenario=qos agent=sb3:A2C action=direct controls=max_ratio,scheduler",
        "scenario=crossslice agent=ppo",
    ],
)
def test_torch_program_gives_the_agents_actions(run, arguments):
    run(f"{SHORT} {arguments} fidelity=packet")
    assert main(["export", "out"]) == 0
    rows = slicecosim.load("out").transitions
    program = torch.export.load("out/policy.pt2")
    examples = program.example_inputs[0]
    observations = torch.tensor(np.stack(rows["observation"])).reshape(-1, examples[0].shape[1])
    masks = [example[:1].expand(len(observations), -1) for example in examples[1:]]
    actions = program.module()(observations, *masks).detach()
    np.testing.assert_allclose(actions.ravel(), np.stack(rows["action"]).ravel(), atol=1e-3)


def test_shared_policy_exports_a_row_for_each_cell(run, run_expecting_error):
    run(f"scenario=qos preset=urban macro.cells=3 embb.users=20 {SHORT} agent=ppo")
    assert main(["export", "out", "out=policy.onnx"]) == 0
    session = onnxruntime.InferenceSession("policy.onnx")
    inputs = {entry.name: np.zeros((7, entry.shape[1]), "f4") for entry in session.get_inputs()}
    biases, mins = session.run(["cell_bias_db", "min_ratio"], inputs)
    first_action = slicecosim.load("out").transitions["action"][0]
    np.testing.assert_allclose([*mins[0], *biases[0]], first_action[[0, 1, 6]], atol=1e-3)
    assert "exists" in run_expecting_error("export out out=policy.onnx")
    assert ".onnx or .pt2" in run_expecting_error("export out out=policy.tflite")


@given(st.lists(st.tuples(*[st.floats(0, 100)] * 3), min_size=1, max_size=8))
def test_rounded_ratios_keep_the_constraints(rows):
    dedicated, minimum, maximum = map(
        np.array,
        testbed.round_ratios(dict(zip(RATIOS, zip(*rows, strict=True), strict=True))).values(),
    )
    assert ((dedicated >= 0) & (dedicated <= minimum) & (minimum <= maximum)).all()
    assert 1 <= maximum.min() <= maximum.max() <= 100 >= minimum.sum()


def test_formats_have_the_stacks_field_names():
    slices = [{"name": "embb", "sst": 1, "sd": 1}, {"name": "urllc", "sst": 2, "sd": 255}]
    ratios = dict(zip(RATIOS, [[0, 10.7], [29.999998, 70], [100, 80]], strict=True))
    assert testbed.create_ts28541_policies(slices, ratios)[1]["attributes"] == {
        "resourceType": "PRB",
        "rRMPolicyMemberList": [
            {"plmnId": {"mcc": "001", "mnc": "01"}, "snssai": {"sst": 2, "sd": "0000FF"}}
        ],
        "rRMPolicyMaxRatio": 80,
        "rRMPolicyMinRatio": 70,
        "rRMPolicyDedicatedRatio": 10,
    }
    first = testbed.create_ocudu_config(slices, ratios)["cell_cfg"]["slicing"][0]
    assert first["sched_cfg"] == {
        "min_prb_policy_ratio": 30,
        "max_prb_policy_ratio": 100,
        "priority": 0,
    }
    command = testbed.create_ocudu_commands(slices, ratios)[1]
    assert (command["cmd"], command["policies"]["dedicated_ratio"]) == ("rrm_policy_ratio_set", 10)


def test_ocudu_rounds_down_drops_dedicated_and_shares_by_slice(make):
    settings = {
        "layout": "link",
        "slices": "a,b",
        "a.users": 1,
        "b.users": 7,
        "action": "direct",
        "controls": "dedicated_ratio,max_ratio",
    }
    settings |= {"a.traffic": "full_buffer", "b.traffic": "full_buffer"}
    uses = {}
    for stack in ("standard", "ocudu"):
        env = make("qos", stack=stack, **settings)
        env.reset(seed=1)
        shared = env.step({"dedicated_ratio": [[0, 0]], "max_ratio": [[100, 100]]})[4]
        limited = env.step({"dedicated_ratio": [[5, 0]], "max_ratio": [[9.9, 100]]})[4]
        uses[stack] = shared["prb_use.a"], limited["prb_use.a"], limited["dedicated_ratio.a"]
    assert uses["standard"] == pytest.approx((1 / 8, 0.099, 5), abs=0.015)
    assert uses["ocudu"] == pytest.approx((1 / 2, (2 + 4) / 2 / 51, 0), abs=0.005)  # of 51 PRBs
