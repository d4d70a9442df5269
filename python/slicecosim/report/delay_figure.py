"""The complementary distribution of packet delay, for one run or for several seeds."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from slicecosim.analysis.sla import SlaResult
from slicecosim.report.figure import (
    BAND_CAPTION,
    MAX_SLICE_PANELS,
    ReportFigure,
    create_line_styles,
    draw_band,
    draw_panels,
)

_MIN_PACKET_COUNT = 10


def create_delay_figures(
    slice_names: Sequence[str], episodes: pd.DataFrame, slas: Sequence[SlaResult]
) -> list[ReportFigure]:
    """Draw each slice's delay tail.

    Args:
        slice_names: The slices, of which the first `MAX_SLICE_PANELS` are drawn.
        episodes: The episodes of one or more runs, with the column `seed`.
        slas: Any agent's SLA results, for the delay budgets and targets.

    Returns:
        One figure, or none at a fidelity without packets.
    """
    panels = [name for name in slice_names if f"delay_counts.{name}" in episodes]
    if not panels:
        return []
    styles = create_line_styles(episodes["agent"].unique())

    def draw_slice(axes: Axes, slice_name: str) -> None:
        for agent, style in styles.items():
            _draw_delay_tail(axes, episodes[episodes["agent"] == agent], slice_name, style)
        for sla in slas:
            if sla.slice_name == slice_name:
                _draw_sla(axes, sla)
        if any(np.size(line.get_xdata()) for line in axes.lines):
            axes.set(xscale="log", yscale="log")
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter("")
        axes.set(title=slice_name, xlabel="delay (ms)", ylabel="fraction of later packets")

    caption = (
        "Dropped and still-queued packets count as late, so a slice that delivers nothing is a "
        f"line at 1. A curve ends where fewer than {_MIN_PACKET_COUNT} packets remain."
    )
    if slas:
        caption += " Black lines mark the delay budget and the deadline miss target."
    if episodes["seed"].nunique() > 1:
        caption += BAND_CAPTION
    figure = draw_panels(panels[:MAX_SLICE_PANELS], draw_slice, styles)
    return [ReportFigure("Delay tails", caption, figure)]


def _draw_delay_tail(
    axes: Axes, episodes: pd.DataFrame, slice_name: str, style: Mapping[str, Any]
) -> None:
    """Draw the fraction of the slice's packets that exceeded each delay or were not delivered."""
    counts, undelivered_counts = (
        np.array([np.sum(rows[column].tolist(), axis=0) for _, rows in episodes.groupby("seed")])
        for column in (f"delay_counts.{slice_name}", f"undelivered.{slice_name}")
    )
    if not len(used_bins := np.flatnonzero(counts.sum(axis=0))):
        if undelivered_counts.any():
            axes.axhline(1, **style)
        return
    counts = np.column_stack([counts, undelivered_counts])  # as a bin of infinite delay
    later_counts = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1]
    later_counts = later_counts[later_counts[:, 0] > 0]
    pooled_counts = later_counts.sum(axis=0)
    bins = np.arange(used_bins[0], used_bins[-1] + 2)
    bins = bins[pooled_counts[bins] >= _MIN_PACKET_COUNT]
    delays = episodes["delay_edges_ms"].iloc[0][bins]
    axes.plot(delays, pooled_counts[bins] / pooled_counts[0], **style)
    fractions = later_counts[:, bins] / later_counts[:, :1]
    draw_band(axes, delays, np.maximum(fractions, 1 / pooled_counts[0]), style)  # the axis has no 0


def _draw_sla(axes: Axes, sla: SlaResult) -> None:
    style: dict[str, Any] = {"color": "black", "linewidth": 0.8}
    label: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8}
    if 0 < sla.budget_ms < math.inf:
        axes.axvline(sla.budget_ms, **style)
        position, transform = (sla.budget_ms, 0), axes.get_xaxis_transform()
        axes.annotate(
            "budget", position, (-2, 3), transform, ha="right", va="bottom", rotation=90, **label
        )
    if sla.target > 0:
        axes.axhline(sla.target, **style)
        axes.annotate("target", (0, sla.target), (2, 2), axes.get_yaxis_transform(), **label)
