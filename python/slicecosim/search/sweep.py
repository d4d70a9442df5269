"""`slicecosim sweep`."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from slicecosim.analysis.sla import find_sla_columns
from slicecosim.errors import Error
from slicecosim.files import write_frame
from slicecosim.report.page import Page, write_page
from slicecosim.report.sweep_page import create_sweep_page
from slicecosim.runner.progress import Progress
from slicecosim.search.batch import Batch
from slicecosim.search.grid import Grid
from slicecosim.search.workers import WorkerOptions
from slicecosim.settings import Settings
from slicecosim.storage.run_directory import format_json, lock_run_directory
from slicecosim.storage.tables import ResultTables


def run_sweep(overrides: Settings, progress: Progress) -> tuple[Path, Page, int]:
    """Run the missing points. Return the output directory, its page and the failed point count."""
    options = WorkerOptions.read(overrides)
    grid = Grid(
        {
            key: value
            for key, value in overrides.items()
            if key not in ("out", *WorkerOptions.list_keys())
        }
    )
    out = overrides.get("out", grid.fixed.pop("out", None))
    points = grid.create_points()
    plan = {"keys": dict(sorted(grid.fixed.items())), "axes": grid.axes, "versus": grid.versus}
    with lock_run_directory(out, "sweep", {"sweep.json": format_json(plan)}) as output_directory:
        batch = Batch(output_directory, points, progress)
        try:
            batch.execute(options)
        finally:
            _write_tables(output_directory, grid.coordinates, batch.errors)
        progress.begin_stage("write the report", None)
        write_page(output_directory, page := create_sweep_page(output_directory))
    return output_directory, page, len(batch.errors)


def raise_if_points_failed(failed_count: int, output_directory: Path) -> None:
    if failed_count:
        raise Error(
            f"{failed_count} points failed; {output_directory / 'report.html'} lists their "
            f"errors, and out={output_directory} runs them again"
        )


def _write_tables(
    output_directory: Path, coordinates: Mapping[str, Settings], errors: Mapping[str, str]
) -> None:
    settings = pd.DataFrame([{"point": name, **values} for name, values in coordinates.items()])
    keys = list(settings.columns[1:])
    for key in keys[1:]:
        with contextlib.suppress(ValueError):
            settings[key] = pd.to_numeric(settings[key])
    finished = {
        name: ResultTables(output_directory / name)
        for name in coordinates
        if (output_directory / name).is_dir()
    }
    episodes = _concatenate_points({name: run.episodes for name, run in finished.items()}, keys)
    means = episodes.drop(columns="episode").groupby("point").mean(numeric_only=True).reset_index()
    failures = [
        None if name in finished else errors.get(name, "not run yet") for name in coordinates
    ]
    write_frame(output_directory / "episodes.parquet", settings.merge(episodes, on="point"))
    write_frame(
        output_directory / "results.parquet",
        settings.assign(error=pd.Series(failures, dtype=str)).merge(means, "left", on="point"),
    )
    tuning = _concatenate_points(
        {name: run.tuning_episodes for name, run in finished.items()}, keys
    )
    if not tuning.empty:
        write_frame(
            output_directory / "tuning_episodes.parquet", settings.merge(tuning, on="point")
        )


def _concatenate_points(tables: Mapping[str, pd.DataFrame], axes: list[str]) -> pd.DataFrame:
    """The numeric columns and SLA arrays of each point's table, with the column `point`."""
    selected = [
        table[[*table.select_dtypes("number"), *find_sla_columns(table).values()]].assign(
            point=name
        )
        for name, table in tables.items()
        if not table.empty
    ]
    if not selected:
        return pd.DataFrame({"point": pd.Series(dtype=str), "episode": []})
    joined = pd.concat(selected).copy()  # points with different columns fragment the frame
    # An axis such as `reward` keeps its name, and the metric of that name gets a suffix.
    return joined.rename(columns={axis: f"{axis}_metric" for axis in axes})
