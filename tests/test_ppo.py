from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import slicecosim
from slicecosim.cli.main import main

SHORT = "steps=10 episodes=2 ppo.train_steps=128 ppo.replicas=2"


def get_mean(summary, agent, metric):
    return summary["agents"][agent]["metrics"][metric]["mean"]


@pytest.mark.parametrize(
    "arguments",
    [
        "scenario=qos",
        "scenario=qos action=continuous control=cell macro.cells=3",
        "scenario=qos action=direct controls=min_ratio,scheduler,ue_weight ppo.memory=0.5",
        "scenario=qos action=direct controls=scheduler,cell_bias_db control=cell macro.cells=3",
        "scenario=crossslice fidelity=flow",
        "scenario=multitier fidelity=flow",
    ],
)
def test_checkpoint_repeats_the_evaluation_in_every_kind_of_space(run, arguments):
    trained = run(f"{arguments} {SHORT} agent=ppo")
    loaded = run(f"{arguments} {SHORT} agent=ppo checkpoint=out", out="loaded")
    metrics = trained["agents"]["ppo"]["metrics"]
    assert loaded["agents"]["ppo"]["metrics"] == metrics
    assert not {"masked_action_fraction", "clipped_action_fraction"} & metrics.keys()


def test_shared_parameters_fit_another_number_of_cells(run):
    arguments = f"scenario=qos preset=urban {SHORT} agent=ppo embb.users=20 urllc.users=5"
    run(f"{arguments} macro.cells=3")
    assert run(f"{arguments} macro.cells=21 checkpoint=out", out="larger")["ranking"] == ["ppo"]


def test_continuous_default_run_has_a_learner_and_its_training_cost(run):
    summary = run(f"scenario=qos action=continuous {SHORT} step_budget=128")
    assert {"ppo", "static", "priority", "edf"} <= summary["agents"].keys()
    table = pd.read_csv("out/tables/slas-during-training.csv").set_index("agent")
    assert table.loc["ppo", "steps"] == 128
    assert table.loc["ppo", "sla_cost"] == pytest.approx(
        slicecosim.load("out").training["sla_cost"].mean()
    )


@pytest.mark.slow
def test_lagrangian_meets_an_sla_that_the_reward_ignores(run):
    """The reward is the throughput of b, which takes the PRBs that a needs."""
    Path("mdp.py").write_text("def reward(info):\n    return info['throughput_mbps.b']\n")
    summary = run(
        "scenario=qos layout=link slices=a,b a.users=1 a.user_mbps=10 a.sla_delay_ms=20 "
        "a.sla_reliability=0.95 b.traffic=full_buffer b.users=20 step_ms=20 steps=20 episodes=4 "
        "action_parts=4 reward_function=mdp.py:reward agent=ppo,ppo-lagrangian step_budget=8000 "
        "ppo-lagrangian.rollout=256 ppo-lagrangian.multiplier_rate=0.5"
    )
    assert get_mean(summary, "ppo", "deadline_miss.a") > 0.5
    assert get_mean(summary, "ppo-lagrangian", "deadline_miss.a") < 0.05
    assert get_mean(summary, "ppo-lagrangian", "throughput_mbps.b") > 10
    assert np.nanmax(slicecosim.load("out").training["learner.multiplier.a"]) > 0.3


def test_errors_name_the_cause(run_expecting_error, capsys):
    assert "train_fidelity=packet" in run_expecting_error("scenario=multitier agent=ppo-lagrangian")
    assert main(["scenario=qos", "agent=ppo", "ppo.info_features=nothing"]) == 2
    assert "info_features=nothing: info must have" in capsys.readouterr().err
