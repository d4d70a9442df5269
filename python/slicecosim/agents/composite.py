"""An agent that delegates each role of a scenario to another agent."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from slicecosim.agents import user
from slicecosim.agents.function_agent import FunctionAgent
from slicecosim.agents.protocol import Agent, Array, Info, Task


class RoleAgent(NamedTuple):
    """The agent in one role, and the task that it was created for."""

    agent: Agent
    task: Task
    name: str
    is_built_in: bool


class CompositeAgent:
    """Each member receives its part of the observation, reshaped to its task's space.

    Args:
        task: The task whose observations and actions concatenate those of the roles.
        members: By role, in the order of concatenation.
    """

    def __init__(self, task: Task, members: Mapping[str, RoleAgent]) -> None:
        self.members = members
        self._split_indices = np.cumsum(task.constants["observation_sizes"][:-1]).astype(int)
        self._action_sizes = task.constants["action_sizes"].astype(int)

    def start_episodes(self, episodes: range) -> None:
        for agent, _, name, _ in self.members.values():
            if isinstance(agent, FunctionAgent):
                with user.wrap_agent_errors(name):
                    agent.start_episodes(episodes)

    def on_episode_start(self, rows: Array) -> None:
        for agent, _, name, is_built_in in self.members.values():
            if hasattr(agent, "on_episode_start"):
                with user.wrap_agent_errors(name, is_built_in):
                    agent.on_episode_start(rows.copy())

    def act(self, observations: Array, info: Info) -> Array:
        row_count, actions = len(observations), []
        parts = zip(
            self.members.items(),
            np.split(observations, self._split_indices, axis=1),
            self._action_sizes,
            strict=True,
        )
        for (role, (agent, task, name, is_built_in)), part, action_size in parts:
            if not np.any(info.get(f"due.{role}", True)):
                actions.append(np.zeros((row_count, action_size), np.int64))
                continue
            role_info = {key: value for key, value in info.items() if key != "action_mask"}
            if action_count := getattr(task.action_space, "n", 0):
                role_info["action_mask"] = info["action_mask"][:, :action_count]
            if not is_built_in:  # in-place edits must not reach the other roles
                role_info = {key: value.copy() for key, value in role_info.items()}
            role_observations = part.reshape(row_count, *(task.observation_space.shape or ()))
            with user.wrap_agent_errors(name, is_built_in):
                role_actions = agent.act(role_observations.copy(), role_info)
                actions.append(np.reshape(role_actions, (row_count, -1)))
        return np.hstack(actions)
