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

from tui_gold.jit import Array, as_signed, as_unsigned, inline

BITS = 21
# Each of the three draws is a whole number below this.
DRAWS = 1 << BITS
_64_BITS = 2**64 - 1


def key_for(seed: int, purpose: int = 0) -> int:
    """A key for `random_bits`. Even neighbouring seeds get unrelated keys."""
    return int.from_bytes(sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 1


@inline
def random_bits(key: int, number: int) -> int:
    """Entry `number` of the sequence that `key` names. It can be the key of further bits."""
    # The masks are for Python's own integers, which do not wrap round.
    bits = (as_unsigned(key) + as_unsigned(number) * 0x9E3779B97F4A7C15) & _64_BITS
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _64_BITS
    return as_signed((bits ^ bits >> 31) >> 1)


def batches_of_bits(key: int, first: int) -> Iterator[Array]:
    """The same entries in order, as arrays. Plain Python is far quicker at many at once."""
    for start in count(first, 1024):
        numbers: Any = np.arange(start, start + 1024, dtype=np.uint64)
        yield np.asarray(random_bits(key, numbers), np.int64)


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
