"""The settings that the value-based learners share."""

import math

from pydantic import Field

from slicecosim.options import Fraction, Options


class ValueLearningOptions(Options):
    train_steps: int = Field(500_000, ge=1, le=10**10)
    """Number of environment steps in training, summed over all replicas"""
    replicas: int = Field(64, ge=1, le=4096)
    """Number of environments that step together in training"""
    gamma: Fraction = 0.95
    """Discount factor of future rewards"""
    masks: bool = True
    """Select only the actions that the action mask allows"""
    epsilon_end: Fraction = 0.02
    """Final exploration rate of the epsilon-greedy policy"""
    exploration: Fraction = 0.3
    """Fraction of train_steps over which epsilon decays linearly from 1 to epsilon_end"""

    def count_vector_steps(self) -> int:
        """Return the number of steps of the vector environment in training."""
        return math.ceil(self.train_steps / self.replicas)

    def compute_epsilon(self, progress: float) -> float:
        """Return the exploration rate after the fraction `progress` of the training."""
        if progress >= self.exploration:
            return self.epsilon_end
        return 1 - (1 - self.epsilon_end) * progress / self.exploration
