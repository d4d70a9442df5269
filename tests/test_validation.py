"""Short versions of what docs/validation.md shows."""

import itertools

import numpy as np
import pytest

from validation import cells, formulas, isolation, matched, networks
from validation.episodes import run_episodes

FIDELITY_DIRECTIONS = list(itertools.product(["flow", "packet", "lte"], ["downlink", "uplink"]))


def test_calibration_preset_matches_tr_38901():
    table = networks.measure_calibration(seed_count=8)
    assert networks.compute_calibration_error_db(table, "geometry_sinr_db") < 1
    assert networks.compute_calibration_error_db(table, "coupling_gain_db") < 2


def test_every_cell_matches_5g_lena():
    table = cells.measure_lena_cells(packet_count=15_000)
    errors = cells.compute_lena_errors(table).abs()
    is_uplink = table["direction"] == "uplink"
    tolerances = {
        "throughput_mbps": np.where(is_uplink, 0.1, 0.05),
        "p50_ms": np.where(is_uplink, 0.25, 0.15),
        "p99_ms": 0.35,
    }
    for column, tolerance in tolerances.items():
        assert table[table[column].notna() & ~(errors[column] < tolerance)].empty, column


def test_capped_slice_matches_coloran():
    table = cells.measure_coloran()
    for column in cells.COLORAN_COLUMNS:
        assert table[f"measured_{column}"].tolist() == pytest.approx(
            table[column].tolist(), rel=0.1
        )


def test_low_target_bler_reaches_five_nines_at_a_cost_in_prbs():
    default, robust = networks.measure_urllc(0.1, 1, 20), networks.measure_urllc(1e-5, 3, 20)
    assert robust.packet_count > 3e6
    assert robust.compute_upper_bound() < 1e-5 < default.missed_count / default.packet_count
    assert robust.prb_use > 2 * default.prb_use


@pytest.mark.parametrize("case", networks.OVERLOADS)
def test_flow_matches_packet_in_overload(case):
    offered, packet, flow = networks.measure_overload(case, seed_count=4, steps=12)
    assert offered > 1.2 * packet or "layers" in case  # a full buffer offers what it is served
    assert flow == pytest.approx(packet, rel=0.2)


def test_subbands_raise_the_throughput_under_rayleigh_fading():
    wideband, selective = (networks.measure_subbands(count, 1, steps=5)[0] for count in (1, 13))
    assert 1.1 < selective / wideband < 1.5


@pytest.mark.parametrize(("prbs", "numerology"), formulas.CARRIERS)
def test_link_throughput_matches_5g_lena(prbs, numerology):
    for sinr_db, reference in formulas.read_lena_throughputs().items():
        if sinr_db > 9 and (prbs == 106 or sinr_db in (9.1, 18.1, 33.1)):
            measured = formulas.measure_link_mbps(sinr_db, prbs, numerology, steps=10)
            assert measured == pytest.approx(reference, rel=0.03 if sinr_db > 27 else 0.15)


@pytest.mark.parametrize(
    "setup",
    [
        matched.Setup("1 cell", "downlink", 1.2),
        matched.Setup("1 cell", "uplink", 0.7),
        matched.Setup("3 cells", "downlink", 0.6),
        matched.Setup("3 cells", "uplink", 0.3),
    ],
    ids=str,
)
def test_packet_agrees_with_the_lte_stack(setup):
    results = matched.measure_fidelities(setup, seed_count=2, steps=16)
    errors = matched.compute_largest_errors(results["packet"], results["lte"])
    assert abs(errors["throughput"]) < 10
    assert abs(errors["prb_use"]) < 3
    assert setup.load > 1 or abs(errors["delay_ms"]) < 2


@pytest.mark.parametrize("load", [0.2, 0.5, 0.8])
def test_queueing_delay_matches_the_slotted_md1_formula(load):
    measured, formula = formulas.measure_queue_delay_ms(load, steps=300)
    assert measured == pytest.approx(formula, rel=0.03)


@pytest.mark.usefixtures("test_simulator")
def test_sinr_equals_a_direct_calculation_from_ns3s_loss_models():
    for measured, calculated in formulas.measure_sinrs_db(seed_count=3).values():
        assert measured == pytest.approx(calculated, abs=0.01)
        assert np.ptp(calculated) > 20


@pytest.mark.parametrize(("fidelity", "direction"), FIDELITY_DIRECTIONS)
def test_dedicated_min_and_max_ratios_hold(fidelity, direction):
    for rule, (fraction, expected) in isolation.measure_prb_fractions(fidelity, direction).items():
        # At 10 MHz, LTE's groups of three PRBs leave two of the 50 unused.
        assert fraction == pytest.approx(expected, rel=0.045), rule


@pytest.mark.parametrize(("fidelity", "direction"), FIDELITY_DIRECTIONS)
def test_flash_crowd_does_not_affect_a_protected_slice(fidelity, direction):
    results = isolation.measure_flash_crowd(fidelity, direction, steps=15)
    assert results["protected"] == pytest.approx(results["normal"], rel=0.1)
    if fidelity == "flow":
        assert results["unprotected"] < 0.97 * results["protected"]
    else:
        assert results["unprotected"] > 5 * results["protected"]


@pytest.mark.parametrize(
    ("fidelity", "users", "steps", "min_handover_count"),
    [("packet", 100, 300, 1000), ("lte", 14, 30, 10)],
)
def test_packets_are_conserved_across_handovers(fidelity, users, steps, min_handover_count):
    counts = isolation.count_handover_packets(fidelity, users, steps)
    assert counts["handovers"] >= min_handover_count
    assert counts["unaccounted"] == 0
    assert counts["packets_delivered"] > 0.5 * counts["packets_offered"]  # it is overloaded


@pytest.mark.usefixtures("test_simulator")
@pytest.mark.parametrize(("fidelity", "max_ratio"), [("packet", 20), ("packet", 60), ("lte", 20)])
def test_tcp_saturates_the_max_ratio(fidelity, max_ratio):
    assert isolation.measure_tcp_utilization(fidelity, max_ratio, steps=40) == pytest.approx(
        1, abs=0.05
    )


@pytest.mark.usefixtures("test_simulator")
def test_flow_monitor_and_pcap_record_the_slices_packets(tmp_path):
    (summary,) = run_episodes("tcp", 50, steps=3, pcap=tmp_path / "phone.pcap")
    delivered, monitored = summary["arrays"]["packets"]
    assert monitored == pytest.approx(delivered, abs=10)
    capture = (tmp_path / "phone.pcap").read_bytes()
    assert capture[:4] == bytes.fromhex("d4c3b2a1")
    assert capture[24 + 16] == 0x45  # the first record starts with an IPv4 header
    assert len(capture) > 500 * delivered > 50_000
