"""How an agent chooses an action from its table: ε-greedy, by softmax, by UCB, or as told."""

import math

import numpy as np

from tui_gold.episodes.table import Table, max_value
from tui_gold.jit import Array, as_int, inline
from tui_gold.mdp.policy import epsilon_greedy_probabilities, greedy, softmax_probabilities
from tui_gold.mdp.random_bits import BITS, DRAWS, action_draw, explores, random_bits, random_index
from tui_gold.settings import Settings

# Twelve slots share out evenly among one, two, three or four actions. `_CHOICES` holds the action
# in each slot, for each `packed` set of that many.
FEW_ACTIONS, _SLOTS = 4, 12
_SETS = [[a for a in range(FEW_ACTIONS) if bits >> a & 1] for bits in range(2**FEW_ACTIONS)]
_CHOICES = np.array([np.resize(actions, _SLOTS) for actions in _SETS], np.uint8).T.copy()


def behaviour_policy(q: Array, settings: Settings, epsilon: float) -> Array:
    """The probabilities with which the agent chooses. `epsilon` is as far as it has decayed.

    UCB has no fixed ones, since its bonuses change with every step. It counts as greedy.
    """
    if settings.exploration == "softmax":
        return softmax_probabilities(q, settings.temperature)
    return epsilon_greedy_probabilities(greedy(q), epsilon)


@inline
def _pick(options: int, bits: int) -> int:
    """A whole number below `options`, each with equal chance."""
    slots = _SLOTS if options <= FEW_ACTIONS else options
    return (action_draw(bits) * slots >> BITS) % options


@inline
def argmax(row: Array, bits: int) -> int:
    """An action with the highest value. Ties are broken at random."""
    best, ties = max(row), 0
    for action in range(len(row)):
        if row[action] >= best:
            ties += 1
    to_skip = _pick(ties, bits) if ties > 1 else 0
    for action in range(len(row) - 1):
        if row[action] >= best:
            if to_skip == 0:
                return action
            to_skip -= 1
    return len(row) - 1


@inline
def epsilon_greedy(table: Table, state: int, bits: int, epsilon: float, temperature: float) -> int:
    """With chance epsilon any action, and otherwise one with the highest value."""
    if explores(bits, epsilon):
        return _pick(len(table.actions), bits)
    return argmax(table.values[state], bits)


@inline
def epsilon_greedy_of_few(
    table: Table, state: int, bits: int, epsilon: float, temperature: float
) -> int:
    """The very same choice in one look-up, for up to `FEW_ACTIONS`. This is only for speed."""
    every_action = (1 << len(table.actions)) - 1
    candidates = table.greedy[state, 0] | (every_action if explores(bits, epsilon) else 0)
    return as_int(_CHOICES[action_draw(bits) * _SLOTS >> BITS, candidates])


@inline
def softmax(table: Table, state: int, bits: int, epsilon: float, temperature: float) -> int:
    """Each action with a chance in proportion to exp(its value / temperature)."""
    row, best, total = table.values[state], max_value(table, state), 0.0
    for action in range(len(table.actions)):
        total += _weight(row[action], best, temperature)
    mark, so_far, chosen = (action_draw(bits) + 0.5) / DRAWS * total, 0.0, 0
    for action in range(len(table.actions) - 1):
        so_far += _weight(row[action], best, temperature)
        chosen += mark >= so_far
    return chosen


@inline
def ucb(table: Table, state: int, bits: int, epsilon: float, temperature: float) -> int:
    """The action with the highest Q + c √(ln t / N), where t counts this state's visits (2.7).

    One that has not been tried comes first.
    """
    visits = 0.0
    for action in range(len(table.actions)):
        visits += table.tries[state, action]
    best, chosen, ties, log_t = -math.inf, 0, 0, math.log(visits + 1)
    for action in range(len(table.actions)):
        tries, bound = table.tries[state, action], math.inf
        if tries > 0:
            bound = table.values[state, action] + table.confidence * math.sqrt(log_t / tries)
        ties = 1 if bound > best else ties + (bound == best)
        # The nth to tie replaces the choice with chance 1/n, which makes all equally likely.
        if bound > best or (
            bound == best and not random_index(ties, random_bits(bits, 2**33 + action))
        ):
            best, chosen = bound, action
    return chosen


@inline
def by_policy(table: Table, state: int, bits: int, epsilon: float, temperature: float) -> int:
    """Each action with its chance under π."""
    mark, so_far, chosen = (action_draw(bits) + 0.5) / DRAWS, 0.0, 0
    for action in range(table.policy.shape[1] - 1):
        so_far += table.policy[state, action]
        chosen += mark >= so_far
    return chosen


@inline
def expected_value(row: Array, epsilon: float, temperature: float) -> float:
    """Σ π(a) Q(a): the mean of a state's Q-values, weighted by the chance of each action."""
    best, total, weights = max(row), 0.0, 0.0
    if not temperature:
        for action in range(len(row)):
            total += row[action]
        return (1 - epsilon) * best + epsilon * total / len(row)
    for action in range(len(row)):
        weight = _weight(row[action], best, temperature)
        total, weights = total + weight * row[action], weights + weight
    return total / weights


@inline
def _weight(value: float, best: float, temperature: float) -> float:
    # Measured from the best, so that exp cannot overflow.
    return math.exp((value - best) / temperature)
