"""The DQN's settings."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from slicecosim.agents.value_options import ValueLearningOptions
from slicecosim.options import CommaSeparated


class DqnOptions(ValueLearningOptions):
    SEARCH: ClassVar = {
        "learning_rate": (1e-4, 1e-2),
        "gamma": [0.3, 0.6, 0.9, 0.97, 0.99],
        "n_step": (1, 5),
        "batch": [64, 128, 256, 512],
        "hidden": ["32,32", "64,64", "128,128"],
        "target_every": (10, 1000),
    }

    hidden: Annotated[tuple[Annotated[int, Field(ge=1, le=4096)], ...], CommaSeparated] = Field(
        (64, 64), min_length=1, max_length=16
    )
    """Number of units in each hidden layer"""
    activation: Literal["relu", "sigmoid", "tanh"] = "relu"
    """Activation function of the hidden layers"""
    output: Literal["linear", "relu"] = "linear"
    """Activation function of the output layer"""
    double: bool = True
    """Double DQN: the online network selects the next action and the target network evaluates it"""
    dueling: bool = True
    """Dueling DQN: separate outputs for the state value and the action advantages"""
    n_step: int = Field(3, ge=1, le=100)
    """Number of rewards in a return before bootstrapping from the target network"""
    reward_transform: Literal["none", "symlog"] = "none"
    """Reward transform; symlog is sign(r) log(1 + |r|), for rewards over orders of magnitude"""
    normalize_rewards: bool = True
    """Standardize rewards by their mean and standard deviation before the first update"""
    replay: int = Field(200_000, ge=1, le=10**8)
    """Capacity of the replay buffer, in transitions"""
    initial_steps: int = Field(10_000, ge=1, le=10**8)
    """Number of transitions collected before the first update"""
    batch: int = Field(256, ge=1, le=65_536)
    """Minibatch size of an update, in transitions"""
    update_every: int = Field(1, ge=1, le=10_000)
    """Number of vector environment steps between two updates"""
    target_every: int = Field(100, ge=1, le=10**7)
    """Number of updates between two copies of the online network to the target network"""
    optimizer: Literal["adam", "sgd"] = "adam"
    """Optimizer: Adam or stochastic gradient descent"""
    learning_rate: float = Field(1e-3, ge=1e-8, le=1)
    """Initial learning rate of the optimizer"""
    anneal: bool = True
    """Decay the learning rate linearly to zero over train_steps"""
    snapshot_seconds: float = Field(60, ge=0, le=10**6)
    """Wall-clock seconds between the snapshots from which an interrupted training resumes"""

    def compute_replay_sizes(self, row_count: int) -> tuple[int, int]:
        """Return `replay` and `initial_steps`, capped for `row_count` transitions per step."""
        capacity = min(self.replay, self.count_vector_steps() * row_count)
        return capacity, min(self.initial_steps, max(1, capacity // 2))
