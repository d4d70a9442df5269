"""The validation page's tables and figures."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from matplotlib.axes import Axes

from slicecosim.cores import count_usable_cores
from slicecosim.report.figure import COLORS, ReportFigure, create_line_styles, draw_panels
from slicecosim.report.table import Cell, Table
from validation import formulas, isolation, matched

type Sections = list[Table | ReportFigure]
_FIDELITY_DIRECTIONS = list(itertools.product(["flow", "packet", "lte"], ["downlink", "uplink"]))


def create_link_sections() -> Sections:
    reference = formulas.read_lena_throughputs()
    curves = {
        f"{prbs} PRBs, numerology {numerology}": [
            formulas.measure_link_mbps(sinr, prbs, numerology, 50) for sinr in reference
        ]
        for prbs, numerology in formulas.CARRIERS
    }
    styles = create_line_styles(curves)

    def draw_panel(axes: Axes, _: None) -> None:
        for name, curve in curves.items():
            axes.plot(list(reference), curve, **styles[name])
        axes.plot(list(reference), list(reference.values()), "ko", ms=4)
        axes.set(xlabel="SINR (dB)", ylabel="IP throughput (Mb/s)")

    rows: list[list[Cell]] = [
        [sinr, mbps, *(f"{curve[index] / mbps - 1:+.1%}" for curve in curves.values())]
        for index, (sinr, mbps) in enumerate(reference.items())
    ]
    caption = (
        "`preset=link` (lines) against 5G-LENA 4.0 (dots), scaled to its 106 PRBs of 180 kHz. The "
        "one calibration is `radio.margin_db`, 2.5 dB. Do not rely on the model below 9 dB."
    )
    return [
        ReportFigure("Link throughput", caption, draw_panels([None], draw_panel, styles)),
        Table("Error against 5G-LENA", ["SINR (dB)", "5G-LENA (Mb/s)", *curves], rows),
    ]


def create_fidelity_sections() -> Sections:
    with ThreadPoolExecutor(count_usable_cores()) as threads:
        results = list(
            threads.map(lambda setup: matched.measure_fidelities(setup, 4, 24), matched.SETUPS)
        )
    rows: list[list[Cell]] = []
    for setup, result in zip(matched.SETUPS, results, strict=True):
        packet, flow = (
            matched.compute_largest_errors(result["packet"], result["lte"]),
            matched.compute_largest_errors(result["flow"], result["packet"]),
        )
        delay = f"{packet['delay_ms']:+.1f}" if setup.load < 1 else "saturated"
        rows.append(
            [
                str(setup),
                f"{packet['throughput']:+.1f}",
                f"{packet['prb_use']:+.1f}",
                delay,
                f"{flow['throughput']:+.1f}",
                f"{flow['prb_use']:+.1f}",
            ]
        )
    units = {"throughput_mbps": "Mb/s", "prb_use": "fraction of PRBs", "delay_p50_ms": "ms"}

    def draw_panel(axes: Axes, metric: str) -> None:
        lte, packet = (
            [result[fidelity][f"{metric}.{name}"] for result in results for name in matched.SLICES]
            for fidelity in ("lte", "packet")
        )
        axes.loglog([min(lte), max(lte)], [min(lte), max(lte)], color="0.6", lw=0.8)
        axes.plot(lte, packet, "o", ms=3, color=COLORS[0])
        axes.set(title=metric, xlabel=f"lte ({units[metric]})", ylabel=f"packet ({units[metric]})")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")

    method = (
        "Three slices with the same users, channels and packets at each fidelity; 4 seeds of "
        "2.4 s. Each value is the largest error among the slices. Load is a fraction of the "
        "saturation throughput. At `lte` the margin is 1 dB, which was fitted on these set-ups."
    )
    columns = [
        "set-up",
        "packet - lte: throughput (%)",
        "PRB use (points)",
        "median delay (ms)",
        "flow - packet: throughput (%)",
        "PRB use (points)",
    ]
    return [
        Table("The three fidelities", columns, rows, method),
        ReportFigure(
            "packet against lte",
            "A dot for each slice of each set-up.",
            draw_panels(list(units), draw_panel, {}),
        ),
    ]


def create_formula_sections() -> Sections:
    loads = [0.1, 0.3, 0.5, 0.7, 0.8, 0.9]
    measured, formula = np.transpose(
        [formulas.measure_queue_delay_ms(load, 1000) for load in loads]
    )
    sinrs = formulas.measure_sinrs_db(seed_count=10)

    def draw_panel(axes: Axes, panel: str) -> None:
        if panel in sinrs:
            axes.plot(*sinrs[panel][::-1], ".", color=COLORS[0])
            axes.set(title=panel, xlabel="calculated SINR (dB)", ylabel="simulated SINR (dB)")
        else:
            axes.plot(loads, formula, "k-", loads, measured, "o")
            axes.set(title=panel, xlabel="load (fraction of slots)", ylabel="mean delay (ms)")

    max_error_db = max(
        np.abs(simulated - calculated).max() for simulated, calculated in sinrs.values()
    )
    caption = (
        "Poisson packets that each fill a slot, against the slotted M/D/1 delay of 3.6 + load / "
        f"(2 - 2 load) slots: within {np.abs(measured / formula - 1).max():.1%}. The SINR of users "
        f"in 14 saturated cells, against a sum over ns-3's loss models: "
        f"within {max_error_db:.1g} dB."
    )
    return [
        ReportFigure("Formulas", caption, draw_panels(["slotted queue", *sinrs], draw_panel, {}))
    ]


def create_slice_policy_sections() -> Sections:
    fractions = {case: isolation.measure_prb_fractions(*case) for case in _FIDELITY_DIRECTIONS}
    rules = fractions[_FIDELITY_DIRECTIONS[0]]
    rows: list[list[Cell]] = [["expected", *(expected for _, expected in rules.values())]]
    rows += [
        [", ".join(case), *(round(measured, 3) for measured, _ in result.values())]
        for case, result in fractions.items()
    ]
    flash_crowd_rows: list[list[Cell]] = [
        [", ".join(case), *isolation.measure_flash_crowd(*case, steps=40).values()]
        for case in _FIDELITY_DIRECTIONS
    ]
    return [
        Table(
            "Slice policy",
            ["case", *rules],
            rows,
            "A saturated slice's fraction of the PRBs. LTE's downlink leaves 2 of 50 unused.",
        ),
        Table(
            "Flash crowd",
            ["case", "normal load", "fivefold eMBB, URLLC has min 50%", "fivefold eMBB, no ratios"],
            flash_crowd_rows,
            "URLLC's 99th percentile of delay in ms; at `flow`, its throughput in Mb/s.",
        ),
    ]


def create_packet_sections() -> Sections:
    counts = {
        "packet": isolation.count_handover_packets("packet", 100, 400),
        "lte": isolation.count_handover_packets("lte", 14, 200),
    }
    tcp_cases = [("packet", 20), ("packet", 60), ("lte", 20), ("lte", 60)]
    return [
        Table(
            "Handovers",
            ["fidelity", *counts["packet"]],
            [[fidelity, *result.values()] for fidelity, result in counts.items()],
            "Users at 120 km/h among 7 cells. Unaccounted is the largest value, at any step, of "
            "offered - delivered - dropped - queued.",
        ),
        Table(
            "TCP over a slice",
            ["fidelity", "max ratio (%)", "TCP rate / full-buffer rate"],
            [
                [fidelity, max_ratio, isolation.measure_tcp_utilization(fidelity, max_ratio, 60)]
                for fidelity, max_ratio in tcp_cases
            ],
        ),
    ]
