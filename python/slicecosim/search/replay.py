"""`slicecosim replay`."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from slicecosim.config.resolution import resolve_config
from slicecosim.errors import InputError
from slicecosim.runner.progress import Progress
from slicecosim.runner.run import Run
from slicecosim.runner.stored_config import get_replay_overrides
from slicecosim.storage.run_directory import read_json
from slicecosim.storage.tables import ResultTables


def replay_run(directory: Path, overrides: Mapping[str, str], progress: Progress) -> list[str]:
    """Execute a stored run, or each finished point of a sweep, again and compare the results.

    Args:
        directory: The output directory of the run or sweep.
        overrides: The keys with which the user confirms any code that `directory` names.
        progress: Reports the stages of each run.

    Returns:
        Lines that name the differences and their likely causes; none if the results are identical.

    Raises:
        InputError: `directory` has no finished run, or names code that `overrides` does not.
    """
    run_directories = (
        [path.parent for path in sorted(directory.glob("*/summary.json"))]
        if ResultTables(directory).is_sweep
        else [directory]
    )
    if not run_directories or not (run_directories[0] / "summary.json").exists():
        raise InputError(f"{directory}: holds no finished run")
    run_settings = [
        get_replay_overrides(run_directory, overrides) for run_directory in run_directories
    ]
    differences = []
    for run_directory, settings in zip(run_directories, run_settings, strict=True):
        with tempfile.TemporaryDirectory(prefix="slicecosim-") as temporary_directory:
            replayed = Run(
                resolve_config(settings | {"out": temporary_directory}), progress
            ).execute(lambda results: None)
            if changes := _list_changed_results(ResultTables(run_directory), replayed.tables):
                differences += [
                    f"{run_directory}:",
                    *(
                        f"  {line}"
                        for line in changes + _list_likely_causes(run_directory, replayed.directory)
                    ),
                ]
    return differences


def _list_changed_results(stored: ResultTables, replayed: ResultTables) -> list[str]:
    def select_metrics(tables: ResultTables, agent: str) -> pd.DataFrame:
        rows = tables.episodes[tables.episodes["agent"] == agent]
        return rows.select_dtypes("number").reset_index(drop=True)

    changes = []
    for agent in replayed.episodes["agent"].unique():
        old, new = select_metrics(stored, agent), select_metrics(replayed, agent)
        keys = [key for key in new if key in old and not old[key].equals(new[key])]
        changes += [
            f"{agent}: {key} was {old[key].mean():.9g} and is {new[key].mean():.9g}"
            for key in keys[:3]
        ]
    columns = stored.steps.columns.intersection(replayed.steps.columns)  # a release may add KPIs
    if not changes and not stored.steps[columns].equals(replayed.steps[columns]):
        changes.append("the steps differ")
    return changes


def _list_likely_causes(stored: Path, replayed: Path) -> list[str]:
    old, new = (read_json(directory / "manifest.json") for directory in (stored, replayed))
    causes = [
        f"{key} was {old['versions'].get(key)} and is {version}"
        for key, version in new["versions"].items()
        if old["versions"].get(key) != version
    ]
    causes += [
        f"{name} has changed"
        for name, digest in new["input_sha256"].items()
        if old["input_sha256"].get(name) != digest
    ]
    if any(ResultTables(stored).agents.get("resumed", [])):
        causes.append("a training resumed from a snapshot")
    return causes or ["no version or input differs; another processor can round differently"]
