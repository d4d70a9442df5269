"""`packet` against a published link curve, a queueing formula and direct calculation."""

import numpy as np

from slicecosim.simulator.tensors import Array
from validation.episodes import measure_means, run_episodes
from validation.references import read_reference

CARRIERS = [(106, 0), (25, 0), (51, 1), (273, 1), (65, 2)]
"""PRBs and numerology. The first is that of the reference."""


def read_lena_throughputs() -> dict[float, float]:
    """Return Mb/s by SINR, as measured with 5G-LENA 4.0 on ns-3 3.44."""
    table = read_reference("5g-lena-link")
    return dict(zip(table["sinr_db"], table["throughput_mbps"], strict=True))


def measure_link_mbps(sinr_db: float, prbs: int, numerology: int, steps: int) -> float:
    """Return a saturated link's throughput, scaled to the reference's 106 PRBs of 180 kHz."""
    link = {"sinr_db": sinr_db, "prbs": prbs, "numerology": numerology}
    measured = measure_means(preset="link", link=link, steps=steps)["throughput_mbps"]
    return float(measured * 106 / (prbs * 2**numerology))


def measure_queue_delay_ms(load: float, steps: int) -> tuple[float, float]:
    """Return the mean delay of Poisson packets that each fill a slot, and the slotted M/D/1's.

    A packet waits half a slot for the boundary and 2 slots for processing, then for the queue. It
    is sent in one slot, and decoded in 0.1 ms.
    """
    packet_bytes = 904  # with its headers, the block of 10 PRBs at the highest MCS
    traffic = {"traffic": "poisson", "packet_bytes": packet_bytes, "swing": 0, "queue_kb": 10_000}
    traffic["user_mbps"] = load * packet_bytes * 8e-3
    link = {"sinr_db": 40, "prbs": 10}
    measured = measure_means(preset="link", link=link, embb=traffic, steps=steps, step_ms=1000)[
        "delay_ms"
    ]
    return measured, 3.6 + load / (2 * (1 - load))


def measure_sinrs_db(seed_count: int) -> dict[str, tuple[Array, Array]]:
    """Return, by direction, each UE's simulated SINR and that calculated from ns-3's path gains.

    Seven macro and seven small cells share a carrier, and each has one saturated UE.
    """
    static_channel = {"radio.fading": False, "radio.shadowing": False, "radio.numerology": 0}
    layout = {"small.cells": 1, "small.carrier": "shared", "uplink.power_dbm": 40}
    layout |= {"macro.sectors": 1, "macro.wraparound": False, "small.antenna_gain_dbi": 0}
    layout |= {"radio.duplex": "fdd", "radio.indoor_fraction": 0, "radio.processing_slots": 0}
    layout["uplink.p0_dbm"] = -90  # so that every user can fill the carrier
    pairs: dict[str, list[tuple[Array, Array]]] = {"downlink": [], "uplink": []}
    for summary in run_episodes("sinr", 0, seed_count, **static_channel, **layout):
        arrays = summary["arrays"]
        gains = arrays["gain_db"].reshape(14, 14)  # user, cell
        cell_dbm = np.where(arrays["is_small"][:14], 30, 46) - 10 * np.log10(106)
        user_dbm = -90 - 0.8 * gains.diagonal()
        for direction, received, noise_figure_db in [
            ("downlink", gains + cell_dbm, 7),
            ("uplink", gains.T + user_dbm, 5),
        ]:
            power = 10 ** (received / 10)
            noise = 10 ** ((-174 + noise_figure_db) / 10) * 180e3
            calculated = power.diagonal() / (power.sum(axis=1) - power.diagonal() + noise)
            pairs[direction].append((10 * np.log10(arrays[direction]), 10 * np.log10(calculated)))
    return {
        direction: (
            np.concatenate([simulated for simulated, _ in direction_pairs]),
            np.concatenate([calculated for _, calculated in direction_pairs]),
        )
        for direction, direction_pairs in pairs.items()
    }
