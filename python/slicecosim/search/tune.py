"""`slicecosim tune`: Bayesian search over one agent's settings."""

import functools
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import yaml
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.storages.journal import JournalFileBackend, JournalFileOpenLock, JournalStorage
from optuna.trial import FrozenTrial, TrialState
from pydantic import Field

from slicecosim.config.layers import merge_config_file
from slicecosim.config.objective import Objective
from slicecosim.config.resolution import Config, resolve_config
from slicecosim.errors import Error, InputError
from slicecosim.files import write_text
from slicecosim.report.page import Page, write_page
from slicecosim.report.tune_page import create_tune_page
from slicecosim.runner.manifest import list_input_paths, serialize_identity
from slicecosim.runner.progress import Progress
from slicecosim.search.jobs import Dispatcher, get_failure_message
from slicecosim.search.trial import VALIDATION_ACCURACY, TrialResult, run_trial
from slicecosim.search.workers import WorkerOptions, start_workers
from slicecosim.storage.run_directory import lock_run_directory

type SearchSpace = dict[str, BaseDistribution]
_STARTUP_TRIALS = 6


class TuneOptions(WorkerOptions):
    trials: int = Field(20, ge=1, le=100_000)
    """Total number of trials; a larger number extends an existing study"""
    parallel_trials: int = Field(4, ge=1, le=1024)
    """Trials per round; they run in parallel, and are sampled from the results of earlier rounds"""


def tune_agent(overrides: Mapping[str, str], progress: Progress) -> tuple[Path, Page]:
    options, out, settings = TuneOptions.split_settings(merge_config_file(overrides))
    config = resolve_config(settings)
    agent = next(iter(config.agents.values()))
    settings["agent"] = str(agent)
    space, objective = _create_search_space(config, settings), _select_objective(config)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study_identity = serialize_identity(
        settings | {"parallel_trials": options.parallel_trials}, config
    )
    with lock_run_directory(out, "tune", {"tune.json": study_identity}) as output_directory:
        study = _open_study(output_directory)
        _run_trials(study, space, objective, settings, config, options, progress)
        if not (best := study.get_trials(states=[TrialState.COMPLETE]) and study.best_trial):
            raise Error(f"no trial finished; the last: {study.trials[-1].user_attrs.get('error')}")
        write_text(
            output_directory / "best.yaml",
            yaml.safe_dump(settings | best.params, allow_unicode=True),
        )
        write_page(
            output_directory,
            page := create_tune_page(study, agent.name, objective, output_directory / "best.yaml"),
        )
    return output_directory, page


def sample_round(
    history: Sequence[FrozenTrial], space: SearchSpace, seed: int, trial_count: int
) -> list[dict[str, Any]]:
    """The parameters of the first `trial_count` trials of the round that follows `history`."""
    round_seed = int(np.random.SeedSequence([seed, len(history)]).generate_state(1)[0])
    sampler = optuna.samplers.TPESampler(
        seed=round_seed, n_startup_trials=_STARTUP_TRIALS, constant_liar=True
    )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(history)
    return [study.ask(space).params for _ in range(trial_count)]


def _select_objective(config: Config) -> Objective:
    options = config.scenario.agents[config.run.agent[0]].options
    uses_validation = options and options.TUNE_BY_VALIDATION and config.run.primary_metric is None
    return VALIDATION_ACCURACY if uses_validation else config.objective


def _create_search_space(config: Config, settings: Mapping[str, Any]) -> SearchSpace:
    """A setting that the user chose is not searched."""
    name = config.run.agent[0]
    if len(config.agents) > 1 and not config.has_default_agents:
        raise InputError(f"agent={','.join(config.agents)}: `tune` takes one agent")
    factory = config.scenario.agents.get(name)
    search = factory.options.SEARCH if factory and factory.options else {}
    space = {
        f"{name}.{key}": _create_distribution(values)
        for key, values in search.items()
        if not {f"{name}.{key}", f"{config.agents[name].reference}.{key}"} & settings.keys()
    }
    if not space:
        raise InputError(f"agent={name}: has no setting left to search")
    return space


def _create_distribution(values: list[Any] | tuple[float, float]) -> BaseDistribution:
    if isinstance(values, list):
        return CategoricalDistribution(values)
    low, high = values
    if isinstance(low, int) and isinstance(high, int):
        return IntDistribution(low, high, log=0 < 20 * low < high)
    return FloatDistribution(low, high, log=0 < 20 * low < high)


def _open_study(output_directory: Path) -> optuna.Study:
    path = str(output_directory / "study.log")
    Path(f"{path}.lock").unlink(missing_ok=True)  # stale, since this process locks the directory
    storage = JournalStorage(JournalFileBackend(path, JournalFileOpenLock(path)))
    return optuna.create_study(
        storage=storage, study_name="tune", direction="maximize", load_if_exists=True
    )


def _run_trials(
    study: optuna.Study,
    space: SearchSpace,
    objective: Objective,
    settings: dict[str, Any],
    config: Config,
    options: TuneOptions,
    progress: Progress,
) -> None:
    """Rounds have fixed boundaries, and the journal receives only finished trials, in order.

    The study therefore depends neither on the number of workers nor on interruptions.
    """
    remaining_count = max(0, options.trials - len(study.trials))
    advance = progress.begin_stage(f"run {remaining_count} trials", remaining_count)
    with start_workers(options) as workers:
        dispatcher = Dispatcher(workers)
        while len(trials := study.trials) < options.trials:
            round_start = len(trials) - len(trials) % options.parallel_trials
            history = trials[:round_start]
            round_size = min(options.parallel_trials, options.trials - round_start)
            sampled = sample_round(history, space, config.run.seed, round_size)
            pending = sampled[len(trials) - round_start :]
            futures = [
                dispatcher.submit(
                    run_trial, settings | params, list_input_paths(config), objective, history
                )
                for params in pending
            ]
            for params, future in zip(pending, futures, strict=True):
                study.add_trial(_create_trial(params, space, objective, future))
                advance(1)


def _create_trial(
    params: dict[str, Any], space: SearchSpace, objective: Objective, future: Future[TrialResult]
) -> FrozenTrial:
    create_trial = functools.partial(optuna.create_trial, params=params, distributions=space)
    if failure := get_failure_message(future):
        return create_trial(state=TrialState.FAIL, user_attrs={"error": failure})
    result = future.result()
    score = -result.score if objective.lower_is_better else result.score
    return create_trial(
        state=TrialState.COMPLETE if result.checkpoint_bytes else TrialState.PRUNED,
        value=result.penalized_score if result.checkpoint_bytes else None,
        intermediate_values=result.curve,
        user_attrs={"score": score, "bytes": result.checkpoint_bytes},
    )
