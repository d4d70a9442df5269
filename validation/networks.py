"""Multi-cell networks: the TR 38.901 calibration, URLLC's reliability, sub-bands, and `flow`."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from slicecosim.analysis.statistics import compute_binomial_bounds
from slicecosim.simulator.tensors import Array
from validation.episodes import measure_means, run_episodes
from validation.references import read_reference

CALIBRATION_COLUMNS = ("coupling_gain_db", "geometry_sinr_db")
OVERLOADS: dict[str, dict[str, Any]] = {
    "default slices": {"load.scale": 3},
    "500 m, 30 dBm": {"load.scale": 3, "macro.spacing_m": 500, "macro.power_dbm": 30},
    "rural": {"load.scale": 3, "macro": {"channel": "rma", "spacing_m": 3000, "cells": 3}},
    "21 cells": {"slices": "a", "macro.cells": 21, "a": {"users": 210, "user_mbps": 10}},
    "21 cells, 2 layers": {
        "slices": "a",
        "macro.cells": 21,
        "radio": {"layers": 2, "mcs_table": 2},
        "a": {"users": 105, "traffic": "full_buffer"},
    },
    "macro + 4 small": {
        "slices": "a",
        "small": {"cells": 4, "carrier": "shared"},
        "a": {"users": 50, "user_mbps": 15},
    },
    "uplink": {"slices": "a", "a": {"users": 10, "user_mbps": 5, "direction": "uplink"}},
    "uplink, 21 cells": {
        "slices": "a",
        "macro": {"cells": 21, "spacing_m": 500},
        "a": {"users": 210, "user_mbps": 3, "direction": "uplink"},
    },
}


class Reliability(NamedTuple):
    packet_count: int
    missed_count: int
    prb_use: float
    delay_edges_ms: Array
    exceedance: Array
    """The fraction of the packets that were dropped, or delivered after each edge."""

    def compute_upper_bound(self) -> float:
        """Return the one-sided 95% bound on the probability of a miss."""
        return compute_binomial_bounds(self.missed_count / self.packet_count, self.packet_count)[1]


def measure_calibration(seed_count: int) -> pd.DataFrame:
    """Return the reference's percentiles, with ours in `measured_COLUMN`."""
    table = read_reference("tr38901-uma")
    summaries = run_episodes("qos", 0, seed_count, preset="calibration", steps=1, step_ms=10)
    for column in CALIBRATION_COLUMNS:
        values = np.concatenate([summary["arrays"][f"user_{column}"] for summary in summaries])
        table[f"measured_{column}"] = np.percentile(values, table["percentile"])
    return table


def compute_calibration_error_db(table: pd.DataFrame, column: str) -> float:
    """Return the largest absolute error from the 5th to the 95th percentile."""
    errors = (table[f"measured_{column}"] - table[column])[table["percentile"].between(5, 95)]
    return float(errors.abs().max())


def measure_urllc(target_bler: float, mcs_table: int, packets_per_second: float) -> Reliability:
    """Send over 3 million 32-byte packets to outdoor UEs in 21 cells, with a budget of 5 ms."""
    urllc: dict[str, float] = {"users": 210, "indoor_fraction": 0, "packet_bytes": 32, "swing": 0}
    urllc |= {"target_bler": target_bler, "mcs_table": mcs_table, "sla_delay_ms": 5}
    summaries = run_episodes(
        "qos",
        0,
        16,
        steps=round(9000 / packets_per_second),
        warmup=0,
        macro={"cells": 21},
        slices="urllc",
        urllc=urllc | {"user_mbps": 32 * 8e-6 * packets_per_second},
    )

    def sum_arrays(name: str) -> Array:
        return np.asarray(sum(summary["arrays"][f"{name}.urllc"] for summary in summaries))

    *_, missed_count, packet_count = sum_arrays("sla_status")
    delivered = sum_arrays("delay_counts")
    total = delivered.sum() + sum_arrays("undelivered")[0]
    return Reliability(
        int(packet_count),
        int(missed_count),
        float(np.mean([summary["metrics"]["prb_use"] for summary in summaries])),
        summaries[0]["arrays"]["delay_edges_ms"][1:],
        1 - delivered.cumsum() / total,
    )


def measure_overload(case: str, seed_count: int, steps: int) -> tuple[float, float, float]:
    """Return the offered rate, and the throughput at `packet` and at `flow`, in Mb/s."""
    packet, flow = (
        measure_means(0, seed_count, fidelity=name, steps=steps, warmup=0.25, **OVERLOADS[case])
        for name in ("packet", "flow")
    )
    return packet["offered_mbps"], packet["throughput_mbps"], flow["throughput_mbps"]


def measure_subbands(subband_count: int, diversity: int, steps: int) -> tuple[float, float]:
    """Return the mean and 5th percentile of 210 saturated UEs' throughput in 21 cells, in Mb/s."""
    summaries = run_episodes(
        "qos",
        0,
        2,
        slices="a",
        steps=steps,
        warmup=0.2,
        macro={"cells": 21},
        radio={"subbands": subband_count, "diversity": diversity},
        a={"users": 210, "traffic": "full_buffer"},
    )
    rates = np.concatenate([summary["arrays"]["user_throughput_mbps"] for summary in summaries])
    return float(rates.mean()), float(np.percentile(rates, 5))
