"""One episode of an agent on each of several seeds."""

import copy
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from slicecosim.agents import Agent
from slicecosim.agents.composite import CompositeAgent
from slicecosim.agents.function_agent import MAX_CONCURRENT_EPISODES, FunctionAgent
from slicecosim.agents.lookahead import LookaheadAgent
from slicecosim.envs.external import create_vector_env
from slicecosim.envs.mdp import get_native_info
from slicecosim.envs.spaces import flatten_rows
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.tensors import Array

type Summary = dict[str, Any]


class Step(NamedTuple):
    """Each array has a row for each episode of a batch, and shares no memory with `info`.

    Dict observations and actions are flattened.
    """

    number: Any
    """1 for the first step of the batch's episodes."""
    episodes: Array
    """The index of each row's episode."""
    running: Array
    """False once the episode has ended; the other fields of such a row are undefined."""
    time: Array
    requested_actions: Array
    """As the agent returned them."""
    masks: Array | None
    """The action masks that the agent received."""
    actions: Array
    """As applied, in the agent's action space."""
    scenario_actions: Array
    """The same, unless an `action_function` converted them."""
    kpis: Array
    observations: Array
    rewards: Array
    next_observations: Array
    terminated: Array
    truncated: Array


def roll_out(
    scenario_info: ScenarioInfo, agent: Agent, seeds: Sequence[int], on_step: Callable[[Step], None]
) -> list[Summary]:
    """Run one episode for each of `seeds`, call `on_step` after each step, and return summaries."""
    return [
        summary
        for episodes in start_batches(agent, len(seeds))
        for summary in _roll_out_batch(scenario_info, agent, seeds, episodes, on_step)
    ]


def start_batches(agent: Agent, episode_count: int) -> Iterator[range]:
    """Yield the episode indices of each batch, once the agent is ready to act on that batch."""
    members = agent.members.values() if isinstance(agent, CompositeAgent) else []
    has_function = any(
        isinstance(member, FunctionAgent) for member in [agent, *(role.agent for role in members)]
    )
    batch_size = MAX_CONCURRENT_EPISODES if has_function else episode_count
    for start in range(0, episode_count, batch_size):
        episodes = range(start, min(start + batch_size, episode_count))
        if isinstance(agent, FunctionAgent | CompositeAgent):
            agent.start_episodes(episodes)
        if hasattr(agent, "on_episode_start"):
            agent.on_episode_start(np.ones(len(episodes), bool))
        yield episodes


def _roll_out_batch(
    scenario_info: ScenarioInfo,
    agent: Agent,
    seeds: Sequence[int],
    episodes: range,
    on_step: Callable[[Step], None],
) -> list[Summary]:
    summaries: list[Any] = [None] * len(episodes)
    indices, running = np.array(episodes), np.ones(len(episodes), bool)
    is_masked = scenario_info.masked
    flatten_observations = _create_flattener(scenario_info.observations.space, np.float32)
    flatten_actions = _create_flattener(scenario_info.actions.space, np.float64)
    flatten_native = _create_flattener(get_native_info(scenario_info).actions.space, np.float64)
    with ExitStack() as stack:
        envs = stack.enter_context(closing(create_vector_env(scenario_info, len(episodes))))
        if isinstance(agent, LookaheadAgent):
            agent.envs = envs
            agent.probe_envs = stack.enter_context(
                closing(create_vector_env(scenario_info, len(episodes)))
            )
        observations, info = envs.reset(seed=seeds[episodes.start : episodes.stop])
        flat_observations = flatten_observations(observations)
        for number in itertools.count(1):
            masks = info["action_mask"].copy() if is_masked else None
            requested_actions = agent.act(observations.copy(), info)
            observations, rewards, terminated, truncated, info = envs.step(requested_actions)
            next_flat_observations = flatten_observations(observations)
            on_step(
                Step(
                    number,
                    indices,
                    running,
                    info["time"].copy(),
                    np.array(flatten_actions(requested_actions)),
                    masks,
                    actions := flatten_actions(info["action"]).copy(),
                    flatten_native(info["scenario_action"]).copy()
                    if "scenario_action" in info
                    else actions,
                    envs.kpis.copy(),
                    flat_observations,
                    rewards,
                    next_flat_observations,
                    terminated,
                    truncated,
                )
            )
            flat_observations = next_flat_observations
            if "summary" in info:
                for row in np.flatnonzero(running & info["_summary"]):
                    summaries[row] = copy.deepcopy(info["summary"][row])
                running = running & ~info["_summary"]
                if not running.any():
                    break
    return summaries


def _create_flattener(space: spaces.Space[Any], dtype: Any) -> Callable[[Any], Any]:
    if isinstance(space, spaces.Dict):
        return lambda values: flatten_rows(space, values, dtype)
    return lambda values: values
