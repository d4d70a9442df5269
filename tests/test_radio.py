"""The mechanisms of the radio model, through `qos`."""

import numpy as np
import pytest

import slicecosim
from slicecosim.errors import InputError
from slicecosim.simulator.describe import describe_scenario, list_scenarios
from validation.episodes import encode_ratios, measure_means, run_episodes

# TS 38.101-1 table 5.2-1: the downlink ranges in GHz of n1, n7 and n78.
BANDS = {"fdd": [(2.11, 2.17), (2.62, 2.69)], "tdd": [(3.3, 3.8)]}
SPARSE_UPLINK = {"traffic": "poisson", "user_mbps": 0.004, "packet_bytes": 100, "users": 10}
SPARSE_UPLINK |= {"direction": "uplink"}


def get_arrays(**settings):
    return run_episodes("qos", 0, **{"steps": 1, "slices": "a"} | settings)[0]["arrays"]


def measure_link(sinr_db=35, **settings):
    return measure_means(**{"preset": "link", "link.sinr_db": sinr_db} | settings)


@pytest.mark.parametrize("scenario", list_scenarios())
def test_default_network_has_sectors_indoor_ues_and_a_real_band(scenario):
    values = describe_scenario(scenario, {}).values
    assert (values["macro.sectors"], values["radio.indoor_fraction"]) == (3, 0.8)
    bands = BANDS["fdd" if values["radio.duplex"] == "fdd" else "tdd"]
    for key in values.keys() & {"macro.frequency_ghz", "small.frequency_ghz"}:
        assert any(low <= values[key] <= high for low, high in bands), key


def test_wraparound_lowers_the_sinr():
    medians_db = [
        np.median(
            get_arrays(macro={"cells": 21, "wraparound": wraps}, a={"users": 2000})[
                "user_geometry_sinr_db"
            ]
        )
        for wraps in (False, True)
    ]
    assert medians_db[0] > medians_db[1] + 1


@pytest.mark.parametrize(
    ("channel", "height_m", "expected_db"),
    [
        ("uma", 25, lambda distance_m: 28 + 22 * np.log10(distance_m) + 20 * np.log10(3.5)),
        ("umi", 10, lambda distance_m: 32.4 + 21 * np.log10(distance_m) + 20 * np.log10(3.5)),
        ("rma", 35, lambda distance_m: 20.478 * np.log10(distance_m) + 42.62 + 0.0014 * distance_m),
    ],
)
def test_line_of_sight_loss_follows_tr_38901(channel, height_m, expected_db):
    macro = {"channel": channel, "sectors": 1, "radius_m": 15, "min_distance_m": 10}
    arrays = get_arrays(macro=macro, radio={"shadowing": False, "indoor_fraction": 0})
    distances_m = np.hypot(np.hypot(arrays["user_x"], arrays["user_y"]), height_m - 1.5)
    assert -arrays["user_coupling_gain_db"] == pytest.approx(expected_db(distances_m), abs=0.02)


def test_cell_weights_place_the_users():
    settings = {"macro": {"cells": 3, "sectors": 1, "radius_m": 40}, "radio.shadowing": False}
    arrays = get_arrays(
        a={"users": 40, "cell_weights": [3, 0, 1], "indoor_fraction": 0}, **settings
    )
    assert np.bincount(arrays["user_cell"].astype(int)).tolist() == [30, 0, 10]


def test_antenna_gain_acts_in_the_uplink():
    def measure_mbps(gain_dbi):
        macro = {"sectors": 1, "radius_m": 400, "min_distance_m": 399, "antenna_gain_dbi": gain_dbi}
        traffic = {"users": 1, "traffic": "full_buffer", "direction": "uplink"}
        radio = {"shadowing": False, "indoor_fraction": 0}
        return measure_means(slices="a", a=traffic, macro=macro, radio=radio, steps=5)[
            "throughput_mbps"
        ]

    assert measure_mbps(10) > 1.5 * measure_mbps(0) > 0


def test_power_limited_ue_spreads_its_power_over_more_prbs():
    def measure(backoff_db):
        return measure_means(
            slices="a",
            steps=10,
            a={"users": 1, "traffic": "full_buffer", "direction": "uplink", "indoor_fraction": 0},
            macro={"sectors": 1, "radius_m": 400, "min_distance_m": 399},
            radio={"fading": False, "shadowing": False},
            uplink={"max_backoff_db": backoff_db},
        )

    capped, spread = measure(0), measure(25)
    width_ratio = spread["prb_use"] / capped["prb_use"]
    assert width_ratio > 5
    # The total power is fixed, so the rate grows less than the bandwidth.
    assert 1.5 < spread["throughput_mbps"] / capped["throughput_mbps"] < width_ratio / 2


@pytest.mark.parametrize("direction", ["downlink", "uplink"])
def test_ue_in_outage_gets_no_prbs(direction):
    result = measure_link(-15, steps=3, embb={"direction": direction})
    assert (result["prb_use"], result["throughput_mbps"]) == (0, 0)


@pytest.mark.parametrize(
    ("overrides", "expected_ms"),
    [
        ({}, 0.5 + 8 + 6 + 0.1),
        ({"uplink.sr_period_slots": 20}, 0.5 + 9.5 + 8 + 6 + 0.1),
        ({"embb.grant_period_slots": 4}, 0.5 + 2 + 1.5 + 1 + 0.1),
        ({"uplink.grant_slots": 0}, 0.5 + 1 + 0.1),
    ],
)
def test_uplink_delay_follows_the_access_procedure(overrides, expected_ms):
    """A request takes 8 slots until its small grant is received, and a report 6 more."""
    result = measure_link(steps=300, embb=SPARSE_UPLINK, **overrides)
    assert result["delay_ms"] == pytest.approx(expected_ms, rel=0.04)


def test_configured_grants_occupy_prbs_without_traffic():
    result = measure_link(embb=SPARSE_UPLINK | {"grant_period_slots": 4})
    assert result["prb_use"] == pytest.approx(10 * 2 / 4 / 106, rel=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_no_uplink_packet_is_stranded_after_errors_and_handovers(make, seed):
    rng = np.random.default_rng(seed)
    traffic = {"users": 30, "user_mbps": 0.02, "packet_bytes": 200, "direction": "uplink"}
    traffic |= {"flash_factor": 0, "flash_start_s": 2, "flash_length_s": 100, "target_bler": 0.5}
    env = make(
        "qos",
        slices="a",
        steps=40,
        a=traffic | {"indoor_fraction": 0, "grant_period_slots": int(rng.choice([0, 40]))},
        macro={"cells": 3},
        mobility={"speed_kmh": 120},
        radio={"harq_transmissions": int(rng.integers(1, 4)), "subbands": int(rng.choice([1, 5]))},
        uplink={
            "deduct_grants": bool(rng.integers(2)),
            "sr_period_slots": int(rng.integers(1, 40)),
        },
    )
    env.reset(seed=seed)
    infos = [env.step(0)[-1] for _ in range(40)]
    assert sum(info["packets_delivered"] for info in infos) > 300
    assert infos[-1]["packets_queued"] == 0


@pytest.mark.parametrize("subband_count", [1, 4])
def test_grant_limit_bounds_the_packets_per_slot(subband_count):
    traffic = {"users": 200, "traffic": "periodic", "packet_bytes": 100, "user_mbps": 0.008}
    delays_ms = [
        measure_link(
            steps=20, embb=traffic, radio={"max_grants": limit, "subbands": subband_count}
        )["delay_ms"]
        for limit in (0, 1)
    ]
    assert delays_ms[0] < 4
    assert delays_ms[1] > 50  # two packets arrive per slot, and one UE is served


@pytest.mark.parametrize("target", [0.3, 0.1, 0.01])
def test_link_adaptation_converges_to_the_slices_target_bler(target):
    traffic = {"users": 42, "traffic": "full_buffer", "target_bler": target, "mcs_table": 3}
    result = measure_means(slices="a", a=traffic, macro={"cells": 21}, steps=80, warmup=0.5)
    assert result["bler.a"] == pytest.approx(target, rel=0.25)


def test_mcs_table_3_reaches_below_table_1():
    rates = [measure_link(-8, steps=5, embb={"mcs_table": table}) for table in (1, 3)]
    assert rates[0]["throughput_mbps"] == 0 < rates[1]["throughput_mbps"]


@pytest.mark.parametrize("fidelity", ["flow", "packet", "lte"])
def test_strict_priority_takes_all_prbs_beyond_the_min_ratios(fidelity):
    saturated = {"traffic": "full_buffer", "users": 2}
    result = measure_means(
        encode_ratios((0, 20, 100), (0, 0, 100)),
        layout="link",
        action="continuous",
        fidelity=fidelity,
        steps=4,
        warmup=0.25,
        slices="a,b",
        a=saturated,
        b=saturated | {"priority": 1},
    )
    assert (result["prb_use.a"], result["prb_use.b"]) == pytest.approx((0.2, 0.8), abs=0.01)


def test_each_slice_uses_its_scheduler():
    def measure_p99_ms(**settings):
        traffic = {"users": 30, "user_mbps": 1.6, "5qi": 88, "traffic": "poisson"}
        return measure_link(15, embb=traffic, **settings)["delay_p99_ms"]

    per_slice = measure_p99_ms(**{"embb.scheduler": "deadline"})
    assert per_slice == measure_p99_ms(radio={"scheduler": "deadline"}) != measure_p99_ms()


@pytest.mark.parametrize(("five_qi", "budget_ms"), [(9, 280), (69, 50), (82, 9), (84, 25), (85, 3)])
def test_delay_budget_excludes_the_core_network(five_qi, budget_ms):
    assert get_arrays(a={"5qi": five_qi})["sla_status.a"][0] == budget_ms


def test_default_snssais_are_distinct():
    values = describe_scenario("qos", {"slices": "embb,urllc,mmtc,video"}).values
    snssais = [
        (values[f"{name}.sst"], values[f"{name}.sd"]) for name in values["slices"].split(",")
    ]
    assert snssais == [(1, 1), (2, 1), (3, 1), (1, 2)]


def test_link_preset_has_a_steady_load(make):
    env = make("qos", preset="link", embb={"traffic": "periodic", "user_mbps": 11.2})
    env.reset(seed=1)
    assert [env.step(0)[-1]["packets_offered"] for _ in range(30)] == pytest.approx(
        [100] * 30, abs=1
    )


def test_flow_reports_nothing_about_delay():
    scenario_info = describe_scenario("qos", {"fidelity": "flow"})
    assert not [
        name for name in scenario_info.metric_names if "delay" in name or "deadline" in name
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"radio.duplex": "D"}, "radio.duplex=D: .*HARQ feedback"),
        ({"radio.duplex": "DDS"}, "radio.duplex=DDS: .*uplink slot"),
        ({"macro.sectors": 2}, "macro.sectors=2: must be 1 or 3"),
        ({"macro.positions": "0,0", "macro.wraparound": True}, "wraparound.*macro.positions"),
        ({"macro.radius_m": 30, "macro.min_distance_m": 35}, "macro.min_distance_m=35"),
        ({"radio.subbands": 19, "macro.group_prbs": 4}, "radio.subbands=19: .*12 resource"),
        ({"urllc.sst": 1, "urllc.sd": 1}, "urllc.sd=1: must be different from embb.sd"),
        ({"embb.cell_weights": "1,2"}, "embb.cell_weights: expected a weight for each of the 1"),
        ({"fidelity": "lte", "urllc.target_bler": 0.01}, "urllc.target_bler=0.01: .*fidelity=lte"),
    ],
)
def test_invalid_radio_settings_are_rejected_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        describe_scenario("qos", settings)


@pytest.mark.figures
def test_users_table_adds_up_to_the_slices_and_has_a_figure(run, tmp_path):
    run("scenario=qos agent=unsliced,random episodes=2 steps=20 macro.cells=3")
    tables = slicecosim.load("out")
    assert list(tables.users) == [
        *("agent", "episode", "ue", "slice", "cell"),
        *("coupling_gain_db", "geometry_sinr_db", "throughput_mbps", "deadline_miss"),
    ]
    assert len(tables.users) == 2 * 2 * 235
    sums = tables.users.groupby(["agent", "episode", "slice"])["throughput_mbps"].sum()
    for (agent, episode, name), mbps in sums.items():
        episodes = tables.episodes.set_index(["agent", "episode"])
        assert mbps == pytest.approx(episodes.loc[(agent, episode), f"throughput_mbps.{name}"])
    assert (tmp_path / "out/figures/sinr-and-throughput-per-ue.pdf").is_file()
