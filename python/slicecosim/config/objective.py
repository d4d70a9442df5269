"""The metric by which a run ranks and tunes its agents."""

from typing import NamedTuple

from slicecosim.config.run_options import RunOptions
from slicecosim.errors import InputError, create_unknown_name_error
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.specs import ScenarioSpec


class Objective(NamedTuple):
    metric: str
    lower_is_better: bool


def create_objectives(
    run: RunOptions, scenario: ScenarioSpec, evaluation: ScenarioInfo, training: ScenarioInfo
) -> tuple[Objective, Objective]:
    """Return the primary metric, and the metric of `training.score`.

    Raises:
        InputError: The metric is unknown, has no direction, or is not measured in training.
    """
    # Only a scenario with a process for each replica may end its episodes.
    can_terminate = (
        training.max_replicas == 1 if scenario.can_terminate is None else scenario.can_terminate
    )
    reward_metric = "return" if can_terminate else "reward"
    default_metric = None if "reward_function" in evaluation.values else scenario.primary_metric
    metric = run.primary_metric or default_metric or reward_metric
    objective = Objective(metric, _resolve_direction(metric, run, scenario, evaluation))
    if run.primary_metric is None:
        return objective, Objective(reward_metric, lower_is_better=False)
    if metric not in training.metric_names:
        raise InputError(
            f"primary_metric={metric}: is not measured at train_fidelity={run.train_fidelity}"
        )
    return objective, objective


def _resolve_direction(
    metric: str, run: RunOptions, scenario: ScenarioSpec, evaluation: ScenarioInfo
) -> bool:
    """Return whether lower is better: the user's direction, else the spec's, else the metric's."""
    quantities = {quantity.name: quantity for quantity in evaluation.metrics}
    if metric not in quantities:
        base_names = [name for name in quantities if "." not in name or "." in metric]
        raise InputError(
            f"primary_metric={metric}: {create_unknown_name_error('metric', metric, base_names)}"
        )
    if run.primary_direction:
        return run.primary_direction == "minimize"
    if metric == scenario.primary_metric and scenario.lower_is_better is not None:
        return scenario.lower_is_better
    if (lower_is_better := quantities[metric].lower_is_better) is None:
        raise InputError(
            f"primary_metric={metric}: the scenario declares no direction for it; "
            "add primary_direction=minimize or primary_direction=maximize"
        )
    return lower_is_better
