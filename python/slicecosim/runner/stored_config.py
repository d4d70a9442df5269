"""The settings of a run directory, which may come from an untrusted source."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from slicecosim.config.agent_spec import AgentKind, parse_agents
from slicecosim.config.file import read_config_file
from slicecosim.envs.mdp import FUNCTION_KEYS
from slicecosim.errors import InputError, reject_unknown_keys
from slicecosim.registry import list_registered_scenarios
from slicecosim.settings import format_value
from slicecosim.storage.run_directory import read_json

_EXECUTED_KEYS = ("plugin", "command", "endpoint", *FUNCTION_KEYS)


def get_replay_overrides(
    run_directory: Path, confirmed: Mapping[str, str], constructs_agents: bool = True
) -> dict[str, Any]:
    """Return the overrides that repeat a run.

    Args:
        run_directory: Holds the run.
        confirmed: The keys that the user gave. They must repeat any code that the run names.
        constructs_agents: False if the code of the run's agents will not be imported.

    Raises:
        InputError: The run names code that `confirmed` does not.
    """
    read_json(run_directory / "manifest.json")
    path = run_directory / "config.yaml"
    stored = read_config_file(path)
    if "format" not in stored or "config" in stored:
        raise InputError(f"{path}: was not written by a run")
    agent_keys = [key for key in stored if key == "agent" or key.startswith("roles.")]
    executed_keys = [key for key in stored if key.rpartition(".")[2] in _EXECUTED_KEYS]
    reject_unknown_keys(confirmed, [*agent_keys, *executed_keys, "scenario"])
    if stored.get("scenario") not in list_registered_scenarios():
        executed_keys.append("scenario")
    unconfirmed = [
        key for key in executed_keys if confirmed.get(key) != format_value(stored.get(key))
    ]
    unconfirmed += [
        key
        for key in agent_keys
        if constructs_agents
        and not _list_imports(stored[key]) <= _list_imports(confirmed.get(key, ""))
    ]
    for key in unconfirmed:
        raise InputError(
            f"{run_directory}: names code to run; if you trust it, "
            f"add {key}={format_value(stored.get(key))}"
        )
    return {"config": path}


def _list_imports(value: Any) -> set[str]:
    return {agent.reference for agent in parse_agents(value) if agent.kind is AgentKind.IMPORT}
