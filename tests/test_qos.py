import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import slicecosim
from episodes import get_column, get_mean, measure_metrics, run_episode
from validation.episodes import measure_means

SLICES = ("embb", "urllc", "mmtc")


def select_unsliced_action(info):
    return 0


@settings(max_examples=10)
@given(actions=arrays(float, (20, 3, 3), elements=st.floats(-1, 1)), uplink=st.booleans())
def test_every_continuous_action_is_a_valid_policy_and_info_shows_it(actions, uplink):
    remaining = iter(actions)
    mmtc = {"direction": "uplink" if uplink else "downlink"}
    keys = {"action": "continuous", "fidelity": "flow", "steps": 20, "mmtc": mmtc}
    infos = run_episode("qos", lambda info: next(remaining), **keys)
    dedicated, minimum, maximum = (
        np.array([get_column(infos, f"{ratio}_ratio.{name}") for name in SLICES])
        for ratio in ("dedicated", "min", "max")
    )
    assert np.all(
        (dedicated >= 0) & (dedicated <= minimum) & (minimum <= maximum) & (maximum <= 100)
    )
    assert minimum[: 2 if uplink else 3].sum(axis=0).max() <= 100.001


def test_a_control_delay_postpones_the_action():
    zero_ratios = np.full((1, 3), -1)
    infos = run_episode(
        "qos",
        lambda info: zero_ratios,
        preset="link",
        action="continuous",
        control_delay_ms=250,
        steps=5,
    )
    assert get_column(infos, "prb_use")[1:] == pytest.approx([1, 1, 0.5, 0, 0], abs=0.01)
    assert infos[-1]["sla_violation"] == 0


def test_starved_slice_violates_its_sla_without_any_delivered_or_dropped_packet():
    action = np.array([[-1, -1, 1], [-1, -1, -1], [-1, -1, 1]])
    result = measure_means(action, action="continuous", steps=5, urllc={"queue_kb": 10_000})
    assert (result["packets_dropped.urllc"], result["sla_violation.urllc"]) == (0, 1)


@pytest.mark.parametrize(
    ("overrides", "factor"),
    [
        ({"radio.mcs_table": 2}, 8 / 6),
        ({"radio.layers": 4}, 4),
        ({"radio.duplex": "DDDSU"}, (3 + 84 / 132) / 5),
        ({"radio.duplex": "dddsu", "embb.direction": "uplink", "uplink.p0_dbm": -70}, 1 / 5),
    ],
)
def test_peak_rate_matches_the_3gpp_formula(overrides, factor):
    peak_mbps = 106 * 132 * 6 * 948 / 1024 / 1000 * 1400 / 1408
    result = measure_means(preset="link", steps=5, link={"sinr_db": 60}, **overrides)
    assert result["throughput_mbps"] == pytest.approx(peak_mbps * factor, rel=0.02)
    assert result["prb_use"] == pytest.approx(1)


def test_deadline_scheduler_lowers_the_p99_delay():
    def compute_means(scheduler):
        heavy_load = {"users": 30, "user_mbps": 1.45, "5qi": 88}
        return measure_means(
            0, 4, slices="a", a=heavy_load, steps=50, radio={"scheduler": scheduler}
        )

    assert (
        compute_means("deadline")["delay_p99_ms"]
        < compute_means("proportional_fair")["delay_p99_ms"]
    )


def test_cell_positions_follow_the_layout_settings(make):
    def get_cell_positions(**layout):
        arrays = run_episode("qos", select_unsliced_action, steps=1, **layout)[-1]["summary"][
            "arrays"
        ]
        return arrays["cell_x"] + 1j * arrays["cell_y"]

    grid = get_cell_positions(macro={"cells": 19, "sectors": 1, "spacing_m": 300})
    assert np.sort(abs(grid[:, None] - grid), axis=1)[:, 1] == pytest.approx(300)
    assert abs(grid).max() == pytest.approx(600)
    positions = get_cell_positions(
        macro={"positions": [[0, 0], [400, 50]]}, small={"positions": [[-20, 30]]}
    )
    assert list(positions) == [0, 400 + 50j, -20 + 30j]


def test_association_bias_increases_the_small_cell_user_count():
    def count_small_cell_users(bias):
        small = {"cells": 3, "carrier": "shared", "bias_db": bias}
        return (
            run_episode("qos", select_unsliced_action, steps=1, small=small)[-1]["summary"][
                "arrays"
            ]["user_cell"]
            > 0
        ).sum()

    assert count_small_cell_users(-10) < count_small_cell_users(0) < count_small_cell_users(10)


@pytest.mark.parametrize("parameter", ["hysteresis_db", "time_to_trigger_ms"])
def test_hysteresis_and_time_to_trigger_lower_the_handover_rate(parameter):
    moving = {"macro.cells": 21, "mobility.speed_kmh": 60, "load.scale": 0, "steps": 100}
    unfiltered = {"hysteresis_db": 0, "time_to_trigger_ms": 0}
    filtered = unfiltered | {parameter: 10 if parameter == "hysteresis_db" else 2000}
    rates = [
        measure_means(handover=handover, **moving)["handovers"]
        for handover in (unfiltered, filtered)
    ]
    assert 0 < rates[1] < 0.6 * rates[0]


@pytest.mark.parametrize(
    "model",
    ["ConstantVelocity", "GaussMarkov", "RandomDirection2d", "RandomWalk2d", "RandomWaypoint"],
)
def test_ns3_mobility_models_keep_the_configured_speed_independently_of_actions(model):
    def get_user_positions(steps, action):
        mobility = {"model": model, "speed_kmh": 36}
        arrays = run_episode("qos", lambda info: action, steps=steps, mobility=mobility)[-1][
            "summary"
        ]["arrays"]
        return arrays["user_x"] + 1j * arrays["user_y"]

    assert np.median(abs(get_user_positions(2, 0) - get_user_positions(1, 0))) == pytest.approx(
        1, rel=0.15
    )
    assert np.array_equal(get_user_positions(30, 0), get_user_positions(30, 5))


def test_a_mobility_attribute_overrides_the_configured_speed():
    mobility = {"speed_kmh": 36, "Speed": "ns3::ConstantRandomVariable[Constant=20]"}
    first, second = (
        run_episode("qos", lambda info: 0, steps=steps, mobility=mobility)[-1]["summary"]["arrays"]
        for steps in (1, 2)
    )
    distances = np.hypot(*(second[axis] - first[axis] for axis in ("user_x", "user_y")))
    assert np.median(distances) == pytest.approx(2, rel=0.15)


def test_multitier_runs_with_moving_users_and_at_lte():
    assert measure_metrics("multitier", steps=500, mobility={"speed_kmh": 100})["handovers"] > 0
    result = measure_metrics("multitier", fidelity="lte", steps=60)
    assert result["throughput_mbps"] == pytest.approx(result["offered_mbps"], rel=0.05)


def test_capture_is_replayed_at_its_recorded_rate_in_each_direction(tmp_path):
    path = tmp_path / "call.csv"
    rows = [
        f"{n / 100},{'phone' if n % 2 == 0 else 'server'},{100 + 900 * (n % 2)}" for n in range(100)
    ]
    path.write_text("\n".join(["Time,Source,Length", *rows]))
    for direction, mbps in [("uplink", 0.04), ("downlink", 0.4)]:
        replay = {"traffic": "replay", "capture": path, "users": 2, "direction": direction}
        result = measure_means(slices="a", a=replay, steps=20, warmup=0)
        assert result["throughput_mbps"] == pytest.approx(2 * mbps, rel=0.02)


def test_lte_reports_mapped_defaults_and_rejects_only_unsupported_overrides(
    run, run_expecting_error, capsys
):
    run("scenario=qos preset=link fidelity=lte steps=2 episodes=1")
    assert "link.prbs=100" in capsys.readouterr().err
    assert "must be 0 at fidelity=lte" in run_expecting_error(
        "scenario=qos fidelity=lte radio.numerology=1"
    )
    assert "limit is 300" in run_expecting_error("scenario=qos fidelity=lte mmtc.users=400")


@pytest.mark.parametrize(
    ("keys", "expected_message"),
    [
        ({"radio.duplex": "UU"}, "a pattern with a D or S slot"),
        ({"slices": "a,a"}, "different names"),
        ({"urllc.5qi": 50}, "must be one of 1, 2"),
        ({"macro.positions": "1,2,3"}, "an x and a y"),
        ({"embb.traffic": "replay"}, "name the file"),
        ({"embb.traffic": "replay", "embb.capture": "none.csv"}, "embb.capture=none.csv: No such"),
        ({"mobility.speed_kmh": 3, "mobility.Bounds": "1|2"}, "mobility.Bounds"),
        ({"mobility.speed_kmh": 3, "mobility.Speed": 2}, r"mobility.Speed.*RandomVariable\["),
        (
            {"mobility.speed_kmh": 3, "mobility.Pause": "ns3::ConstantRandomVariable[Constant=x]"},
            "mobility.Pause",
        ),
        (
            {"mobility.speed_kmh": 3, "mobility.model": "GaussMarkov", "mobility.Alpha": "x"},
            "mobility.Alpha",
        ),
        ({"mmtc.users": 20_000}, "the limit is 20000"),
    ],
)
def test_invalid_settings_are_rejected_with_the_cause(keys, expected_message):
    with pytest.raises(slicecosim.InputError, match=expected_message):
        slicecosim.make("qos", **keys)


@pytest.mark.parametrize("action", ["discrete", "continuous"])
def test_static_has_the_lowest_cost_and_proportional_follows_the_contended_demand(run, action):
    arguments = (
        "agent=static,proportional,unsliced steps=20 load.period_s=2 load.hold_ms=100 episodes=2"
    )
    summary = run(f"scenario=qos action={action} {arguments}")
    costs = {agent: get_mean(summary, agent, "sla_cost") for agent in summary["agents"]}
    assert costs["static"] < 0.1 * min(costs["unsliced"], costs["proportional"])
    embb, urllc, mmtc = (get_mean(summary, "proportional", f"min_ratio.{name}") for name in SLICES)
    assert (embb + urllc, mmtc) == pytest.approx((100, 0))
    assert embb > 2 * urllc > 0
