"""Dict actions, which Stable-Baselines3 does not support, as one flat action."""

from typing import Any

import numpy as np
from gymnasium import spaces

from slicecosim.envs.spaces import Space, create_unflattener, get_choice_counts
from slicecosim.simulator.tensors import Array


class ActionConverter:
    """A Dict of discrete parts becomes a MultiDiscrete, and any other Dict a Box.

    In that Box a discrete element has a score from -1 to 1 for each choice; the highest wins.
    """

    def __init__(self, space: Space) -> None:
        self.sb3_space = space
        self._unflatten = create_unflattener(space)
        self._score_slices: list[tuple[slice, bool]] = []
        if not isinstance(space, spaces.Dict):
            return
        choice_counts = get_choice_counts(space)
        if choice_counts.all():
            self.sb3_space = spaces.MultiDiscrete(choice_counts)
            return
        boxes = [
            spaces.flatten_space(part)
            if isinstance(part, spaces.Box)
            else spaces.Box(-1, 1, (spaces.flatdim(part),))
            for part in space.values()
        ]
        self.sb3_space = spaces.flatten_space(spaces.Tuple(boxes))
        widths = np.maximum(choice_counts, 1)
        self._score_slices = [
            (slice(stop - width, stop), count > 0)
            for stop, width, count in zip(widths.cumsum(), widths, choice_counts, strict=True)
        ]

    def select_columns(self, actions: Any) -> list[Any]:
        """Return each element of the Dict from a Box batch, an array or a tensor; else nothing."""
        return [
            actions[:, scores].argmax(1) if is_discrete else actions[:, scores.start]
            for scores, is_discrete in self._score_slices
        ]

    def convert_actions(self, actions: Array) -> Any:
        """Return a batch of actions of `sb3_space` as a batch of the scenario's."""
        if columns := self.select_columns(actions):
            actions = np.column_stack(columns)
        return self._unflatten(actions) if self._unflatten else actions
