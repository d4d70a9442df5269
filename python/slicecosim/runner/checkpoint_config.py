"""The config that a run with `checkpoint=` stores: the hyperparameters are the checkpoint's."""

import dataclasses
from collections.abc import Collection
from typing import Any

from slicecosim.config.agent_settings import SHARED_PREFIX
from slicecosim.config.agent_spec import AgentKind
from slicecosim.config.resolution import Config
from slicecosim.config.run_options import Sb3Options
from slicecosim.runner.trainer import AgentTrainer
from slicecosim.settings import Setting


def apply_checkpoints(config: Config, trainers: Collection[AgentTrainer]) -> Config:
    """Return `config` with the loaded agents' settings, and notes on their training."""
    settings = dict(config.settings)
    # A user's agent reads the `agent.` keys too, and must get the same values in a replay.
    has_user_agent = any(trainer.is_user_code for trainer in trainers)
    for trainer in trainers:
        if trainer.loaded_record is None or trainer.is_user_code:
            continue
        agent: Any = trainer.get_agent()
        prefix = trainer.spec.key_prefix
        if trainer.spec.kind is AgentKind.SB3:
            if prefix or not has_user_agent:
                settings = _replace_sb3_arguments(
                    settings, prefix or SHARED_PREFIX, agent.arguments
                )
            settings |= Sb3Options.read(trainer.loaded_record.hyperparameters).describe_settings(
                prefix or "sb3."
            )
        elif hasattr(agent, "options"):
            settings |= agent.options.describe_settings(
                f"{trainer.role}.{prefix}" if trainer.role else prefix
            )
    notes = config.notes + _create_notes(config, trainers)
    return dataclasses.replace(config, settings=settings, notes=notes)


def _replace_sb3_arguments(
    settings: dict[str, Setting], prefix: str, arguments: dict[str, Any]
) -> dict[str, Setting]:
    return {key: setting for key, setting in settings.items() if not key.startswith(prefix)} | {
        prefix + name: Setting(value, "", "", "Argument of the checkpoint's sb3 algorithm")
        for name, value in arguments.items()
    }


def _create_notes(config: Config, trainers: Collection[AgentTrainer]) -> list[str]:
    agents_by_text: dict[str, list[str]] = {}
    for trainer in trainers:
        if (differences := trainer.list_checkpoint_differences()) is None:
            text = "training settings are not recorded, so they were not compared with this run's"
        elif differences:
            text = f"trained with {', '.join(differences)}"
        else:
            continue
        agents_by_text.setdefault(text, []).append(trainer.name)
    return [
        f"checkpoint={config.run.checkpoint}, {', '.join(names)}: {text}."
        for text, names in agents_by_text.items()
    ]
