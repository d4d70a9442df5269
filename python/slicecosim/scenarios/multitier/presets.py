"""The defaults of the run and its agents, for each preset of `multitier`."""

from slicecosim.settings import Settings

# The paper decays epsilon over 1,000 episodes of unstated length; this assumes 50 steps.
_PAPER_TRAINING = {
    "train_steps": 50_000,
    "replicas": 1,
    "gamma": 0.1,
    "masks": False,
    "epsilon_end": 0,
    "exploration": 1,
}
_PAPER_DQN = _PAPER_TRAINING | {
    "hidden": (15, 25),
    "activation": "sigmoid",
    "output": "relu",
    "double": False,
    "dueling": False,
    "n_step": 1,
    "normalize_rewards": False,
    "replay": 10,
    "batch": 5,
    "target_every": 100,
    "optimizer": "sgd",
    "learning_rate": 0.01,
    "anneal": False,
}
_PPO = {"gamma": 0.98, "gae_lambda": 0.9, "train_steps": 100_000}
COMMON_DEFAULTS: Settings = {
    "agent": ("dqn", "qlearning", "random", "fifo", "greedy", "trunk"),
    "ppo": _PPO,
    "ppo-lagrangian": _PPO,
    "lookahead": {"interval": 50, "tail": 80},
}
PRESETS: dict[str, Settings] = {
    "overbooked": {
        "agent": ("dqn", "measured", "greedy", "fifo"),
        "dqn": {"gamma": 0.98, "train_steps": 100_000, "n_step": 5},
    },
    "default": {"dqn": {"gamma": 0.9, "train_steps": 250_000}, "qlearning": {"gamma": 0.9}},
    "congested": {"dqn": {"gamma": 0.99, "train_steps": 1_000_000}, "qlearning": {"gamma": 0.99}},
    "paper": {
        "episodes": 2,
        "dqn": _PAPER_DQN,
        "qlearning": _PAPER_TRAINING | {"learning_rate": 0.1},
    },
}
