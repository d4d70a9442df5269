"""The figures and tables that a scenario adds with `register_scenario(plots=...)`."""

import functools
import logging
import numbers
import shlex
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from slicecosim.analysis.results import Results
from slicecosim.errors import Error, InputError, wrap_user_errors
from slicecosim.report.figure import ReportFigure
from slicecosim.report.table import Cell, Table
from slicecosim.storage.tables import ResultTables

_logger = logging.getLogger(__name__)


class _PlotTables(ResultTables):
    """A private copy of the tables, so that a plot function cannot modify the results."""

    def __init__(self, results: Results) -> None:
        super().__init__(results.directory)
        self._results = results

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        return self._results.create_summary()  # a run writes summary.json after its report


def create_scenario_plots(results: Results) -> tuple[list[Table | ReportFigure], list[str]]:
    """Call each function of `results.plots`. A failure is logged, and does not stop the others.

    Returns:
        The page's sections, and a note for each plot that failed or is unavailable.
    """
    plots, sections, notes = results.plots, [], []
    for title, create_plot in plots.items():
        try:
            with wrap_user_errors(f"plot {title!r}"):
                if (plot := create_plot(_PlotTables(results))) is not None:
                    sections.append(_convert_plot(title, plot))
        except Error as error:
            notes.append(
                f"The plot {title!r} failed: {str(error).removeprefix(f'plot {title!r}: ')}"
            )
            _logger.warning("%s", "\n".join([notes[-1], *getattr(error, "__notes__", [])]))
    if unavailable := [title for title in results.description["plots"] if title not in plots]:
        plugin = results.description["plugin"]
        argument = shlex.quote(f"scenario={plugin}")
        remedy = (
            f"If you trust that code, add {argument} to `slicecosim report`."
            if plugin
            else "Install the package that registers them, and run `slicecosim report` again."
        )
        notes.append(f"Plots that need the scenario's code: {', '.join(unavailable)}. {remedy}")
    return sections, notes


def _convert_plot(title: str, plot: object) -> Table | ReportFigure:
    """Also render `plot`, so that its errors are raised here and not when the page is written."""
    if isinstance(plot, Figure):
        if plot.canvas.manager:
            import matplotlib.pyplot as plt  # already imported by the plot function

            plt.close(plot)
        figure = ReportFigure(title, "", plot, rc_params={})
        _ = figure.encodings
        return figure
    if isinstance(plot, pd.DataFrame):
        plot = _convert_frame(title, plot)
    if not isinstance(plot, Table):
        raise InputError(
            f"expected a matplotlib Figure, a DataFrame or None; got {type(plot).__name__}"
        )
    plot.format_csv(), plot.format_latex()
    return Table(title, plot.columns, plot.rows, plot.caption)


def _convert_frame(title: str, frame: pd.DataFrame) -> Table:
    """The index becomes the first columns, unless it only numbers the rows."""
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    return Table(title, columns, [list(map(_convert_cell, row)) for row in frame.itertuples(False)])


def _convert_cell(value: Any) -> Cell:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return str(value)
    return int(value) if isinstance(value, numbers.Integral) else float(value)
