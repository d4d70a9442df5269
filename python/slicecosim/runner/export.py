"""Export of a trained policy as an ONNX model or a `torch.export` program."""

import logging
import pkgutil
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from slicecosim.agents.exported import ExportedPolicy, PolicyModule
from slicecosim.config.agent_spec import AgentKind
from slicecosim.config.resolution import Config, resolve_config
from slicecosim.envs.mdp import NATIVE_INPUTS
from slicecosim.errors import InputError
from slicecosim.extras import require_extra
from slicecosim.files import write_atomically, write_text
from slicecosim.runner.agent_set import is_composite
from slicecosim.runner.progress import NullProgress
from slicecosim.runner.stored_config import get_replay_overrides
from slicecosim.runner.trainer import AgentTrainer
from slicecosim.storage.run_directory import format_json


def export_policy(
    run_directory: Path, agent_name: str | None, output_file: Path, confirmed: Mapping[str, str]
) -> list[str]:
    """Write the model in the format of its suffix, and for ONNX a JSON file that describes it.

    Args:
        run_directory: A run with the agent's checkpoint.
        agent_name: By default `dqn`, or else the run's first agent that can be exported.
        output_file: A new file.
        confirmed: As for `get_replay_overrides`.

    Returns:
        The model's inputs that no real stack reports.
    """
    is_onnx = output_file.suffix.lower() == ".onnx"
    if not is_onnx and output_file.suffix.lower() not in (".pt2", ".pt"):
        raise InputError(f"out={output_file}: must end in .onnx or .pt2")
    for path in (output_file, *[output_file.with_suffix(".json")] * is_onnx):
        if path.exists():
            raise InputError(f"out={output_file}: {path} exists; name a new file")
    config = resolve_config(get_replay_overrides(run_directory, confirmed, constructs_agents=False))
    trainer = _load_agent(config, run_directory, agent_name)
    agent: Any = trainer.get_agent()
    policy: ExportedPolicy = agent.export_policy()
    if not is_onnx:
        with write_atomically(output_file) as partial_file, partial_file.open("wb") as file:
            torch.export.save(_trace_policy(policy), file)
        return []
    require_extra("onnxscript", "onnx", f"out={output_file}")
    adapter = config.scenario.adapt_export
    if adapter and not NATIVE_INPUTS.keys() & config.values.keys():
        policy = pkgutil.resolve_name(adapter)(policy, trainer.task)
    description = _write_onnx(policy, output_file)
    identity = {"scenario": config.evaluation.scenario, "agent": trainer.name}
    write_text(output_file.with_suffix(".json"), format_json(identity | description))
    return [entry["name"] for entry in description["inputs"] if entry.get("source", "") is None]


def _load_agent(config: Config, run_directory: Path, agent_name: str | None) -> AgentTrainer:
    for name in [agent_name] if agent_name else sorted(config.agents, key="dqn".__ne__):
        spec = config.agents.get(name)
        if (
            spec
            and spec.kind in (AgentKind.REGISTERED, AgentKind.SB3)
            and not is_composite(config, spec)
        ):
            trainer = AgentTrainer(name, config, NullProgress())
            if hasattr(trainer.get_agent(), "export_policy") and trainer.load_checkpoint(
                str(run_directory)
            ):
                return trainer
    raise InputError(
        f"agent={agent_name or ','.join(config.agents)}: no exportable checkpoint for it in "
        f"{run_directory / 'checkpoints'}"
    )


def _trace_policy(policy: ExportedPolicy) -> torch.export.ExportedProgram:
    examples = tuple(policy.examples.values())
    rows = torch.export.Dim("rows")
    shapes = (tuple({0: rows} for _ in examples),)
    torch.distributions.Distribution.set_default_validate_args(False)  # they depend on the data
    return torch.export.export(PolicyModule(policy).eval(), examples, dynamic_shapes=shapes)


def _write_onnx(policy: ExportedPolicy, output_file: Path) -> dict[str, Any]:
    """Return the description of the model."""
    outputs = policy.function(dict(policy.examples))
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists the absent torchvision
    with warnings.catch_warnings(action="ignore"), write_atomically(output_file) as partial_file:
        program = torch.onnx.export(
            _trace_policy(policy),
            input_names=list(policy.examples),
            output_names=list(outputs),
            verbose=False,
        )
        assert program is not None
        partial_file.write_bytes(program.model_proto.SerializeToString())

    def describe_tensor(name: str, example: torch.Tensor) -> dict[str, Any]:
        entry = {
            "name": name,
            "shape": ["rows", *example.shape[1:]],
            "dtype": str(example.dtype).removeprefix("torch."),
        }
        state = (
            {"source": f"The latest next_{name} output; 0 at first"}
            if f"next_{name}" in outputs
            else {}
        )
        return entry | state | dict(policy.annotations.get(name, {}))

    return {
        **policy.metadata,
        "inputs": [describe_tensor(*item) for item in policy.examples.items()],
        "outputs": [describe_tensor(*item) for item in outputs.items()],
    }
