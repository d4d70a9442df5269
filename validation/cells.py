"""One cell at `packet` against 5G-LENA's simulations and ColO-RAN's measurements."""

from typing import Any

import pandas as pd

from validation.episodes import encode_ratios, measure_means
from validation.references import read_reference

LENA_METRICS = {
    "throughput_mbps": "throughput_mbps",
    "p50_ms": "delay_p50_ms",
    "p99_ms": "delay_p99_ms",
}
"""Our metric for each column of the reference."""
COLORAN_COLUMNS = ("throughput_mbps", "prbs_granted_per_ms")
COLORAN_SINR_DB = 8.8
_SCHEDULERS = {"PF": "proportional_fair", "RR": "round_robin"}


def measure_lena_cells(packet_count: int, **overrides: Any) -> pd.DataFrame:
    """Return the reference's rows, with our value of each metric in `measured_METRIC`.

    Args:
        packet_count: Packets offered in each row.
        overrides: Settings that replace those of the reference set-up.
    """
    table = read_reference("5g-lena-cell")
    means = [
        measure_means(**_create_lena_settings(row, packet_count) | overrides)
        for row in table.to_dict("records")
    ]
    return table.assign(
        **{
            f"measured_{column}": [row[metric] for row in means]
            for column, metric in LENA_METRICS.items()
        }
    )


def compute_lena_errors(table: pd.DataFrame) -> pd.DataFrame:
    """Return the relative error of each metric in the rows of `measure_lena_cells`."""
    return pd.DataFrame({key: table[f"measured_{key}"] / table[key] - 1 for key in LENA_METRICS})


def _create_lena_settings(row: dict[Any, Any], packet_count: int) -> dict[str, Any]:
    packets_per_second = row["users"] * row["user_mbps"] * 1e6 / (8 * row["ip_bytes"])
    return {
        "preset": "link",
        "steps": max(10, round(10 * packet_count / packets_per_second)),
        "warmup": 0.1,
        "link": {"sinr_db": 35, "prbs": row["prbs"], "numerology": row["numerology"]},
        "radio": {
            "duplex": row["duplex"],
            "scheduler": _SCHEDULERS[row["scheduler"]],
            "data_symbols": 13,
            "special_symbols": 12,
            "max_grants": 0,
        },
        "embb": {key: row[key] for key in ("users", "direction", "traffic", "user_mbps")}
        | {"packet_bytes": row["ip_bytes"], "queue_kb": 100_000},
    }


def measure_coloran(sinr_db: float = COLORAN_SINR_DB) -> pd.DataFrame:
    """Return the reference's rows with our throughput and PRBs in `measured_COLUMN`."""
    table = read_reference("coloran")
    traffic = {"users": 2, "traffic": "periodic", "user_mbps": 4, "queue_kb": 185}
    means = [
        measure_means(
            encode_ratios((0, 0, 100 * slice_prbs / 48)),  # 50 PRBs hold 16 groups of 3
            preset="link",
            action="continuous",
            link={"sinr_db": sinr_db, "prbs": 50, "group_prbs": 3},
            embb=traffic | {"scheduler": "round_robin"},
        )
        for slice_prbs in table["slice_prbs"]
    ]
    return table.assign(
        measured_throughput_mbps=[row["throughput_mbps"] for row in means],
        measured_prbs_granted_per_ms=[50 * row["prb_use"] for row in means],
    )
