"""How an agent chooses an action from its table: ε-greedy, or by softmax."""

import math

from tui_gold.episodes.table import Table
from tui_gold.jit import Array, inline
from tui_gold.mdp.policy import (
    best_value,
    epsilon_greedy_probabilities,
    greedy,
    softmax_probabilities,
)
from tui_gold.mdp.random_bits import BITS, DRAWS, action_draw, explores
from tui_gold.settings import Settings


def behaviour_policy(q: Array, settings: Settings, epsilon: float) -> Array:
    """The probabilities with which the agent chooses. `epsilon` is as far as it has decayed."""
    if settings.exploration == "softmax":
        return softmax_probabilities(q, settings.temperature)
    return epsilon_greedy_probabilities(greedy(q), epsilon)


@inline
def _pick(options: int, bits: int) -> int:
    """A whole number below `options`."""
    # Any multiple of `options` would be as fair, but another would change what every seed gives.
    slots = 12 if options <= 4 else options
    return (action_draw(bits) * slots >> BITS) % options


@inline
def any_of(actions: Array, bits: int) -> int:
    """One action from a set, each with equal chance."""
    ties = chosen = 0
    for action in range(len(actions)):
        ties += actions[action]
        chosen += action * actions[action]
    if ties > 1:
        skip, chosen = _pick(ties, bits), 0
        for action in range(len(actions) - 1):
            skip -= actions[action]
            chosen += skip >= 0
    return chosen


@inline
def argmax(row: Array, bits: int) -> int:
    """An action with the highest value. Ties are broken at random."""
    best, ties = best_value(row), 0
    for value in row:
        ties += value >= best
    skip, chosen = _pick(ties, bits), 0
    for action in range(len(row) - 1):
        skip -= row[action] >= best
        chosen += skip >= 0
    return chosen


@inline
def epsilon_greedy(table: Table, state: int, bits: int, epsilon: float, temperature: float) -> int:
    if explores(bits, epsilon):
        return _pick(table.is_greedy.shape[1], bits)
    return any_of(table.is_greedy[state], bits)


@inline
def _weight(row: Array, action: int, temperature: float) -> float:
    # Measured from the best, so that exp cannot overflow.
    return math.exp((row[action] - best_value(row)) / temperature)


@inline
def softmax(table: Table, state: int, bits: int, epsilon: float, temperature: float) -> int:
    row, total = table.values[state], 0.0
    for action in range(len(row)):
        total += _weight(row, action, temperature)
    mark, so_far, chosen = (action_draw(bits) + 0.5) / DRAWS * total, 0.0, 0
    for action in range(len(row) - 1):
        so_far += _weight(row, action, temperature)
        chosen += mark >= so_far
    return chosen


@inline
def expected_value(row: Array, epsilon: float, temperature: float) -> float:
    """Σ π(a) Q(a): the mean of a state's Q-values, weighted by the chance of each action."""
    total = weights = 0.0
    for action in range(len(row)):
        weight = _weight(row, action, temperature) if temperature else 1.0
        total, weights = total + weight * row[action], weights + weight
    if temperature:
        return total / weights
    return (1 - epsilon) * best_value(row) + epsilon * total / len(row)
