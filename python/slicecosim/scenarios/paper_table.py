"""What the scenarios' `paper.py` modules share: the layout of a table of published results."""

import dataclasses
from collections.abc import Mapping
from typing import Literal

from slicecosim.analysis.results import Results
from slicecosim.analysis.statistics import Estimate
from slicecosim.report.run_tables import create_outcome_table
from slicecosim.report.table import Table

type Runs = Mapping[str, Results]
Mode = Literal["quick", "full", "check"]

COLUMNS = ("figure", "paper", "preset=paper", "default", "simple baseline", "reproduced")


def estimate_mean(run: Results, agent: str, metric: str) -> Estimate:
    """Return the mean of `metric` over the agent's episodes, with its confidence interval."""
    return run.comparison.compute_mean(agent, metric)


def format_outcome(is_reproduced: bool) -> str:
    """Return the cell of the column `reproduced`."""
    return "yes" if is_reproduced else "no"


def create_agent_table(run: Results) -> Table:
    """Return the outcome table of `run`, with its scenario and preset in the title."""
    title = f"Every agent: {run.values['scenario']} preset={run.values['preset']}"
    return dataclasses.replace(create_outcome_table(run), title=title)
