"""Latitude and longitude as metres east and north of an origin."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def project_degrees(points: NDArray[Any], origin: tuple[float, float]) -> NDArray[Any]:
    """Project rows of latitude and longitude, keeping distance and bearing from `origin`."""
    import pyproj  # slow to import, and few runs need it

    latitude, longitude = (np.full(len(points), value) for value in origin)
    bearings, _, distances = pyproj.Geod(ellps="WGS84").inv(
        longitude, latitude, points[:, 1], points[:, 0]
    )
    angles = np.radians(bearings)
    return np.column_stack([distances * np.sin(angles), distances * np.cos(angles)])


def looks_like_degrees(points: NDArray[Any]) -> bool:
    """As metres, such points would all be within a few steps of each other."""
    return bool(
        abs(points).max() <= 180 and np.ptp(points, axis=0).max() < 5 and (points % 1).any()
    )


def format_pair(pair: Any) -> str:
    return ",".join(f"{value + 0.0:.10g}" for value in pair)


def parse_pair(text: str) -> tuple[float, float]:
    first, second = map(float, text.split(","))
    return first, second
