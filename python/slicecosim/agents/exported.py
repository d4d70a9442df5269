"""A trained policy as a function of named tensors, for ONNX and `torch.export`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch

type Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class ExportedPolicy:
    """Each tensor has a leading axis of rows: replicas, or with shared parameters their cells."""

    function: Callable[[Tensors], Tensors]
    """Returns `actions`, flat unless discrete, and `next_NAME` for each input that is a state."""
    modules: list[torch.nn.Module]
    """Those whose parameters `function` uses."""
    examples: Tensors
    """Two rows of each input, in the order of the model's arguments."""
    annotations: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """By input or output, further entries of the model's JSON file."""
    metadata: Mapping[str, Any] = field(default_factory=dict)


class PolicyModule(torch.nn.Module):
    def __init__(self, policy: ExportedPolicy) -> None:
        super().__init__()
        self.networks = torch.nn.ModuleList(policy.modules)
        self._function = policy.function
        self._input_names = list(policy.examples)

    def forward(self, *inputs: torch.Tensor) -> Any:
        outputs = tuple(self._function(dict(zip(self._input_names, inputs, strict=True))).values())
        return outputs[0] if len(outputs) == 1 else outputs
