"""How the robot chooses an action from its table."""

import math

from tui_gold.episodes.table import Table, best_value
from tui_gold.jit import Array, inline
from tui_gold.mdp.policy import epsilon_greedy_probabilities, greedy, softmax_probabilities
from tui_gold.mdp.random_bits import BITS, FACES, epsilon_greedy
from tui_gold.settings import Settings


def behaviour_policy(q: Array, settings: Settings, epsilon: float) -> Array:
    """The probabilities with which the robot chooses. `epsilon` is as far as it has decayed."""
    if settings.exploration == "softmax":
        return softmax_probabilities(q, settings.temperature)
    return epsilon_greedy_probabilities(greedy(q), epsilon)


@inline
def by_epsilon(table: Table, state: int, dice: int, exploring: int, temperature: float) -> int:
    return epsilon_greedy(table.best[state], dice, exploring)


@inline
def _weight(row: Array, action: int, temperature: float) -> float:
    # Measured from the best, so that exp cannot overflow.
    return math.exp((row[action] - best_value(row)) / temperature)


@inline
def by_softmax(table: Table, state: int, dice: int, exploring: int, temperature: float) -> int:
    row = table.q[state]
    left = _weight(row, 0, temperature)
    down = left + _weight(row, 1, temperature)
    right = down + _weight(row, 2, temperature)
    up = right + _weight(row, 3, temperature)
    mark = ((dice >> BITS & (FACES - 1)) + 0.5) / FACES * up
    return 0 if mark < left else 1 if mark < down else 2 if mark < right else 3


@inline
def expected_value(row: Array, epsilon: float, temperature: float) -> float:
    """The mean of a state's Q-values, each weighted by the chance that the robot picks it."""
    if not temperature:
        return (1 - epsilon) * best_value(row) + epsilon * (row[0] + row[1] + row[2] + row[3]) / 4
    total = weights = 0.0
    for action in range(4):
        weight = _weight(row, action, temperature)
        total, weights = total + weight * row[action], weights + weight
    return total / weights
