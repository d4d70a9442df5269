"""`slicecosim reproduce`: runs the experiments of each scenario's `paper.py` at `flow`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from slicecosim.analysis.results import Results
from slicecosim.config.resolution import resolve_config
from slicecosim.errors import Error, reject_unknown_keys
from slicecosim.files import write_text
from slicecosim.report.figure import ReportFigure
from slicecosim.report.markdown import render_markdown
from slicecosim.report.page import Page, write_page
from slicecosim.report.table import Table
from slicecosim.runner.manifest import list_input_paths
from slicecosim.runner.progress import Progress
from slicecosim.scenarios.crossslice import paper as crossslice
from slicecosim.scenarios.multitier import paper as multitier
from slicecosim.scenarios.paper_table import Mode, create_agent_table, format_outcome
from slicecosim.scenarios.steering import paper as steering
from slicecosim.search.batch import Batch, Point
from slicecosim.search.workers import WorkerOptions
from slicecosim.settings import Settings
from slicecosim.storage.run_directory import format_json, lock_run_directory


class ReproduceOptions(WorkerOptions):
    mode: Mode = "quick"
    """Training length: quick is shortened, full is the papers', and check is a smoke test"""
    data: str | None = None
    """Path of the DeepSlice data set; by default the requests are synthetic"""
    out: str | None = None
    """Output directory; an interrupted command resumes in it"""


def reproduce_papers(overrides: Mapping[str, str], progress: Progress) -> tuple[Path, Page]:
    """Run the papers' experiments, and compare the results with the published ones.

    Args:
        overrides: The keys of `ReproduceOptions`.
        progress: Receives the progress of the runs.

    Returns:
        The output directory and its report page.

    Raises:
        InputError: A key is unknown or a value is invalid.
        Error: A run failed.
    """
    reject_unknown_keys(overrides, ReproduceOptions.list_keys())
    options = ReproduceOptions.read(overrides)
    mode, data_settings = options.mode, {"data": options.data} if options.data else {}
    worker_settings = {key: overrides[key] for key in WorkerOptions.list_keys() if key in overrides}
    points = _create_points(mode, data_settings)
    identity = {"reproduce.json": format_json({"mode": mode, **data_settings})}
    with lock_run_directory(options.out, "reproduce", identity) as directory:
        batch = Batch(directory, points, progress, figures=mode != "check")
        batch.execute(options)
        for name, error in batch.errors.items():
            raise Error(f"{name}: {error}")
        runs = {point.name: Results(directory / point.name) for point in points}
        details = steering.run_additional_experiments(
            mode, data_settings, worker_settings, directory, progress
        )
        detailed_runs = (*multitier.DETAILED_RUNS, *crossslice.DETAILED_RUNS)
        details += [create_agent_table(runs[name]) for name in detailed_runs]
        tables = [
            multitier.create_table(runs),
            crossslice.create_table(runs),
            steering.create_table(runs, directory),
        ]
        page = _create_page(mode, tables, details)
        write_page(directory, page)
        write_text(directory / "results.md", render_markdown(page, directory / "results"))
    return directory, page


def _create_points(mode: Mode, data_settings: Settings) -> list[Point]:
    """Return the runs longest first, which balances the workers' load."""
    data_paths = list_input_paths(resolve_config({"scenario": "steering", **data_settings}))
    runs = (
        crossslice.list_runs(mode)
        | steering.list_runs(mode, data_settings)
        | multitier.list_runs(mode)
    )
    return [
        Point(
            name,
            {**settings, "fidelity": "flow"},
            data_paths if "data" in settings else [],
            name.removesuffix(crossslice.OVERLOAD_SUFFIX),
        )
        for name, settings in runs.items()
    ]


def _create_page(
    mode: Mode, tables: Sequence[Table], details: Sequence[Table | ReportFigure]
) -> Page:
    outcomes = [(str(label), outcome) for table in tables for label, *_, outcome in table.rows]
    reproduced = [label for label, outcome in outcomes if outcome == format_outcome(True)]
    failed = [label for label, outcome in outcomes if outcome == format_outcome(False)]
    summary = (
        f"With the papers' settings, {len(reproduced)} of {len(reproduced) + len(failed)} "
        "published results are reproduced."
    )
    if failed:
        summary += f" Not reproduced: {'; '.join(failed)}."
    subtitle = f"From `slicecosim reproduce mode={mode}`, at `flow`, with one training seed."
    if mode != "full":
        subtitle += " Some trainings are shorter than the papers'; mode=full uses their lengths."
    notes = ["Means over episodes, with 95% intervals. Each run has a report in its subdirectory."]
    return Page("The three papers", subtitle, summary, tables, notes, details)
