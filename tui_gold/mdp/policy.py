"""Policies, and what they lead to.

Any policy is its probabilities π(a|s), by state and action. A greedy policy is also written as a
set of actions for each state, true or false by state and action: it takes each equally often.
"""

from functools import reduce

import numpy as np

from tui_gold.jit import Array
from tui_gold.mdp.mdp import MDP


def row_max(table: Array) -> Array:
    """The same as `table.max(axis=-1)`, which is several times slower on short rows."""
    return reduce(np.maximum, (table[..., i] for i in range(table.shape[-1])))


def row_sum(table: Array) -> Array:
    """The same as `table.sum(axis=-1)`, and likewise faster."""
    return sum((table[..., i] for i in range(table.shape[-1])), np.zeros((), np.int64))


def greedy(q: Array, tolerance: float | Array = 0.0) -> Array:
    """The set of each state's best actions."""
    return q >= (row_max(q) - tolerance)[..., None]


def packed(actions: Array) -> Array:
    """A set as one bit for each action, which is far quicker to copy and compare."""
    return np.packbits(actions, axis=1, bitorder="little")


def unpacked(bits: Array, n_actions: int) -> Array:
    return np.unpackbits(bits, axis=1, count=n_actions, bitorder="little").view(np.bool_)


def first_of_ties(actions: Array) -> Array:
    """The set with only each state's first action left, as `argmax` would choose."""
    return np.eye(actions.shape[1], dtype=np.bool_).take(actions.argmax(axis=1), axis=0)


def epsilon_greedy_probabilities(actions: Array, epsilon: float = 0.0) -> Array:
    share = (1 - epsilon) * (1 / np.maximum(row_sum(actions), 1))
    return actions * share[:, None] + epsilon / actions.shape[1]


def softmax_probabilities(preferences: Array, temperature: float) -> Array:
    # Measured from the best, so that exp cannot overflow.
    weights = np.exp((preferences - row_max(preferences)[:, None]) / temperature)
    return weights / weights.sum(axis=1, keepdims=True)


def expected(mdp: MDP, by_outcome: Array, states: Array | slice = slice(None)) -> Array:
    """The mean of `by_outcome` under each action. Its rows are those of `states`."""
    if len(mdp.chance) > 1:
        return times_matrix(by_outcome, mdp.chance.transpose(0, 2, 1), mdp.terrain[states])
    if mdp.is_deterministic:
        return by_outcome.take(mdp.chance[0].argmax(axis=1), axis=1)
    # Unlike a matrix product, this rounds alike on every processor, so ties are broken alike.
    return np.einsum("sk,ak->sa", by_outcome, mdp.chance[0])


def outcome_chances(mdp: MDP, probabilities: Array) -> Array:
    """The chance of each outcome under a policy, by state and outcome."""
    return times_matrix(probabilities, mdp.chance, mdp.terrain)


def times_matrix(rows: Array, matrices: Array, terrain: Array) -> Array:
    """Each state's row, times the matrix of that state's terrain."""
    if len(matrices) == 1:
        return rows @ matrices[0]
    return reduce(np.add, (rows[:, [i]] * matrices[terrain, i] for i in range(rows.shape[1])))
