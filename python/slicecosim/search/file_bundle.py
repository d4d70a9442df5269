"""A user's input files, copied to a cluster worker that does not share their file system."""

import functools
import tempfile
from pathlib import Path
from typing import NamedTuple

from slicecosim.files import read_files, resolve_path, write_files

# The first identifies a run directory; the second describes a format-1 checkpoint's training.
_RUN_METADATA_FILES = ("manifest.json", "description.json")


class FileBundle(NamedTuple):
    files: tuple[tuple[str, bytes], ...]
    """Relative paths and contents."""
    entry: str
    """The relative path that the setting names; empty for a directory."""


def create_bundle(name: str) -> FileBundle:
    """Read the file or directory that a setting's value `name` refers to.

    A Python file includes the modules beside it. A run directory includes only its checkpoints
    and metadata.
    """
    path = resolve_path(name)
    if path.is_file():
        paths = sorted(path.parent.glob("*.py")) if path.suffix == ".py" else [path]
        return FileBundle(tuple((file.name, file.read_bytes()) for file in paths), path.name)
    is_run_directory = (path / "manifest.json").is_file()
    members = ("checkpoints", *_RUN_METADATA_FILES) if is_run_directory else ("",)
    files = (
        (str(Path(member, relative_path)), content)
        for member in members
        for relative_path, content in read_files(path / member).items()
    )
    return FileBundle(tuple(files), "")


def extract_bundle(bundle: FileBundle) -> Path:
    """Return the path of this process's copy of `bundle.entry`."""
    return Path(_write_temporary_directory(bundle).name, bundle.entry)


@functools.lru_cache(maxsize=64)
def _write_temporary_directory(bundle: FileBundle) -> tempfile.TemporaryDirectory[str]:
    """Cached between jobs, so that a plugin is built once on each worker."""
    directory = tempfile.TemporaryDirectory(prefix="slicecosim-")
    write_files(dict(bundle.files), Path(directory.name))
    return directory
