"""A parsed data file, in the form that the simulator receives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PREVIEW_POINTS = 480


@dataclass(frozen=True)
class Dataset:
    path: str
    """As the setting gives it."""
    rows: NDArray[Any]
    note: str
    """How the file was interpreted, for the user to check."""
    sha256: str
    """Of the bytes that were parsed; equal to `files.compute_sha256` of the file or directory."""
    names: tuple[str, ...] = ()
    """The names of the codes in `rows`, such as class names."""
    constants: dict[str, NDArray[Any]] = field(default_factory=dict)
    """Passed to the agents as `task.constants`."""
    context: Mapping[str, str] = field(default_factory=dict)
    """The time zone or the geographic origin with which the run's later files are aligned."""
    preview: Mapping[str, Any] | None = None
    """A result of `create_preview`, for the report."""


def create_preview(x: NDArray[Any], y: NDArray[Any], x_label: str, y_label: str) -> dict[str, Any]:
    """Return a curve as JSON values, averaged over consecutive points to a bounded length."""
    starts = np.linspace(0, len(x), min(len(x), _PREVIEW_POINTS), endpoint=False).astype(int)
    counts = np.diff(starts, append=len(x))
    x_means, y_means = ((np.add.reduceat(values, starts) / counts).tolist() for values in (x, y))
    return {"x": x_means, "y": y_means, "x_label": x_label, "y_label": y_label}
