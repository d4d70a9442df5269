"""The layout and locking of run directories. A finished run is never overwritten."""

import contextlib
import fcntl
import itertools
import json
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from slicecosim.errors import InputError
from slicecosim.files import write_text
from slicecosim.storage.migrations import FORMAT, check_format, migrate_json

UNFINISHED_DIRECTORY = "unfinished"
"""The subdirectory for work in progress, which is removed at the end."""
_LOCK_FILE = ".lock"


@contextlib.contextmanager
def lock_run_directory(
    out: str | None, stem: str, identity: Mapping[str, str], completion_file: str = ""
) -> Iterator[Path]:
    """Create or reopen an experiment's directory, and lock it for the duration of the block.

    Args:
        out: The directory, or None for a new one under `runs/`.
        stem: The prefix of a new directory's name.
        identity: By file name, the texts that identify the experiment. They are written to it.
        completion_file: The name of the file whose presence marks the experiment as finished.

    Yields:
        The directory.

    Raises:
        InputError: `out` is not writable, is locked, or holds anything other than the same
            unfinished experiment.
    """
    try:
        run_directory = Path(out).expanduser() if out else _create_timestamped_directory(stem)
        _check_reusable(run_directory, identity, completion_file)
        run_directory.mkdir(parents=True, exist_ok=True)
        lock = (run_directory / _LOCK_FILE).open("w")
    except OSError as error:
        raise InputError(
            f"out={out or 'runs'}: cannot write to the directory: {error.strerror}"
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"out={run_directory}: is in use by another run") from None
        try:
            _check_reusable(run_directory, identity, completion_file)
            for name, text in identity.items():
                write_text(run_directory / name, text)
            yield run_directory
        finally:
            (run_directory / _LOCK_FILE).unlink(missing_ok=True)


def _create_timestamped_directory(stem: str) -> Path:
    base_name = f"runs/{stem}-{time.strftime('%Y%m%d-%H%M%S')}"
    Path("runs").mkdir(exist_ok=True)
    names = itertools.chain([base_name], (f"{base_name}-{number}" for number in itertools.count(2)))
    while True:
        with contextlib.suppress(FileExistsError):
            (run_directory := Path(next(names))).mkdir()
            return run_directory


def _check_reusable(run_directory: Path, identity: Mapping[str, str], completion_file: str) -> None:
    def create_error(cause: str) -> InputError:
        return InputError(f"out={run_directory}: {cause}; name a new output directory")

    file_names = (
        {path.name for path in run_directory.iterdir()} if run_directory.exists() else set()
    )
    if completion_file in file_names:
        raise create_error("is not empty, it holds a finished run")
    for name in file_names & identity.keys():
        if (version := _read_format(run_directory / name)) in range(1, FORMAT):
            raise create_error(
                f"holds an experiment in format {version}, which this release can read but "
                "cannot resume"
            )
    unrelated_names = file_names - {
        _LOCK_FILE,
        *identity,
        *(f"{name}.partial" for name in identity),
    }
    if unrelated_names and not file_names >= identity.keys():
        raise create_error("is not empty")
    for name in file_names & identity.keys():
        if (run_directory / name).read_bytes() != identity[name].encode():
            raise create_error(f"holds a different experiment, its {name} differs")


def _read_format(path: Path) -> object:
    try:
        return json.loads(path.read_bytes())["format"]
    except ValueError, KeyError, TypeError:
        return None


def format_json(content: Mapping[str, Any]) -> str:
    """Return `content` as JSON text with the current `format` field."""
    return json.dumps({"format": FORMAT, **content}, indent=1, allow_nan=False, default=str) + "\n"


def read_json(path: Path) -> dict[str, Any]:
    """Read a file that `format_json` produced, and migrate it to the current format.

    Raises:
        InputError: `path` is missing, is invalid, or has an unsupported format.
    """
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        version = content["format"]
    except FileNotFoundError:
        raise InputError(f"{path.parent}: is not a run directory; it has no {path.name}") from None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is not readable ({error})") from None
    check_format(version, str(path))
    try:
        return migrate_json(path.name, content)
    except (LookupError, TypeError) as error:
        raise InputError(f"{path}: is not a valid format {version} file ({error!r})") from None


def to_file_name(text: str) -> str:
    """Return the file name for an agent, without its source directory, which may move."""
    return re.sub(r"[^\w.]", "-", text.rpartition("/")[2])


def get_checkpoint_path(run_directory: Path, agent: str) -> Path:
    """Return the directory of `agent`'s checkpoint."""
    return run_directory / "checkpoints" / to_file_name(agent)


def get_part_path(run_directory: Path, agent: str, table: str) -> Path:
    """Return the file that holds `agent`'s rows of `table` until the run joins the parts."""
    return run_directory / UNFINISHED_DIRECTORY / to_file_name(agent) / f"{table}.parquet"
