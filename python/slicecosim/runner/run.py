"""A run: train the learners, then evaluate all agents on the same held-out episodes."""

import itertools
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from slicecosim.analysis.results import Results, describe_run
from slicecosim.config.file import format_config
from slicecosim.config.resolution import Config
from slicecosim.cores import count_usable_cores
from slicecosim.files import write_files, write_text
from slicecosim.forks import Job, Send, run_jobs
from slicecosim.runner.agent_set import AgentSet
from slicecosim.runner.checkpoint_config import apply_checkpoints
from slicecosim.runner.construction import wrap_errors
from slicecosim.runner.edited_agents import find_edited_sources, supersede_agents
from slicecosim.runner.evaluation import Evaluator
from slicecosim.runner.manifest import create_manifest
from slicecosim.runner.progress import Progress, ProgressRelay
from slicecosim.storage.parts import join_parts
from slicecosim.storage.run_directory import (
    UNFINISHED_DIRECTORY,
    format_json,
    get_part_path,
    lock_run_directory,
)


class Run:
    """With the directory of an interrupted run as `out`, it resumes that run."""

    def __init__(self, config: Config, progress: Progress, score_baselines: bool = False) -> None:
        """With `score_baselines`, even a single baseline is run on the tuning episodes."""
        self._progress = ProgressRelay(progress)
        self._agents = AgentSet(config, self._progress)
        self._config = apply_checkpoints(config, self._agents.trainers.values())
        baselines = [name for name in self._agents.names if name in config.scenario.baselines]
        needs_selection = config.run.versus is None and len(baselines) > 1
        self._scored_baselines = baselines if score_baselines or needs_selection else []

    def train(self, output_directory: Path) -> None:
        """Train only the agents that support checkpoints, for `execute` in another process."""
        for trainer in self._agents.trainers.values():
            if trainer.supports_checkpoint:
                trainer.prepare_agent(output_directory)

    def execute(
        self, write_report: Callable[[Results], object], trained: Mapping[str, bytes] | None = None
    ) -> Results:
        """Write the run directory. `trained` holds the files that `train` wrote elsewhere."""
        config = self._config
        manifest = create_manifest(config)
        stored_digests = find_edited_sources(config.run.out, self._agents, manifest["input_sha256"])
        identity = {
            "config.yaml": format_config(config.settings),
            "manifest.json": format_json(
                manifest | {"input_sha256": manifest["input_sha256"] | stored_digests}
            ),
        }
        with lock_run_directory(
            config.run.out, config.evaluation.scenario, identity, "summary.json"
        ) as run_directory:
            if stored_digests:
                supersede_agents(run_directory, self._agents, stored_digests.keys(), self._progress)
                write_text(run_directory / "manifest.json", format_json(manifest))
            write_files(trained or {}, run_directory)
            write_text(run_directory / "description.json", format_json(describe_run(config)))
            for note in config.notes:
                self._progress.show_note(note)
            self._run_agents(run_directory)
            self._progress.begin_stage("write the report", None)
            join_parts(
                run_directory, list(dict.fromkeys([*self._agents.names, *self._agents.trainers]))
            )
            results = Results(run_directory, config.scenario.plots)
            write_report(results)
            write_text(run_directory / "summary.json", format_json(results.create_summary()))
            shutil.rmtree(run_directory / UNFINISHED_DIRECTORY)
        return results

    def _run_agents(self, run_directory: Path) -> None:
        """Users' code runs in this process, where its side effects and its debugger are."""
        names = [
            name
            for name in self._agents.names
            if not get_part_path(run_directory, name, "episodes").exists()
        ]
        for can_fork, group in itertools.groupby(names, self._agents.can_fork):
            if can_fork and count_usable_cores() > 1:
                self._run_concurrently(list(group), run_directory)
                continue
            for name in group:
                self._run_agent(name, run_directory)

    def _run_concurrently(self, names: list[str], run_directory: Path) -> None:
        """A training passes its result on as a checkpoint, as it does to a resumed run."""
        jobs = {}
        for name in names:
            members = self._agents.get_members(name)
            for member in members:
                if member.needs_training or member.loaded_record:
                    jobs[f"training {member.name}"] = self._create_job(
                        member.prepare_agent, run_directory
                    )
        for name in names:
            trainings = [f"training {member.name}" for member in self._agents.get_members(name)]
            job = self._create_job(self._run_agent, name, run_directory)
            jobs[f"evaluating {name}"] = job._replace(dependencies=trainings)
        run_jobs(jobs, self._progress)

    def _create_job(self, function: Callable[..., None], *arguments: object) -> Job:
        def call_function(send: Send) -> None:
            self._progress.send = send
            function(*arguments)

        return Job(call_function)

    def _run_agent(self, name: str, run_directory: Path) -> None:
        self._agents.prepare_agent(name, run_directory)
        evaluator = Evaluator(self._config, self._agents, self._progress, run_directory)
        with wrap_errors(self._config, self._config.agents[name]):
            if name in self._scored_baselines:
                evaluator.score_baseline(name)
            evaluator.evaluate_agent(name)
