"""`manifest.json`: what a run depended on besides its settings."""

import functools
import platform
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path
from typing import Any

from slicecosim.config.agent_settings import list_role_agents
from slicecosim.config.agent_spec import AgentSpec
from slicecosim.config.resolution import Config
from slicecosim.config.scenario_lookup import list_plugin_directories
from slicecosim.data.dataset import Dataset
from slicecosim.envs.mdp import FUNCTION_KEYS
from slicecosim.files import compute_sha256, resolve_path
from slicecosim.runner.seeds import RunSeeds
from slicecosim.settings import Settings
from slicecosim.simulator.process import get_simulator_path
from slicecosim.storage.run_directory import format_json
from slicecosim.user_modules import get_source_file

_PACKAGES = (
    "slicecosim",
    "gymnasium",
    "numpy",
    "protobuf",
    "pyzmq",
    "scikit-learn",
    "scipy",
    "torch",
)


def create_manifest(config: Config) -> dict[str, Any]:
    seeds = RunSeeds(config.run.seed)
    return {
        "versions": {"ns-3": config.evaluation.ns3_version} | _collect_versions(),
        "seeds": {
            "root": config.run.seed,
            "agent": seeds.agent,
            "training": seeds.get_training_seed(0),
            "evaluation": RunSeeds(config.run.evaluation_root).get_evaluation_seeds(
                config.run.episodes
            ),
        },
        "input_sha256": _compute_input_digests(config),
    }


def serialize_identity(settings: Settings, config: Config) -> str:
    """Return what must be unchanged for an experiment to resume in its directory."""
    return format_json({"keys": settings, "input_sha256": _compute_input_digests(config)})


def list_input_paths(config: Config, agents: Iterable[AgentSpec] | None = None) -> list[str]:
    """Return the user's files and directories, as the settings spell them.

    `agents` restricts the agents' source files; by default they are those of the whole run.
    """
    values = config.values
    specs = [*(config.agents.values() if agents is None else agents), *list_role_agents(values)]
    paths = [
        *(spec.source_file for spec in specs),
        *(dataset.path for dataset in _list_datasets(config)),
        *(
            get_source_file(str(values[key]))
            for key in values
            if key.removeprefix("train.") in FUNCTION_KEYS
        ),
        values["checkpoint"],
        *list_plugin_directories(values),
    ]
    return list(dict.fromkeys(filter(None, paths)))


def compute_digests(paths: Iterable[str]) -> dict[str, str]:
    """Return the SHA-256 of each of `paths` that exists."""
    return {
        path: compute_sha256(get_input_subpath(resolve_path(path)))
        for path in paths
        if resolve_path(path).exists()
    }


def get_input_subpath(path: Path) -> Path:
    """Of a run directory, only the checkpoints are an input."""
    return path / "checkpoints" if (path / "manifest.json").is_file() else path


def _list_datasets(config: Config) -> list[Dataset]:
    return [*config.evaluation.datasets.values(), *config.training.datasets.values()]


def _compute_input_digests(config: Config) -> dict[str, str]:
    parsed = {dataset.path: dataset.sha256 for dataset in _list_datasets(config)}
    return compute_digests(path for path in list_input_paths(config) if path not in parsed) | parsed


@functools.cache
def _collect_versions() -> dict[str, str]:
    return {
        "python": platform.python_version(),
        **{package: metadata.version(package) for package in _PACKAGES},
        "simulator_sha256": compute_sha256(get_simulator_path().with_name("libslicecosim.so")),
    }
