"""The experiments and the published results of Ferrús et al. (2020)."""

from slicecosim.report.table import Cell, Table
from slicecosim.scenarios.paper_table import COLUMNS, Mode, Runs, estimate_mean, format_outcome
from slicecosim.settings import Settings

DETAILED_RUNS = ("crossslice-paper",)
"""The runs whose outcome table is on the page."""
OVERLOAD_SUFFIX = "-overload"
"""A run whose name has this suffix reuses the training of the run without it."""
_CHECK_SETTINGS = {"steps": 200, "dqn.train_steps": 100, "episodes": 2}
# By metric, the published text and the lowest accepted mean.
_PUBLISHED_RESULTS = {
    "sla": ("above 0.97", 0.97),
    "sla_p5": ("about 0.91", 0.89),
    "utilization": ("", 0),
    "served": ("", 0),
}


def list_runs(mode: Mode) -> dict[str, Settings]:
    """Return the settings of each run by name, longest first."""
    runs: dict[str, Settings] = {}
    for preset in ("paper", "default"):
        settings: dict[str, object] = {"scenario": "crossslice", "preset": preset}
        if mode == "check":
            settings |= _CHECK_SETTINGS
        elif mode == "quick" and preset == "paper":
            settings["dqn.train_steps"] = 30_000
        runs[f"crossslice-{preset}"] = settings
        runs[f"crossslice-{preset}{OVERLOAD_SUFFIX}"] = settings | {"load.case": "overload"}
    return runs


def create_table(runs: Runs) -> Table:
    """Compare the results of `list_runs` with the published ones."""
    rows: list[list[Cell]] = []
    for load_case, suffix in {"complementary": "", "overload": OVERLOAD_SUFFIX}.items():
        default_run = runs[f"crossslice-default{suffix}"]
        for metric, (published, minimum) in _PUBLISHED_RESULTS.items():
            measured = estimate_mean(runs[f"crossslice-paper{suffix}"], "dqn", metric)
            rows.append(
                [
                    f"{metric}, {load_case} load",
                    published,
                    measured,
                    estimate_mean(default_run, "dqn", metric),
                    estimate_mean(default_run, "proportional", metric),
                    format_outcome(measured.mean >= minimum) if published else "",
                ]
            )
    caption = (
        "Ferrús et al. (2020), on synthetic daily load profiles modelled on the paper's. "
        "The simple baseline is proportional."
    )
    return Table("Cross-slicing", COLUMNS, rows, caption)
