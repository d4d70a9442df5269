import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo.test import parallel_api_test, parallel_seed_test

import slicecosim
from episodes import get_column, get_mean, measure_metrics, run_episode

NO_CHANGE = 5


def format_upc_arguments(data):
    path = data / "load/upc_eval_sample.csv"
    return f"fidelity=flow episodes=1 load.unit=share load.mno1={path}:1 load.mno2={path}:2"


def test_baselines_on_the_upc_trace_match_an_independent_implementation(run, data):
    summary = run(f"scenario=crossslice agent=static,proportional {format_upc_arguments(data)}")
    expected_by_agent = {"static": (1, 1, 0.84, 0.925), "proportional": (0.998, 0.99, 0.998, 0.998)}
    for agent, expected in expected_by_agent.items():
        measured = [
            get_mean(summary, agent, key) for key in ("sla", "sla_p5", "utilization", "served")
        ]
        assert measured == pytest.approx(expected, abs=0.006)
        assert get_mean(summary, agent, "reward") <= summary["bounds"]["reward"]


def test_shared_dqn_trains_on_synthetic_load_and_transfers_to_more_cells_and_tenants(run):
    arguments = "scenario=crossslice fidelity=flow episodes=1 agent=dqn,static"
    trained = run(f"{arguments} dqn.train_steps=80000")
    larger = run(f"{arguments} cells=20 tenants=3 checkpoint=out", out="larger")
    for summary in (trained, larger):
        assert get_mean(summary, "dqn", "sla") > 0.98
        assert (
            get_mean(summary, "dqn", "utilization")
            > 0.97
            > get_mean(summary, "static", "utilization")
        )


def test_per_tenant_dqn_trains_with_joint_actions_and_loads_its_checkpoint(run):
    arguments = "scenario=crossslice preset=paper fidelity=flow agent=dqn steps=50 episodes=1"
    trained = run(f"{arguments} dqn.train_steps=100")
    loaded = run(f"{arguments} checkpoint=out", out="loaded")
    assert loaded["agents"]["dqn"]["metrics"] == trained["agents"]["dqn"]["metrics"]


@given(seed=st.integers(0, 2**32), tenants=st.integers(1, 5), cells=st.integers(1, 4))
def test_ratios_never_exceed_cell_capacity_or_the_tenant_cap(seed, tenants, cells):
    rng = np.random.default_rng(seed)
    settings = {"fidelity": "flow", "tenants": tenants, "cells": cells, "load.spread": 0.5}
    with contextlib.closing(slicecosim.make("crossslice", **settings)) as env:
        env.reset(seed=seed)
        for _ in range(40):
            ratios = env.step(rng.integers(2, 11, tenants * cells))[0][..., 0]
            assert ratios.sum(axis=0).max() <= 1 + 1e-6
            assert 0 <= ratios.min() <= ratios.max() <= 0.8 + 1e-6


def test_the_papers_reward_follows_its_formula():
    infos = run_episode(
        "crossslice", lambda info: [0] * 5 + [2] * 5, fidelity="flow", preset="paper", steps=4
    )[1:]
    tenant_sla, other_sla, utilization = (
        get_column(infos, key) for key in ("sla.mno1", "sla.mno2", "utilization.mno1")
    )
    assert tenant_sla.min() < 0.9
    assert get_column(infos, "reward.mno1") == pytest.approx(
        tenant_sla**0.3 * other_sla**0.2 * utilization**0.5
    )


@pytest.mark.parametrize("fidelity", ["flow", "packet", "lte"])
def test_a_lower_ratio_reduces_throughput(fidelity):
    settings = {
        "fidelity": fidelity,
        "cells": 1,
        "users": 2,
        "steps": 5,
        "warmup": 0.6,
        "load.scale": 2,
    }
    unchanged, lowered = (
        measure_metrics("crossslice", lambda info, a=action: [a, NO_CHANGE], **settings)[
            "throughput_mbps.mno1"
        ]
        for action in (NO_CHANGE, 0)
    )
    assert lowered < 0.5 * unchanged


def test_peak_load_exceeds_capacity_in_overload_and_is_near_capacity_if_complementary():
    def compute_peak_load(case):
        infos = run_episode(
            "crossslice", lambda info: [NO_CHANGE] * 10, fidelity="flow", load={"case": case}
        )
        return (get_column(infos, "load.mno1") + get_column(infos, "load.mno2")).max()

    assert compute_peak_load("complementary") < 1.05 < 1.15 < compute_peak_load("overload")


@pytest.mark.parametrize("fidelity", ["flow", "packet"])
def test_pettingzoo_api_and_seed_tests_pass(fidelity):
    def create_env():
        return slicecosim.make_parallel(
            "crossslice", fidelity=fidelity, steps=10, cells=2, tenants=3
        )

    with contextlib.closing(create_env()) as env:
        assert env.possible_agents == ["mno1", "mno2", "mno3"]
        parallel_api_test(env, num_cycles=25)
    parallel_seed_test(create_env, num_cycles=5)


def test_guarantees_above_one_and_a_scenario_without_tenants_are_rejected():
    with pytest.raises(slicecosim.InputError, match=r"sum to 1\.3"):
        slicecosim.make("crossslice", mno2={"guarantee": 0.7})
    with pytest.raises(slicecosim.InputError, match="has no per-tenant rewards and actions"):
        slicecosim.make_parallel("qos")
