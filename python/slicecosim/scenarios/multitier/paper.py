"""The experiments and the published results of Okumu (2021)."""

from slicecosim.analysis.results import Results
from slicecosim.report.table import Cell, Table
from slicecosim.scenarios.paper_table import COLUMNS, Mode, Runs, estimate_mean, format_outcome
from slicecosim.settings import Settings

DETAILED_RUNS = ("multitier-paper", "multitier-congested")
"""The runs whose outcome table is on the page."""
_CHECK_SETTINGS = {"steps": 200, "dqn.train_steps": 300, "qlearning.train_steps": 300}
_PUBLISHED_RANKING = ["dqn", "qlearning", "random"]
# The label of the metric, the agent, the metric, the published text, and the accepted range.
_PUBLISHED_RANGES = (
    ("queue", "dqn", "queue_length", "30 to 90", 30, 90),
    ("queue", "qlearning", "queue_length", "40 to 100", 40, 100),
    ("IoT queue", "random", "queue_length.iot", "under 10", 0, 10),
    ("URLLC queue", "random", "queue_length.urllc", "near 100", 80, 100),
    ("normalized delay", "dqn", "normalized_delay", "2 to 15", 2, 15),
    ("normalized delay", "qlearning", "normalized_delay", "2 to 20", 2, 20),
    ("normalized delay", "random", "normalized_delay", "1 to 25", 1, 25),
)


def list_runs(mode: Mode) -> dict[str, Settings]:
    """Return the settings of each run by name."""
    mode_settings = _CHECK_SETTINGS if mode == "check" else {}
    return {
        f"multitier-{preset}": {"scenario": "multitier", "preset": preset, **mode_settings}
        for preset in ("paper", "default", "congested")
    }


def create_table(runs: Runs) -> Table:
    """Compare the results of `list_runs` with the published ones."""
    paper_run, default_run = runs["multitier-paper"], runs["multitier-default"]

    def estimate_means(agent: str, metric: str) -> list[Cell]:
        sources = ((paper_run, agent), (default_run, agent), (default_run, "fifo"))
        return [estimate_mean(run, name, metric) for run, name in sources]

    rows: list[list[Cell]] = []
    for metric in ("revenue", "utility"):
        paper_ranking = _rank_agents(paper_run, metric)
        rankings = (_PUBLISHED_RANKING, paper_ranking, _rank_agents(default_run, metric))
        outcome = format_outcome(paper_ranking == _PUBLISHED_RANKING)
        rows.append([f"order by {metric}", *map(" > ".join, rankings), "", outcome])
    rows.append(["revenue of dqn", "", *estimate_means("dqn", "revenue"), ""])
    for label, agent, metric, published, low, high in _PUBLISHED_RANGES:
        outcome = format_outcome(low <= estimate_mean(paper_run, agent, metric).mean <= high)
        rows.append([f"{label} of {agent}", published, *estimate_means(agent, metric), outcome])
    return Table("Slice admission", COLUMNS, rows, "Okumu (2021). The simple baseline is fifo.")


def _rank_agents(run: Results, metric: str) -> list[str]:
    return sorted(_PUBLISHED_RANKING, key=lambda agent: -estimate_mean(run, agent, metric).mean)
