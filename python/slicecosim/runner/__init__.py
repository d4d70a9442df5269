"""Training and evaluation of the agents of a run."""
