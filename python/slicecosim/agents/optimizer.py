"""Gradient descent through torch's functional Adam.

`torch.optim.Adam` imports torch's compiler on first use and adds overhead to each small update.
`scripts/bench optimizer` measures both costs.
"""

import torch
from torch.optim.adam import adam


class Optimizer:
    """Adam with torch's default constants, or stochastic gradient descent.

    Args:
        module: The module whose parameters are updated.
        use_adam: False selects stochastic gradient descent.
        max_norm: The norm to which Adam clips the gradient; 0 disables clipping.
    """

    def __init__(self, module: torch.nn.Module, use_adam: bool = True, max_norm: float = 0) -> None:
        self._parameters: list[torch.Tensor] = list(module.parameters())
        self._first_moments = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._second_moments = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._step_counts = [
            torch.zeros((), device=parameter.device) for parameter in self._parameters
        ]
        self._use_adam = use_adam
        self._max_norm = max_norm

    def get_tensors(self) -> dict[str, torch.Tensor]:
        """Return references to Adam's moments and step counts, by name."""
        groups = {
            "mean": self._first_moments,
            "square": self._second_moments,
            "step": self._step_counts,
        }
        return {
            f"{name}.{index}": tensor
            for name, tensors in groups.items()
            for index, tensor in enumerate(tensors)
        }

    def step(self, loss: torch.Tensor, learning_rate: float) -> None:
        """Differentiate `loss` and update the parameters once."""
        gradients = [
            gradient.contiguous() for gradient in torch.autograd.grad(loss, self._parameters)
        ]
        with torch.no_grad():
            if not self._use_adam:
                for parameter, gradient in zip(self._parameters, gradients, strict=True):
                    parameter.sub_(gradient, alpha=learning_rate)
                return
            clipping_divisor = (
                (torch.nn.utils.get_total_norm(gradients) / self._max_norm).clamp(min=1)
                if self._max_norm
                else None
            )
            adam(
                self._parameters,
                gradients,
                self._first_moments,
                self._second_moments,
                [],
                self._step_counts,
                fused=True,
                grad_scale=clipping_divisor,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=learning_rate,
                weight_decay=0,
                eps=1e-8,
                maximize=False,
            )
