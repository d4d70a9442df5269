"""From the keys of `slicecosim benchmark` to its runs."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from pydantic import Field

from slicecosim.benchmark.protocol import TASKS, TRAINING_SEEDS, Mode
from slicecosim.config.agent_spec import AgentKind, AgentSpec, parse_agents
from slicecosim.config.resolution import resolve_config
from slicecosim.envs.mdp import FUNCTION_KEYS
from slicecosim.errors import InputError, create_unknown_name_error
from slicecosim.options import CommaSeparated, Options
from slicecosim.runner.agent_set import AgentSet
from slicecosim.runner.manifest import list_input_paths
from slicecosim.runner.progress import NullProgress
from slicecosim.search.batch import Point
from slicecosim.settings import Settings
from slicecosim.storage.run_directory import to_file_name

_AGENT_KEYS = (*FUNCTION_KEYS, "train_fidelity", "plugin")


class BenchmarkOptions(Options):
    tasks: Annotated[tuple[str, ...], CommaSeparated] = Field(tuple(TASKS), min_length=1)
    """Tasks to run; an agent skips those that it does not fit"""
    mode: Mode = "full"
    """The protocol (full), or one seed, a quarter of the budget and four episodes (quick)"""


class Entry(NamedTuple):
    """One run of the benchmark."""

    task: str
    agent: str
    seed: int
    point: Point


class Plan:
    """The runs of `agents`, or with `agent=all` those of each task's built-in agents.

    Raises:
        InputError: A task is unknown, the protocol fixes a key, or an agent fits no task.
    """

    def __init__(self, options: BenchmarkOptions, agents: object, agent_keys: Settings) -> None:
        self._mode = options.mode
        self._agent_keys = agent_keys
        self.task_names = list(dict.fromkeys(name.lower() for name in options.tasks))
        for name in self.task_names:
            if name not in TASKS:
                raise create_unknown_name_error("task", name, TASKS)
        specs = None if agents == "all" else parse_agents(agents)
        self._prefixes = (
            "agent.",
            "sb3.",
            *filter(None, (spec.key_prefix for spec in specs or [])),
        )
        self._check_keys()
        self.skipped: dict[tuple[str, str], str] = {}
        """The cause, by task and agent."""
        self.entries = [
            entry
            for task in self.task_names
            for spec in (parse_agents(TASKS[task].built_in_agents) if specs is None else specs)
            for entry in self._create_entries(task, spec)
        ]
        for (task, agent), cause in self.skipped.items():
            if all(entry.agent != agent for entry in self.entries):
                raise InputError(f"{agent} fits none of the tasks. On {task}: {cause}")

    def create_check(self, task: str) -> Entry:
        """Return the short run whose results must equal the shipped ones."""
        agent = TASKS[task].rules[0]
        settings = {**TASKS[task].create_settings("quick"), "agent": agent, "episodes": 2}
        return Entry(task, agent, TRAINING_SEEDS[0], Point(f"{task}.check", settings))

    def _check_keys(self) -> None:
        for key in self._agent_keys:
            if key.removeprefix("train.") not in _AGENT_KEYS and not key.startswith(self._prefixes):
                raise InputError(
                    f"{key}: the protocol fixes the tasks; only the agents' keys, "
                    f"{', '.join(_AGENT_KEYS)} may be set"
                )

    def _create_entries(self, task: str, spec: AgentSpec) -> Iterator[Entry]:
        shared_prefixes = () if spec.kind is AgentKind.REGISTERED else ("agent.", "sb3.")
        agent_prefixes = (f"{spec.name}.", *shared_prefixes)
        settings = {**TASKS[task].create_settings(self._mode), "agent": spec} | {
            key: value
            for key, value in self._agent_keys.items()
            if key.startswith(agent_prefixes) or not key.startswith(self._prefixes)
        }
        try:
            config = resolve_config(settings)
            trainers = AgentSet(config, NullProgress()).trainers.values()
        except InputError as error:
            self.skipped[task, spec.name] = str(error)
            return
        scenario = config.scenario
        is_rule = spec.name in (*scenario.baselines, *scenario.references)
        has_seeds = (
            self._mode == "full"
            and not is_rule
            and any(trainer.needs_training for trainer in trainers)
        )
        if settings.get("reward_function") and TASKS[task].metric == "reward":
            raise InputError(
                f"reward_function: replaces the metric of {task}; set train.reward_function"
            )
        input_paths = list_input_paths(config)
        # With the reference, a display name that is reused for another agent gets new runs.
        label = "-".join(map(to_file_name, dict.fromkeys([spec.name, spec.reference])))
        for seed in TRAINING_SEEDS if has_seeds else TRAINING_SEEDS[:1]:
            name = f"{task}-{label}-{seed}"
            yield Entry(task, spec.name, seed, Point(name, settings | {"seed": seed}, input_paths))
