"""Running jobs concurrently in forks of this process, which start with all its imports and data."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Collection, Hashable, Mapping
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

from slicecosim.cores import count_usable_cores
from slicecosim.errors import Error

type Send = Callable[[Any], None]


class Job(NamedTuple):
    function: Callable[[Send], Any]
    """Its argument sends a message to the parent's `receive`. Only its result is returned."""
    dependencies: Collection[Hashable] = ()


def run_jobs[Key: Hashable](
    jobs: Mapping[Key, Job], receive: Callable[[Key, Any], None] = lambda key, message: None
) -> dict[Key, Any]:
    """Return each job's result. With one core or one job, they run in this process, in order.

    Args:
        jobs: They start in this order, once their dependencies among them have finished.
        receive: Called in this process with a job's key and each message that it sends.

    Raises:
        Exception: The first that a job raised. The other jobs are killed.
    """
    core_count = count_usable_cores()
    if core_count == 1 or len(jobs) < 2 or multiprocessing.current_process().daemon:
        return {
            key: job.function(lambda message, key=key: receive(key, message))  # type: ignore[misc]
            for key, job in jobs.items()
        }
    pending, results = dict(jobs), dict[Key, Any]()
    running: dict[Connection, tuple[Key, multiprocessing.process.BaseProcess]] = {}
    try:
        while pending or running:
            unfinished = jobs.keys() - results.keys()
            ready = [key for key, job in pending.items() if unfinished.isdisjoint(job.dependencies)]
            cores_per_job = max(1, core_count // (len(ready) + len(running)))
            for key in ready[: core_count - len(running)]:
                connection, process = _start_job(pending.pop(key), cores_per_job)
                running[connection] = key, process
            for connection in list(running.keys() & wait(running)):
                key, process = running[connection]
                try:
                    kind, value = connection.recv()
                except EOFError:
                    process.join()
                    raise Error(f"the process for {key} exited with {process.exitcode}") from None
                if kind == "error":
                    raise value
                if kind == "message":
                    receive(key, value)
                else:
                    results[key] = value
                    _stop_job(connection, running.pop(connection)[1])
    finally:
        for connection, (_, process) in running.items():
            _stop_job(connection, process)
    return results


def _start_job(job: Job, core_count: int) -> tuple[Connection, multiprocessing.process.BaseProcess]:
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_execute_job, args=(job, writer, core_count), daemon=True)
    # The threads that Python warns of only relay output and draw progress, which a job never uses.
    with writer, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        process.start()
    return reader, process


def _stop_job(connection: Connection, process: multiprocessing.process.BaseProcess) -> None:
    process.kill()
    process.join()
    process.close()
    connection.close()


def _execute_job(job: Job, connection: Connection, core_count: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles it
    os.environ["SLICECOSIM_CORES"] = str(core_count)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # it would wait for OpenMP threads that only the parent has
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    try:
        reply = "result", job.function(lambda message: connection.send(("message", message)))
    except Exception as error:
        if not isinstance(error, Error):
            error.add_note(traceback.format_exc())
        reply = "error", error
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    with contextlib.suppress(BrokenPipeError):
        connection.send(reply)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    while os.getppid() == parent.pid:  # sibling jobs hold the parent's sentinel open
        time.sleep(0.2)
    os._exit(1)
