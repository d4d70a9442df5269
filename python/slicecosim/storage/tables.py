"""A run's or a sweep's tables, as `slicecosim.load` returns them."""

import functools
import os
from pathlib import Path
from typing import Any

import pandas as pd

from slicecosim.errors import InputError
from slicecosim.storage.run_directory import UNFINISHED_DIRECTORY, read_json


class ResultTables:
    """Each table is read on first access, and is empty if the directory does not have it.

    The tables of an interrupted run hold the agents that finished.

    Args:
        directory: The output directory of a run or a sweep.

    Raises:
        InputError: `directory` is neither, or has an unsupported format.
    """

    def __init__(self, directory: str | os.PathLike[str]) -> None:
        self.directory = Path(directory).expanduser()
        self.is_sweep = (self.directory / "sweep.json").is_file()
        read_json(self.directory / ("sweep.json" if self.is_sweep else "manifest.json"))

    @functools.cached_property
    def results(self) -> pd.DataFrame:
        """The metrics' means, with a row for each agent of a run or each point of a sweep."""
        if self.is_sweep or self.episodes.empty:
            return self._read_table("results")
        by_agent = self.episodes.drop(columns="episode").groupby("agent", sort=False)
        return by_agent.mean(numeric_only=True).reset_index()

    @functools.cached_property
    def episodes(self) -> pd.DataFrame:
        return self._read_table("episodes")

    @functools.cached_property
    def episodes_at_train_fidelity(self) -> pd.DataFrame:
        return self._read_table("episodes_at_train_fidelity")

    @functools.cached_property
    def tuning_episodes(self) -> pd.DataFrame:
        """The baselines' primary metric on the tuning seeds, which selects `versus`."""
        return self._read_table("tuning_episodes")

    @functools.cached_property
    def users(self) -> pd.DataFrame:
        """A row for each agent, episode and UE, at a fidelity with packets."""
        return self._read_table("users")

    @functools.cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each agent, episode, cell and slice."""
        return self._read_table("cells")

    @functools.cached_property
    def packets(self) -> pd.DataFrame:
        """With `trace=packets`, a row for each agent and packet of the first episode."""
        return self._read_table("packets")

    @functools.cached_property
    def slots(self) -> pd.DataFrame:
        """With `trace=slots`, a row for each agent and transport block of the first episode."""
        return self._read_table("slots")

    @functools.cached_property
    def steps(self) -> pd.DataFrame:
        return self._read_table("steps")

    @functools.cached_property
    def transitions(self) -> pd.DataFrame:
        return self._read_table("transitions")

    @functools.cached_property
    def trends(self) -> pd.DataFrame:
        """The KPIs over an episode, in at most 200 windows of steps."""
        return self._read_table("trends")

    @functools.cached_property
    def training(self) -> pd.DataFrame:
        """The learning curves, and the metrics that learners log as `learner.NAME`."""
        return self._read_table("training")

    @functools.cached_property
    def agents(self) -> pd.DataFrame:
        """Each learner's training time, step counts and hyperparameters."""
        return self._read_table("agents")

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """A finished run's `summary.json`."""
        return read_json(self.directory / "summary.json")

    @functools.cached_property
    def description(self) -> dict[str, Any]:
        """`description.json`: the settings, metrics, `agents`, `slice_names` and `class_names`.

        That of a sweep is its first point's, with the agents and metrics of all finished points.
        """
        if not self.is_sweep:
            return read_json(self.directory / "description.json")
        points = self.select_finished_points()
        if points.empty:
            raise InputError(f"{self.directory}: no point of the sweep has finished")
        axes = [axis for axis in read_json(self.directory / "sweep.json")["axes"] if axis != "seed"]
        names = points.drop_duplicates(["agent", *axes])["point"]
        descriptions = (self.load_point(name).description for name in names)
        merged = next(descriptions)
        for description in descriptions:
            merged["metrics"] |= description["metrics"]
            for key in ("agents", "headline_metrics", "kpis", "slice_names"):
                merged[key] = list(dict.fromkeys([*merged[key], *description[key]]))
        return merged

    def select_finished_points(self) -> pd.DataFrame:
        """Return the rows of a sweep's `results` that have no error."""
        points = self.results
        return points if points.empty else points[points["error"].isna()]

    def load_point(self, name: str) -> ResultTables:
        """Return the tables of the run that a sweep's column `point` calls `name`."""
        return ResultTables(self.directory / Path(name).name)

    def _read_table(self, table: str) -> pd.DataFrame:
        joined_path = self.directory / f"{table}.parquet"
        part_paths = (
            []
            if self.is_sweep
            else sorted(self.directory.glob(f"{UNFINISHED_DIRECTORY}/*/{joined_path.name}"))
        )
        try:
            frames = [
                pd.read_parquet(path)
                for path in ([joined_path] if joined_path.exists() else part_paths)
            ]
        except (OSError, ValueError) as error:
            raise InputError(f"{joined_path}: is not readable ({error})") from None
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame({"agent": []})
