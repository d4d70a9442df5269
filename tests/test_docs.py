"""Runs each page's `sh` and `python` examples, shortened. `console` blocks are not run."""

import contextlib
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from slicecosim_native import ns3gym_pb2 as pb

from slicecosim.cli.main import main
from slicecosim.config.layers import merge_config_file
from slicecosim.registry import BUILT_IN_SCENARIOS
from validation import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
SLOW_PAGES = ("data", "experiments", "extending", "joint", "qos", "steering")
SLOW_PAGES += ("writing-a-scenario", "writing-an-agent")
CLASSIFIERS = " ".join(
    f"cnn-{cell}.epochs=1 cnn-{cell}.rows=100" for cell in ("gru", "lstm", "rnn")
)
SHORTER = {
    "steering": CLASSIFIERS,
    "joint": "admission.dqn.train_steps=64 slicing.dqn.train_steps=64 steering.cnn-gru.epochs=1",
    "ns3gym": "dqn.train_steps=4",
}
SIMULATION = """#!{python}
import sys, zmq
socket = zmq.Context().socket(zmq.REQ)
socket.connect("tcp://127.0.0.1:" + sys.argv[1].partition("=")[2])
for frame in {frames}:
    socket.send(frame)
    if socket.recv() == b"\\x10\\x01":
        break
"""


def list_code_blocks(page):
    return re.findall(
        r"^```(sh|python|yaml)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE
    )


def write_inputs():
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns("build"))
    rng = np.random.default_rng(0)
    loads = {
        "time": pd.date_range("2024-01-01", periods=24, freq="h"),
        "down": rng.random(24),
        "up": 1,
    }
    pd.DataFrame(loads).to_csv("cell.csv", index=False)
    pd.DataFrame({"slice": ["embb", "urllc"] * 20, "delay": [50, 10] * 20}).to_csv("requests.csv")
    Path("captures").mkdir()
    for name in ("embb_1", "embb_2", "urllc_1", "urllc_2"):
        packets = {
            "Time": np.arange(300) / 99,
            "Source": ["a", "b"] * 150,
            "Length": rng.integers(40, 999, 300),
        }
        pd.DataFrame(packets).to_csv(f"captures/{name}.csv")
    space, state = pb.Node(kind=pb.DISCRETE), pb.State(observation={"kind": pb.DISCRETE})
    space.content.Pack(pb.DiscreteSpace(choices=2))
    frames = [
        message.SerializeToString()
        for message in (pb.Greeting(observation_space=space, action_space=space), state, state)
    ]
    Path("my-sim").write_text(SIMULATION.format(python=sys.executable, frames=frames))
    Path("my-sim").chmod(0o755)


def run_command(line):
    command, _, target = line.partition(" > ")
    words = shlex.split(command, comments=True)[1:]
    if "=" in words[0] or words[0] in ("sweep", "tune", "classify"):
        keys = merge_config_file(dict(word.split("=", 1) for word in words if "=" in word))
        shorter = SHORTER.get(
            keys.get("scenario", "steering"), "dqn.train_steps=64 sb3.train_steps=8 sb3.replicas=1"
        )
        budget = "step_budget=64" * (keys.get("scenario") in BUILT_IN_SCENARIOS)
        words += f"steps=4 episodes=2 {budget} {shorter}".split() + ["trials=2"] * (
            words[0] == "tune"
        )
    with Path(target or "printed").open("w") as output, contextlib.redirect_stdout(output):
        assert main(words) == 0, line


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[pytest.mark.slow] * (page.stem in SLOW_PAGES))
        for page in PAGES
        if list_code_blocks(page)
    ],
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("slicecosim.report.run_page.create_run_figures", lambda results: [])
    write_inputs()
    for language, code in list_code_blocks(page):
        if named := re.match(r"# (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code)
        elif language == "sh":
            for line in code.replace("\\\n", "").splitlines():
                run_command(line)
        else:
            exec(code, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_link_targets_exist(page):
    targets = re.findall(r"]\(([\w./-]+)[#)]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_settings_page_is_current():
    assert reference.PATH.read_text() == reference.render_reference()
