"""Resuming an interrupted run after an agent's source file was edited."""

import json
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from slicecosim.runner.agent_set import AgentSet
from slicecosim.runner.progress import Progress
from slicecosim.storage.run_directory import get_checkpoint_path, get_part_path


def find_edited_sources(
    out: str | None, agents: AgentSet, digests: Mapping[str, str]
) -> dict[str, str]:
    """Return the digests in the manifest of `out` of the source files whose `digests` differ."""
    if not out or not (path := Path(out).expanduser() / "manifest.json").is_file():
        return {}
    sources = {trainer.spec.source_file for trainer in agents.trainers.values()}
    try:
        stored = json.loads(path.read_bytes())["input_sha256"]
        return {
            name: stored[name]
            for name in digests
            if name in sources and stored[name] != digests[name]
        }
    except ValueError, LookupError, TypeError:
        return {}  # `lock_run_directory` reports it


def supersede_agents(
    run_directory: Path, agents: AgentSet, source_files: Collection[str], progress: Progress
) -> None:
    """Move the output of the earlier code in `source_files` out of the run, without deleting it."""
    destination = run_directory / "superseded" / time.strftime("%Y%m%d-%H%M%S")
    for name in agents.names:
        members = agents.get_members(name)
        edited = [member.name for member in members if member.spec.source_file in source_files]
        if not edited:
            continue
        paths = [get_part_path(run_directory, owner, "").parent for owner in [*edited, name]]
        paths += [get_checkpoint_path(run_directory, owner) for owner in edited]
        for path in filter(Path.exists, paths):
            (parent := destination / path.parent.name).mkdir(parents=True, exist_ok=True)
            path.move_into(parent)
            progress.show_note(f"the source of {name} has changed; {path} is now in {parent}")
