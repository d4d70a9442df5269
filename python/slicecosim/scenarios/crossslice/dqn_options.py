"""The settings of the tenants' DQN, and their defaults."""

from slicecosim.agents.dqn.options import DqnOptions
from slicecosim.settings import Settings


class TenantDqnOptions(DqnOptions):
    shared: bool = True
    """Share one network among all tenants and cells; false gives each tenant a joint-action one"""


# Table 3 of Ferrús et al. (2020).
PAPER_DQN: Settings = {
    "shared": False,
    "hidden": (100, 100),
    "initial_steps": 5000,
    "train_steps": 1_000_000,
    "replicas": 1,
    "replay": 10**7,
    "batch": 256,
    "learning_rate": 1e-4,
    "anneal": False,
    "target_every": 1,
    "gamma": 0.9,
    "epsilon_end": 0.1,
    "exploration": 0,
    "double": False,
    "dueling": False,
    "n_step": 1,
    "normalize_rewards": False,
}


def create_shared_dqn_defaults(rows_per_replica: int) -> Settings:
    """Return the defaults for `shared=true`.

    Args:
        rows_per_replica: Tenants times cells. Each gives a transition, so fewer replicas suffice.
    """
    replicas = max(2, 320 // rows_per_replica)
    return {
        "replicas": replicas,
        "train_steps": 8600 * replicas,
        "gamma": 0.3,
        "n_step": 1,
        "hidden": (128, 128),
        "replay": 1_000_000,
        "learning_rate": 2e-3,
        "epsilon_end": 0.05,
    }
