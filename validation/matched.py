"""`packet` and `flow` against ns-3's LTE stack, on the same users, channels and packets."""

from dataclasses import dataclass
from typing import Any

from slicecosim.simulator.describe import describe_scenario
from validation.episodes import encode_ratios, measure_means

SLICES = {"a": 0.5, "b": 0.3, "c": 0.2}
"""Each slice's fraction of the traffic."""
_POLICY = encode_ratios((0, 30, 100), (0, 40, 100), (0, 30, 100))
_LAYOUTS: dict[str, dict[str, Any]] = {
    "1 cell": {},
    "3 cells": {"macro.cells": 3},
    "macro + 2 small": {"small.cells": 2},
}


@dataclass(frozen=True)
class Setup:
    layout: str
    direction: str
    load: float
    """As a fraction of the throughput at `packet` when every UE has a full buffer."""

    def __str__(self) -> str:
        return f"{self.layout}, {self.direction}, {self.load:.0%}"


SETUPS = [
    Setup(layout, direction, load)
    for direction in ("downlink", "uplink")
    for layout, loads in zip(_LAYOUTS, [(0.3, 0.7, 1.2), (0.3, 0.6, 1.2), (0.5,)], strict=True)
    for load in loads
]


def measure_fidelities(setup: Setup, seed_count: int, steps: int) -> dict[str, dict[str, float]]:
    """Return the metrics by fidelity. All use the settings that `lte` maps `setup` to."""
    users = 4 if setup.layout == "1 cell" else 9
    common = {"slices": list(SLICES), "action": "continuous", "steps": steps, "warmup": 0.25}
    common |= _LAYOUTS[setup.layout]
    common |= {name: {"users": users, "direction": setup.direction} for name in SLICES}
    matched = describe_scenario("qos", common | {"fidelity": "lte"}).values | {"fidelity": "packet"}
    saturated = {key: value for key, value in matched.items() if not key.endswith(".user_mbps")}
    saturated |= {f"{name}.traffic": "full_buffer" for name in SLICES}
    capacity = measure_means(_POLICY, seed_count, **saturated)["throughput_mbps"]
    matched |= {
        f"{name}.user_mbps": setup.load * capacity * fraction / users
        for name, fraction in SLICES.items()
    }
    return {
        fidelity: measure_means(_POLICY, seed_count, **matched | {"fidelity": fidelity})
        for fidelity in ("lte", "packet", "flow")
    }


def compute_largest_errors(
    model: dict[str, float], reference: dict[str, float]
) -> dict[str, float]:
    """Return the largest errors among the slices: in percent, percentage points and ms."""

    def pair_slices(metric: str) -> list[tuple[float, float]]:
        keys = [f"{metric}.{name}" for name in SLICES]
        return [(model[key], reference[key]) for key in keys if key in model]

    return {
        "throughput": max(
            (100 * (value / expected - 1) for value, expected in pair_slices("throughput_mbps")),
            key=abs,
        ),
        "prb_use": max(
            (100 * (value - expected) for value, expected in pair_slices("prb_use")), key=abs
        ),
        "delay_ms": max(
            (value - expected for value, expected in pair_slices("delay_p50_ms")),
            key=abs,
            default=0,
        ),
    }
