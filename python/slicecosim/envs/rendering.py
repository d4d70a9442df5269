"""A step's KPIs for each slice, as text or as an image."""

from typing import Any

import numpy as np

RENDER_MODES = ("ansi", "rgb_array")
_RENDERED_KPIS = ("offered_mbps", "throughput_mbps", "prb_use")


def render_info(info: dict[str, Any], mode: str | None) -> Any:
    """Return a table for the mode `ansi`, bar charts for `rgb_array`, and None for None."""
    if mode is None:
        return None
    slices = [key.partition(".")[2] for key in info if key.startswith("prb_use.")]
    title = f"time {info['time']:.3f} s, reward {info['reward']:.4g}"
    columns = {kpi: [info[f"{kpi}.{name}"] for name in slices] for kpi in _RENDERED_KPIS}
    if mode == "rgb_array":
        return _draw_image(title, slices, columns)
    rows = [
        ("slice", *columns),
        *zip(slices, *([f"{x:.3f}" for x in values] for values in columns.values()), strict=True),
    ]
    return "\n".join([title, *("".join(f"{cell:>16}" for cell in row) for row in rows)])


def _draw_image(title: str, slices: list[str], columns: dict[str, list[float]]) -> Any:
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to import
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3), dpi=80)
    figure.suptitle(title)
    for axes, (kpi, values) in zip(figure.subplots(1, len(columns)), columns.items(), strict=True):
        axes.bar(slices, values)
        axes.set_ylabel(kpi)
    figure.subplots_adjust(wspace=0.5)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
