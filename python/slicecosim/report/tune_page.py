"""The page of a hyperparameter search."""

from pathlib import Path

import numpy as np
import optuna
from matplotlib.axes import Axes

from slicecosim.config.objective import Objective
from slicecosim.report.figure import ReportFigure, create_marker_styles, draw_panels
from slicecosim.report.page import Page
from slicecosim.report.table import Cell, Table, format_cell


def create_tune_page(
    study: optuna.Study, agent: str, objective: Objective, config_path: Path
) -> Page:
    """Return the page of a study with at least one complete trial.

    Args:
        study: Its trials' `score` attribute is in the unit and sign of `objective`.
        agent: The name of the tuned agent.
        objective: The metric and direction of the search.
        config_path: The file with the best trial's settings.
    """
    best = study.best_trial
    trials = study.trials
    direction = "lower" if objective.lower_is_better else "higher"
    columns = ["trial", "state", "score", "size (kB)", *best.params]

    def create_row(trial: optuna.trial.FrozenTrial) -> list[Cell]:
        attributes = trial.user_attrs
        state = attributes.get("error", trial.state.name.lower())
        return [
            trial.number,
            state,
            attributes.get("score", np.nan),
            (attributes.get("bytes") or np.nan) / 1000,
            *(trial.params[key] for key in best.params),
        ]

    styles = create_marker_styles(["complete", "pruned"])

    def draw_scores(axes: Axes, _: None) -> None:
        for state, style in styles.items():
            selected = [trial for trial in trials if trial.state.name.lower() == state]
            scores = [trial.user_attrs["score"] for trial in selected]
            axes.plot([trial.number for trial in selected], scores, **style)
        axes.set(xlabel="trial", ylabel=objective.metric)

    return Page(
        f"tuning of {agent}",
        f"{len(trials)} trials",
        f"The score is {objective.metric}; {direction} is better. Trial {best.number} is the best, "
        f"with {format_cell(best.user_attrs['score'])}. "
        f"Evaluate it on held-out data: slicecosim config={config_path}",
        [Table("Best trial", columns, [create_row(best)])],
        [
            "Validation accuracy is measured on a tenth of the training rows, and any other score "
            "on the tuning episodes. A pruned trial shows the best value of its training curve."
        ],
        [
            ReportFigure("Search", "Each trial's score.", draw_panels([None], draw_scores, styles)),
            Table("Trials", columns, list(map(create_row, trials))),
        ],
    )
