"""The figures of a run's UEs: their distributions and their positions."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from slicecosim.analysis.results import Results
from slicecosim.report.figure import COLORS, ReportFigure, create_line_styles, draw_panels

_PROBABILITIES = np.linspace(0, 1, 201)
_MAX_THROUGHPUT_PANELS = 5


def create_user_figures(results: Results) -> list[ReportFigure]:
    users = results.tables.users
    if users.empty:
        return []
    slice_names = list(users["slice"].unique())[:_MAX_THROUGHPUT_PANELS]
    styles = create_line_styles(results.agents)

    def draw_distribution(axes: Axes, slice_name: str | None) -> None:
        axes.set_ylabel("fraction of UEs")
        if slice_name is None:
            sinrs_db = users.loc[users["agent"] == results.agents[0], "geometry_sinr_db"]
            axes.plot(sinrs_db.quantile(_PROBABILITIES), _PROBABILITIES, "k")
            axes.set(title="all slices and agents", xlabel="geometry SINR (dB)")
            return
        rows = users[users["slice"] == slice_name]
        for agent, style in styles.items():
            rates_mbps = rows.loc[rows["agent"] == agent, "throughput_mbps"]
            axes.plot(rates_mbps.quantile(_PROBABILITIES), _PROBABILITIES, **style)
        axes.set(title=slice_name, xlabel="UE throughput (Mb/s)")

    caption = (
        "Cumulative distributions over the UEs of all evaluation episodes. Geometry SINR is the "
        "downlink SINR without fading while every cell transmits."
    )
    figure = draw_panels([None, *slice_names], draw_distribution, styles)
    return [ReportFigure("SINR and throughput per UE", caption, figure)]


def create_topology_figures(results: Results) -> list[ReportFigure]:
    arrays = results.select_episodes(results.agents[0]).iloc[0]
    if "user_x" not in arrays:
        return []
    ue_positions, cell_positions = (
        np.stack([arrays[f"{kind}_x"], arrays[f"{kind}_y"]], 1) for kind in ("user", "cell")
    )

    def draw_topology(axes: Axes, _: None) -> None:
        axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal", adjustable="datalim")
        link_ends = cell_positions[arrays["user_cell"].astype(int)]
        if "user_offset_x" in arrays:  # absent from format 1, which has no wrap-around
            link_ends = ue_positions - np.stack([arrays[f"user_offset_{axis}"] for axis in "xy"], 1)
        links = np.stack([ue_positions, link_ends], axis=1)
        axes.add_collection(
            LineCollection(
                list(links), color="0.88", lw=0.5, zorder=0, rasterized=len(links) > 1000
            )
        )
        if "path_x" in arrays:
            axes.plot(arrays["path_x"], arrays["path_y"], color="0.45", lw=0.6, rasterized=True)
        styles = zip(
            results.description["slice_names"], itertools.cycle(COLORS), itertools.cycle("osxD+")
        )
        for index, (slice_name, color, marker) in enumerate(styles):
            axes.plot(
                *ue_positions[arrays["user_slice"] == index].T,
                marker,
                color=color,
                ms=3,
                label=f"UE of {slice_name}",
                rasterized=len(ue_positions) > 1000,
            )
        for is_small, label in enumerate(("macro cell", "small cell")):
            if len(positions := cell_positions[arrays["cell_is_small"] == is_small]):
                axes.plot(
                    *positions.T,
                    "k^",
                    ms=(10 - 4 * is_small) * (1 if len(cell_positions) < 40 else 0.5),
                    label=label,
                )
        if "cell_azimuth_deg" in arrays:
            boresights = np.exp(1j * np.radians(arrays["cell_azimuth_deg"]))
            axes.quiver(*cell_positions.T, boresights.real, boresights.imag, scale=45, width=0.002)
        axes.legend(loc="upper right", frameon=False)

    figure = draw_panels([None], draw_topology, {}, panel_height=4)
    caption = (
        "At the end of the first evaluation episode. A line joins a UE to its serving cell, or "
        "with wrap-around to that cell's nearest image. An arrow is a sector's boresight, "
        "and a dark line is the path of a moving UE."
    )
    return [ReportFigure("Cells and users", caption, figure)]
