"""Chance: choosing among tied actions, exploring, slipping and starting.

The dice for a step depend only on the run's key and the step's number (SplitMix64), so there is
no generator to save, and nothing else can disturb a run by drawing from it. One roll has 63 bits:
21 each for exploring, for breaking ties and for slipping.
"""

from hashlib import sha256

import numpy as np

from tui_gold.jit import Array, inline, whole

BITS = 21
FACES = 1 << BITS

# A set of actions is a bit mask: bit 0 for left, and so on.
ALL_ACTIONS = 0b1111
ACTIONS_IN = [[action for action in range(4) if mask >> action & 1] for mask in range(16)]
# Twelve columns share out evenly among one, two, three or four actions.
_PICK = np.array([np.resize(actions or [0], 12) for actions in ACTIONS_IN], np.uint8).T.copy()


def key_for(seed: int, purpose: int = 0) -> int:
    """Unrelated keys, even for neighbouring seeds."""
    return int.from_bytes(sha256(f"{seed} {purpose}".encode()).digest()[:8]) >> 1


@inline
def roll(key: int, number: int) -> int:
    """Roll `number` of the sequence that `key` names. A roll can be the key of further rolls."""
    bits = np.uint64(key) + np.uint64(number) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return whole((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))


@inline
def faces(chance: float) -> int:
    """A chance as a number of faces of the dice, to compare with in whole numbers."""
    return int(chance * FACES + 0.5)


@inline
def one_of(options: int, dice: int) -> int:
    """A whole number below `options`."""
    return (dice >> 32) * options >> 31


@inline
def luck(dice: int) -> float:
    """From 0 to 1, and unrelated to anything else that these dice decide."""
    return (roll(dice, 2**32) >> 10) / 2.0**53


@inline
def explores(dice: int, exploring_faces: int) -> bool:
    return dice & (FACES - 1) < exploring_faces


@inline
def epsilon_greedy(best_actions: int, dice: int, exploring_faces: int) -> int:
    """Any of the four actions if the dice say "explore"; otherwise any of the best."""
    candidates = best_actions | ALL_ACTIONS * explores(dice, exploring_faces)
    return whole(_PICK[(dice >> BITS & (FACES - 1)) * 12 >> BITS, candidates])


@inline
def slipped(action: int, dice: int, sideways_faces: int) -> int:
    """The direction of travel. `sideways_faces` is the chance of each of the two turns."""
    face = dice >> 2 * BITS
    return (action + 1 * (face < sideways_faces) + 3 * (face >= FACES - sideways_faces)) & 3


@inline
def random_start(starts: Array, dice: int) -> int:
    return whole(starts[one_of(len(starts), dice)])
