import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from episodes import get_column, get_mean, measure_metrics, run_episode
from slicecosim.config.resolution import resolve_config


@pytest.mark.parametrize(("preset", "bound"), [("default", 61.6), ("congested", 139.9)])
def test_revenue_bound_matches_an_independent_implementation(preset, bound):
    config = resolve_config({"scenario": "multitier", "preset": preset})
    assert config.scenario.bounds(config.evaluation)["revenue"] == pytest.approx(bound, abs=0.05)


def test_random_policy_reproduces_the_papers_queues_and_delays(run):
    summary = run("scenario=multitier preset=paper fidelity=flow agent=random")
    expected = {
        "revenue": 49.9,
        "queue_length.urllc": 90,
        "queue_length.embb": 88,
        "normalized_delay.urllc": 20,
        "normalized_delay.embb": 9,
    }
    assert {key: get_mean(summary, "random", key) for key in expected} == pytest.approx(
        expected, rel=0.07
    )
    assert get_mean(summary, "random", "queue_length.iot") < 3


def test_congested_baselines_match_an_independent_implementation(run):
    summary = run("scenario=multitier preset=congested fidelity=flow agent=fifo,trunk")
    revenues = {agent: get_mean(summary, agent, "revenue") for agent in summary["agents"]}
    assert revenues == pytest.approx({"fifo": 124, "trunk": 139}, rel=0.02)


@pytest.mark.parametrize("fidelity", ["flow", "packet"])
def test_admitted_slices_offer_the_admitted_bit_rate_and_it_is_carried(fidelity):
    result = measure_metrics("multitier", fidelity=fidelity, steps=3000, billing="admitted")
    for service, price, rate in [("iot", 1, 1 / 8), ("urllc", 4, 1 / 4), ("embb", 3, 3 / 8)]:
        user_count = result[f"revenue.{service}"] / price
        assert result[f"offered_mbps.{service}"] == pytest.approx(user_count * rate * 5, rel=0.03)
    assert result["throughput_mbps"] == pytest.approx(result["offered_mbps"], rel=0.01)


def admit_embb_first(info):
    return next(action for action in (5, 4, 3, 2, 1, 0, 6) if info["action_mask"][action])


@pytest.mark.slow
def test_heavy_overbooking_lowers_packet_level_revenue_only_with_delivered_billing():
    def get_revenues(billing):
        keys = {"preset": "congested", "steps": 3000, "billing": billing}
        return [
            np.mean(
                [
                    measure_metrics(
                        "multitier", admit_embb_first, seed, overbooking=factor, **keys
                    )["revenue"]
                    for seed in (1, 2, 3)
                ]
            )
            for factor in (1, 1.25, 10)
        ]

    nominal, moderate, heavy = get_revenues("delivered")
    assert heavy < nominal < moderate
    nominal, moderate, heavy = get_revenues("admitted")
    assert nominal < moderate < heavy
    assert (
        resolve_config({"scenario": "multitier", "preset": "paper"}).values["billing"] == "admitted"
    )


def test_revenue_is_proportional_to_the_fraction_of_packets_within_the_delay_budget():
    delivered, admitted = (
        measure_metrics("multitier", steps=2000, billing=billing, embb={"sla_delay_ms": 3.7})
        for billing in ("delivered", "admitted")
    )
    on_time_fraction = 1 - delivered["deadline_miss.embb"]
    assert 0.1 < on_time_fraction < 0.9
    assert delivered["revenue.embb"] == pytest.approx(
        on_time_fraction * admitted["revenue.embb"], rel=0.03
    )


def test_overbooking_raises_delay_and_loss():
    congested = {"preset": "congested", "embb.arrivals": 1, "steps": 1500}
    results = [
        measure_metrics("multitier", admit_embb_first, overbooking=factor, **congested)
        for factor in (1, 2.5, 4)
    ]
    delays, losses = get_column(results, "delay_ms"), get_column(results, "packet_loss")
    assert losses[0] < 1e-3
    assert np.all(np.diff(delays) > 0)
    assert np.all(np.diff(losses) > 0)
    assert losses[-1] > 0.02


@settings(max_examples=8)
@given(
    seed=st.integers(0, 2**32),
    overbooking=st.floats(1, 6),
    numerology=st.integers(0, 2),
    transmissions=st.integers(1, 4),
    scheduler=st.sampled_from(["round_robin", "proportional_fair"]),
)
def test_packets_are_conserved_at_every_step(
    seed, overbooking, numerology, transmissions, scheduler
):
    radio = {"numerology": numerology, "harq_transmissions": transmissions, "scheduler": scheduler}
    infos = run_episode(
        "multitier", seed=seed, preset="congested", steps=300, overbooking=overbooking, radio=radio
    )
    for suffix in ("", ".iot", ".urllc", ".embb"):
        offered, delivered, dropped = (
            get_column(infos, f"packets_{outcome}{suffix}").cumsum()
            for outcome in ("offered", "delivered", "dropped")
        )
        assert np.array_equal(
            offered, delivered + dropped + get_column(infos, f"packets_queued{suffix}")
        )
    assert infos[-1]["packets_offered"] > 0


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32))
def test_requests_are_conserved_and_capacity_is_never_exceeded(seed):
    rng = np.random.default_rng(seed)
    small_queues = {"preset": "congested", "fidelity": "flow", "steps": 400, "queue_limit": 10}
    infos = run_episode("multitier", lambda info: rng.integers(7), seed, **small_queues)
    queue_changes = (
        get_column(infos, "arrivals") - get_column(infos, "blocked") - get_column(infos, "admitted")
    )
    assert queue_changes.cumsum() == pytest.approx(6 * get_column(infos, "queue_length"), abs=1e-3)
    macro_load = get_column(infos, "revenue.iot") / 0.25 / 8 + get_column(infos, "revenue.embb") / 8
    assert macro_load.max() <= 12
    assert get_column(infos, "revenue.urllc").max() / 4 / 4 <= 3
