"""A torch module's weights as the arrays of a checkpoint."""

from collections.abc import Mapping
from pathlib import Path

import torch

from slicecosim.agents.protocol import Array
from slicecosim.errors import InputError


def get_weights(module: torch.nn.Module) -> dict[str, Array]:
    """Return the state dict of `module` as NumPy arrays."""
    return {name: value.cpu().contiguous().numpy() for name, value in module.state_dict().items()}


def load_weights(module: torch.nn.Module, weights: Mapping[str, Array], directory: Path) -> None:
    """Copy `weights`, read from the checkpoint in `directory`, into `module`.

    Raises:
        InputError: The names or shapes of `weights` are not those of `module`.
    """
    try:
        module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    except RuntimeError:
        raise InputError(f"{directory}: the weights do not match the stored settings") from None
