"""The table that a learner updates, such as Q, and the only ways to change it.

Each change also keeps the greedy policy up to date, and is noted for the screen and the stop rules.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array, Indices, inline

# One change to the table, with the terms that explain it.
# The last two are a policy gradient's: γᵗ, and the action's chance before the change.
_TERMS = ("old", "target", "step_size", "new", "discount", "chance")
UPDATE = np.dtype([("state", "i8"), ("action", "i8"), *((term, "f8") for term in _TERMS)])
# The entries of `Table.counts`: updates in the latest step, pairs changed in this episode, and
# whether the greedy policy has changed since it was last judged.
UPDATES, CHANGED, POLICY_CHANGED = range(3)
SAMPLE_AVERAGE = -1


class Table(NamedTuple):
    # By state and action; V has just one column. One more row, of zeros, is the terminal state's.
    values: Array
    actions: Indices
    # The values again, for handing to a rule that a student wrote.
    read_only: Array
    # The set of each state's best actions, `packed`.
    greedy: Array
    # How often each pair has been updated. Empty unless the step size falls with that.
    visits: Array
    # The visits after which it falls; or SAMPLE_AVERAGE.
    alpha_visits: int
    # π(a|s), for an agent that acts by such a table and not by its values. Otherwise empty.
    policy: Array
    # For UCB, and otherwise empty: how often each action has been taken in each state.
    tries: Array
    confidence: float
    # Whether to keep the records below, which costs time.
    watched: bool
    # The latest step's updates, for the screen.
    updates: Array
    # For the `settled` rule, and otherwise empty: the pairs that this episode has changed, each as
    # state × actions + action, and by that number their values before it (NaN for the others).
    changed: Array
    before: Array
    counts: Array


@inline
def max_value(table: Table, state: int) -> float:
    """The highest of a state's values: max Q(S, a)."""
    best = table.values[state, 0]
    for action in range(1, len(table.actions)):
        best = table.values[state, action] if table.values[state, action] > best else best
    return best


@inline
def is_greedy(table: Table, state: int, action: int) -> bool:
    return table.values[state, action] >= max_value(table, state)


@inline
def towards(value: float, target: float, alpha: float) -> float:
    """The update of Sutton and Barto, section 2.4: old + step size × (target − old)."""
    return value + alpha * (target - value)


@inline
def step_size(table: Table, state: int, action: int, alpha: float) -> float:
    """The α of every update. With `alpha_visits` set, it falls as 1 / n after n updates (2.5)."""
    if table.alpha_visits and table.visits[state, action] > table.alpha_visits:
        if table.alpha_visits == SAMPLE_AVERAGE:
            return 1 / (table.visits[state, action] + 1)
        return alpha * table.alpha_visits / table.visits[state, action]
    return alpha


@inline
def move_towards(table: Table, state: int, action: int, target: float, alpha: float) -> None:
    """Q(S, A) ← Q(S, A) + α [target − Q(S, A)], where α is the pair's `step_size`."""
    alpha = step_size(table, state, action, alpha)
    assign(table, state, action, towards(table.values[state, action], target, alpha), target, alpha)


@inline
def assign(
    table: Table, state: int, action: int, value: float, target: float, alpha: float
) -> None:
    """Q(S, A) ← `value`. The target and the step size are only noted, for the screen."""
    old = table.values[state, action]
    _store(table, state, action, value)
    if table.alpha_visits:
        table.visits[state, action] += 1
    if table.watched:
        if table.counts[UPDATES] < len(table.updates):
            update = table.updates[table.counts[UPDATES]]
            update["state"], update["action"] = state, action
            update["old"], update["new"] = old, value
            update["target"], update["step_size"] = target, alpha
        table.counts[UPDATES] += 1
        pair = state * len(table.actions) + action
        if len(table.before) and np.isnan(table.before[pair]):
            table.before[pair], table.changed[table.counts[CHANGED]] = old, pair
            table.counts[CHANGED] += 1


@inline
def _store(table: Table, state: int, action: int, value: float) -> None:
    """Write the value, and bring the set of the state's best actions up to date.

    The other actions are compared first, since the processor can do that while it is still working
    out `value`. That makes learning a sixth faster.
    """
    table.values[state, action] = -np.inf
    best_other, n_actions = max_value(table, state), len(table.actions)
    for byte in range((n_actions + 7) // 8):
        others = 0
        for bit in range(min(8, n_actions - 8 * byte)):
            others |= int(table.values[state, 8 * byte + bit] >= best_other) << bit
        own = 1 << action % 8 if n_actions <= 8 or action // 8 == byte else 0
        greedy = (0 if value > best_other else others) | (own if value >= best_other else 0)
        table.counts[POLICY_CHANGED] |= greedy ^ table.greedy[state, byte]
        table.greedy[state, byte] = greedy
    table.values[state, action] = value


@inline
def take_episode_change(table: Table) -> float:
    """How far the table has moved since this was last asked, summed over its entries."""
    total = 0.0
    for place in range(table.counts[CHANGED]):
        pair = table.changed[place]
        state, action = divmod(pair, len(table.actions))
        total += abs(table.values[state, action] - table.before[pair])
        table.before[pair] = np.nan
    table.counts[CHANGED] = 0
    return total
