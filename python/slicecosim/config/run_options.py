"""The keys of a run that belong neither to the scenario nor to a registered agent."""

from typing import Annotated, Literal

from pydantic import Field

from slicecosim.options import CommaSeparated, Options


class RunOptions(Options):
    agent: Annotated[tuple[str, ...], CommaSeparated] = Field(min_length=1)
    """List of names, FILE.py:NAME, MODULE:NAME or sb3:ALGORITHM; NAME=AGENT renames an agent"""
    versus: str | None = None
    """Agent that the others are compared with; by default the strongest baseline"""
    primary_metric: str | None = None
    """Metric that ranks the agents, is tuned and heads the report; by default the scenario's"""
    primary_direction: Literal["minimize", "maximize"] | None = None
    """Whether to minimize or maximize the primary metric; by default as the scenario declares"""
    seed: int = Field(1, ge=0, le=2**63 - 1)
    """Root of the training, tuning and evaluation seeds"""
    evaluation_seed: int | None = Field(None, ge=0, le=2**63 - 1)
    """Root of the evaluation seeds, to keep them fixed across training seeds; by default seed"""
    step_budget: int | None = Field(None, ge=1, le=10**10)
    """Steps that each agent may simulate in training and tuning; built-in agents use them all"""
    episodes: int = Field(8, ge=1, le=4096)
    """Number of evaluation episodes, which are the same for every agent"""
    train_fidelity: str = "flow"
    """Fidelity at which agents are trained"""
    checkpoint: str | None = None
    """Run directory whose trained agents are loaded instead of training them"""
    transitions: bool = False
    """Also write every evaluation step's observations, for offline learning"""
    tensorboard: bool = False
    """Also write TensorBoard logs during training"""
    out: str | None = None
    """Output directory; by default a new one under runs/"""

    @property
    def evaluation_root(self) -> int:
        return self.seed if self.evaluation_seed is None else self.evaluation_seed


class Sb3Options(Options):
    train_steps: int = Field(100_000, ge=1, le=10**10)
    """Number of training steps, summed over the replicas"""
    replicas: int = Field(8, ge=1, le=4096)
    """Number of environments that step together in training"""
