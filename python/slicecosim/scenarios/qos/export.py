"""A `qos` policy as a function from measurements in physical units to ratios.

It repeats the simulator's features and action decoding in torch, since the model must run alone.
"""

import math
from typing import Any

import numpy as np
import torch

from slicecosim.agents.exported import ExportedPolicy, Tensors
from slicecosim.agents.protocol import Task
from slicecosim.errors import InputError

# The unit, and what a real stack reports for it through E2SM-KPM.
_MEASUREMENTS = {
    "offered_mbps": ("Mb/s", "DRB.PdcpSduVolumeDL or UL, over the period"),
    "throughput_mbps": ("Mb/s", "DRB.RlcSduTransmittedVolumeDL or UL, over the period"),
    "prb_use": ("fraction", "RRU.PrbUsedDl / RRU.PrbAvailDl, or Ul"),
    "packets_offered": ("packets in the period", None),
    "packets_queued": ("packets", None),
    "deadline_miss": ("fraction", None),
    "previous_min_ratio": ("%", "The latest min_ratio output; 0 at first"),
}
_RATIOS = ("dedicated_ratio", "min_ratio", "max_ratio")
_SLICE_CONTROLS = (*_RATIOS, "priority", "scheduler")


def use_physical_units(policy: ExportedPolicy, task: Task) -> ExportedPolicy:
    """Inputs are by row and slice. A row is the network or, with `control=cell`, one cell.

    Raises:
        InputError: The policy's inputs cannot be computed from measurements.
    """
    observer, decoder = _Observer(task, policy), _Decoder(task)

    def compute_ratios(inputs: Tensors) -> Tensors:
        observations, full_rates = observer.compute_features(inputs)
        native = inputs | {"observations": observations}
        if "masks" in policy.examples:
            native["masks"] = policy.examples["masks"][:1]
        outputs = policy.function(native)
        return (
            decoder.decode_actions(outputs.pop("actions"))
            | outputs
            | {"next_full_rate_mbps": full_rates}
        )

    names = task.slice_names
    examples = {name: torch.zeros(2, len(names)) for name in (*_MEASUREMENTS, "full_rate_mbps")}
    examples |= {
        name: rows
        for name, rows in policy.examples.items()
        if name not in ("observations", "masks")
    }
    annotations: dict[str, Any] = {
        name: {"unit": unit, "source": source} for name, (unit, source) in _MEASUREMENTS.items()
    }
    annotations |= {name: {"unit": "%"} for name in _RATIOS} | {"full_rate_mbps": {"unit": "Mb/s"}}
    annotations["cell.neighbour_load"] = {"unit": "fraction", "source": None}
    keys = ("sst", "sd", "direction", "priority")
    slices = [
        {"name": name} | {key: task.settings[f"{name}.{key}"] for key in keys} for name in names
    ]
    metadata = {
        "slices": slices,
        "period_ms": task.settings["step_ms"],
        "row": task.settings["control"],
    }
    return ExportedPolicy(compute_ratios, policy.modules, examples, annotations, metadata)


class _Observer:
    def __init__(self, task: Task, policy: ExportedPolicy) -> None:
        names, settings = task.slice_names, task.settings
        fractions = task.constants["capacity_fractions"]
        fraction = fractions[0] if settings["control"] == "cell" else 1
        if any(settings[f"{name}.traffic"] == "full_buffer" for name in names):
            raise InputError("a full_buffer slice has no offered load to measure; export to .pt2")
        has_cell_rows = policy.examples["observations"].shape[1] == len(names) * len(
            task.feature_names
        )
        if not has_cell_rows or (fraction < 1 and not np.allclose(fractions, fraction)):
            raise InputError(
                "control=cell: needs equal cells that share one policy; export to .pt2"
            )
        self._nominal_mbps = float(task.constants["nominal_mbps"][0] * fraction)
        self._targets = torch.tensor(task.constants["sla_targets"]).float()
        contracted = [settings[f"{name}.sla_mbps"] * fraction or math.inf for name in names]
        self._contracted_mbps = torch.tensor(contracted).float()

    def compute_features(self, inputs: Tensors) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the flat observations, and each slice's latest rate on all PRBs."""
        offered, delivered, use = (inputs[name] for name in list(_MEASUREMENTS)[:3])
        queued, missed = inputs["packets_queued"], inputs["deadline_miss"]
        measured = torch.where(
            (delivered > 0) & (use > 0), delivered / use.clamp(1e-12), inputs["full_rate_mbps"]
        )
        full_rate = torch.where(measured > 0, measured, self._nominal_mbps)
        is_missing, contracted = missed > self._targets, self._contracted_mbps
        demand = torch.where(
            is_missing & (contracted < math.inf),
            contracted,
            torch.maximum(offered, delivered).minimum(contracted),
        )
        features = [
            offered / self._nominal_mbps,
            offered / full_rate,
            demand / full_rate,
            use,
            queued / (queued + inputs["packets_offered"] + 1),
            missed.sqrt(),
            (is_missing & (delivered < contracted)).float(),
            inputs["previous_min_ratio"] / 100,
        ]
        return torch.stack(features, -1).clamp(max=1).flatten(1), measured


class _Decoder:
    """Outputs are by row and slice, with an axis of cells between if one row controls several."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._slice_count = len(task.slice_names)
        self._directions = torch.tensor(task.constants["directions"]).reshape(-1, 2).float()

    def decode_actions(self, actions: torch.Tensor) -> Tensors:
        form = self._task.settings["action"]
        if form == "discrete":
            outputs = self._decode_discrete(actions.reshape(-1))
        elif form == "continuous":
            fractions = (actions.reshape(-1, self._slice_count, 3) + 1) / 2
            minimum = self._scale_mins(100 * fractions[..., 1])
            values = (
                minimum * fractions[..., 0],
                minimum,
                100 - (100 - minimum) * (1 - fractions[..., 2]),
            )
            outputs = dict(zip(_RATIOS, values, strict=True))
        else:
            outputs = self._decode_direct(actions.float())
        return (
            outputs | dict.fromkeys(_RATIOS, outputs["min_ratio"])
            if self._task.settings["isolation"]
            else outputs
        )

    def _decode_discrete(self, choices: torch.Tensor) -> Tensors:
        splits = 100 * self._task.constants["splits"].reshape(-1, self._slice_count)
        zeros, unlimited = 0 * splits, 0 * splits + 100
        tables = {
            "min": (zeros, splits, unlimited),
            "dedicated": (splits, splits, unlimited),
            "max": (zeros, zeros, np.where(splits.any(axis=1, keepdims=True), splits, 100)),
        }[self._task.settings["action_sets"]]
        return {
            name: torch.tensor(table).float()[choices]
            for name, table in zip(_RATIOS, tables, strict=True)
        }

    def _decode_direct(self, actions: torch.Tensor) -> Tensors:
        cell_count = len(self._task.constants["capacity_fractions"])
        row_count = cell_count if self._task.settings["control"] == "cell" else 1
        by_slice = (*([cell_count] if cell_count > row_count else []), self._slice_count)
        parts, start = {}, 0
        for name, space in self._task.action_space.items():  # type: ignore[attr-defined]
            part = actions[:, start : (start := start + math.prod(space.shape) // row_count)]
            parts[name] = part.reshape(-1, *by_slice) if name in _SLICE_CONTROLS else part
        zeros = (0 * actions[:, :1]).reshape(-1, *[1] * len(by_slice)).expand(-1, *by_slice)
        maximum = parts.get("max_ratio", zeros + 100)
        dedicated = parts.get("dedicated_ratio", zeros).minimum(maximum)
        minimum = self._scale_mins(
            parts.get("min_ratio", zeros).maximum(dedicated).minimum(maximum)
        )
        ratios = dict(zip(_RATIOS, (dedicated.minimum(minimum), minimum, maximum), strict=True))
        return ratios | parts | ratios

    def _scale_mins(self, mins: torch.Tensor) -> torch.Tensor:
        """Scale down the mins of the slices that together exceed 100% in a direction."""
        totals = mins @ self._directions / 100
        return mins / (totals.unsqueeze(-2) * self._directions).amax(dim=-1).clamp(min=1)
