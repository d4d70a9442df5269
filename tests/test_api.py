"""`slicecosim.run`, `slicecosim.sweep`, the registries and agent specs."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest

import slicecosim
from slicecosim.cli.main import COMMANDS, main
from slicecosim.registry import Registry, use_registry

SHORT = {"fidelity": "flow", "steps": 50, "episodes": 2}
SHORT_KEYS = "scenario=multitier fidelity=flow steps=50 episodes=2"


@pytest.fixture(autouse=True)
def isolate(run):
    """An empty working directory, no figures, and no registration that outlives the test."""
    with use_registry(Registry()):
        yield


class ConstantAgent:
    def __init__(self, task):
        self.action = task.options.action if task.options else task.settings.get("agent.action", 6)

    def act(self, observations, info):
        return np.full(len(observations), self.action)


class ConstantOptions(slicecosim.Options):
    action: int = 2


def get_revenues(results):
    return results.results.set_index("agent")["revenue"].to_dict()


def test_run_takes_classes_and_functions_and_returns_what_load_does():
    step_count = 0

    def round_robin(observation):
        nonlocal step_count
        step_count += 1
        return step_count % 6

    results = slicecosim.run(
        "multitier", agent=[ConstantAgent, round_robin, "fifo"], out=Path("a"), **SHORT
    )
    assert results.episodes.equals(slicecosim.load("a").episodes)
    assert get_revenues(results)["ConstantAgent"] == 0 < get_revenues(results)["round_robin"]
    assert "round_robin" in results._repr_html_()
    alone = slicecosim.run("multitier", agent=round_robin, **SHORT | {"episodes": 1})
    assert (
        alone.episodes["revenue"][0]
        == results.episodes.query("agent == 'round_robin'")["revenue"].iloc[0]
    )


def test_display_names_and_keys_apply_per_agent(run, run_expecting_error):
    Path("mine.py").write_text(Path(__file__).read_text())
    agents = "agent=a=mine.py:ConstantAgent,b=mine.py:ConstantAgent,tiny=dqn,dqn,rule=fifo"
    keys = "agent.action=2 b.action=6 tiny.hidden=4 dqn.train_steps=64"
    summary = run(f"{SHORT_KEYS} {agents} {keys}")
    revenues = get_revenues(slicecosim.load("out"))
    assert revenues["b"] == 0 < revenues["a"]
    hyperparameters = {name: row["hyperparameters"] for name, row in summary["learners"].items()}
    assert [hyperparameters[name]["hidden"] for name in ("tiny", "dqn")] == [[4], [64, 64]]
    assert hyperparameters["tiny"]["train_steps"] == 64
    assert summary["versus"] == "rule"
    run("config=out checkpoint=out", out="loaded")
    assert get_revenues(slicecosim.load("loaded")) == revenues
    assert "add agent=" in run_expecting_error("replay out")
    assert "did you mean 'tiny.hidden'" in run_expecting_error(
        f"{SHORT_KEYS} agent=tiny=dqn tiny.hiden=4"
    )
    assert "urllc. starts other keys" in run_expecting_error(f"{SHORT_KEYS} agent=urllc=dqn")
    assert "is the name of another agent" in run_expecting_error(f"{SHORT_KEYS} agent=fifo=dqn")


def test_a_registered_agent_has_validated_keys_and_can_be_a_baseline():
    slicecosim.register_agent("constant", ConstantAgent, options=ConstantOptions, baseline=True)
    results = slicecosim.run(
        "multitier", agent=["constant", "wait=constant"], wait={"action": 6}, **SHORT
    )
    assert get_revenues(results)["wait"] == 0
    assert results.summary["versus"] == "constant"
    with pytest.raises(slicecosim.InputError, match=r"constant\.action=x: must be a valid integer"):
        slicecosim.run("multitier", agent="constant", constant={"action": "x"})
    with pytest.raises(slicecosim.InputError, match="qos is built in"):
        slicecosim.register_scenario("qos")


@pytest.mark.slow
def test_a_script_sweeps_locally_defined_classes_and_registrations():
    script = """
        import numpy as np, slicecosim

        class Mine:
            def __init__(self, task):
                self.action = task.settings.get("agent.action", 6)

            def act(self, observations):
                return np.full(len(observations), self.action)

        slicecosim.register_agent("registered", Mine)
        slicecosim.sweep("multitier", agent=[Mine, "registered", "fifo"], Mine={"action": [2, 6]},
                         seed=range(1, 3), fidelity="flow", steps=50, episodes=1, workers=1,
                         out="out")
    """
    Path("script.py").write_text(textwrap.dedent(script))
    subprocess.run([sys.executable, "script.py"], check=True)
    revenues = slicecosim.load("out").results.groupby(["agent", "Mine.action"])["revenue"].mean()
    assert revenues["Mine", 6] == revenues["registered", 2] == 0 < revenues["Mine", 2]
    assert revenues["fifo", 2] == revenues["fifo", 6]


@pytest.mark.slow
def test_a_shared_agent_key_can_be_an_axis_beside_a_built_in_agent():
    arguments = (
        "agent=sb3:PPO,static agent.gamma=0.5,0.9 agent.n_steps=32 sb3.train_steps=8 sb3.replicas=2"
        " step_budget=64"
    )
    assert (
        main(f"sweep scenario=qos fidelity=flow steps=5 {arguments} workers=1 out=out".split()) == 0
    )
    points = slicecosim.load("out").results.set_index(["agent", "agent.gamma"])["point"]
    assert len(points) == 4
    learners = slicecosim.load(f"out/{points['sb3:PPO', 0.9]}").summary["learners"]
    assert learners["sb3:PPO"]["hyperparameters"]["gamma"] == 0.9


def test_an_installed_package_registers_through_an_entry_point():
    Path("lab-1.dist-info").mkdir()
    Path("lab-1.dist-info/METADATA").write_text("Name: lab\nVersion: 1\n")
    Path("lab-1.dist-info/entry_points.txt").write_text("[slicecosim]\nlab = lab\n")
    Path("lab.py").write_text(
        "import slicecosim\n"
        "slicecosim.register_agent('idle', lambda observation: 0,  scenario='qos')"
    )
    command = [sys.executable, "-m", "slicecosim", "show", "scenario=qos"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": "."}, text=True)
    assert "random, idle]" in output


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_with_its_keys(capsys, command):
    assert main([command, "--help"]) == 0
    output = capsys.readouterr().out
    assert output.startswith("Usage: slicecosim ")
    assert command in output.splitlines()[0]
    expected_key = {"tune": "trials", "sweep": "workers", "serve": "port", "run": "versus"}
    assert f"  {expected_key.get(command, '')}" in output or command in ("new", "keys")
    assert main(["--help"]) == 0
    assert f"\n  {command} " in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("xyzzy", "`slicecosim --help` lists the commands"),
        ("qos", "write scenario=qos"),
        ("scenario=qos xyzzy=1", "`slicecosim show scenario=NAME`"),
    ],
)
def test_a_hint_names_the_command_that_helps(run_expecting_error, arguments, hint):
    assert hint in run_expecting_error(arguments)


def test_a_users_exception_shows_the_traceback_within_their_code(capsys):
    Path("mine.py").write_text(
        "def divide():\n    return 1 / 0\n\ndef act(observation):\n    return divide()"
    )
    assert main(f"{SHORT_KEYS} agent=dqn,mine.py:act".split()) == 2
    *traceback, message = capsys.readouterr().err.splitlines()
    assert [line.rpartition(", ")[2] for line in traceback if "File" in line] == [
        "in act",
        "in divide",
    ]
    assert message.startswith("slicecosim: agent=mine.py:act: ZeroDivisionError: division by zero")
    assert not Path("runs").exists()


def test_a_registered_rule_is_tuned_without_learn_or_save():
    class SearchedOptions(ConstantOptions):
        SEARCH: ClassVar = {"action": [2, 6]}

    slicecosim.register_agent("constant", ConstantAgent, options=SearchedOptions)
    assert main(f"tune {SHORT_KEYS} agent=constant trials=4 workers=1 out=study".split()) == 0
    assert "constant.action: 2" in Path("study/best.yaml").read_text()
