"""Usage: slicecosim export DIR key=value ...

Write a trained DQN, PPO or sb3: policy as an ONNX model (.onnx) or a torch.export program (.pt2).
"""

from pathlib import Path

from slicecosim.cli.keys import CONFIRMATION_KEYS


def describe_keys() -> dict[str, str]:
    return {
        "agent": "Name of the agent in the run (default: dqn, or else the first learner)",
        "out": "Output file, whose suffix selects the format (default: DIR/policy.pt2)",
        **CONFIRMATION_KEYS,
    }


def execute(directory: Path, overrides: dict[str, str]) -> None:
    from slicecosim.runner.export import export_policy  # it imports torch, which `--help` avoids

    output_file = Path(overrides.pop("out", directory / "policy.pt2")).expanduser()
    unreported = export_policy(directory, overrides.pop("agent", None), output_file, overrides)
    if output_file.suffix.lower() != ".onnx":
        print(f"Load it with torch.export.load({str(output_file)!r}).module()")
        return
    print(f"{output_file.with_suffix('.json')} describes the model's inputs and outputs.")
    if unreported:
        print(f"No real stack reports these inputs; derive them: {', '.join(unreported)}")
