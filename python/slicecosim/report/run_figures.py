"""A run's figures."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from slicecosim.analysis.results import Results
from slicecosim.report.cell_figure import create_prb_heat_maps
from slicecosim.report.delay_figure import create_delay_figures
from slicecosim.report.figure import (
    MAX_SLICE_PANELS,
    LineStyles,
    ReportFigure,
    create_line_styles,
    create_marker_styles,
    draw_panels,
    format_axis_label,
    label_kpi_panel,
)
from slicecosim.report.training_figures import create_training_figures
from slicecosim.report.user_figures import create_topology_figures, create_user_figures

_NETWORK_KPIS = ("throughput_mbps", "prb_use", "delay_ms", "packets_dropped")


def create_run_figures(results: Results) -> list[ReportFigure]:
    """Return the standard figures for which `results` has data."""
    description, seed = results.description, results.values["seed"]
    episodes = pd.concat(map(results.select_episodes, results.agents)).assign(seed=seed)
    training = results.tables.training.assign(seed=seed)
    slas = results.comparison.evaluate_slas(results.agents[0])
    return [
        *_create_tradeoff_figures(results),
        *create_training_figures(description, training, episodes, results.bounds),
        *_create_slice_figures(results),
        *_create_trend_figures(results, "Over an episode", description["charts"]["kpis"]),
        *_create_trend_figures(results, "The network over an episode", _NETWORK_KPIS),
        *create_delay_figures(description["slice_names"], episodes, slas),
        *create_prb_heat_maps(results),
        *create_user_figures(results),
        *create_topology_figures(results),
        *_create_input_figures(results),
    ]


def _create_input_figures(results: Results) -> list[ReportFigure]:
    if not (curves := results.description.get("input_curves")):
        return []

    def draw_curve(axes: Axes, key: str) -> None:
        curve = curves[key]
        axes.plot(curve["x"], curve["y"], "k", drawstyle="steps-post")
        axes.set(title=key, xlabel=curve["x_label"], ylabel=curve["y_label"])

    figure = draw_panels(list(curves)[: 2 * MAX_SLICE_PANELS], draw_curve, {})
    return [ReportFigure("Input traces", "Each file as it was read, before any scaling.", figure)]


def _create_tradeoff_figures(results: Results) -> list[ReportFigure]:
    available = set(results.comparison.metric_names)
    pairs = [
        pair for pair in results.description["charts"]["tradeoffs"] if available.issuperset(pair)
    ]
    if not pairs:
        return []
    styles = create_marker_styles(results.agents)

    def draw_pair(axes: Axes, pair: Sequence[str]) -> None:
        for agent, style in styles.items():
            episodes = results.select_episodes(agent)
            axes.plot(episodes[pair[0]], episodes[pair[1]], **style, mfc="none", ms=7)
        x_label, y_label = (format_axis_label(results.description, metric) for metric in pair)
        axes.set(xlabel=x_label, ylabel=y_label)

    caption = "One marker for each episode; the top right is best."
    return [ReportFigure("Trade-offs", caption, draw_panels(pairs, draw_pair, styles))]


def _create_trend_figures(results: Results, title: str, names: Sequence[str]) -> list[ReportFigure]:
    if not (kpis := _select_kpis(results, names)):
        return []
    trends, styles = _select_trends(results, "all episodes"), create_line_styles(results.agents)
    _, step_length = results.description["charts"]["time_axis"]

    def draw_kpi(axes: Axes, kpi: str) -> None:
        _draw_trends(axes, results, kpi, trends, styles)
        axes.axvspan(0, results.description["warmup_steps"] * step_length, color="0.92", zorder=0)

    caption = "Means over the evaluation episodes. The tables exclude the shaded warm-up."
    return [ReportFigure(title, caption, draw_panels(kpis, draw_kpi, styles))]


def _create_slice_figures(results: Results) -> list[ReportFigure]:
    charts = results.description["charts"]
    slice_names = results.description["slice_names"][:MAX_SLICE_PANELS]
    names = [f"{kpi}.{name}" for kpi in charts["slice_kpis"] for name in slice_names]
    if not (kpis := _select_kpis(results, names)):
        return []
    styles = dict(create_line_styles(results.agents))
    if len(styles) > 1:
        styles.pop("random", None)  # its noise would hide the other agents' lines
    trends = _select_trends(results, "first episode")
    first_agent_trends = trends[trends["agent"] == next(iter(styles))]

    def draw_kpi(axes: Axes, kpi: str) -> None:
        name, _, slice_name = kpi.partition(".")
        if background_kpi := charts["background_kpis"].get(name):
            values = first_agent_trends[f"{background_kpi}.{slice_name}"]
            times = first_agent_trends["step"] * charts["time_axis"][1]
            axes.fill_between(times, values, color="0.87", lw=0)
        _draw_trends(axes, results, kpi, trends, styles)

    caption = "The first evaluation episode." + "".join(
        f" The shaded area is the {kpi}." for kpi in charts["background_kpis"].values()
    )
    figure = draw_panels(kpis, draw_kpi, styles, min(len(slice_names), 4))
    return [ReportFigure("Each slice", caption, figure)]


def _select_kpis(results: Results, names: Sequence[str]) -> list[str]:
    """The available KPIs depend on the fidelity and on the release that stored the run."""
    return [name for name in dict.fromkeys(names) if name in results.description["kpis"]]


def _select_trends(results: Results, aggregation: str) -> pd.DataFrame:
    trends = results.tables.trends
    return trends[trends["over"] == aggregation]


def _draw_trends(
    axes: Axes, results: Results, kpi: str, trends: pd.DataFrame, styles: LineStyles
) -> None:
    time_label, step_length = results.description["charts"]["time_axis"]
    for agent, style in styles.items():
        rows = trends[trends["agent"] == agent]
        axes.plot(rows["step"] * step_length, rows[kpi], **style)
    axes.set_xlabel(time_label)
    label_kpi_panel(axes, results.description, kpi, results.bounds)
