"""Conformance of the slice policy to TS 28.541, and conservation of packets."""

from contextlib import closing
from typing import Any

import numpy as np

import slicecosim
from validation.episodes import encode_ratios, measure_means, run_episodes

_UNCONSTRAINED = (0, 0, 100)


def _create_two_slice_settings(
    fidelity: str, direction: str, slice_a: dict[str, Any], slice_b: dict[str, Any]
) -> dict[str, Any]:
    return {
        "fidelity": fidelity,
        "slices": "a,b",
        "action": "continuous",
        "macro.bandwidth_mhz": 10,
        "macro.radius_m": 60,
        "radio.duplex": "fdd",
        "radio.indoor_fraction": 0,
        "a": {"direction": direction} | slice_a,
        "b": {"direction": direction} | slice_b,
    }


def measure_prb_fractions(fidelity: str, direction: str) -> dict[str, tuple[float, float]]:
    """Return, by rule, a saturated slice's measured and expected fraction of the PRBs."""
    saturated = {"traffic": "full_buffer", "users": 4}
    idle = {"users": 1, "user_mbps": 0}
    cases: dict[str, tuple[Any, ...]] = {
        "dedicated stays idle": (idle, (40, 40, 100), _UNCONSTRAINED, 0.6),
        "unused min is shared": (idle, (0, 80, 100), (0, 20, 100), 1.0),
        "min is guaranteed": (saturated | {"users": 2}, (0, 80, 100), (0, 20, 100), 0.2),
        "max is enforced": (idle, _UNCONSTRAINED, (0, 0, 25), 0.25),
    }
    return {
        rule: (
            measure_means(
                encode_ratios(ratios_a, ratios_b),
                steps=4,
                warmup=0.25,
                **_create_two_slice_settings(fidelity, direction, slice_a, saturated),
            )["prb_use.b"],
            expected,
        )
        for rule, (slice_a, ratios_a, ratios_b, expected) in cases.items()
    }


def measure_flash_crowd(fidelity: str, direction: str, steps: int) -> dict[str, float]:
    """Return URLLC's 99th delay percentile (at `flow`, its throughput) at 1x and 5x eMBB load."""
    urllc = {"users": 4, "user_mbps": 1.25, "packet_bytes": 250, "5qi": 88}
    metric = "throughput_mbps.a" if fidelity == "flow" else "delay_p99_ms.a"
    results = {}
    for case, factor, min_ratio in [("normal", 1, 50), ("protected", 5, 50), ("unprotected", 5, 0)]:
        embb = {"users": 30, "user_mbps": 0.5, "flash_factor": factor, "flash_start_s": 0.2}
        embb["flash_length_s"] = 1000
        settings = _create_two_slice_settings(fidelity, direction, urllc, embb)
        action = encode_ratios((0, min_ratio, 100), _UNCONSTRAINED)
        results[case] = measure_means(action, steps=steps, warmup=3 / steps, **settings)[metric]
    return results


def count_handover_packets(fidelity: str, users: int, steps: int) -> dict[str, int]:
    """Return an episode's totals, and the largest imbalance of the packet counts at any step."""
    mobility_settings: dict[str, Any] = {
        "macro.cells": 7,
        "radio.duplex": "fdd",
        "radio.indoor_fraction": 0,
    }
    mobility_settings |= {"macro.bandwidth_mhz": 5, "mobility.speed_kmh": 120}
    traffic = {"users": users, "user_mbps": 0.2, "direction": "both"}
    keys = ["handovers", *(f"packets_{outcome}" for outcome in ("offered", "delivered", "dropped"))]
    totals, imbalance = np.zeros(4, int), 0
    settings: dict[str, Any] = {"fidelity": fidelity, "steps": steps, "slices": "a", "a": traffic}
    with closing(slicecosim.make("qos", **settings, **mobility_settings)) as env:
        _, info = env.reset(seed=1)
        while True:
            totals += [int(info[key]) for key in keys]
            residual = totals[1] - totals[2] - totals[3] - int(info["packets_queued"])
            imbalance = max(imbalance, abs(int(residual)))
            if "summary" in info:
                return dict(zip(keys, totals.tolist(), strict=True)) | {"unaccounted": imbalance}
            info = env.step(0)[-1]


def measure_tcp_utilization(fidelity: str, max_ratio: int, steps: int) -> float:
    """Return the IP rate of an ns-3 TCP download divided by a full buffer's, at `max_ratio`."""
    goodput = run_episodes(
        "tcp", max_ratio, fidelity=fidelity, steps=steps, radio={"fading": False}
    )
    saturated = measure_means(
        encode_ratios((0, 0, max_ratio)),
        preset="link",
        action="continuous",
        fidelity=fidelity,
        steps=10,
    )
    return float(goodput[0]["metrics"]["goodput_mbps"] * 1500 / 1448 / saturated["throughput_mbps"])
