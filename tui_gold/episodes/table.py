"""The Q-table, and the only way that a rule changes it."""

from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array, inline
from tui_gold.mdp.policy import best_value

# One change to the table, with the terms that explain it.
UPDATE = np.dtype(
    [
        ("state", "i8"),
        ("action", "i8"),
        ("old", "f8"),
        ("target", "f8"),
        ("alpha", "f8"),
        ("new", "f8"),
    ]
)
MOST_UPDATES_SHOWN = 1024
# Entries of `Table.counts`.
UPDATES, CHANGED = range(2)


class Table(NamedTuple):
    # One row more than there are cells: zeros, for the end of the episode.
    q: Array
    # The same numbers, for handing to a rule that a student wrote.
    read_only: Array
    # Each state's best actions, as a set. Choosing is then one look-up, not a search of the row.
    best: Array
    # Not 0 if any of those has changed since the policy was last judged.
    best_changed: Array
    # How often each pair has been updated. Empty unless the step size falls with that.
    visits: Array
    alpha_visits: int
    # Whether to keep the two records below, which cost time.
    watched: bool
    # What the latest step changed, for the screen.
    updates: Array
    # For the `settled` rule: the pairs that this episode changed, and their values before it
    # (NaN for the others).
    changed: Array
    before: Array
    counts: Array


@inline
def nudged(value: float, target: float, alpha: float) -> float:
    """Q + α (target − Q)"""
    return value + alpha * (target - value)


@inline
def step_size(table: Table, state: int, action: int, alpha: float) -> float:
    """Alpha for a pair's first visits, and then less, as 1 / n (Sutton and Barto, section 2.5)."""
    if table.alpha_visits and table.visits[state, action] > table.alpha_visits:
        return alpha * table.alpha_visits / table.visits[state, action]
    return alpha


@inline
def move_towards(table: Table, state: int, action: int, target: float, alpha: float) -> None:
    alpha = step_size(table, state, action, alpha)
    assign(table, state, action, nudged(table.q[state, action], target, alpha), target, alpha)


@inline
def assign(
    table: Table, state: int, action: int, value: float, target: float, alpha: float
) -> None:
    """Set Q(state, action) to `value`. The target and step size are noted for the screen."""
    old = table.q[state, action]
    table.q[state, action] = value
    best = best_value(table.q[state])
    for other in range(table.q.shape[1]):
        is_best = table.q[state, other] >= best
        if is_best != table.best[state, other]:
            table.best[state, other], table.best_changed[0] = is_best, 1
    if table.alpha_visits:
        table.visits[state, action] += 1
    if table.watched:
        if table.counts[UPDATES] < len(table.updates):
            update = table.updates[table.counts[UPDATES]]
            update["state"], update["action"] = state, action
            update["old"], update["new"] = old, value
            update["target"], update["alpha"] = target, alpha
        table.counts[UPDATES] += 1
        pair = 4 * state + action
        if len(table.before) and np.isnan(table.before[pair]):
            table.before[pair], table.changed[table.counts[CHANGED]] = old, pair
            table.counts[CHANGED] += 1


@inline
def take_episode_change(table: Table) -> float:
    """How far the table has moved since this was last asked, summed over its entries."""
    total = 0.0
    for place in range(table.counts[CHANGED]):
        pair = table.changed[place]
        total += abs(table.q[pair // 4, pair % 4] - table.before[pair])
        table.before[pair] = np.nan
    table.counts[CHANGED] = 0
    return total
