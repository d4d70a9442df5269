"""A user's reward, observation and action functions, which replace those of a scenario."""

import contextlib
import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from slicecosim.envs.spaces import Space, create_unflattener, describe_space
from slicecosim.errors import InputError, wrap_user_errors
from slicecosim.settings import Setting, Settings, Source, format_value
from slicecosim.simulator.scenario_info import Quantity, ScenarioInfo
from slicecosim.user_modules import import_attribute

FUNCTION_KEYS = {
    "reward_function": "FILE.py:NAME of a function of info that replaces the reward",
    "observation_function": "FILE.py:NAME of a function of the scenario's observation and info "
    "that returns the agent's observation",
    "action_function": "FILE.py:NAME of a function of the agent's action and info that returns "
    "the scenario's action",
}
NATIVE_INPUTS = {"observation_function": None, "action_function": None}
"""For `ScenarioInfo.with_settings`: the scenario's spaces, with the user's reward."""
SCENARIO_REWARD = Quantity(
    "scenario_reward", "per step", "The reward that reward_function replaces", lower_is_better=False
)

type Probe = Callable[[ScenarioInfo], tuple[Any, dict[str, Any], tuple[int, ...]]]
"""Returns the result of one reset, and its batch shape."""


class UserFunction(NamedTuple):
    key: str
    value: Any
    """As in the settings: a callable or `SOURCE:NAME`."""
    function: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        with wrap_user_errors(self.key):
            return self.function(*arguments)

    def get_space(self, native: ScenarioInfo) -> Space | None:
        """Return the function's attribute `space`, which may be a function of the description."""
        space = getattr(self.function, "space", None)
        with wrap_user_errors(f"{self.key}.space"):
            space = space(native) if callable(space) else space
        if space is not None and not isinstance(space, spaces.Space):
            raise InputError(f"{self.key}.space: expected a Gymnasium space, not {space!r}")
        return space


@dataclasses.dataclass(frozen=True)
class Mdp:
    """The `origin` of a description that has any of `FUNCTION_KEYS`."""

    native: ScenarioInfo
    functions: Mapping[str, UserFunction]
    probe: Probe

    @property
    def keys(self) -> Settings:
        return {**self.native.origin.keys, **self.functions}

    def describe(self, settings: Settings) -> ScenarioInfo:
        native_keys = dict.fromkeys(self.native.origin.keys) | remove_functions(settings)
        changes = {
            key: value
            for key, value in native_keys.items()
            if value != self.native.origin.keys.get(key)
        }
        return apply_functions(self.native.with_settings(changes), settings, self.probe)

    def get_pickle_recipe(self) -> tuple[Any, ...]:
        values = {key: function.value for key, function in self.functions.items()}
        return apply_functions, (self.native, values, self.probe)


def remove_functions(settings: Settings) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in FUNCTION_KEYS}


def get_native_info(scenario_info: ScenarioInfo) -> ScenarioInfo:
    origin = scenario_info.origin
    return origin.native if isinstance(origin, Mdp) else scenario_info


def apply_functions(native: ScenarioInfo, settings: Settings, probe: Probe) -> ScenarioInfo:
    """Return the description of `native` with those of `FUNCTION_KEYS` that `settings` has.

    Args:
        native: The scenario's description.
        settings: Other keys are ignored.
        probe: Finds the shape of an observation function that has no attribute `space`.

    Raises:
        InputError: A function cannot be imported, or fails in the probe.
    """
    functions = {
        key: _load_function(key, settings[key])
        for key in FUNCTION_KEYS
        if settings.get(key) is not None
    }
    if not functions:
        return native
    texts = {key: format_value(function.value) for key, function in functions.items()}
    fields: dict[str, Any] = {}
    if "reward_function" in functions:
        fields["kpis"] = (*native.kpis, SCENARIO_REWARD)
        fields["metrics"] = (*native.metrics, SCENARIO_REWARD)
    if function := functions.get("observation_function"):
        space = function.get_space(native)
        if space is None:
            space = _infer_observation_space(function, native, probe)
        fields["observations"] = describe_space(space, function.key)
    if (function := functions.get("action_function")) and (
        space := function.get_space(native)
    ) is not None:
        fields |= {"actions": describe_space(space, function.key), "masked": False}
    function_settings = {
        key: Setting(text, "", "", FUNCTION_KEYS[key], Source.OVERRIDE)
        for key, text in texts.items()
    }
    return dataclasses.replace(
        native,
        settings={**native.settings, **function_settings},
        overrides={**native.overrides, **texts},
        origin=Mdp(native, functions, probe),
        **fields,
    )


def add_initial_action(
    info: dict[str, Any], native: ScenarioInfo, batch_shape: tuple[int, ...]
) -> dict[str, Any]:
    """Return `info` with a zero `action` after a reset, so that a function can always read it."""
    if "action" in info:
        return info
    space = native.actions.space
    zeros = np.zeros((*batch_shape, *native.actions.tensor_shape), space.dtype)
    unflatten = create_unflattener(space)
    return info | {"action": unflatten(zeros) if unflatten else zeros[()]}


def _load_function(key: str, value: Any) -> UserFunction:
    if isinstance(value, UserFunction):
        return value
    function = value
    if isinstance(value, str) and ":" in value:
        function = import_attribute(key, value)[1]
    if not callable(function):
        raise InputError(f"{key}={format_value(value)}: expected FILE.py:NAME of a function")
    return UserFunction(key, value, function)


def _infer_observation_space(function: UserFunction, native: ScenarioInfo, probe: Probe) -> Space:
    observation, info, batch_shape = probe(native)
    sample = function(observation, add_initial_action(info, native, batch_shape))
    limit = np.finfo(np.float32).max

    def create_box(values: Any) -> spaces.Box:
        with contextlib.suppress(TypeError, ValueError):
            shape = np.asarray(values, np.float32).shape
            if len(shape) > len(batch_shape) and shape[: len(batch_shape)] == batch_shape:
                return spaces.Box(-limit, limit, shape[len(batch_shape) :])
        rows = f" with a row for each of the {batch_shape[0]} replicas" if batch_shape else ""
        raise InputError(f"{function.key}: must return an array of features{rows}")

    if isinstance(sample, Mapping):
        return spaces.Dict({key: create_box(part) for key, part in sample.items()}, sort_keys=False)
    return create_box(sample)
