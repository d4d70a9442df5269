"""The report page of `classify`."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
from sklearn import metrics

from slicecosim.analysis import statistics
from slicecosim.report.page import Page
from slicecosim.report.table import Cell, Table
from slicecosim.scenarios.steering.confusion import create_confusion_table

_TITLES = {"split": "70:30 split", "folds": "Ten folds", "groups": "Whole groups held out"}
_COLUMNS = ("agent", "accuracy", "precision", "recall", "F1", "training (s)")
_METHOD_NOTE = (
    "Precision, recall and F1 are macro averages, so recall is the balanced accuracy. On the "
    "split, accuracy has a Wilson interval. Otherwise it is the unweighted mean over the folds or "
    "groups, with a Student t interval, and the other metrics pool all rows."
)


class _MacroScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def create_classify_page(
    predictions: pd.DataFrame, class_names: Sequence[str], notes: Sequence[str]
) -> Page:
    """Return the page with a score table and a confusion table for each holdout method.

    Args:
        predictions: A row for each agent, holdout method and test example.
        class_names: In label order.
        notes: Sentences that precede the note on the method.
    """
    score_tables, confusion_tables, summaries = [], [], []
    labels = range(len(class_names))
    for holdout, holdout_rows in predictions.groupby("holdout", sort=False):
        title = _TITLES[str(holdout)]
        frames = {str(agent): frame for agent, frame in holdout_rows.groupby("agent", sort=False)}
        scores = {agent: _compute_macro_scores(frame) for agent, frame in frames.items()}
        rows: list[list[Cell]] = [
            [
                agent,
                _estimate_accuracy(frame),
                *scores[agent],
                round(frame["train_seconds"].mean(), 1),
            ]
            for agent, frame in frames.items()
        ]
        score_tables.append(Table(title, _COLUMNS, rows))
        counts = {
            agent: metrics.confusion_matrix(frame["true"], frame["chosen"], labels=labels)
            for agent, frame in frames.items()
        }
        confusion_tables.append(create_confusion_table(f"Confusion: {title}", class_names, counts))
        ranking = sorted(scores, key=lambda agent: -scores[agent].recall)
        recalls = ", ".join(f"{agent} {scores[agent].recall:.1%}" for agent in ranking)
        summaries.append(f"{title}: {recalls}.")
    return Page(
        "slice classification",
        ", ".join(class_names),
        f"Balanced accuracy. {' '.join(summaries)}",
        score_tables,
        [*notes, _METHOD_NOTE],
        confusion_tables,
    )


def _compute_macro_scores(predictions: pd.DataFrame) -> _MacroScores:
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        predictions["true"], predictions["chosen"], average="macro", zero_division=0
    )
    return _MacroScores(float(precision), float(recall), float(f1))


def _estimate_accuracy(predictions: pd.DataFrame) -> statistics.Estimate:
    is_correct = predictions["true"] == predictions["chosen"]
    if predictions["fold"].nunique() == 1:
        return statistics.compute_proportion_ci(int(is_correct.sum()), len(is_correct))
    fold_accuracies = is_correct.groupby(predictions["fold"]).mean()
    return statistics.compute_mean_ci(fold_accuracies).clip_interval(0, 1)
