"""What `clone_state` returns."""

import dataclasses
from collections.abc import Mapping

from slicecosim.envs.seeds import EpisodeSeeds
from slicecosim.errors import InputError
from slicecosim.simulator.scenario_info import ScenarioInfo
from slicecosim.simulator.simulation import PausedEpisode
from slicecosim.simulator.tensors import Array


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class EnvState:
    """An opaque handle. Its simulator processes exit when it is garbage-collected."""

    description: ScenarioInfo
    episodes: tuple[PausedEpisode, ...]
    """One for each simulator process."""
    seeds: tuple[EpisodeSeeds, ...]
    mdp_state: Mapping[str, Array] = dataclasses.field(default_factory=dict)

    @property
    def replica_count(self) -> int:
        return len(self.seeds)

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError("a simulator state is a process on this machine, and cannot be pickled")


def count_state_copies(state: object, scenario_info: ScenarioInfo, num_envs: int) -> int:
    """Return how often `state` is repeated to fill `num_envs` replicas of `scenario_info`.

    Raises:
        InputError: `state` does not fit such an environment.
    """
    if not isinstance(state, EnvState):
        raise InputError(f"restore_state: expected a result of clone_state, not {state!r}")
    if difference := scenario_info.find_layout_difference(state.description):
        raise InputError(f"restore_state: the state and the environment differ in {difference}")
    if num_envs % state.replica_count:
        raise InputError(
            f"restore_state: the state has {state.replica_count} replicas, so the environment "
            f"needs a multiple of that, not {num_envs}"
        )
    return num_envs // state.replica_count
