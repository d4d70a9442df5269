"""Usage: slicecosim [COMMAND] [DIR] key=value ...

Experiments:
  run         Train the learners, evaluate every agent, and write a run directory (the default)
  sweep       Run over a grid; a comma makes an axis, as in seed=1,2,3
  tune        Search an agent's hyperparameters
  benchmark   Score agents on the standard tasks, beside the built-in ones
  classify    Evaluate the slice classifiers on a table: 70:30, ten folds, held-out groups
  reproduce   Compare the three papers' figures with ours

Run directories:
  report DIR  Draw the report again
  replay DIR  Run the experiment again, and check that the results are identical
  export DIR  Write a trained policy as a file that onnxruntime or torch alone can run

Scenarios:
  list        List the scenarios, presets and agents
  show        Print every key of a scenario with its value and help, as YAML that config= reads
  new DIR     Write a C++ scenario template

Other programs:
  serve       Be the simulation of a stock ns3-gym agent
  host        Simulate for agents on another machine
  keys DIR    Create the CURVE keys for a host

Examples:
  slicecosim scenario=multitier
  slicecosim scenario=multitier preset=congested agent=dqn,fifo,my_agent.py:act
  slicecosim show scenario=qos > my.yaml
  slicecosim sweep config=my.yaml seed=1,2,3 out=runs/seeds

`slicecosim COMMAND --help` lists a command's keys. SLICECOSIM_LOG=debug logs what the Python
side does, and NS_LOG=COMPONENT what the simulator does.
"""

import atexit
import gc
import importlib
import inspect
import logging
import os
import pkgutil
import signal
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from slicecosim.cli import commands
from slicecosim.errors import Error, InputError, create_unknown_name_error
from slicecosim.registry import BUILT_IN_SCENARIOS

COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]
_HELP_FLAGS = {"-h", "--help"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. Return 0, 2 for bad input, 130 after an interrupt, and otherwise 1."""
    # As process 1 of a container, Python would otherwise ignore `docker stop`.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    atexit.register(_skip_final_collection)
    try:
        _configure_logging()
        _dispatch_command(list(sys.argv[1:] if arguments is None else arguments))
    except (Error, OSError, MemoryError) as error:
        print(*getattr(error, "__notes__", []), f"slicecosim: {error}", sep="\n", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("slicecosim: interrupted", file=sys.stderr)
        return 130
    return 0


def _skip_final_collection() -> None:
    """It would take a tenth of a quick command. Without it, torch's Triton prints its leaks."""
    if "triton" not in sys.modules:
        gc.freeze()


def _configure_logging() -> None:
    if not (level := os.environ.get("SLICECOSIM_LOG", "").upper()):
        return
    if level not in logging.getLevelNamesMapping():
        raise InputError(f"SLICECOSIM_LOG={level.lower()}: must be debug, info, warning or error")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("slicecosim").setLevel(level)


def _dispatch_command(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        from importlib import metadata

        print(metadata.version("slicecosim"))
        return
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    if not arguments or arguments[0] in _HELP_FLAGS:
        print(__doc__, end="")
        return
    name = "run" if "=" in arguments[0] or arguments[0].startswith("-") else arguments.pop(0)
    if name in BUILT_IN_SCENARIOS:
        raise InputError(f"unknown command {name!r}; to run that scenario, write scenario={name}")
    if name not in COMMANDS:
        raise create_unknown_name_error("command", name, COMMANDS)
    command = importlib.import_module(f"{commands.__name__}.{name}")
    if _HELP_FLAGS.intersection(arguments):
        _print_help(command)
    elif len(inspect.signature(command.execute).parameters) == 1:
        command.execute(_parse_overrides(arguments))
    elif arguments:
        command.execute(Path(arguments[0]).expanduser(), _parse_overrides(arguments[1:]))
    else:
        raise InputError(f"name a directory: slicecosim {name} DIR")


def _print_help(command: ModuleType) -> None:
    print(command.__doc__, end="")
    if keys := command.describe_keys():
        print("\nKeys:")
    for key, help_text in keys.items():
        print(
            textwrap.fill(
                help_text, 100, initial_indent=f"  {key:<18} ", subsequent_indent=" " * 21
            )
        )


def _parse_overrides(arguments: list[str]) -> dict[str, str]:
    overrides = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if not key or not value or key.startswith("-"):
            raise InputError(f"{argument!r}: write a setting as key=value")
        overrides[key] = value
    return overrides
