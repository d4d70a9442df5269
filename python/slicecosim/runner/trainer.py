"""Training or loading one agent."""

import contextlib
import importlib
import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from slicecosim.agents import Agent, Task
from slicecosim.config.agent_settings import SHARED_PREFIX
from slicecosim.config.agent_spec import AgentKind
from slicecosim.config.resolution import Config
from slicecosim.errors import InputError
from slicecosim.extras import require_extra
from slicecosim.files import resolve_path, write_atomically
from slicecosim.runner import training_record
from slicecosim.runner.construction import create_task, is_built_in, load_constructor, wrap_errors
from slicecosim.runner.progress import Progress
from slicecosim.runner.seeds import RunSeeds
from slicecosim.runner.training import BudgetExhausted, Observer, TrainingContext
from slicecosim.runner.training_record import TrainingRecord
from slicecosim.settings import select_prefix
from slicecosim.storage.parts import write_part
from slicecosim.storage.run_directory import get_checkpoint_path, get_part_path, to_file_name


class AgentTrainer:
    """For the agent `agent_name` of `config`; with `role`, as a member of a composite agent."""

    def __init__(self, agent_name: str, config: Config, progress: Progress, role: str = "") -> None:
        if config.run.tensorboard:
            require_extra("tensorboard", "tensorboard", "tensorboard=true")
        self.spec = config.agents[agent_name]
        self.role = role
        self.name = get_trainer_name(agent_name, role)
        self.is_user_code = self.spec.kind is not AgentKind.SB3 and not is_built_in(
            config, self.spec
        )
        self._config = config
        self._progress = progress
        self._agent_settings = config.get_agent_settings(agent_name)
        self.task = create_task(
            config, config.evaluation.with_settings(self._agent_settings), agent_name
        )
        self._constructor = load_constructor(config, self.spec)
        self._agent: Any = self._create_agent(self.task)
        self.needs_training = hasattr(self._agent, "learn")
        self.supports_checkpoint = hasattr(self._agent, "save") and hasattr(self._agent, "load")
        self._has_state = self.needs_training or hasattr(self._agent, "load")
        self.loaded_record: TrainingRecord | None = None
        """Of the checkpoint that `load_checkpoint` loaded."""

    def get_agent(self) -> Agent:
        """An agent without trained state is constructed again, so that its random draws repeat."""
        agent: Agent = self._agent if self._has_state else self._create_agent(self.task)
        return agent

    def load_checkpoint(self, run: str) -> bool:
        """Load the agent from a run directory. Return False if that lacks a needed checkpoint."""
        if not hasattr(self._agent, "load"):
            return True
        run_directory = resolve_path(run)
        if not (run_directory / "checkpoints").is_dir():
            raise InputError(f"checkpoint={run}: is not a run directory with checkpoints")
        if not (directory := get_checkpoint_path(run_directory, self.name)).is_dir():
            return False
        stored_record = training_record.read_record(directory)
        record = stored_record or training_record.derive_record(
            run_directory, self.spec, self._config, is_role=bool(self.role)
        )
        if differences := training_record.find_incompatibilities(
            record, self._config.evaluation.with_settings(self._agent_settings)
        ):
            raise InputError(
                f"checkpoint={run}: {self.name} was trained for {', '.join(differences)}, "
                "so its features or actions would change meaning"
            )
        with wrap_errors(self._config, self.spec):
            self._agent.load(directory)
        if stored_record is None and not self.is_user_code:
            hyperparameters = self._get_hyperparameters(self._agent) | record.hyperparameters
            record = record.model_copy(update={"hyperparameters": hyperparameters})
        self.loaded_record = record
        self.needs_training = False
        return True

    def list_checkpoint_differences(self) -> list[str] | None:
        """Compare with this run's training settings; None if the checkpoint's are unknown."""
        record = self.loaded_record
        if record is None or not record.settings:
            return None if record else []
        differences = training_record.list_differences(
            record.settings, self._config.training.values
        )
        if self.is_user_code:
            current = self._get_hyperparameters(self._agent)
            differences += training_record.list_differences(
                record.hyperparameters, current, prefix=self.spec.key_prefix or SHARED_PREFIX
            )
        return differences

    def prepare_agent(self, run_directory: Path) -> None:
        """Train the agent, unless an interrupted run already has, and save its checkpoint."""
        directory = get_checkpoint_path(run_directory, self.name)
        with wrap_errors(self._config, self.spec):
            if self.needs_training and self.supports_checkpoint and directory.is_dir():
                self._agent.load(directory)
            elif self.needs_training:
                self._train_and_save(run_directory)
            elif not directory.is_dir():
                if self.loaded_record:
                    self._write_agent_row(run_directory, self.loaded_record, 0.0, resumed=False)
                _save_checkpoint(self._agent, self.loaded_record, directory)
        self.needs_training = False

    @contextlib.contextmanager
    def train_agent(
        self, snapshot_directory: Path, observer: Observer | None
    ) -> Iterator[tuple[Any, TrainingContext]]:
        """Train a new instance, and yield it with its context, which is still open."""
        config = self._config
        scenario_info = config.training.with_settings(self._agent_settings)
        snapshot_directory.mkdir(parents=True, exist_ok=True)
        context = TrainingContext(
            scenario_info,
            RunSeeds(config.run.seed),
            config.score_objective,
            self._progress,
            self.name,
            snapshot_directory,
            config.run.step_budget,
        )
        context.observer = observer
        with contextlib.closing(context), wrap_errors(config, self.spec):
            learner: Any = self._create_agent(create_task(config, scenario_info, self.spec.name))
            if hasattr(learner, "learn"):  # `tune` also searches the settings of rules
                with contextlib.suppress(BudgetExhausted):
                    learner.learn(context)
            yield learner, context

    def _create_agent(self, task: Task) -> Agent:
        with wrap_errors(self._config, self.spec):
            return self._constructor(task)

    def _get_hyperparameters(self, agent: Any) -> dict[str, Any]:
        if not self.is_user_code and hasattr(agent, "get_hyperparameters"):
            return dict(agent.get_hyperparameters())
        # A built-in agent replaces its options with those of the checkpoint that it loads.
        options = self.task.options if self.is_user_code else getattr(agent, "options", None)
        if options is None:
            return select_prefix(SHARED_PREFIX, self.task.settings)
        return dict(options.model_dump(mode="json"))

    def _train_and_save(self, run_directory: Path) -> None:
        snapshot_directory = get_part_path(run_directory, self.name, "").with_name("snapshot")
        resumed = snapshot_directory.is_dir() and any(snapshot_directory.iterdir())
        self._progress.begin_stage(
            f"train {self.name} from its snapshot" if resumed else f"train {self.name}", None
        )
        with (
            self._open_tensorboard(run_directory) as observer,
            self.train_agent(snapshot_directory, observer) as (learner, context),
        ):
            train_seconds = context.get_elapsed_seconds()
        record = training_record.create_record(
            self._config.training.with_settings(self._agent_settings),
            hyperparameters=self._get_hyperparameters(learner),
            train_steps=context.train_steps,
            tuning_steps=context.tuning_steps,
            epochs=len(context.scores),
        )
        self._write_agent_row(run_directory, record, train_seconds, resumed)
        if curve := context.compute_curve():
            write_part(run_directory, self.name, "training", curve)
        directory = get_checkpoint_path(run_directory, self.name)
        _save_checkpoint(learner, record, directory)
        shutil.rmtree(snapshot_directory)
        if self._config.training is not self._config.comparison and self.supports_checkpoint:
            self._agent.load(directory)  # it was constructed for the evaluation's settings
        else:
            self._agent = learner

    def _write_agent_row(
        self, run_directory: Path, record: TrainingRecord, train_seconds: float, resumed: bool
    ) -> None:
        columns: dict[str, Any] = {"train_seconds": [train_seconds], "resumed": [resumed]}
        for name in ("train_steps", "tuning_steps", "epochs"):
            columns[name] = pa.array([getattr(record, name)], pa.int64())
        columns["hyperparameters"] = [json.dumps(record.hyperparameters, default=str)]
        write_part(run_directory, self.name, "agents", columns)

    @contextlib.contextmanager
    def _open_tensorboard(self, run_directory: Path) -> Iterator[Observer | None]:
        if not self._config.run.tensorboard:
            yield None
            return
        tensorboard = importlib.import_module("torch.utils.tensorboard")
        with tensorboard.SummaryWriter(
            run_directory / "tensorboard" / to_file_name(self.name)
        ) as writer:

            def write_scalars(step: int, values: Mapping[str, float]) -> None:
                for key, value in values.items():
                    writer.add_scalar(key.replace(".", "/"), value, step)

            yield write_scalars


def get_trainer_name(agent_name: str, role: str) -> str:
    """Return the name of the agent's checkpoint and of its rows in the training tables."""
    return f"{role} {Path(agent_name).name}" if role else agent_name


def _save_checkpoint(agent: Any, record: TrainingRecord | None, directory: Path) -> None:
    if hasattr(agent, "save"):
        shutil.rmtree(directory, ignore_errors=True)
        with write_atomically(directory) as partial_directory:
            partial_directory.mkdir()
            agent.save(partial_directory)
            if record:
                training_record.write_record(record, partial_directory)
