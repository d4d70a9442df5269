"""A built-in agent's checkpoint: arrays and settings in one safetensors file, without code."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy
from gymnasium import spaces

from slicecosim.agents.protocol import Array, Task
from slicecosim.errors import InputError
from slicecosim.files import write_atomically

FORMAT = 1
_FILE_NAME = "agent.safetensors"


def save_checkpoint(
    directory: Path, task: Task | str, arrays: dict[str, Array], settings: dict[str, Any]
) -> None:
    """Write a checkpoint atomically.

    Args:
        directory: An existing directory.
        task: The task that the agent is trained for or, if the agent is compatible with several
            spaces, a description of them. `load_checkpoint` requires the same one.
        arrays: The agent's parameters.
        settings: The agent's settings, serializable as JSON.
    """
    header = {"format": FORMAT, "fits": _describe_task(task), "settings": settings}
    with write_atomically(directory / _FILE_NAME) as temporary_path:
        metadata = {"slicecosim": json.dumps(header)}
        temporary_path.write_bytes(safetensors.numpy.save(arrays, metadata))


def has_checkpoint(directory: Path) -> bool:
    return (directory / _FILE_NAME).exists()


def load_checkpoint(directory: Path, task: Task | str) -> tuple[dict[str, Array], dict[str, Any]]:
    """Read the checkpoint that `save_checkpoint` wrote into `directory` for `task`.

    Returns:
        The arrays and the settings.

    Raises:
        InputError: The file is unreadable, has a newer format, or was saved for another task.
    """
    path = directory / _FILE_NAME
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads(file.metadata()["slicecosim"])
            version, stored_task, settings = header["format"], header["fits"], header["settings"]
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a readable checkpoint ({error})") from None
    if version != FORMAT:
        raise InputError(f"{path}: format {version} needs a newer slicecosim")
    if stored_task != (current_task := _describe_task(task)):
        raise InputError(f"{path}: was trained for {stored_task}, but this run has {current_task}")
    return arrays, settings


def _describe_task(task: Task | str) -> str:
    """Stored checkpoints contain this text, so its wording is part of the format."""
    if isinstance(task, str):
        return task
    return (
        f"{task.settings['scenario']} with observations of shape "
        f"{_get_shape(task.observation_space)} "
        f"and {getattr(task.action_space, 'n', _get_shape(task.action_space))} actions"
    )


def _get_shape(space: spaces.Space[Any]) -> object:
    if isinstance(space, spaces.Dict):
        return {key: _get_shape(subspace) for key, subspace in space.items()}
    return space.shape
