"""Measurements, traces and the controls of `qos`."""

import contextlib

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

import slicecosim
from episodes import get_column, get_mean, run_episode
from slicecosim.envs.spaces import create_unflattener

# Two saturated cells, too far apart to interfere. UEs alternate between them.
ISOLATED = {
    "macro.positions": "0,0,90000,0",
    "macro.radius_m": 150,
    "radio.indoor_fraction": 0,
    "slices": "a,b",
    **{f"{name}.{key}": value for name in "ab" for key, value in [("users", 6), ("user_mbps", 30)]},
    "steps": 6,
    "warmup": 0,
}
SMALL = {"macro.cells": 3, "embb.users": 12, "urllc.users": 3, "mmtc.users": 6, "steps": 5}
ALL_CONTROLS = (
    "dedicated_ratio,min_ratio,max_ratio,priority,scheduler,cell_bias_db,power_dbm,ue_weight"
)
FORMS = [
    {"measurements": "cell,ue"},
    {"control": "cell"},
    {"control": "cell", "action": "continuous"},
    {"action": "direct", "controls": ALL_CONTROLS},
    {"control": "cell", "action": "direct", "controls": ALL_CONTROLS},
]


def measure_control(control, index, value, **settings):
    """The means of the measurements, with one element of the default action replaced."""
    settings = ISOLATED | settings | {"controls": control, "measurements": "cell,ue"}
    with contextlib.closing(slicecosim.make("qos", action="direct", **settings)) as env:
        action = create_unflattener(env.action_space)(env.description.constants["default_action"])
        if value is not None:
            action[control][index] = value
        env.reset(seed=1)
        infos = [env.step(action)[-1] for _ in range(settings["steps"])]
    return {key: get_column(infos[1:], key).mean(0) for key in env.description.measurements}


@pytest.mark.parametrize("fidelity", ["flow", "packet", "lte"])
@pytest.mark.parametrize(
    ("control", "value", "prb_use"),
    [
        ("dedicated_ratio", 80, 0.9),
        ("min_ratio", 80, 0.9),
        ("max_ratio", 20, 0.2),
        ("priority", 9, 1),
    ],
)
def test_a_ratio_or_priority_changes_prb_use_in_its_cell_alone(control, value, prb_use, fidelity):
    """A guarantee of 80% is followed by half of the remaining 20%."""
    settings = {"fidelity": fidelity, "a.user_mbps": 60, "b.user_mbps": 60}
    if fidelity == "lte":
        settings |= {"steps": 3, "step_ms": 50, "macro.positions": "0,0,9000,0"}
    before, after = (measure_control(control, (1, 0), x, **settings) for x in (None, value))
    assert before["cell.prb_use"][1, 0] == pytest.approx(0.5, abs=0.06)
    assert after["cell.prb_use"][1, 0] == pytest.approx(prb_use, abs=0.06)
    for key in ("cell.prb_use", "cell.throughput_mbps"):
        assert after[key][0] == pytest.approx(before[key][0], rel=0.01)


@pytest.mark.parametrize(
    ("control", "index", "value"), [("scheduler", (1, 0), 0), ("ue_weight", 1, 100)]
)
def test_a_scheduler_or_weight_changes_its_slice_in_its_cell_alone(control, index, value):
    before, after = (measure_control(control, index, x) for x in (None, value))
    is_in_cell = before["ue.cell"] == 1
    is_targeted = is_in_cell & (before["ue.slice"] == 0)
    change = after["ue.throughput_mbps"] / before["ue.throughput_mbps"] - 1
    assert abs(change[is_targeted]).max() > 0.1
    assert abs(change[~is_in_cell]).max() < 0.001
    assert after["cell.prb_use"] == pytest.approx(before["cell.prb_use"], abs=0.05)
    if control == "ue_weight":
        assert change.argmax() == index


def test_power_changes_the_sinr_in_its_cell_alone():
    before, after = (
        measure_control("power_dbm", 1, x, **{"macro.power_dbm": 30}) for x in (None, 10)
    )
    change = after["ue.sinr_db"] - before["ue.sinr_db"]
    assert change == pytest.approx(-20.0 * (before["ue.cell"] == 1), abs=0.05)


def test_bias_attracts_ues_to_its_cell_alone():
    settings = {"macro.positions": "0,0,200,0,90000,0", "a.users": 60, "a.user_mbps": 0.1}
    before, after = (
        measure_control("cell_bias_db", 1, x, **settings, steps=12) for x in (None, 20)
    )
    moved = after["ue.cell"] != before["ue.cell"]
    assert moved.sum() >= 2
    assert set(before["ue.cell"][moved]) == {0}
    assert after["ue.cell"][moved].max() <= 1


def test_an_agent_can_schedule_every_millisecond(make):
    env = make(
        "qos",
        layout="link",
        slices="a",
        a={"users": 3, "traffic": "full_buffer"},
        radio={"scheduler": "weight", "duplex": "fdd", "fading": False},
        action="direct",
        controls="ue_weight",
        measurements="ue",
        step_ms=1,
        steps=120,
    )
    env.reset(seed=1)
    infos = [env.step({"ue_weight": np.eye(3)[step // 40]})[-1] for step in range(120)]
    rates = get_column(infos, "ue.throughput_mbps").reshape(3, 40, 3)[:, 15:].mean(axis=1)
    assert rates / rates.sum(axis=1, keepdims=True) == pytest.approx(np.eye(3), abs=0.02)


@pytest.mark.parametrize(
    ("fidelity", "key", "value"),
    [
        ("lte", "controls", "power_dbm"),
        ("lte", "trace", "slots"),
        ("flow", "controls", "scheduler"),
        ("flow", "trace", "packets"),
    ],
)
def test_an_unsupported_feature_is_rejected_by_name(make, fidelity, key, value):
    with pytest.raises(slicecosim.InputError, match=f"{key}={value}: .*fidelity={fidelity}"):
        make("qos", fidelity=fidelity, action="direct", **{key: value})


@pytest.mark.parametrize("fidelity", ["flow", "packet", "lte"])
def test_ue_and_cell_measurements_sum_to_those_of_the_slices(fidelity):
    settings = SMALL | {"measurements": "cell,ue", "fidelity": fidelity, "step_ms": 40}
    if fidelity == "packet":
        settings |= {"mobility.speed_kmh": 120, "steps": 60}
    for info in run_episode("qos", lambda info: 0, **settings)[1:]:
        for name in ("throughput_mbps", "offered_mbps"):
            expected = [info[f"{name}.{key}"] for key in ("embb", "urllc", "mmtc")]
            assert info[f"cell.{name}"].sum(axis=0) == pytest.approx(expected, rel=1e-4, abs=1e-6)
        for name in ("throughput_mbps", "buffer_bytes"):
            by_slice = np.bincount(info["ue.slice"], info[f"ue.{name}"])
            assert by_slice == pytest.approx(info[f"cell.{name}"].sum(axis=0), rel=1e-4, abs=1e-6)


def test_measurements_are_batched_and_do_not_change_the_episode(make):
    plain, measured = (make("qos", num_envs=3, measurements=x, **SMALL) for x in ("", "cell,ue"))
    single = make("qos", measurements="cell,ue", **SMALL)
    assert not [key for key in plain.reset(seed=1)[1] if key.startswith(("cell.", "ue."))]
    measured.reset(seed=1), single.reset(seed=3)
    observations, *_, info = measured.step([0, 0, 0])
    assert np.array_equal(plain.step([0, 0, 0])[0], observations)
    assert (info["cell.cqi"].shape, info["ue.cqi"].shape) == ((3, 3, 3), (3, 21))
    assert np.array_equal(single.step(0)[-1]["ue.sinr_db"], info["ue.sinr_db"][2])


@pytest.mark.figures
def test_traces_and_cells_reproduce_the_metrics_of_the_first_episode(run, tmp_path):
    run(
        "scenario=qos agent=random macro.cells=3 embb.users=90 embb.user_mbps=2 steps=20 "
        "episodes=2 warmup=0.2 embb.queue_kb=30 trace=packets,slots"
    )
    results = slicecosim.load(tmp_path / "out")
    episode, cells = results.episodes.iloc[0], results.cells.query("episode == 0")
    for name, packets in results.packets.groupby("slice"):
        assert packets["missed"].mean() == pytest.approx(episode[f"deadline_miss.{name}"])
        throughput = cells.loc[cells["slice"] == name, "throughput_mbps"].sum()
        assert throughput == pytest.approx(episode[f"throughput_mbps.{name}"], rel=1e-4)
    dropped = results.packets.query("outcome == 'dropped'")
    assert dropped["drop_reason"].notna().all()
    assert "queue_full" in set(dropped["drop_reason"])
    slots = results.slots.query("direction == 'downlink'")
    assert slots.groupby(["cell", "time_ms"])["prbs"].sum().max() == 51
    assert 0.02 < 1 - slots.query("transmission == 1 and slice == 'embb'")["decoded"].mean() < 0.3
    assert (tmp_path / "out/figures/prb-use-by-cell.pdf").exists()
    assert not [name for name in results.episodes if name.startswith(("packets.", "cells."))]


@pytest.mark.filterwarnings("ignore:.*(symmetric and normalized|unconventional shape)")
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_every_form_passes_the_checkers(make, form):
    check_env(make("qos", **SMALL, **form), skip_render_check=True)
    if form.get("control"):
        with contextlib.closing(slicecosim.make_parallel("qos", **SMALL, **form)) as env:
            parallel_api_test(env, num_cycles=10)
            observations, _ = env.reset()
            assert all(observations[name] in env.observation_space(name) for name in env.agents)


def test_a_cell_agent_has_a_separate_reward_and_info():
    settings = SMALL | {"control": "cell", "measurements": "ue", "embb.user_mbps": 90}
    with contextlib.closing(slicecosim.make_parallel("qos", **settings)) as env:
        env.reset(seed=1)
        for _ in range(3):
            _, rewards, _, _, infos = env.step(dict.fromkeys(env.agents, 0))
    assert list(rewards) == ["cell0", "cell1", "cell2"]
    assert len(set(rewards.values())) == 3
    assert np.mean([*rewards.values()]) == pytest.approx(infos["cell0"]["network"]["reward"], 1e-4)
    for cell, info in enumerate(infos.values()):
        assert set(info["ue.cell"]) == {cell}
        assert info["ue.throughput_mbps"].sum() == pytest.approx(info["cell.throughput_mbps"].sum())
        assert 0 < info["cell.neighbour_load"] <= 1


def test_a_per_cell_checkpoint_fits_another_cell_count(run):
    keys = "scenario=qos control=cell steps=4 episodes=2 mmtc.users=3 embb.users=9"
    run(f"{keys} macro.cells=3 dqn.train_steps=64 agent=dqn,static", "three")
    summary = run(f"{keys} macro.cells=9 checkpoint=three")
    assert set(summary["agents"]) >= {"dqn", "static", "proportional", "unsliced", "random"}


@pytest.mark.parametrize("form", ["action=continuous control=cell", "action=direct"])
def test_rules_give_the_same_result_in_another_action_space(run, form):
    keys = "scenario=qos steps=20 episodes=2 agent=proportional,unsliced"
    expected, actual = run(f"{keys} action=continuous", "expected"), run(f"{keys} {form}")
    for agent in ("proportional", "unsliced"):
        means = [get_mean(summary, agent, "min_ratio.urllc") for summary in (actual, expected)]
        assert means[0] == pytest.approx(means[1], rel=0.05)
