"""A job is a function of a run's settings. Its inputs and results are transferred as bytes."""

import functools
import os
import tempfile
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import cloudpickle

from slicecosim.analysis.results import Results
from slicecosim.config.resolution import Config, resolve_config
from slicecosim.errors import Error, wrap_user_errors
from slicecosim.files import read_files, redirect_paths, resolve_path
from slicecosim.registry import get_script_registry, use_registry
from slicecosim.report.page import write_page
from slicecosim.report.run_page import create_run_page
from slicecosim.runner.progress import NullProgress
from slicecosim.runner.run import Run
from slicecosim.search.file_bundle import FileBundle, create_bundle, extract_bundle
from slicecosim.search.workers import Workers

type Files = dict[str, bytes]
# Torch's generator and matplotlib's style are global, and a Dask worker may have several threads.
_JOB_LOCK = threading.Lock()


class Dispatcher:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._create_bundle = functools.cache(create_bundle)

    def submit[Result](
        self,
        job: Callable[..., Result],
        settings: Mapping[str, Any],
        inputs: Iterable[str],
        *arguments: Any,
    ) -> Future[Result]:
        """Call `job(config, *arguments)` on a worker.

        Classes and functions of `__main__` or a notebook are serialized by value.

        Args:
            job: Its `config` is resolved from `settings`, with an empty directory as `out`.
            settings: Those of a run.
            inputs: The files and directories that `settings` name; a remote worker gets copies.
            *arguments: Further arguments of `job`.

        Returns:
            The future of the job's result.

        Raises:
            InputError: A value cannot be serialized.
        """
        bundles = {
            name: self._create_bundle(name)
            for name in inputs
            if self._workers.is_remote and resolve_path(name).exists()
        }
        with wrap_user_errors("cannot serialize the settings for a worker process"):
            payload = cloudpickle.dumps((job, dict(settings), arguments, get_script_registry()))
        return self._workers.executor.submit(_execute_job, payload, bundles)


def get_failure_message(future: Future[Any]) -> str | None:
    """Wait for `future`; return its error and the error's notes as text, or None on success."""
    if (error := future.exception()) is None:
        return None
    message = str(error) if isinstance(error, Error) else f"{type(error).__name__}: {error}"
    return "\n".join([message, *getattr(error, "__notes__", [])])


def train_point(config: Config) -> Files:
    """Train the agents that support checkpoints; return the files for `run_point`."""
    output_directory = Path(str(config.run.out))
    Run(config, NullProgress()).train(output_directory)
    return read_files(output_directory)


def run_point(
    config: Config, training_files: Files | None, figures: bool, score_baselines: bool
) -> Files:
    """Execute one run.

    Args:
        config: Its settings.
        training_files: The result of `train_point`, or None to train here.
        figures: Whether its report has figures.
        score_baselines: Whether to evaluate baselines on the tuning seeds as well.

    Returns:
        The files of its run directory.
    """
    output_directory = Path(str(config.run.out))

    def write_report(results: Results) -> None:
        write_page(output_directory, create_run_page(results, figures))

    Run(config, NullProgress(), score_baselines=score_baselines).execute(
        write_report, training_files
    )
    return read_files(output_directory)


def _execute_job(payload: bytes, bundles: dict[str, FileBundle]) -> Any:
    os.environ["SLICECOSIM_CORES"] = "1"
    with (
        _JOB_LOCK,
        tempfile.TemporaryDirectory(prefix="slicecosim-") as output_directory,
        redirect_paths({name: extract_bundle(bundle) for name, bundle in bundles.items()}),
    ):
        job, settings, arguments, registry = cloudpickle.loads(payload)
        with use_registry(registry):
            return job(resolve_config(settings | {"out": output_directory}), *arguments)
