"""Randomness for exploring, breaking ties, drawing outcomes and starting episodes.

A step's random bits depend only on the run's key and the step's number (SplitMix64), so there is
no generator to save, and nothing else can disturb a run by drawing from it. Of the 63 bits, the
low 21 decide whether to explore, the middle 21 choose the action, and the high 21 the outcome.
"""

from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from typing import Any

import numpy as np

from tui_gold.jit import Array, as_int, inline

BITS = 21
# Each of the three draws is a whole number below this.
DRAWS = 1 << BITS


def key_for(seed: int, purpose: int = 0) -> int:
    """A key for `random_bits`. Even neighbouring seeds get unrelated keys."""
    return int.from_bytes(sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 1


@inline
def random_bits(key: int, number: int) -> int:
    """Entry `number` of the sequence that `key` names. It can be the key of further bits."""
    return as_int(_split_mix(key, number))


def batches_of_bits(key: int, first: int) -> Iterator[Array]:
    """The same entries in order, as arrays. Plain Python is far quicker at many at once."""
    for start in count(first, 1024):
        yield _split_mix(key, np.arange(start, start + 1024, dtype=np.uint64)).astype(np.int64)


@inline
def _split_mix(key: int, number: Any) -> Any:
    bits = np.uint64(key) + np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (bits ^ (bits >> np.uint64(31))) >> np.uint64(1)


@inline
def threshold(chance: float) -> int:
    """The number that a draw falls below with this chance."""
    return int(chance * DRAWS + 0.5)


@inline
def explores(bits: int, epsilon: float) -> bool:
    return bits & (DRAWS - 1) < threshold(epsilon)


@inline
def action_draw(bits: int) -> int:
    return bits >> BITS & (DRAWS - 1)


@inline
def outcome_draw(bits: int) -> int:
    return bits >> 2 * BITS


@inline
def random_index(length: int, bits: int) -> int:
    """A whole number below `length`. It needs bits of its own, not those of a step."""
    return (bits >> 32) * length >> 31


@inline
def random_fraction(bits: int) -> float:
    """A number from 0 to 1, unrelated to anything else that these bits decide."""
    return (random_bits(bits, 2**32) >> 10) / 2.0**53
