"""The validation page's comparisons of the radio model with 3GPP, 5G-LENA and ColO-RAN."""

from matplotlib.axes import Axes

from slicecosim.report.figure import (
    COLORS,
    LineStyles,
    ReportFigure,
    create_line_styles,
    draw_panels,
)
from slicecosim.report.table import Cell, Table
from validation import cells, networks
from validation.sections import Sections

_AXIS_LABELS = {
    "coupling_gain_db": "coupling gain (dB)",
    "geometry_sinr_db": "geometry SINR (dB)",
    "throughput_mbps": "throughput (Mb/s)",
    "p50_ms": "median delay (ms)",
    "p99_ms": "99th percentile (ms)",
    "prbs_granted_per_ms": "granted PRBs per ms",
}


def create_calibration_sections() -> Sections:
    table = networks.measure_calibration(seed_count=16).iloc[1:-1]
    styles = create_line_styles(["slicecosim", "TR 38.901"])

    def draw_panel(axes: Axes, column: str) -> None:
        for values, style in zip((f"measured_{column}", column), styles.values(), strict=True):
            axes.plot(table[values], table["percentile"], **style)
        axes.set(xlabel=_AXIS_LABELS[column], ylabel="percentile")

    gain_db, sinr_db = (
        networks.compute_calibration_error_db(table, column)
        for column in networks.CALIBRATION_COLUMNS
    )
    caption = (
        "`preset=calibration`, 16 drops of 2,850 UEs, against the mean of 21 companies' curves. "
        f"From the 5th to the 95th percentile, the coupling gain is within {gain_db:.1f} dB and "
        f"the geometry SINR within {sinr_db:.1f} dB. Filling only the antenna nulls below the main "
        "lobe was chosen with this reference in view; no other parameter was."
    )
    figure = draw_panels(networks.CALIBRATION_COLUMNS, draw_panel, styles)
    return [ReportFigure("TR 38.901 calibration", caption, figure)]


def create_lena_cell_sections() -> Sections:
    table = cells.measure_lena_cells(packet_count=50_000)
    errors = cells.compute_lena_errors(table)
    deducting = cells.compute_lena_errors(
        cells.measure_lena_cells(50_000, uplink={"deduct_grants": True})
    )
    styles: LineStyles = {
        direction: {"color": color, "marker": marker, "linestyle": "", "mfc": "none"}
        for direction, color, marker in zip(("downlink", "uplink"), COLORS, "os", strict=False)
    }

    def draw_panel(axes: Axes, column: str) -> None:
        axes.axline((0, 0), slope=1, color="0.6", lw=0.8)
        for direction, style in styles.items():
            rows = table[table["direction"] == direction]
            axes.plot(rows[column], rows[f"measured_{column}"], **style)
        axes.set(title=_AXIS_LABELS[column], xlabel="5G-LENA", ylabel="slicecosim")

    rows: list[list[Cell]] = [
        [
            ", ".join(map(str, key)),
            len(group),
            *(f"{group[column].min():+z.0%} to {group[column].max():+z.0%}" for column in errors),
        ]
        for key, group in errors.groupby([table["direction"], table["duplex"]])
    ]
    caption = (
        f"{len(table)} cells at numerologies 0 and 1 with 4 to 60 UEs, from light load to "
        "overload, with our default timing, 5G-LENA's symbol counts and no grant limit."
    )
    method = (
        "The timing defaults are 5G-LENA's. Two mechanisms were chosen on these rows: "
        "`uplink.split_slots`, and `uplink.deduct_grants=false`. With `true`, the loaded uplink's "
        f"median is up to {deducting['p50_ms'].max():.0%} above 5G-LENA's."
    )
    columns = ["case", "rows", "throughput", "median delay", "99th percentile"]
    return [
        ReportFigure(
            "A cell against 5G-LENA",
            caption,
            draw_panels(list(map(str, errors)), draw_panel, styles),
        ),
        Table("Errors of a cell against 5G-LENA", columns, rows, method),
    ]


def create_coloran_sections() -> Sections:
    table = cells.measure_coloran()

    def draw_panel(axes: Axes, column: str) -> None:
        axes.plot(table["slice_prbs"], table[f"measured_{column}"], color=COLORS[0])
        axes.plot(table["slice_prbs"], table[column], "ko", ms=4)
        axes.set(xlabel="slice's limit (PRBs)", ylabel=_AXIS_LABELS[column])

    throughput_error, prb_error = (
        (table[f"measured_{column}"] / table[column] - 1).abs().max()
        for column in cells.COLORAN_COLUMNS
    )
    caption = (
        "Two UEs in a capped slice (lines) against srsLTE in Colosseum (dots): within "
        f"{throughput_error:.1%} in throughput and {prb_error:.1%} in PRBs. The SINR, "
        f"{cells.COLORAN_SINR_DB} dB, was fitted on these data. It lies just above a CQI "
        "threshold, below which the throughput is 20% lower."
    )
    return [ReportFigure("ColO-RAN", caption, draw_panels(cells.COLORAN_COLUMNS, draw_panel, {}))]


def create_urllc_sections() -> Sections:
    cases = {
        f"target {target:g}, table {mcs_table}, {rate} packets/s": networks.measure_urllc(
            target, mcs_table, rate
        )
        for target, mcs_table, rate in [
            (0.1, 1, 20),
            (1e-2, 3, 20),
            (1e-3, 3, 20),
            (1e-5, 3, 20),
            (0.1, 1, 100),
            (1e-5, 3, 100),
        ]
    }
    styles = create_line_styles(cases)

    def draw_panel(axes: Axes, _: None) -> None:
        for name, result in cases.items():
            axes.semilogy(result.delay_edges_ms, result.exceedance, **styles[name])
        axes.yaxis.set_major_formatter("{x:.0e}")
        axes.plot(5, 1e-5, "k+", ms=12)
        axes.set(xlim=(1, 12), ylim=(2e-7, 1), xlabel="delay (ms)", ylabel="fraction not delivered")

    rows: list[list[Cell]] = [
        [
            name,
            result.packet_count,
            result.missed_count,
            f"{result.compute_upper_bound():.1e}",
            f"{result.prb_use:.2%}",
        ]
        for name, result in cases.items()
    ]
    caption = (
        "32-byte downlink packets to 210 outdoor UEs in 21 cells, with DDDSU at 30 kHz; 16 drops. "
        "The cross marks 99.999% within 5 ms."
    )
    method = (
        "The bound is one-sided Clopper-Pearson at 95%. The fractions of the back-off that apply "
        "under interference (1/2) and are released under congestion (1/3) were chosen on this "
        "network. Block error rates below 3.3e-4 are extrapolated."
    )
    columns = ["case", "packets", "missed 5 ms", "upper bound", "PRB use"]
    return [
        ReportFigure("URLLC reliability", caption, draw_panels([None], draw_panel, styles, 0, 3)),
        Table("The cost of reliability", columns, rows, method),
    ]


def create_overload_sections() -> Sections:
    results = {case: networks.measure_overload(case, 8, 20) for case in networks.OVERLOADS}

    def draw_panel(axes: Axes, _: None) -> None:
        errors = [100 * (flow / packet - 1) for _, packet, flow in results.values()]
        labels = [
            f"{case}\n{packet:.0f} Mb/s".replace(", ", ",\n")
            for case, (_, packet, _) in results.items()
        ]
        axes.bar(labels, errors, color=COLORS[0])
        axes.set(ylabel="flow - packet (%)", ylim=(-20, 20))
        axes.tick_params(axis="x", labelsize=7)

    largest_error = max(abs(flow / packet - 1) for _, packet, flow in results.values())
    caption = (
        f"Throughput of `qos` in overload, over 8 drops: within {largest_error:.0%}. The labels "
        "give that of `packet`. The allowances of `flow` for fading and for bursts of uplink "
        "interference were chosen on these cases and the set-ups below."
    )
    return [ReportFigure("flow against packet", caption, draw_panels([None], draw_panel, {}))]


def create_subband_sections() -> Sections:
    rows: list[list[Cell]] = []
    for diversity in (4, 1):
        means = {count: networks.measure_subbands(count, diversity, 20) for count in (1, 4, 13)}
        rows += [
            [diversity, count, mean, f"{mean / means[1][0] - 1:+.0%}", edge]
            for count, (mean, edge) in means.items()
        ]
    columns = ["radio.diversity", "radio.subbands", "mean (Mb/s)", "gain", "5th percentile (Mb/s)"]
    caption = (
        "Throughput of 210 saturated UEs in 21 cells under proportional fair. The default is the "
        "first row. No outside reference checks these gains."
    )
    return [Table("What sub-bands change", columns, rows, caption)]
