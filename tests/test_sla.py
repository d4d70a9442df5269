"""deadline_miss, sla_cost and the delays of a starved slice."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slicecosim
from episodes import get_column, measure_metrics, run_episode
from validation.episodes import encode_ratios, measure_means

UNLIMITED = (0, 0, 100)
STARVED = (0, 0, 0)
URLLC_FIRST = (0, 100, 100)


@pytest.mark.parametrize("scenario", ["qos", "multitier", "crossslice", "steering", "joint"])
def test_every_scenario_with_packets_has_deadline_miss_and_a_budget_for_each_slice(make, scenario):
    env = make(scenario, steps=40, warmup=0.25)
    env.action_space.seed(1)
    infos, rewards = [env.reset(seed=1)[1]], []
    while "summary" not in infos[-1]:
        _, reward, _, _, info = env.step(env.action_space.sample())
        infos.append(info)
        rewards.append(reward)
    summary = infos[-1]["summary"]
    sla_rows = np.array(
        [row for key, row in summary["arrays"].items() if key.startswith("sla_status.")]
    )
    assert np.isfinite(sla_rows).all()
    assert summary["metrics"]["deadline_miss"] == pytest.approx(
        sla_rows[:, 3].sum() / sla_rows[:, 4].sum()
    )
    assert sla_rows[:, 4].sum() <= get_column(infos, "packets_offered")[11:].sum()
    assert summary["metrics"]["return"] == pytest.approx(sum(rewards))


@pytest.mark.parametrize("fidelity", ["packet", "lte"])
def test_each_overdue_packet_counts_once_and_a_starved_slice_shows_its_queue_age(fidelity):
    periodic = {"users": 2, "traffic": "periodic", "user_mbps": 0.8, "sla_delay_ms": 150}
    infos = run_episode(
        "qos",
        lambda info: encode_ratios(STARVED),
        **{"fidelity": fidelity, "action": "continuous", "slices": "a", "steps": 10, "warmup": 0},
        a=periodic | {"queue_kb": 10_000},
    )
    # 200 packets a second, of which those of the last 150 ms are not yet due.
    assert get_column(infos, "packets_resolved").sum() == pytest.approx(170, abs=2)
    assert get_column(infos, "delay_ms")[1:] == pytest.approx(100 * np.arange(1, 11), abs=10)
    result = infos[-1]["summary"]["metrics"]
    assert (result["deadline_miss"], result["packets_dropped"]) == (1, 0)
    assert result["delay_p50_ms"] == pytest.approx(500, rel=0.05)


def test_deadline_miss_equals_the_tail_of_the_delay_histogram():
    edge_ms = 2**23 / 1e6  # a bin edge of the histogram
    summary = run_episode(
        "qos",
        lambda info: 0,
        slices="a",
        steps=100,
        warmup=0,
        a={"user_mbps": 4.6, "sla_delay_ms": edge_ms},
    )[-1]["summary"]
    arrays = summary["arrays"]
    late_count = arrays["delay_counts.a"][arrays["delay_edges_ms"][:-1] >= edge_ms].sum()
    expected = (late_count + arrays["undelivered.a"][0]) / arrays["delay_counts.a"].sum()
    assert expected > 0.005
    assert summary["metrics"]["deadline_miss"] == pytest.approx(expected, rel=0.02)


@settings(max_examples=8)
@given(seed=st.integers(0, 2**32), index=st.integers(0, 2), max_ratio=st.floats(1, 12))
def test_dropping_or_never_serving_packets_never_scores_better_than_serving_them_late(
    seed, index, max_ratio
):
    name = ["embb", "urllc", "mmtc"][index]

    def compute_costs(limit, queue_kb):
        action = encode_ratios(
            *((0, 0, limit) if other == index else STARVED for other in range(3))
        )
        keys = {f"{name}.queue_kb": queue_kb, f"{name}.swing": 0}
        result = measure_metrics(
            "qos", lambda info: action, seed, action="continuous", steps=20, **keys
        )
        return np.array([result[f"{metric}.{name}"] for metric in ("sla_cost", "deadline_miss")])

    late_costs = compute_costs(max_ratio, 100_000)
    assert np.all(compute_costs(0, 100_000) >= late_costs - 1e-6)
    assert np.all(compute_costs(0, 10) >= late_costs - 1e-6)
    assert np.all(late_costs > compute_costs(100, 100_000))


def test_sla_cost_does_not_depend_on_the_control_period_and_the_reward_is_its_negative():
    results = [
        measure_means(0, step_ms=period, steps=4000 // period, warmup=0.25)
        for period in (10, 100, 1000)
    ]
    for key in ("sla_cost", "sla_cost.mmtc", "deadline_miss.urllc"):
        assert [result[key] for result in results] == pytest.approx([results[0][key]] * 3, rel=1e-4)
    assert results[0]["reward"] == pytest.approx(-results[0]["sla_cost"])
    assert results[0]["sla_cost"] > 0


def test_default_weights_follow_the_5qi_priority_levels():
    result = measure_means(
        encode_ratios(STARVED, STARVED, STARVED),
        action="continuous",
        fidelity="flow",
        **{f"{name}.swing": 0 for name in ("embb", "urllc", "mmtc")},
    )
    costs = [result[f"sla_cost.{name}"] for name in ("embb", "urllc", "mmtc")]
    assert costs == pytest.approx([90 / 160, 1 / 1e-3, 70 / 160])


def test_meeting_the_highest_priority_sla_costs_less_than_missing_it():
    only_urllc = measure_means(encode_ratios(STARVED, URLLC_FIRST, STARVED), 2, action="continuous")
    balanced = measure_means(
        encode_ratios((0, 80, 100), (0, 20, 100), (0, 25, 100)), 2, action="continuous"
    )
    assert only_urllc["deadline_miss.urllc"] < 1e-3 < balanced["deadline_miss.urllc"]
    assert only_urllc["sla_cost"] < balanced["sla_cost"]


def test_a_contracted_rate_exempts_no_packet_from_sla_cost():
    best_effort, contracted = (
        measure_means(0, steps=50, embb={"sla_mbps": rate}) for rate in (0, 1)
    )
    assert best_effort["sla_cost.embb"] == contracted["sla_cost.embb"] > 0


def test_full_buffer_sla_cost_is_the_relative_shortfall_from_the_contracted_rate():
    result = measure_means(
        encode_ratios((0, 0, 10)), preset="link", action="continuous", embb={"sla_mbps": 50}
    )
    assert result["sla_cost"] == pytest.approx(1 - result["throughput_mbps"] / 50)


def test_starving_a_slice_lowers_a_delay_based_return(make):
    def compute_return(urllc_ratios):
        env = make("qos", action="continuous", reward_function=lambda info: -info["delay_ms.urllc"])
        env.reset(seed=1)
        return sum(
            env.step(encode_ratios(UNLIMITED, urllc_ratios, UNLIMITED))[1] for _ in range(20)
        )

    assert compute_return(STARVED) < compute_return((0, 0, 5)) < compute_return(URLLC_FIRST)


@pytest.mark.usefixtures("test_simulator")
@pytest.mark.parametrize(
    ("key", "expected_message"),
    [("nan_reward_at", "reward is NaN"), ("nan_observation_at", "NaN in element 1 at step 2")],
)
def test_a_nan_from_a_plugin_is_an_error(make, key, expected_message):
    env = make("probe", **{key: 2})
    env.reset()
    env.step([0, 0])
    with pytest.raises(slicecosim.SimulatorError, match=expected_message):
        env.step([0, 0])


@pytest.mark.parametrize(
    ("keys", "expected_message"),
    [
        ("primary_metric=sla_cots", "did you mean 'sla_cost'"),
        ("primary_metric=offered_mbps", "add primary_direction="),
        ("primary_metric=delay_p99_ms train_fidelity=flow", "not measured at train_fidelity=flow"),
        ("train.action_sets=max", "must equal action_sets=min"),
    ],
)
def test_invalid_objective_or_training_space_is_rejected(
    run_expecting_error, keys, expected_message
):
    assert expected_message in run_expecting_error(f"scenario=qos {keys}")
