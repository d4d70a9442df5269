"""The agents of a run, and the members of those that are composite."""

import sys
from contextlib import closing
from pathlib import Path

from slicecosim.agents import Agent
from slicecosim.agents.composite import CompositeAgent, RoleAgent
from slicecosim.config.agent_spec import AgentKind, AgentSpec, parse_agents
from slicecosim.config.resolution import Config, resolve_config
from slicecosim.envs.external import create_vector_env
from slicecosim.envs.mdp import get_native_info
from slicecosim.errors import InputError
from slicecosim.runner.construction import create_task, is_built_in, wrap_errors
from slicecosim.runner.progress import Progress
from slicecosim.runner.rollout import start_batches
from slicecosim.runner.seeds import RunSeeds
from slicecosim.runner.trainer import AgentTrainer, get_trainer_name
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.session import share_simulator
from slicecosim.storage.run_directory import to_file_name


class AgentSet:
    """The constructor raises what can be detected before training, so that no file is written."""

    def __init__(self, config: Config, progress: Progress) -> None:
        self._config = config
        self._progress = progress
        self.trainers: dict[str, AgentTrainer] = {}
        """By name. Composite agents share the trainers of their common members."""
        with share_simulator():
            self._members = {
                name: self._create_members(spec) for name, spec in config.agents.items()
            }
        self._check_file_names()
        if config.run.checkpoint:
            self._load_checkpoints(config.run.checkpoint)
        for name, members in self._members.items():
            if not any(member.needs_training for member in members):
                self._dry_run_agent(name)

    @property
    def names(self) -> list[str]:
        return list(self._members)

    def get_members(self, name: str) -> list[AgentTrainer]:
        return self._members[name]

    def can_fork(self, name: str) -> bool:
        """Return whether the agent can be trained and evaluated in separate processes."""
        # With a GPU, torch fails in a fork once the parent has used CUDA or computed any gradient.
        torch = sys.modules.get("torch")
        if self._config.scenario.create_vector_env or (torch and torch.cuda.device_count()):
            return False
        return all(
            not member.is_user_code and (member.supports_checkpoint or not member.needs_training)
            for member in self._members[name]
        )

    def prepare_agent(self, name: str, run_directory: Path) -> None:
        for member in self._members[name]:
            member.prepare_agent(run_directory)

    def get_agent(self, name: str) -> Agent:
        members = self._members[name]
        if not members[0].role:
            return members[0].get_agent()
        roles = {
            member.role: RoleAgent(
                member.get_agent(), member.task, member.spec.name, not member.is_user_code
            )
            for member in members
        }
        scenario_info = self.apply_agent_settings(name, self._config.evaluation)
        return CompositeAgent(create_task(self._config, scenario_info), roles)

    def apply_agent_settings(self, name: str, scenario_info: ScenarioInfo) -> ScenarioInfo:
        """Return `scenario_info` with the keys that only this agent is run with."""
        return scenario_info.with_settings(self._config.get_agent_settings(name))

    def _create_members(self, spec: AgentSpec) -> list[AgentTrainer]:
        config = self._config
        roles = config.scenario.roles
        if roles is None or not is_composite(config, spec):
            self.trainers[spec.name] = AgentTrainer(spec.name, config, self._progress)
            return [self.trainers[spec.name]]
        members = []
        for role, role_spec in roles(
            spec.reference, config.values, get_native_info(config.training)
        ).items():
            try:
                agent = parse_agents([role_spec.agent])[0]
                if (name := get_trainer_name(agent.name, role)) not in self.trainers:
                    role_config = resolve_config({**role_spec.settings, "agent": agent})
                    self.trainers[name] = AgentTrainer(
                        agent.name, role_config, self._progress, role
                    )
            except InputError as error:
                error.args = (f"roles.{role}: {error}",)  # keeps the note with the traceback
                raise
            members.append(self.trainers[name])
        return members

    def _check_file_names(self) -> None:
        names_by_file: dict[str, str] = {}
        for name in self.trainers:
            if (other := names_by_file.setdefault(to_file_name(name), name)) != name:
                raise InputError(
                    f"agent={other},{name}: have the same file name; rename one with NAME={name}"
                )

    def _load_checkpoints(self, run: str) -> None:
        missing = {
            name for name, trainer in self.trainers.items() if not trainer.load_checkpoint(run)
        }
        for name, members in list(self._members.items()):
            if missing.isdisjoint(member.name for member in members):
                continue
            if not self._config.has_default_agents:
                raise InputError(f"agent={name}: has no checkpoint in {run}")
            self._progress.show_note(f"{name} is skipped: it has no checkpoint in {run}")
            del self._members[name]
        if not self._members:
            raise InputError(f"checkpoint={run}: holds none of the agents")

    def _dry_run_agent(self, name: str) -> None:
        """One step shows most errors in a user's agent, before others have trained for minutes."""
        config, spec = self._config, self._config.agents[name]
        if is_built_in(config, spec):
            return
        scenario_info = self.apply_agent_settings(name, config.comparison)
        with wrap_errors(config, spec):
            agent = self.get_agent(name)
            row_count = len(next(start_batches(agent, config.run.episodes)))
            seed = RunSeeds(config.run.seed).get_training_seed(0)
            with closing(create_vector_env(scenario_info, row_count, seed)) as envs:
                envs.step(agent.act(*envs.reset()))


def is_composite(config: Config, spec: AgentSpec) -> bool:
    target = f"{CompositeAgent.__module__}:{CompositeAgent.__name__}"
    return spec.kind is AgentKind.REGISTERED and config.scenario.agents[spec.name].target == target
