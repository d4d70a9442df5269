"""The interfaces between an agent and the runner."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import gymnasium
from numpy.typing import NDArray

type Array = NDArray[Any]
type Info = Mapping[str, Any]


@dataclass(frozen=True)
class Task:
    """The argument of an agent's constructor."""

    observation_space: gymnasium.Space[Any]
    """The observation space of one replica."""
    action_space: gymnasium.Space[Any]
    """The action space of one replica."""
    settings: Mapping[str, Any]
    """Every key of the run, with its value."""
    seed: int
    """The seed for the agent's random number generators."""
    constants: Mapping[str, Array]
    """Arrays that the scenario publishes, such as the meaning of each discrete action."""
    options: Any = None
    """The validated settings of a registered agent: an instance of its `options` model."""
    feature_names: tuple[str, ...] = ()
    """Along the last axis of the observation; empty if the scenario does not name them."""
    action_names: tuple[str, ...] = ()
    """The discrete choices, or the elements along the last axis of a continuous action."""
    slice_names: tuple[str, ...] = ()
    """The suffixes of the per-slice KPIs in `info`, in slice order."""
    class_names: tuple[str, ...] = ()
    """The classes of the requests that a classifier steers, in label order."""


class Agent(Protocol):
    """A policy that acts on a batch, with one row for each replica.

    If it has `on_episode_start(rows)`, that is called before the first `act` of an episode, with a
    boolean for each row: whether its episode starts.
    """

    def act(self, observations: Array, info: Info) -> Array:
        """Select the next actions.

        Args:
            observations: A row for each replica; for a `Dict` space, a dict of such arrays.
            info: The vector environment's `info`, with a column for each KPI.

        Returns:
            An action for each row; for a `Dict` space, a dict of such arrays.
        """


class Envs(Protocol):
    """A Gymnasium vector environment, whose `step` can call `meanwhile` while it simulates."""

    num_envs: int

    def reset(self) -> tuple[Array, dict[str, Any]]: ...

    def step(
        self, actions: Array, meanwhile: Callable[[], object] | None = None
    ) -> tuple[Array, Array, Array, Array, dict[str, Any]]: ...


class Training(Protocol):
    """The argument of `learn`. It simulates at `train_fidelity`, never on evaluation seeds."""

    folder: Path
    """The directory for snapshots. It survives an interruption, and is removed after training."""

    def validated(self, score: float) -> None:
        """Record a supervised learner's validation score, once per epoch.

        Args:
            score: Higher is better. `tune` prunes trials by it.
        """

    def log(self, values: Mapping[str, float]) -> None:
        """Record the learner's metrics at the current training step.

        Args:
            values: By name, such as `{"loss": 0.1}`.
        """

    def envs(self, replicas: int, steps: int | None = None) -> Envs:
        """Create a vector environment on the training seeds. Its KPIs are the learning curve.

        Args:
            replicas: The number of environments that step together.
            steps: The planned total over all replicas, for the progress bar.

        Returns:
            The environment, which is closed when `learn` returns.
        """

    def score(self, agent: Agent, candidates: int = 1, episodes: int = 8) -> Array:
        """Evaluate candidate policies, all on the same tuning episodes.

        The objective is the reward, `return` where an agent can end its episode, or the
        `primary_metric` if one is set. It is negated if lower is better.

        Args:
            agent: Acts on `candidates * episodes` rows; row `i` is candidate `i // episodes`.
            candidates: The number of candidates.
            episodes: The number of episodes for each candidate.

        Returns:
            Each candidate's mean objective; higher is better.
        """

    def get_state(self) -> dict[str, Array]:
        """Return the learning curve, step counts and training seed index, for a snapshot."""

    def set_state(self, state: Mapping[str, Array]) -> None:
        """Resume from `state`, a result of `get_state`. Call it before `envs`."""


class Learner(Agent, Protocol):
    """An agent that is trained before its evaluation."""

    def learn(self, training: Training) -> None:
        """Train the agent on the environments or the scores that `training` provides."""

    def save(self, directory: Path, /) -> None:
        """Write a checkpoint into the existing `directory`."""

    def load(self, directory: Path, /) -> None:
        """Restore the checkpoint that `save` wrote into `directory`."""
