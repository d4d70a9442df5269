"""A directory of labelled captures, as windows of packets."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from slicecosim.data.cache import read_cached
from slicecosim.data.capture import parse_capture
from slicecosim.data.content import read_content
from slicecosim.data.dataset import Dataset
from slicecosim.data.labels import MAX_CLASSES, to_slice_name
from slicecosim.data.options import RequestOptions
from slicecosim.errors import InputError
from slicecosim.files import compute_sha256

_WINDOW_PACKETS = 64
_CAPTURE_SUFFIXES = (".csv", ".pcap", ".pcapng")


class CaptureWindows(NamedTuple):
    sha256: str
    rows: NDArray[Any]
    """The features, an unused column for the class index, and the index of the capture."""
    classes: pd.Series[str]
    note: str


def read_capture_windows(text: str, directory: Path, options: RequestOptions) -> CaptureWindows:
    """Return windows of packets, each as bytes, 1 for the uplink, and inter-arrival seconds."""
    files, sha256 = read_cached(_parse_capture_files, directory, options)
    windows, classes, groups = [], [], []
    for group, (file, capture) in enumerate(files.items()):
        seconds, size, uplink = capture.rows.T
        packets = np.column_stack([size, uplink, np.diff(seconds, prepend=0)])
        count = len(packets) // _WINDOW_PACKETS
        if not count:
            raise InputError(f"{file}: has fewer than {_WINDOW_PACKETS} packets")
        windows.append(packets[: count * _WINDOW_PACKETS].reshape(count, -1))
        classes += [to_slice_name(re.split(r"[\W_\d]", file.stem)[0])] * count
        groups += [group] * count
    if not 2 <= len(set(classes)) <= MAX_CLASSES:
        raise InputError(f"{text}: needs captures of several classes, named like embb_1.csv")
    note = (
        f"complete windows of {_WINDOW_PACKETS} packets from {len(files)} captures, "
        "labelled by file name. "
    ) + " ".join(f"{file.name}: {capture.note}." for file, capture in files.items())
    rows = np.column_stack([np.concatenate(windows), np.zeros(len(groups)), groups])
    return CaptureWindows(sha256, rows, pd.Series(classes), note)


def _parse_capture_files(
    directory: Path, options: RequestOptions
) -> tuple[dict[Path, Dataset], str]:
    """Return each capture's packets, and the digest of the entire directory."""
    paths = sorted(path for path in directory.iterdir() if path.suffix.lower() in _CAPTURE_SUFFIXES)
    contents = {path.name: read_content(path) for path in paths}
    captures = {
        path: parse_capture(str(path), path, contents[path.name], options) for path in paths
    }
    try:
        return captures, compute_sha256(directory, contents)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
