"""Many runs, each in a subdirectory. Runs that differ only in evaluation share one training."""

import collections
import functools
import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from slicecosim.errors import InputError
from slicecosim.files import read_files, write_atomically, write_files
from slicecosim.runner.manifest import compute_digests
from slicecosim.runner.progress import Progress
from slicecosim.search.jobs import Dispatcher, Files, get_failure_message, run_point, train_point
from slicecosim.search.workers import WorkerOptions, start_workers
from slicecosim.storage.run_directory import UNFINISHED_DIRECTORY, read_json


@dataclass(frozen=True)
class Point:
    name: str
    settings: Mapping[str, Any]
    inputs: Sequence[str] = ()
    training_digest: str = ""
    """A digest of all that its training depends on; empty if it shares none."""
    error: str | None = None
    """Why its keys were rejected."""
    score_baselines: bool = False
    """Also evaluate its agent on the tuning seeds, to select the sweep's baseline."""


class Batch:
    """The runs of `points`, except those that `output_directory` already holds.

    Args:
        output_directory: Gets a run directory for each point, named after it.
        points: Those with an `error` are not run.
        progress: Advances by one for each finished or failed point.
        figures: Whether each point's report has figures.

    Raises:
        InputError: An input file has changed since a stored point was run.
    """

    def __init__(
        self,
        output_directory: Path,
        points: Sequence[Point],
        progress: Progress,
        figures: bool = False,
    ) -> None:
        self.errors = {point.name: point.error for point in points if point.error}
        self._output_directory = output_directory
        self._progress = progress
        self._figures = figures
        self._unfinished_points = [
            point for point in points if not point.error and not self._is_finished(point)
        ]
        self._pending: dict[Future[Files], tuple[list[Point], Callable[[Files], None]]] = {}
        self._advance = progress.begin_stage(
            f"run {len(self._unfinished_points)} of {len(points)} points",
            len(self._unfinished_points),
        )

    def execute(self, options: WorkerOptions) -> None:
        """Run the points. A failed point's message is stored in `errors` under its name."""
        groups = collections.defaultdict(list)
        for point in self._unfinished_points:
            groups[point.training_digest or point.name].append(point)
        with start_workers(options) as workers:
            dispatcher = Dispatcher(workers)
            for group in groups.values():
                self._submit_group(dispatcher, group)
            while self._pending:
                for future in wait(self._pending, return_when=FIRST_COMPLETED).done:
                    self._collect_result(future)
        if not self.errors:
            shutil.rmtree(self._output_directory / UNFINISHED_DIRECTORY, ignore_errors=True)

    def _is_finished(self, point: Point) -> bool:
        if not (self._output_directory / point.name / "summary.json").exists():
            return False
        recorded = read_json(self._output_directory / point.name / "manifest.json")["input_sha256"]
        for name, digest in compute_digests(point.inputs).items():
            if recorded.get(name) != digest:
                raise InputError(
                    f"out={self._output_directory}: holds a different experiment, "
                    f"since {name} has changed"
                )
        return True

    def _submit_group(self, dispatcher: Dispatcher, group: list[Point]) -> None:
        first_point = group[0]
        training_directory = (
            self._output_directory
            / UNFINISHED_DIRECTORY
            / (first_point.training_digest or first_point.name)
        )

        def submit_runs(training_files: Files | None) -> None:
            for point in group:
                future = dispatcher.submit(
                    run_point,
                    point.settings,
                    point.inputs,
                    training_files,
                    self._figures,
                    point.score_baselines,
                )
                self._pending[future] = [point], functools.partial(self._store_point, point.name)

        def store_training(training_files: Files) -> None:
            _store_files(training_files, training_directory)
            submit_runs(training_files)

        if training_directory.is_dir():
            submit_runs(read_files(training_directory))
        elif len(group) == 1:
            submit_runs(None)
        else:
            future = dispatcher.submit(train_point, first_point.settings, first_point.inputs)
            self._pending[future] = group, store_training

    def _collect_result(self, future: Future[Files]) -> None:
        points, on_success = self._pending.pop(future)
        if (failure := get_failure_message(future)) is None:
            on_success(future.result())
            return
        for point in points:
            self.errors[point.name] = failure
            self._progress.show_note(f"{point.name} failed: {failure}")
        self._advance(len(points))

    def _store_point(self, name: str, files: Files) -> None:
        _store_files(files, self._output_directory / name)
        self._advance(1)


def _store_files(files: Files, output_directory: Path) -> None:
    with write_atomically(output_directory) as temporary_path:
        temporary_path.mkdir()
        write_files(files, temporary_path)
