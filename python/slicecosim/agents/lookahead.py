"""A reference that tries actions on copies of the simulator's state, and so knows the future."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from slicecosim.agents.protocol import Array, Info, Task, Training
from slicecosim.agents.tuned_rule import TunedRule
from slicecosim.options import Options


class LookaheadOptions(Options):
    candidates: int = Field(6, ge=2, le=1000)
    """Number of variants of the tuned rule that each decision tries, including the rule itself"""
    interval: int = Field(5, ge=1, le=100_000)
    """Number of steps for which the best variant acts"""
    tail: int = Field(3, ge=0, le=100_000)
    """Number of further steps under the tuned rule that count in a variant's return"""
    spread: float = Field(0.25, gt=0, le=1)
    """Standard deviation of a variant's parameters, as a fraction of their ranges"""


class LookaheadAgent:
    """A rollout policy over a tuned rule. Its gain is a lower bound on that of knowing the future.

    The evaluation sets `envs`, and `probe_envs` with the same settings and number of replicas.
    """

    rule_type: Any
    envs: Any
    probe_envs: Any

    def __init__(self, task: Task) -> None:
        self.options: LookaheadOptions = task.options
        self._seed = task.seed
        self._rule: TunedRule = self.rule_type(task)

    def on_episode_start(self, rows: Array) -> None:
        self._active = copy.copy(self._rule)
        self._active.on_episode_start(rows)
        self._rng = np.random.default_rng(self._seed)
        self._step = 0

    def act(self, observations: Array, info: Info) -> Any:
        if self._step % self.options.interval == 0:
            self._active.candidates = self._select_variants(len(observations))
        self._step += 1
        return self._active.act(observations, info)

    def learn(self, training: Training) -> None:
        self._rule.learn(training)

    def save(self, directory: Path) -> None:
        self._rule.save(directory)

    def load(self, directory: Path) -> None:
        self._rule.load(directory)

    def _select_variants(self, row_count: int) -> Array:
        tuned = self._rule.candidates
        shape = self.options.candidates, row_count, tuned.shape[1]
        variants = (tuned + self._rng.normal(0, self.options.spread, shape)).clip(0, 1)
        variants[0] = tuned
        state = self.envs.clone_state()
        returns = np.array([self._compute_returns(state, variant) for variant in variants])
        best: Array = variants[returns.argmax(axis=0), np.arange(row_count)]
        return best

    def _compute_returns(self, state: Any, variant: Array) -> Array:
        rule = copy.copy(self._active)
        rule.memory = dict(rule.memory)
        observations, info = self.probe_envs.restore_state(state)
        returns = np.zeros(len(variant))
        for step in range(self.options.interval + self.options.tail):
            rule.candidates = variant if step < self.options.interval else self._rule.candidates
            actions = rule.act(observations, info)
            observations, rewards, _, truncated, info = self.probe_envs.step(actions)
            returns += rewards
            if truncated.any():
                break
        return returns
