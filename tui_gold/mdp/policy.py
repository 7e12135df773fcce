"""Policies, in two forms.

A greedy policy is one bit mask for each state: the actions that tie for best, which it takes
equally often. Any policy at all is its probabilities π(a|s), by state and action.
"""

from functools import lru_cache

import numpy as np

from tui_gold.grid.dynamics import World, direction_chances
from tui_gold.jit import Array
from tui_gold.mdp.random_bits import ACTIONS_IN

_HAS_ACTION = np.array([[action in actions for action in range(4)] for actions in ACTIONS_IN])
FIRST_ACTION = _HAS_ACTION.argmax(axis=1).astype(np.uint8)


def as_masks(chosen: Array) -> Array:
    """From true or false by state and action."""
    bits = chosen.view(np.uint8)
    return bits[..., 0] | bits[..., 1] << 1 | bits[..., 2] << 2 | bits[..., 3] << 3


def as_flags(policy: Array) -> Array:
    return _HAS_ACTION.take(policy, axis=0)


def row_max(table: Array) -> Array:
    """The same as `table.max(axis=-1)`, which is several times slower on rows this short."""
    return np.maximum(
        np.maximum(table[..., 0], table[..., 1]), np.maximum(table[..., 2], table[..., 3])
    )


def greedy(q: Array, tolerance: float = 0.0) -> Array:
    return as_masks(q >= (row_max(q) - tolerance)[..., None])


def first_of_ties(policy: Array) -> Array:
    """One action per state, the one that `argmax` would give."""
    return np.uint8(1) << FIRST_ACTION[policy]


def epsilon_greedy_probabilities(policy: Array, epsilon: float = 0.0) -> Array:
    shares = _HAS_ACTION / np.maximum(_HAS_ACTION.sum(axis=1, keepdims=True), 1)
    return ((1 - epsilon) * shares + epsilon / 4).take(policy, axis=0)


def softmax_probabilities(q: Array, temperature: float) -> Array:
    # Measured from the best, so that exp cannot overflow.
    weights = np.exp((q - row_max(q)[:, None]) / temperature)
    return weights / weights.sum(axis=1, keepdims=True)


def travel_under(world: World, probabilities: Array) -> Array:
    """The chance of each direction of travel, by state."""
    return probabilities @ direction_chances(world.slip)


@lru_cache(maxsize=64)
def travel_chances(slip: float, epsilon: float = 0.0) -> Array:
    """The chance of each direction of travel, for each of the 16 masks."""
    return epsilon_greedy_probabilities(np.arange(16), epsilon) @ direction_chances(slip)


def moves_under(world: World, policy: Array, epsilon: float = 0.0) -> Array:
    """Whether each direction of travel can happen, by state."""
    return (travel_chances(world.slip, epsilon) > 0).take(policy, axis=0)


def actions_avoiding(bad_moves: Array, chances: Array) -> Array:
    """For each state, the mask of actions that can never result in one of `bad_moves`."""
    risks = _HAS_ACTION @ (chances > 0).T
    return as_masks(~risks)[as_masks(bad_moves)]
