"""Learning agents for 5G network slicing, on a fast packet-level ns-3 simulation."""

import importlib
from typing import TYPE_CHECKING, Any

from slicecosim.api import load, make, make_parallel, make_vec, run, sweep
from slicecosim.errors import ActionError, Error, InputError, SimulatorError, StateError
from slicecosim.registry import register_agent, register_scenario
from slicecosim.specs import Charts

if TYPE_CHECKING:
    from slicecosim.options import Options

__all__ = [
    "ActionError",
    "Charts",
    "Error",
    "InputError",
    "Options",
    "SimulatorError",
    "StateError",
    "load",
    "make",
    "make_parallel",
    "make_vec",
    "register_agent",
    "register_scenario",
    "run",
    "sweep",
]


def __getattr__(name: str) -> Any:
    """Import on first use what is slow to import."""
    if name in ("ns3gym", "sb3"):
        return importlib.import_module(f"slicecosim.{name}")
    if name == "Options":
        return importlib.import_module("slicecosim.options").Options
    raise AttributeError(f"module 'slicecosim' has no attribute {name!r}")
