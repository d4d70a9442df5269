"""Executors for jobs: processes on this machine, or the workers of a Dask scheduler."""

import contextlib
import math
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Self

from joblib.externals import loky
from pydantic import Field

from slicecosim.cores import count_usable_cores
from slicecosim.errors import Error, InputError
from slicecosim.extras import require_extra
from slicecosim.options import Options

_MAX_ATTEMPTS = 3


class WorkerOptions(Options):
    workers: int = Field(0, ge=0, le=1024)
    """Local processes; 0 for one on each usable core"""
    cluster: str | None = None
    """The address of a Dask scheduler, instead of local processes"""

    @classmethod
    def split_settings(cls, settings: Mapping[str, Any]) -> tuple[Self, str | None, dict[str, Any]]:
        """Return the options, the value of `out`, and the settings that define the experiment."""
        experiment_keys = sorted(settings.keys() - {"out", *cls.list_keys()})
        return (
            cls.read(settings),
            settings.get("out"),
            {key: settings[key] for key in experiment_keys},
        )


class Workers(NamedTuple):
    executor: Executor
    is_remote: bool
    """If so, a job's input files must be sent with it."""


@contextlib.contextmanager
def start_workers(options: WorkerOptions) -> Iterator[Workers]:
    """Start local worker processes, or connect to `options.cluster`, for the duration of a block.

    Raises:
        InputError: Dask is not installed, or its scheduler is not reachable.
    """
    if not options.cluster:
        worker_count = options.workers or count_usable_cores()
        with contextlib.closing(_RetryingExecutor(worker_count)) as executor:
            yield Workers(executor, is_remote=False)
        return
    require_extra("distributed", "cluster", f"cluster={options.cluster}")
    from distributed import Client

    try:
        client: Any = Client(options.cluster, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cluster={options.cluster}: {error}") from None
    with client:
        yield Workers(client.get_executor(pure=False), is_remote=True)


class _RetryingExecutor(Executor):
    """Runs a job again if its worker dies.

    Each worker has a separate loky executor, since a death fails every job of a shared one.
    """

    def __init__(self, worker_count: int) -> None:
        self._threads = ThreadPoolExecutor(worker_count)
        self._executors: dict[int, loky.ProcessPoolExecutor] = {}
        self._lock = threading.Lock()
        self._is_closed = False
        self._temporary_directory = tempfile.mkdtemp(prefix="slicecosim-")

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return self._threads.submit(self._run_job, function, arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._is_closed = True
            for executor in self._executors.values():
                executor.shutdown(kill_workers=True)
        shutil.rmtree(self._temporary_directory, ignore_errors=True)

    def _run_job(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        thread_id = threading.get_ident()
        for _ in range(_MAX_ATTEMPTS):
            try:
                with self._lock:
                    if self._is_closed:
                        return None
                    if thread_id not in self._executors:
                        self._executors[thread_id] = loky.ProcessPoolExecutor(
                            max_workers=1,
                            initializer=_initialize_worker,
                            initargs=(os.getpid(), self._temporary_directory),
                        )
                    future = self._executors[thread_id].submit(function, *arguments)
                return future.result()
            except loky.BrokenProcessPool:
                with self._lock:
                    self._executors.pop(thread_id).shutdown()
        raise Error(f"its worker process died {_MAX_ATTEMPTS} times")


def _initialize_worker(parent_pid: int, temporary_directory: str) -> None:
    """The parent handles SIGINT. If it is killed, the worker removes its files and exits."""
    tempfile.tempdir = temporary_directory
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # loky would take a late import of torch for a memory leak, and restart the worker.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = math.inf

    def exit_with_parent() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.1)
        shutil.rmtree(temporary_directory, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
