"""One replica as a Gymnasium environment."""

import copy
from typing import Any

import gymnasium

from slicecosim.envs.rendering import RENDER_MODES, render_info
from slicecosim.envs.seeds import EpisodeSeeds, validate_seed
from slicecosim.envs.spaces import create_action_validator, create_unflattener, get_action_masks
from slicecosim.envs.state import EnvState, count_state_copies
from slicecosim.errors import InputError, StateError
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.simulation import Simulation, State
from slicecosim.simulator.tensors import Array


class SliceEnv(gymnasium.Env[Any, Any]):
    """`info` has the KPIs and measurements, `time`, `action`, `action_mask` and `summary`."""

    metadata: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        scenario_info: ScenarioInfo,
        seed: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode={render_mode}: must be one of {', '.join(RENDER_MODES)}")
        self._arguments = scenario_info, seed, render_mode
        self._native_info = scenario_info
        self._latest_info: dict[str, Any] = {}
        self.render_mode = render_mode
        self.description = scenario_info
        self.observation_space = scenario_info.observation_space
        self.action_space = scenario_info.action_space
        self._validate_action = create_action_validator(self.action_space, ())
        self._unflatten_observation = create_unflattener(self.observation_space)
        self._unflatten_action = create_unflattener(self.action_space)
        self._action_dtype = self.action_space.dtype
        self._kpi_names = scenario_info.kpi_names
        self._seeds = EpisodeSeeds(seed)
        self._simulation = Simulation(scenario_info)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has the same settings, and no episode yet."""
        return type(self), self._arguments, {"spec": self.spec}

    @property
    def pid(self) -> int | None:
        """The id of the simulator's supervisor process; None before the first reset."""
        return self._simulation.pid

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode. `options` overrides the scenario's keys for this episode alone."""
        variant = self._simulation.describe_options(options)
        episode_seed = self._seeds.draw_seed(seed)
        super().reset(seed=None if seed is None else episode_seed)
        self._simulation.send_reset([episode_seed], variant)
        state = self._simulation.receive_state()
        return self._get_observation(state), self._create_info(state)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._simulation.send_actions(self._validate_action(action))
        state = self._simulation.receive_state()
        info = self._create_info(state)
        reward = state.rewards.item()
        return self._get_observation(state), reward, state.terminated, state.truncated, info

    def clone_state(self) -> EnvState:
        """Return a copy of the whole simulator, for `restore_state` of any such environment.

        Raises:
            StateError: No episode is running, or too many states exist.
        """
        episodes, seeds = (self._simulation.clone_episode(),), (copy.copy(self._seeds),)
        return EnvState(self._native_info, episodes, seeds)

    def restore_state(self, state: EnvState, seed: int | None = None) -> tuple[Any, dict[str, Any]]:
        """Continue from `state`, and return the observation and `info` of that time.

        Args:
            state: A result of `clone_state`, which can be restored any number of times.
            seed: Redraws the future. By default the same actions give the same steps.

        Raises:
            InputError: `state` is of another scenario or has other spaces.
        """
        count_state_copies(state, self._native_info, 1)
        seed = None if seed is None else validate_seed(seed)
        self._simulation.send_restore(state.episodes[0], seed)
        self._seeds = copy.copy(state.seeds[0])
        result = self._simulation.receive_state()
        return self._get_observation(result), self._create_info(result)

    def action_masks(self) -> Array:
        """Return the currently allowed choices, as sb3-contrib expects them."""
        return get_action_masks(self._latest_info, self.action_space, ())

    def render(self) -> Any:
        if not self._latest_info:
            raise StateError("cannot render: no episode has started; call reset()")
        return render_info(self._latest_info, self.render_mode)

    def close(self) -> None:
        self._simulation.close()

    def _get_observation(self, state: State) -> Any:
        unflatten = self._unflatten_observation
        return unflatten(state.observations[0]) if unflatten else state.observations[0]

    def _create_info(self, state: State) -> dict[str, Any]:
        info: dict[str, Any] = dict(zip(self._kpi_names, state.kpis.tolist()[0], strict=False))
        info["time"] = state.time
        if state.actions is not None and self._unflatten_action:
            info["action"] = self._unflatten_action(state.actions[0])
        elif state.actions is not None:
            info["action"] = state.actions.astype(self._action_dtype)[0]
        if state.masks is not None:
            info["action_mask"] = state.masks[0]
        for name, rows in state.arrays.items():
            info[name] = rows[0]
        if state.summaries is not None:
            info["summary"] = state.summaries[0]
        self._latest_info = info
        return info
