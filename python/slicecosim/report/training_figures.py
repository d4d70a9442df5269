"""Figures of `training.parquet`, for one run or for several training seeds."""

import functools
from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from slicecosim.report.figure import (
    BAND_CAPTION,
    LineStyles,
    ReportFigure,
    create_line_styles,
    draw_band,
    draw_panels,
    label_kpi_panel,
)
from slicecosim.storage.parts import LEARNER_COLUMN_PREFIX


def create_training_figures(
    description: Mapping[str, Any],
    training: pd.DataFrame,
    episodes: pd.DataFrame,
    bounds: Mapping[str, float],
) -> list[ReportFigure]:
    """Draw the learning curves, the validation accuracy and the metrics that learners logged.

    Args:
        description: The content of `description.json`.
        training: The training tables of one or more runs, with the column `seed`.
        episodes: Their evaluation episodes, in the order of the agents.
        bounds: By KPI, the long-run bound.

    Returns:
        The figures for which `training` has data.
    """
    agents = list(episodes["agent"].unique())
    styles = create_line_styles(dict.fromkeys([*agents, *training["agent"]]))  # roles come last
    band_caption = BAND_CAPTION if training["seed"].nunique() > 1 else ""
    figures = []
    curves = training[training["agent"].isin(agents)]
    kpis = [
        kpi
        for kpi in dict.fromkeys(["reward", *description["charts"]["kpis"]])
        if kpi in description["kpis"] and kpi in curves and curves[kpi].notna().any()
    ]

    def draw_kpi(axes: Axes, kpi: str) -> None:
        _draw_curves(axes, kpi, curves, styles)
        learners = set(curves.dropna(subset="transitions")["agent"])
        for agent, rows in episodes.groupby("agent", sort=False):
            if agent not in learners and kpi in rows:
                span = [0, curves["transitions"].max()]
                axes.plot(span, [rows[kpi].mean()] * 2, **styles[str(agent)], lw=0.9)
        label_kpi_panel(axes, description, kpi, bounds)

    if kpis:
        caption = (
            "KPIs during training, including exploration; a dip is the start of a new episode. "
            "Horizontal lines are the other agents' evaluation means."
        )
        figure = draw_panels(kpis, draw_kpi, {agent: styles[agent] for agent in agents})
        figures.append(ReportFigure("Learning curves", caption + band_caption, figure))

    logged = [name for name in training if str(name).startswith(LEARNER_COLUMN_PREFIX)]
    for title, caption, columns in (
        ("Validation", "Accuracy on a held-out tenth of the training rows.", ["validation"]),
        ("Learner metrics", "The values that the learners logged during training.", logged),
    ):
        values = training.reindex(columns=columns).dropna(how="all").dropna(how="all", axis=1)
        if not values.empty:
            legend = {agent: styles[agent] for agent in training["agent"][values.index].unique()}
            draw_column = functools.partial(_draw_curves, training=training, styles=legend)
            figure = draw_panels(list(values.columns), draw_column, legend)
            figures.append(ReportFigure(title, caption + band_caption, figure))
    return figures


def _draw_curves(axes: Axes, column: str, training: pd.DataFrame, styles: LineStyles) -> None:
    """Draw each agent's mean over seeds, against transitions or, for a classifier, epochs."""
    x_labels: dict[str, None] = {}
    for agent, rows in training.groupby("agent", sort=False):
        if rows[column].isna().all():
            continue
        if "transitions" in rows and rows["transitions"].notna().any():
            x_label, x = "training steps", rows["transitions"]
        else:
            x_label = "epoch" if "epoch" in rows and rows["epoch"].notna().any() else "log entry"
            x = rows.groupby("seed").cumcount() + 1
        x_labels[x_label] = None
        by_seed = rows.assign(x=x).pivot_table(column, "x", "seed")
        by_seed = by_seed.interpolate("index", limit_area="inside")  # the seeds' windows may differ
        style = {**styles[str(agent)], "marker": "." if len(by_seed) < 20 else ""}
        axes.plot(by_seed.index, by_seed.mean(axis=1), **style)
        draw_band(axes, by_seed.index, by_seed.to_numpy().T, style)
    ylabel = (
        "accuracy (ratio)" if column == "validation" else column.removeprefix(LEARNER_COLUMN_PREFIX)
    )
    axes.set(xlabel=" or ".join(x_labels), ylabel=ylabel)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
