"""The seeds of one replica's successive episodes."""

import numbers
import secrets

import numpy as np

from slicecosim.errors import InputError

# ns-3 has 2**51 independent runs; the remaining bits are headroom for `seed + replica`.
SEED_BITS = 48


def validate_seed(seed: object) -> int:
    """Return `seed` as an int, or raise InputError if it is not a 64-bit unsigned integer."""
    if not isinstance(seed, numbers.Integral) or not 0 <= int(seed) < 2**64:
        raise InputError(f"seed={seed!r}: must be an integer from 0 to 2**64 - 1")
    return int(seed)


def draw_seeds(sequence: np.random.SeedSequence, count: int) -> list[int]:
    """Return the first `count` seeds of `sequence`, with `SEED_BITS` bits each."""
    return [int(word) >> (64 - SEED_BITS) for word in sequence.generate_state(count, np.uint64)]


class EpisodeSeeds:
    """Each seed is derived from the previous one, so a series of episodes is reproducible."""

    def __init__(self, first_seed: int | None) -> None:
        self._next_seed = (
            secrets.randbits(SEED_BITS) if first_seed is None else validate_seed(first_seed)
        )

    def draw_seed(self, override: int | None = None) -> int:
        """Return the next episode's seed; `override` restarts the series."""
        seed = self._next_seed if override is None else validate_seed(override)
        self._next_seed = draw_seeds(np.random.SeedSequence(seed), 1)[0]
        return seed
