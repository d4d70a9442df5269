"""The experiments and the published results of the slice classification paper."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slicecosim.report.figure import ReportFigure
from slicecosim.report.sweep_page import create_sweep_page
from slicecosim.report.table import Cell, Table
from slicecosim.runner.progress import Progress
from slicecosim.scenarios.paper_table import COLUMNS, Mode, Runs, estimate_mean, format_outcome
from slicecosim.scenarios.steering.classify import evaluate_classifiers
from slicecosim.scenarios.steering.scenario import NETWORKS
from slicecosim.search.sweep import run_sweep
from slicecosim.settings import Settings, flatten_settings
from slicecosim.storage.tables import ResultTables

# Table 6: the results of the paper's hyperparameter search on DeepSlice.
_TUNED_OPTIONS = {
    "cnn-gru": {"learning_rate": 1e-3, "batch": 64, "epochs": 62, "dropout": 0.2, "layers": 2},
    "cnn-lstm": {"learning_rate": 1e-3, "batch": 32, "epochs": 77, "dropout": 0.2, "layers": 4},
    "cnn-rnn": {"learning_rate": 5e-4, "batch": 32, "epochs": 95, "dropout": 0.3, "layers": 4},
}
# Tables 4 and 8: the untuned and the tuned accuracy on DeepSlice.
_PUBLISHED_ACCURACIES = {
    "cnn-gru": (0.9708, 0.9933),
    "cnn-lstm": (0.9697, 0.9898),
    "cnn-rnn": (0.8822, 0.9799),
}
# Table 11: the relative changes from an error rate of 2.01% to one of 0.67%.
_PUBLISHED_CHANGES = {"utilization": 0.1353, "drop_rate": -0.58}
_MODE_SETTINGS: dict[Mode, dict[str, Any]] = {
    "full": {},
    "quick": {f"{name}.rows": 5000 for name in NETWORKS},
    "check": {"steps": 50}
    | flatten_settings({name: {"rows": 100, "epochs": 1} for name in NETWORKS}),
}
_ERROR_RATE_SWEEP = {
    "scenario": "steering",
    "fidelity": "flow",
    "agent": "oracle",
    "episodes": "3",
    "oracle.error_rate": "0,0.0067,0.0201,0.05,0.1178,0.2,0.3",
}
_SWEEP_DIRECTORY = "errors"


def list_runs(mode: Mode, data_settings: Settings) -> dict[str, Settings]:
    """Return the settings of each run by name, longest first. `data_settings` may set `data`."""
    common = {"scenario": "steering", "episodes": 1, "agent": (*NETWORKS, "tree"), **data_settings}
    variants = {
        "tuned": flatten_settings(_TUNED_OPTIONS),
        "paper": {"preset": "paper"},
        "default": {},
    }
    return {
        f"steering-{name}": common | settings | _MODE_SETTINGS[mode]
        for name, settings in variants.items()
    }


def run_additional_experiments(
    mode: Mode,
    data_settings: Mapping[str, str],
    worker_settings: Mapping[str, str],
    output_directory: Path,
    progress: Progress,
) -> list[Table | ReportFigure]:
    """Run the group holdout and the error rate sweep, in subdirectories of `output_directory`.

    Returns:
        The table of the group holdout, and the figures of the sweep.
    """
    common = {**worker_settings} | {key: str(value) for key, value in _MODE_SETTINGS[mode].items()}
    holdout = {"holdout": "groups", "agent": "cnn-gru,tree", "out": output_directory / "groups"}
    _, holdout_page = evaluate_classifiers({**common, **data_settings, **holdout}, progress)
    sweep_directory = output_directory / _SWEEP_DIRECTORY
    run_sweep(common | _ERROR_RATE_SWEEP | {"out": str(sweep_directory)}, progress)
    holdout_table = dataclasses.replace(
        holdout_page.headline[0],
        title="Classification with whole groups held out",
        caption=holdout_page.notes[-1],
    )
    sweep_details = create_sweep_page(sweep_directory).details
    return [holdout_table, *(part for part in sweep_details if isinstance(part, ReportFigure))]


def create_table(runs: Runs, output_directory: Path) -> Table:
    """Compare `runs` and the error rate sweep in `output_directory` with the published results."""
    default_run = runs["steering-default"]
    data_name = Path(default_run.values["data"]).name
    run_by_label = {"untuned": runs["steering-paper"], "tuned": runs["steering-tuned"]}
    rows: list[list[Cell]] = []
    for agent, accuracies in _PUBLISHED_ACCURACIES.items():
        for (label, run), published in zip(run_by_label.items(), accuracies, strict=True):
            measured = estimate_mean(run, agent, "accuracy")
            is_reproduced = measured.mean >= published - 0.005
            rows.append(
                [
                    f"accuracy of {agent}, {label}",
                    published,
                    measured,
                    estimate_mean(default_run, agent, "accuracy"),
                    estimate_mean(default_run, "tree", "accuracy"),
                    format_outcome(is_reproduced) if data_name else "needs data=",
                ]
            )
    means = ResultTables(output_directory / _SWEEP_DIRECTORY).results.set_index("oracle.error_rate")
    for metric, published in _PUBLISHED_CHANGES.items():
        change = means[metric][0.0067] / means[metric][0.0201] - 1
        label = f"change in {metric} from 97.99% to 99.33% accuracy"
        outcome = format_outcome(change / published > 0.5)
        rows.append([label, f"{published:+.1%}", f"{change:+.1%}", "", "", outcome])
    caption = (
        f"On {data_name or 'synthetic requests'}. Tuned means the hyperparameters from the paper's "
        "search. The simple baseline is a decision tree. The last two rows use the oracle with an "
        "error rate; drop_rate counts the requests that arrive at a full slice."
    )
    return Table("Slice classification", COLUMNS, rows, caption)
