"""Path resolution for settings, atomic writes, and digests."""

import contextlib
import contextvars
import hashlib
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_redirections: contextvars.ContextVar[Mapping[str, Path]] = contextvars.ContextVar("redirections")


def resolve_path(name: str) -> Path:
    """Return the path that a setting's value `name` refers to in this process."""
    return _redirections.get({}).get(name) or Path(name).expanduser()


@contextlib.contextmanager
def redirect_paths(redirections: Mapping[str, Path]) -> Iterator[None]:
    """Resolve the names in `redirections` to their copies on a cluster worker."""
    token = _redirections.set(redirections)
    try:
        yield
    finally:
        _redirections.reset(token)


@contextlib.contextmanager
def write_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary file or directory path, which is renamed to `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"{path.name}.partial")
    shutil.rmtree(temporary_path, ignore_errors=True)
    yield temporary_path
    temporary_path.replace(path)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` atomically, as UTF-8."""
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8")


def write_frame(path: Path, frame: pd.DataFrame) -> None:
    """Write `frame` to `path` atomically, as Parquet without its index."""
    with write_atomically(path) as temporary_path:
        frame.to_parquet(temporary_path, compression="zstd", index=False)


def list_files(path: Path) -> list[str]:
    """Return the sorted relative paths in a directory, without build products; [""] for a file."""
    if path.is_file():
        return [""]
    relative_paths = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
    return [
        str(relative_path)
        for relative_path in relative_paths
        if relative_path.parts[0] not in ("build", "runs", ".git", ".venv")
        and "__pycache__" not in relative_path.parts
    ]


def read_files(path: Path) -> dict[str, bytes]:
    """Return the content of each file of `list_files(path)`, by relative path."""
    return {name: (path / name).read_bytes() for name in list_files(path)}


def write_files(files: Mapping[str, bytes], path: Path) -> None:
    """Write the result of `read_files` to `path`."""
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)


def compute_sha256(path: Path, contents: Mapping[str, bytes] | None = None) -> str:
    """Hash a file, or the names and contents of a directory's files.

    Args:
        path: The file or directory.
        contents: By relative path, files that have already been read and are not opened again.

    Returns:
        The hexadecimal digest, as `manifest.json` stores it.
    """
    digest = hashlib.sha256()
    for name in list_files(path):
        digest.update(name.encode())
        if contents and name in contents:
            digest.update(contents[name])
            continue
        with (path / name).open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()
