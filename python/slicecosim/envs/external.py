"""Scenarios that a Gymnasium vector environment simulates instead of C++."""

import contextlib
import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from pydantic import Field

from slicecosim.envs.external_adapter import ExternalEnv, ExternalVectorEnv
from slicecosim.envs.mdp import Mdp
from slicecosim.envs.mdp_envs import MdpVectorEnv, probe_vector_env
from slicecosim.envs.spaces import Space, describe_space, get_choice_counts, is_supported_space
from slicecosim.envs.vector import SliceVectorEnv
from slicecosim.envs.vector_base import ScenarioVectorEnv
from slicecosim.errors import InputError, reject_unknown_keys, wrap_user_errors
from slicecosim.options import Options
from slicecosim.settings import Settings, Source, flatten_settings, format_value
from slicecosim.simulator.scenario_info import Quantity, ScenarioInfo

if TYPE_CHECKING:
    from slicecosim.specs import ScenarioSpec

PROBE_SEED = 1
"""Of the reset with which `describe_vector_env` looks for an action mask."""

_REWARD = Quantity("reward", "per step", "The agent's reward", lower_is_better=False)
_METRICS = (
    Quantity("return", "per episode", "Sum of the episode's rewards", lower_is_better=False),
    _REWARD,
    Quantity("episode_length", "steps", "Number of steps in the episode", low=0),
)


class _LimitOptions(Options):
    steps: int | None = Field(None, ge=1, le=10**9)
    """Number of steps after which an episode is truncated; by default the environment's limit"""


@dataclasses.dataclass(frozen=True)
class _ExternalOrigin:
    spec: ScenarioSpec
    keys: Settings
    options: Options | None
    step_limit: int | None
    resets_in_next_step: bool = False

    def describe(self, settings: Settings) -> ScenarioInfo:
        return describe_vector_env(self.spec, settings)

    def get_pickle_recipe(self) -> tuple[Any, ...]:
        return describe_vector_env, (self.spec, self.keys)

    def create_env(self, num_envs: int) -> ExternalEnv:
        assert self.spec.create_vector_env is not None
        with wrap_user_errors(label := f"scenario={self.spec.name}: create_vector_env"):
            env: object = self.spec.create_vector_env(num_envs, self.options)
        if not isinstance(env, VectorEnv):
            raise InputError(f"{label}: returned {type(env).__name__}, not a Gymnasium VectorEnv")
        if env.num_envs != num_envs:
            env.close()
            raise InputError(f"{label}: returned {env.num_envs} replicas for num_envs={num_envs}")
        return env


def create_vector_env(
    scenario_info: ScenarioInfo, num_envs: int, seed: int | None = None
) -> ScenarioVectorEnv:
    """Return replicas of a C++ or an external scenario.

    Args:
        scenario_info: From `describe_scenario` or `describe_vector_env`.
        num_envs: The number of replicas.
        seed: Of the first replica's first episode, unless `reset` gets one.

    Raises:
        InputError: `num_envs` or `seed` is out of range.
    """
    if isinstance(origin := scenario_info.origin, Mdp):
        return MdpVectorEnv(scenario_info, create_vector_env(origin.native, num_envs, seed))
    if not isinstance(origin, _ExternalOrigin):
        return SliceVectorEnv(scenario_info, num_envs, seed)
    return ExternalVectorEnv(
        scenario_info,
        num_envs,
        seed,
        origin.create_env,
        origin.step_limit,
        origin.resets_in_next_step,
    )


def probe_scenario(scenario_info: ScenarioInfo) -> tuple[Any, dict[str, Any], tuple[int, ...]]:
    """The `Probe` of a run, whose scenario may be external."""
    return probe_vector_env(scenario_info, create_vector_env)


def describe_vector_env(
    spec: ScenarioSpec, overrides: Settings, other_keys: Iterable[str] = ()
) -> ScenarioInfo:
    """Describe a scenario that has `spec.create_vector_env`, by resetting one replica.

    Args:
        spec: The registered scenario.
        overrides: Values for `steps` and for the fields of `spec.options`.
        other_keys: Further candidates for the suggestion after an unknown key.

    Raises:
        InputError: A key is unknown or missing, a value is invalid, the environment raises an
            exception, or a space is not supported.
    """
    keys = {key: value for key, value in flatten_settings(overrides).items() if value is not None}
    fields = spec.options.model_fields if spec.options else {}
    reject_unknown_keys(keys, [*fields, "steps", *other_keys])
    for name, field in fields.items():
        if field.is_required() and name not in keys:
            raise InputError(f"scenario={spec.name}: needs {name}= ({field.description})")
    options = spec.options.read(keys) if spec.options else None
    limit_options = options if options and "steps" in fields else _LimitOptions.read(keys)
    settings = (options.describe_settings() if options else {}) | limit_options.describe_settings()
    origin = _ExternalOrigin(spec, keys, options, settings["steps"].value)
    with contextlib.closing(origin.create_env(1)) as env:
        mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        if not is_supported_space(action_space := env.single_action_space):
            raise InputError(
                f"scenario={spec.name}: the action space {action_space} must be a Box, a Discrete "
                "or a 1-D MultiDiscrete that starts at 0, or a Dict of those"
            )
        with wrap_user_errors(f"scenario={spec.name}"):
            observation_space = _convert_observation_space(env.single_observation_space)
            _, info = env.reset(seed=PROBE_SEED)
        default_limit = env.spec.max_episode_steps if env.spec else None
    return ScenarioInfo(
        scenario=spec.name,
        settings={
            key: dataclasses.replace(setting, source=Source.OVERRIDE) if key in keys else setting
            for key, setting in settings.items()
        },
        overrides={key: format_value(value) for key, value in keys.items()},
        observations=describe_space(observation_space, spec.name),
        actions=describe_space(action_space, spec.name),
        kpis=(_REWARD,),
        metrics=_METRICS,
        steps=origin.step_limit or default_limit or 0,
        masked="action_mask" in info and bool(get_choice_counts(action_space).any()),
        origin=dataclasses.replace(origin, resets_in_next_step=mode == AutoresetMode.NEXT_STEP),
    )


def _convert_observation_space(space: Space) -> Space:
    """Agents expect what the simulator sends: float32 Boxes, in at most one level of Dict."""
    if not is_supported_space(space):
        space = spaces.flatten_space(space)
    if isinstance(space, spaces.Dict) and is_supported_space(space):
        parts = {key: _convert_observation_space(part) for key, part in space.items()}
        return spaces.Dict(parts, sort_keys=False)
    if isinstance(space, spaces.Box):
        with np.errstate(over="ignore"):
            return spaces.Box(space.low.astype(np.float32), space.high.astype(np.float32))
    if not is_supported_space(space):
        raise TypeError(f"the observation space {space} has no fixed size")
    return space
