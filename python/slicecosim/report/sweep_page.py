"""The page of a sweep."""

import dataclasses
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from slicecosim.analysis import statistics
from slicecosim.analysis.comparison import Comparison, index_episodes
from slicecosim.analysis.results import select_outcome_metrics
from slicecosim.report.conclusion import summarize_case, summarize_comparison
from slicecosim.report.delay_figure import create_delay_figures
from slicecosim.report.figure import (
    ReportFigure,
    create_line_styles,
    draw_panels,
    format_axis_label,
)
from slicecosim.report.page import Page
from slicecosim.report.run_page import ONE_SEED_NOTE, create_metric_glossary
from slicecosim.report.run_tables import create_slice_tables
from slicecosim.report.sla_table import create_sla_tables
from slicecosim.report.table import Cell, Table
from slicecosim.report.training_figures import create_training_figures
from slicecosim.storage.run_directory import read_json
from slicecosim.storage.tables import ResultTables

_MAX_LISTED_CASES = 3
_MAX_PLOTTED_CASES = 3
_MAX_TABULATED_CASES = 12


def create_sweep_headline(sweep_directory: Path) -> Page:
    """Return the part of the page that the terminal and a notebook show. It draws nothing."""
    return _create_page(sweep_directory, with_details=False)


def create_sweep_page(sweep_directory: Path) -> Page:
    """Return the complete page of a finished or an interrupted sweep.

    Raises:
        InputError: `sweep_directory` does not hold a readable sweep.
    """
    return _create_page(sweep_directory, with_details=True)


def _create_page(sweep_directory: Path, with_details: bool) -> Page:
    tables = ResultTables(sweep_directory)
    points, finished = tables.results, tables.select_finished_points()
    if points.empty:
        text = "The sweep has no tables yet: it is running, or was killed and can be resumed."
        return Page("sweep", "", text, [])
    subtitle = f"{len(finished)} of {len(points)} points finished"
    failure_rows = points[["point", "error"]].dropna().to_numpy().tolist()
    failures = [Table("Failed points", ["point", "error"], failure_rows)] if failure_rows else []
    if finished.empty:
        return Page("sweep", subtitle, "No point has finished.", failures)
    sweep, settings = _Sweep(tables), tables.description["settings"]
    note = (
        f"Means with 95% intervals over {sweep.sample_unit}s. Every agent is evaluated on the same "
        "traffic. The report command draws the figures of a point's run directory."
    )
    return Page(
        f"sweep of {settings['scenario']['value']}",
        f"{subtitle} · {settings['episodes']['value']} episodes each",
        sweep.summarize_results(),
        [*create_sla_tables(sweep.cases.values()), sweep.create_outcome_table(), *failures],
        [note],
        sweep.create_details() if with_details else [],
        create_metric_glossary(sweep.overall, tables.description["charts"]["kpis"]),
    )


class _Sweep:
    """Episodes of one training seed share a policy, so with several seeds a seed is a sample."""

    def __init__(self, tables: ResultTables) -> None:
        plan = read_json(tables.directory / "sweep.json")
        self.sample_unit = "seed" if tables.episodes["seed"].nunique() > 1 else "episode"
        self._tables = tables
        self._axes = [axis for axis in plan["axes"] if axis not in ("agent", "seed")]
        self._description = tables.description
        self._axis_values = tables.episodes[self._axes]
        self._episodes = self._index_by_case(tables.episodes)
        self.overall = self._create_comparison(self._episodes)
        self._case_episodes = {
            str(label): rows for label, rows in self._episodes.groupby(level="case", sort=False)
        }
        self.cases = {
            label: self._create_comparison(rows) for label, rows in self._case_episodes.items()
        }
        self._metrics = select_outcome_metrics(self.overall)
        self._baseline = self.overall.select_baseline(
            plan["versus"], self._index_by_case(tables.tuning_episodes)
        )

    def summarize_results(self) -> str:
        text = summarize_comparison(self.overall, self._baseline)
        sentences = [f"Over all cases, {text}" if self._axes else text]
        best, *other_agents = self.overall.rank_agents()
        if other_agents and self._axes:
            exceptions = [
                label for label, case in self.cases.items() if case.rank_agents()[0] != best
            ]
            case_count = len(self.cases)
            sentences += [
                f"{best} ranks first in {case_count - len(exceptions)} of {case_count} cases.",
                *(summarize_case(key, self.cases[key]) for key in exceptions[:_MAX_LISTED_CASES]),
            ]
        if self.sample_unit == "episode":
            sentences.append(f"The sweep {ONE_SEED_NOTE}")
        return " ".join(sentences)

    def create_outcome_table(self) -> Table:
        rows: list[list[Cell]] = [
            [label or "all", agent, *(case.compute_mean(agent, name) for name in self._metrics)]
            for label, case in self.cases.items()
            for agent in case.agents
        ]
        return Table("Outcome", ["case", "agent", *self._metrics], rows)

    def create_details(self) -> list[Table | ReportFigure]:
        details: list[Table | ReportFigure] = [*map(self._create_axis_figure, self._axes)]
        details.append(self._create_difference_table())
        if len(self.cases) <= _MAX_PLOTTED_CASES:
            for label in self.cases:
                details += self._create_case_figures(label)
        if len(self.cases) <= _MAX_TABULATED_CASES:
            details += create_slice_tables(self.cases)
        return details

    def _create_case_figures(self, label: str) -> list[ReportFigure]:
        """The curves and histograms are only in the points' run directories."""
        points = self._case_episodes[label].drop_duplicates("point")
        runs = list(zip(map(self._tables.load_point, points["point"]), points["seed"], strict=True))
        episodes = pd.concat([run.episodes.assign(seed=seed) for run, seed in runs])
        training = pd.concat(
            [run.training.assign(seed=seed) for run, seed in runs], ignore_index=True
        )
        description, case = runs[0][0].description, self.cases[label]
        slas = case.evaluate_slas(case.agents[0])
        figures = [
            *create_training_figures(description, training, episodes, description["bounds"]),
            *create_delay_figures(description["slice_names"], episodes, slas),
        ]
        suffix = f" at {label}" if label else ""
        return [dataclasses.replace(figure, title=figure.title + suffix) for figure in figures]

    def _create_difference_table(self) -> Table:
        metric = self.overall.primary_metric
        rows: list[list[Cell]] = []
        for label, case in self.cases.items():
            episodes = self._case_episodes[label]
            for agent in case.agents:
                values = episodes[metric][episodes["agent"] == agent]
                by_seed = [group.to_numpy() for _, group in values.groupby(level="seed")]
                rows.append(
                    [
                        label or "all",
                        agent,
                        case.compute_difference(agent, self._baseline, metric),
                        statistics.compute_interquartile_mean(values),
                        *statistics.compute_deviations(by_seed),
                    ]
                )
        if self._axes:
            for agent in self.overall.agents:
                difference = self.overall.compute_difference(agent, self._baseline, metric)
                rows.append(["all", agent, difference, "", "", ""])
        columns = [
            f"minus {self._baseline}",
            "interquartile mean",
            "deviation between seeds",
            "between episodes",
        ]
        caption = f"Of {metric}. Differences have 95% paired t intervals."
        return Table("Differences and variation", ["case", "agent", *columns], rows, caption)

    def _create_axis_figure(self, axis: str) -> ReportFigure:
        styles = create_line_styles(self.overall.agents, markers=True)
        values = self._axis_values[axis]
        groups = self._episodes.groupby(
            values.to_numpy(), sort=pd.api.types.is_numeric_dtype(values)
        )
        comparisons: dict[Any, Comparison] = {
            value: self._create_comparison(rows) for value, rows in groups
        }
        positions = list(comparisons)

        def draw_metric(axes: Axes, metric: str) -> None:
            for agent, style in styles.items():
                estimates = [group.compute_mean(agent, metric) for group in comparisons.values()]
                means, lows, highs = zip(
                    *((estimate.mean, estimate.low, estimate.high) for estimate in estimates),
                    strict=True,
                )
                axes.plot(positions, means, **style, ms=4)
                axes.fill_between(positions, lows, highs, color=style["color"], alpha=0.15, lw=0)
            unit = self._description["settings"].get(axis, {}).get("unit")
            axes.set(
                title=metric if "." in metric else "",
                xlabel=f"{axis} ({unit})" if unit else axis,
                ylabel=format_axis_label(self._description, metric),
            )

        caption = "Bands are 95% intervals."
        if len(self._axes) > 1:
            caption += " The other axes are averaged."
        return ReportFigure(
            f"Over {axis}", caption, draw_panels(self._metrics, draw_metric, styles)
        )

    def _create_comparison(self, episodes: pd.DataFrame) -> Comparison:
        return Comparison(episodes, self._description, self.sample_unit)

    def _index_by_case(self, episodes: pd.DataFrame) -> pd.DataFrame:
        """Replace the axis columns by a case label, which frees their names for the metrics."""
        if episodes.empty:
            return index_episodes(episodes)
        settings = [[f"{axis}={value}" for value in episodes[axis]] for axis in self._axes]
        labels = list(map(" ".join, zip(*settings, strict=True))) or ""
        metrics = episodes.drop(columns=self._axes).rename(
            columns={f"{axis}_metric": axis for axis in self._axes}
        )
        return index_episodes(metrics, pd.Series(labels, episodes.index), episodes["seed"])
