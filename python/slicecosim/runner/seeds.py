"""The training, tuning and evaluation seeds of a run."""

import numpy as np

from slicecosim.envs.seeds import draw_seeds


class RunSeeds:
    """Each purpose has an independent child of the root `SeedSequence`."""

    def __init__(self, root: int) -> None:
        children = np.random.SeedSequence(root).spawn(4)
        self._training, self._tuning, self._evaluation, agent_sequence = children
        self.agent = draw_seeds(agent_sequence, 1)[0]

    def get_training_seed(self, env_index: int) -> int:
        """Return the first replica's seed in the vector environment with this index."""
        return draw_seeds(self._training, env_index + 1)[env_index]

    def get_tuning_seeds(self, episode_count: int) -> list[int]:
        return draw_seeds(self._tuning, episode_count)

    def get_evaluation_seeds(self, episode_count: int) -> list[int]:
        return draw_seeds(self._evaluation, episode_count)
