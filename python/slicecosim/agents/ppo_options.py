"""The settings of `ppo` and `ppo-lagrangian`."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from slicecosim.options import CommaSeparated, Fraction, Options


class PpoOptions(Options):
    SEARCH: ClassVar = {
        "learning_rate": (1e-4, 1e-2),
        "gamma": [0.3, 0.6, 0.8, 0.9, 0.98],
        "rollout": [512, 1024, 2048, 4096],
        "initial_std": (0.1, 1.0),
    }

    train_steps: int = Field(100_000, ge=1, le=10**10)
    """Number of training steps, summed over the replicas"""
    replicas: int = Field(16, ge=1, le=4096)
    """Number of environments that step together in training"""
    gamma: Fraction = 0.9
    """Discount factor"""
    gae_lambda: Fraction = 0.8
    """Decay of the generalized advantage estimate"""
    hidden: Annotated[tuple[Annotated[int, Field(ge=1, le=4096)], ...], CommaSeparated] = Field(
        (64, 64), min_length=1, max_length=16
    )
    """Number of units in each hidden layer of the policy and of the value function"""
    rollout: int = Field(1024, ge=2, le=10**7)
    """Transitions between two updates; at least 16 steps of every replica and row"""
    minibatches: int = Field(4, ge=1, le=1024)
    """Number of minibatches in an epoch"""
    epochs: int = Field(8, ge=1, le=100)
    """Number of passes over a rollout"""
    learning_rate: float = Field(2e-3, ge=1e-8, le=1)
    """Initial learning rate, which decays linearly to zero"""
    entropy: float = Field(0, ge=0, le=10)
    """Weight of the entropy bonus"""
    initial_std: float = Field(0.5, gt=0, le=10)
    """Initial standard deviation of a continuous action, in units of its scale"""
    reward_transform: Literal["none", "symlog"] = "none"
    """Reward transform; symlog is sign(r) log(1 + |r|), for rewards over orders of magnitude"""
    cooperation: Fraction = 0.5
    """Weight of the mean over all cells in the reward of one cell, with shared parameters"""
    memory: Fraction = 0
    """Above 0, adds moving averages of the features and actions, in which a step has this weight"""
    info_features: Annotated[tuple[str, ...], CommaSeparated] = ()
    """Keys of info that are further features; each has a value for the network or for each cell"""


class LagrangianOptions(PpoOptions):
    multiplier_rate: float = Field(0.2, gt=0, le=10)
    """Largest change of a Lagrange multiplier's logarithm after a rollout"""
    max_multiplier: float = Field(10, gt=0, le=10**6)
    """Limit on a multiplier, in standard deviations of the reward; an infeasible SLA reaches it"""
