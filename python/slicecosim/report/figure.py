"""The style, panel layout and encoding of all figures."""

import functools
import io
import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from slicecosim.report.labels import adapt_labels
from slicecosim.simulator.tensors import Array

# The Okabe-Ito palette. Dash patterns also distinguish the lines in greyscale.
COLORS = ("#0072B2", "#E69F00", "#777777", "#009E73", "#CC79A7", "#D55E00", "#56B4E9")
_DASHES = ("-", "--", ":", "-.", (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
_MARKERS = "osD^vPX<"
BAND_CAPTION = " A band spans the minimum to the maximum over the seeds."
_WIDTH_INCHES = 10.5
_LEGEND_WIDTH_CHARACTERS = 140
MAX_SLICE_PANELS = 6
_FILE_RC_PARAMS: dict[Any, Any] = {
    "pdf.fonttype": 42,  # journals reject Type 3 fonts
    "svg.hashsalt": "slicecosim",
}
_STYLE_RC_PARAMS: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.titley": 1,  # automatic positioning would lay out every tick again
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": False,
    "grid.alpha": 0.25,
    "font.size": 9,
    "lines.linewidth": 1.3,
    "text.parse_math": False,  # a name with a dollar sign stays text
}
type LineStyles = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class ReportFigure:
    title: str
    caption: str
    figure: Figure
    rc_params: dict[Any, Any] = field(default_factory=_STYLE_RC_PARAMS.copy)
    """Those under which `figure` was created; matplotlib creates ticks only when it renders."""

    def encode(self, file_format: str) -> bytes:
        """Return an `svg`, `pdf` or `png` file without a date: equal runs give equal bytes."""
        content = io.BytesIO()
        with (
            adapt_labels(self.figure, file_format == "svg") as lacks_glyphs,
            mpl.rc_context(self.rc_params | _FILE_RC_PARAMS),
            warnings.catch_warnings(),
        ):
            if lacks_glyphs:
                mpl.rcParams["svg.fonttype"] = "none"
                warnings.filterwarnings("ignore", "Glyph .* missing from font")
            metadata = {"CreationDate" if file_format == "pdf" else "Date": None}
            self.figure.savefig(content, format=file_format, metadata=metadata, dpi=110)
        return content.getvalue()

    @functools.cached_property
    def encodings(self) -> dict[str, bytes]:
        """By file format, the files that a page needs."""
        return {file_format: self.encode(file_format) for file_format in ("svg", "pdf")}


def create_line_styles(names: Iterable[str], markers: bool = False) -> LineStyles:
    """Return distinct keyword arguments of `Axes.plot` for each of `names`."""
    return {
        name: {"color": color, "linestyle": dashes} | ({"marker": marker} if markers else {})
        for name, color, dashes, marker in zip(
            names, *map(itertools.cycle, (COLORS, _DASHES, _MARKERS)), strict=False
        )
    }


def create_marker_styles(names: Iterable[str]) -> LineStyles:
    """Return the styles of `create_line_styles` for a scatter plot."""
    styles = create_line_styles(names, markers=True)
    return {name: {**style, "linestyle": ""} for name, style in styles.items()}


def format_axis_label(description: Mapping[str, Any], metric: str) -> str:
    """Return the name of `metric` without its slice, and its unit in `description`."""
    return f"{metric.partition('.')[0]} ({description['metrics'][metric]['unit'] or 'ratio'})"


def label_kpi_panel(
    axes: Axes, description: Mapping[str, Any], kpi: str, bounds: Mapping[str, float]
) -> None:
    """Set the title and the y label for `kpi`, and draw its bound if `bounds` has one."""
    if bound := bounds.get(kpi):
        axes.axhline(bound, color="black", linewidth=0.8)
    title = f"{kpi} (black: long-run bound)" if bound else kpi
    axes.set(title=title, ylabel=format_axis_label(description, kpi))


def draw_band(axes: Axes, x: ArrayLike, curves: Array, style: Mapping[str, Any]) -> None:
    """Shade the range of `curves`, which has a row for each seed, if there are several."""
    if len(curves) > 1:
        lows, highs = np.nanmin(curves, axis=0), np.nanmax(curves, axis=0)
        axes.fill_between(x, lows, highs, color=style["color"], alpha=0.2, lw=0)


def draw_panels[Panel](
    panels: Sequence[Panel],
    draw_panel: Callable[[Axes, Panel], object],
    legend: LineStyles,
    column_count: int = 0,
    panel_height: float = 2,
) -> Figure:
    """Draw a grid of subplots under one legend.

    Args:
        panels: One element for each subplot; at least one.
        draw_panel: Draws an element of `panels`.
        legend: The line style of each legend entry.
        column_count: Subplots in a row; 0 selects up to 3.
        panel_height: In inches.

    Returns:
        A figure that pyplot does not manage.
    """
    column_count = column_count or (2 if len(panels) == 4 else min(3, len(panels)))
    row_count = math.ceil(len(panels) / column_count)
    entry_width = 10 + min(50, max(map(len, legend), default=0))
    legend_column_count = max(1, _LEGEND_WIDTH_CHARACTERS // entry_width)
    top_margin = 0.35 + 0.25 * math.ceil(len(legend) / legend_column_count)
    height = top_margin + (panel_height + 0.85) * row_count - 0.3
    with mpl.rc_context(_STYLE_RC_PARAMS):
        figure = Figure(figsize=(_WIDTH_INCHES, height))
        # Fixed margins, since matplotlib's layout engines take longer than the drawing.
        figure.subplots_adjust(
            left=0.08,
            bottom=0.55 / height,
            right=0.985,
            top=1 - top_margin / height,
            wspace=0.1 * column_count,
            hspace=0.85 / panel_height,
        )
        for number, panel in enumerate(panels, 1):
            draw_panel(figure.add_subplot(row_count, column_count, number), panel)
        if legend:
            figure.legend(
                [Line2D([], [], **style) for style in legend.values()],
                list(legend),
                loc="upper center",
                ncols=legend_column_count,
                frameon=False,
                handlelength=3,
            )
    return figure
