"""`slicecosim classify`: evaluates the classifiers on held-out rows, without a simulation."""

import itertools
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, StratifiedKFold

from slicecosim.config.layers import merge_config_file
from slicecosim.config.resolution import Config, resolve_config
from slicecosim.errors import Error, InputError
from slicecosim.files import write_frame
from slicecosim.options import CommaSeparated
from slicecosim.report.page import Page, write_page
from slicecosim.runner.construction import create_agent, create_task
from slicecosim.runner.manifest import list_input_paths, serialize_identity
from slicecosim.runner.progress import Progress
from slicecosim.scenarios.steering.classifiers.base import Examples
from slicecosim.scenarios.steering.classify_page import create_classify_page
from slicecosim.scenarios.steering.scenario import CLASSIFIERS, NETWORKS
from slicecosim.search.jobs import Dispatcher, get_failure_message
from slicecosim.search.workers import WorkerOptions, start_workers
from slicecosim.simulator.tensors import Array
from slicecosim.storage.run_directory import lock_run_directory

_FOLD_COUNT = 10


class ClassifyOptions(WorkerOptions):
    holdout: Annotated[tuple[Literal["split", "folds", "groups"], ...], CommaSeparated] = (
        "split",
        "folds",
        "groups",
    )
    """Holdout methods: split (70:30), folds (stratified 10-fold), groups (by group or capture)"""


def evaluate_classifiers(overrides: Mapping[str, Any], progress: Progress) -> tuple[Path, Page]:
    """Train and test each classifier on each fold of each holdout method.

    Args:
        overrides: The keys of `ClassifyOptions` and of a `steering` run.
        progress: Receives the notes and the number of finished folds.

    Returns:
        The output directory and its report page.

    Raises:
        InputError: A setting is invalid, or an agent is not a classifier.
        Error: The training on a fold failed.
    """
    options, out, settings = ClassifyOptions.split_settings(
        {"scenario": "steering", "fidelity": "flow"} | merge_config_file(overrides)
    )
    config = resolve_config(settings)
    agents = _select_classifiers(config)
    examples = _load_examples(config)
    folds = [
        (holdout, fold)
        for holdout in dict.fromkeys(options.holdout)
        for fold in range(len(_list_test_rows(config, examples, holdout)))
    ]
    for note in config.notes:
        progress.show_note(note)
    identity = {"classify.json": serialize_identity(settings, config)}
    with lock_run_directory(out, "classify", identity) as directory:
        paths = {
            (agent, holdout, fold): directory / "folds" / f"{agent}-{holdout}-{fold}.parquet"
            for (holdout, fold), agent in itertools.product(folds, agents)
        }
        with start_workers(options) as workers:
            dispatcher = Dispatcher(workers)
            futures = {
                path: dispatcher.submit(_evaluate_fold, settings, list_input_paths(config), *job)
                for job, path in paths.items()
                if not path.exists()
            }
            advance = progress.begin_stage(f"train {len(futures)} classifiers", len(futures))
            for path, future in futures.items():
                if failure := get_failure_message(future):
                    raise Error(f"{path.stem}: {failure}")
                write_frame(path, future.result())
                advance(1)
        predictions = pd.concat(map(pd.read_parquet, paths.values()))
        write_frame(directory / "answers.parquet", predictions)
        page = create_classify_page(predictions, config.evaluation.class_names, config.notes)
        write_page(directory, page)
    return directory, page


def _select_classifiers(config: Config) -> list[str]:
    if config.evaluation.scenario != "steering":
        raise InputError(f"scenario={config.values['scenario']}: `classify` requires steering")
    agents = [name for name in config.run.agent if name in CLASSIFIERS]
    if config.has_default_agents:
        return list(dict.fromkeys([*NETWORKS, *agents]))
    if len(agents) < len(config.run.agent):
        raise InputError(
            f"agent={','.join(config.run.agent)}: `classify` accepts only {', '.join(CLASSIFIERS)}"
        )
    return agents


def _load_examples(config: Config) -> Examples:
    """Return the training rows followed by the held-out rows."""
    labelled = config.evaluation.with_settings({"reveal_labels": True})
    return Examples.from_task(create_task(config, labelled), "training_rows", "held_out_rows")


def _list_test_rows(config: Config, examples: Examples, holdout: str) -> list[Array]:
    """Return the indices of each fold's test set."""
    if holdout == "split":
        training_set = Examples.from_task(create_task(config, config.evaluation), "training_rows")
        return [np.arange(len(training_set.classes), len(examples.classes))]
    if holdout == "folds":
        splitter = StratifiedKFold(min(_FOLD_COUNT, np.bincount(examples.classes).min()))
        return [test_rows for _, test_rows in splitter.split(examples.features, examples.classes)]
    if (group_count := len(np.unique(examples.groups))) < 2:
        raise InputError("holdout=groups: all rows are in one group; name a column with group=")
    splitter = GroupKFold(group_count if group_count <= 2 * _FOLD_COUNT else _FOLD_COUNT)
    return [test_rows for _, test_rows in splitter.split(*examples)]


def _evaluate_fold(config: Config, agent: str, holdout: str, fold: int) -> pd.DataFrame:
    examples = _load_examples(config)
    test_rows = _list_test_rows(config, examples, holdout)[fold]
    training_rows = np.setdiff1d(np.arange(len(examples.classes)), test_rows)
    classifier = create_agent(config, config.evaluation, agent)
    start_time = time.perf_counter()
    classifier.fit(examples.select_rows(training_rows))
    train_seconds = time.perf_counter() - start_time
    return pd.DataFrame(
        {
            "agent": agent,
            "holdout": holdout,
            "fold": fold,
            "train_seconds": train_seconds,
            "true": examples.classes[test_rows],
            "chosen": classifier.predict(examples.features[test_rows]),
        }
    )
