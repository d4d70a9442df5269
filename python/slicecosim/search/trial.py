"""One trial of `tune`, on a worker. It uses no evaluation seed and no held-out row."""

import itertools
import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import optuna

from slicecosim.config.objective import Objective
from slicecosim.config.resolution import Config
from slicecosim.errors import Error
from slicecosim.files import read_files
from slicecosim.runner.progress import NullProgress
from slicecosim.runner.trainer import AgentTrainer

VALIDATION_ACCURACY = Objective("validation accuracy", lower_is_better=False)
_SIZE_PENALTY = 2e-4  # fraction of the score for each doubling of the checkpoint size
_EXPLORATION_REPORTS = 20  # of 50; until then a KPI reflects epsilon more than the policy


class TrialResult(NamedTuple):
    """Scores are negated if lower is better, so that a study always maximizes."""

    curve: dict[int, float]
    """Intermediate scores by report index; empty if no training curve measures the objective."""
    score: float
    checkpoint_bytes: int
    """0 if the trial was pruned."""

    @property
    def penalized_score(self) -> float:
        """Of two models with equal scores, the smaller one has the higher value."""
        return self.score - (abs(self.score) or 1e-12) * _SIZE_PENALTY * math.log2(
            self.checkpoint_bytes
        )


def run_trial(
    config: Config, objective: Objective, history: list[optuna.trial.FrozenTrial]
) -> TrialResult:
    """Train the first agent of `config`, and score it.

    Args:
        config: The run's settings with the trial's parameters.
        objective: The metric and direction of the score.
        history: The earlier trials, for pruning; a worker has no access to the study's journal.

    Returns:
        The score, the intermediate scores and the checkpoint size.

    Raises:
        Error: The metric is undefined in a tuning episode.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    pruner = optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=3)
    study = optuna.create_study(direction="maximize", pruner=pruner)
    study.add_trials(history)
    trial, report_indices = study.ask(), itertools.count()
    uses_validation = objective == VALIDATION_ACCURACY
    curve_name = "validation" if uses_validation else objective.metric
    curve: dict[int, float] = {}

    def report_progress(count: int, values: Mapping[str, float]) -> None:
        if curve_name not in values:
            return
        index, value = next(report_indices), values[curve_name]
        if not math.isfinite(value):
            return
        curve[index] = -value if objective.lower_is_better else value
        trial.report(curve[index], index)
        if (uses_validation or index >= _EXPLORATION_REPORTS) and trial.should_prune():
            raise _PrunedError

    output_directory = Path(str(config.run.out))
    trainer = AgentTrainer(config.run.agent[0], config, NullProgress())
    try:
        snapshot_directory = output_directory / "snapshots"
        with trainer.train_agent(snapshot_directory, report_progress) as (agent, training):
            score = (
                max(training.scores)
                if uses_validation
                else float(training.score_by(objective, agent, 1, config.run.episodes)[0])
            )
    except _PrunedError:
        return TrialResult(curve, max(curve.values()), 0)
    if not math.isfinite(score):
        raise Error(f"{objective.metric} is undefined in a tuning episode")
    (checkpoint_directory := output_directory / "agent").mkdir()
    if hasattr(agent, "save"):
        agent.save(checkpoint_directory)
    return TrialResult(
        curve, score, max(1, sum(map(len, read_files(checkpoint_directory).values())))
    )


class _PrunedError(Error):
    pass
