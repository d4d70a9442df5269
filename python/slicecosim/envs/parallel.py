"""A scenario's tenants or cells as the agents of a PettingZoo environment."""

from typing import Any

from pettingzoo import ParallelEnv

from slicecosim.envs.agent_views import create_agent_view
from slicecosim.envs.single import SliceEnv
from slicecosim.envs.state import EnvState
from slicecosim.errors import ActionError

type ByAgent = dict[str, Any]


class SliceParallelEnv(ParallelEnv[str, Any, Any]):  # type: ignore[misc]
    """Each agent has one row of the observation, of the action and of the rewards."""

    def __init__(self, env: SliceEnv) -> None:
        self._env = env
        self._view = create_agent_view(env.description)
        self.possible_agents = self._view.names
        self.agents: list[str] = []
        self.metadata = env.metadata | {"name": f"slicecosim_{env.description.scenario}_v0"}
        self.render_mode = env.render_mode
        self.state_space = env.observation_space
        self.observation_spaces = self._key_by_agent(self._view.observation_spaces)
        self.action_spaces = self._key_by_agent(self._view.action_spaces)
        self._state: Any = None
        self._info: dict[str, Any] = {}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        # PettingZoo's checker passes the key `options`, and expects no error.
        settings = {key: value for key, value in (options or {}).items() if key != "options"}
        return self._start_episode(*self._env.reset(seed=seed, options=settings))

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if missing := [agent for agent in self.agents if agent not in actions]:
            raise ActionError(f"{missing[0]} needs an action in {self.action_spaces[missing[0]]}")
        joint_action = (
            self._view.join_actions([actions[agent] for agent in self.agents], self._info)
            if self.agents
            else self._env.action_space.sample()  # the step raises StateError
        )
        self._state, _, terminated, truncated, self._info = self._env.step(joint_action)
        self.agents = [] if terminated or truncated else self.agents
        return (
            self._key_by_agent(self._view.split_observation(self._state)),
            self._key_by_agent(self._view.select_rewards(self._info)),
            dict.fromkeys(self.possible_agents, terminated),
            dict.fromkeys(self.possible_agents, truncated),
            self._key_by_agent(self._view.split_info(self._info)),
        )

    def clone_state(self) -> EnvState:
        return self._env.clone_state()

    def restore_state(self, state: EnvState, seed: int | None = None) -> tuple[ByAgent, ByAgent]:
        return self._start_episode(*self._env.restore_state(state, seed))

    def state(self) -> Any:
        return self._state

    def render(self) -> Any:
        return self._env.render()

    def close(self) -> None:
        self._env.close()

    def _start_episode(self, observation: Any, info: dict[str, Any]) -> tuple[ByAgent, ByAgent]:
        self._state, self._info = observation, info
        self.agents = list(self.possible_agents)
        return (
            self._key_by_agent(self._view.split_observation(observation)),
            self._key_by_agent(self._view.split_info(info)),
        )

    def _key_by_agent(self, values: Any) -> ByAgent:
        return dict(zip(self.possible_agents, values, strict=True))
