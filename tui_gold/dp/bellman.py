"""The Bellman backup (Sutton and Barto, section 4.4), and sweeps of it over a set of states.

q(s, a) = r(s, a) + γ Σ p(s′ | s, a) v(s′)        v(s) ← max q(s, a)
"""

import math
from typing import NamedTuple

import numpy as np

from tui_gold.arrays import blocks_of, looked_up
from tui_gold.jit import Array, Kernel, inline
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.policy import expected

BEST, WORST = 1, -1


def look_ahead(mdp: MDP, values: Array, gamma: float) -> Array:
    """Every q(s, a), from the values of the next states."""
    discounted = mdp.padded(gamma * values, 0.0, np.mean)
    q = np.empty((mdp.n_states, mdp.n_actions))
    for block in blocks_of(mdp.n_states):
        q[block] = expected(mdp, discounted.take(mdp.next_state[block]) + mdp.reward[block], block)
    return q


class _Tables(NamedTuple):
    """The states to be swept, renumbered so that a sweep reads memory from end to end."""

    mdp: MDP
    next_state: Array
    # r(s, a); or minus infinity, if the action is not allowed.
    reward: Array
    terrain: Array
    discounted_chance: Array
    starts: Array
    # The action found best, which is kept to until the actions are next compared.
    chosen: Array
    compare_every: int


class Sweeper:
    """Value iteration in place, over `states` in the order given. Other states keep their values.

    Nearest to the goal first is the order that works: values then cross the MDP in one sweep.
    """

    def __init__(
        self, mdp: MDP, states: Array, allowed: Array, gamma: float, values: Array, aim: int = BEST
    ) -> None:
        """Each state takes the best of its `allowed` actions, or with `aim` WORST the worst."""
        others, allowed = np.ones(mdp.restart + 1, np.bool_), allowed.take(states, axis=0)
        others[states] = False
        self._state_at = np.concatenate([states, np.flatnonzero(others)], dtype=np.int32)
        self._place_of = np.empty(len(others), np.uint32)
        self._place_of[self._state_at] = np.arange(len(others))
        self._mdp, self._aim = mdp, aim
        self.values, self.sweeps = values, 0
        next_state = looked_up(self._place_of, mdp.next_state.take(states, axis=0))
        reward = np.empty(allowed.shape)
        for block in blocks_of(len(states)):
            reward[block] = expected(mdp, mdp.reward.take(states[block], axis=0), states[block])
        reward *= aim  # The worst of some values is minus the best of their negatives.
        np.copyto(reward, -math.inf, where=~allowed)
        # Between sweeps that compare the actions come cheaper ones, which keep to the action found
        # (truncated policy iteration, section 4.6). That is safe only where values have one fixed
        # point and may pass it, or where there is no choice. It pays only where they settle slowly.
        may_truncate = (aim == BEST and gamma < 1) or np.count_nonzero(allowed) == len(states)
        every = 8 if may_truncate and not mdp.is_deterministic else 1
        terrain, starts = mdp.terrain[states], self._place_of[mdp.starts]
        chance, chosen = gamma * mdp.chance, np.zeros(len(states), np.uint32)
        self._tables = _Tables(mdp, next_state, reward, terrain, chance, starts, chosen, every)

    @property
    def values(self) -> Array:
        values = looked_up(self._values, self._place_of[: self._mdp.n_states])
        values *= self._aim
        return values

    @values.setter
    def values(self, values: Array) -> None:
        self._values: Array = looked_up(self._mdp.padded(values, 0.0, np.mean), self._state_at)
        self._values *= self._aim

    @property
    def largest_value(self) -> float:
        return float(max(self._values.max(), -self._values.min()))

    @property
    def start_value(self) -> float:
        return self._aim * float(self._values[self._tables.starts].mean())

    def sweep(self, most: int, theta: float) -> float:
        """Sweep until no value changes by more than `theta`. Returns the last sweep's change."""
        sweep = _sweep.for_work(most * len(self._tables.reward))
        done, change = sweep(self._tables, self._values, self.sweeps, most, float(theta))
        self.sweeps += done
        return change


@Kernel
def _sweep(
    tables: _Tables, values: Array, earlier: int, most: int, theta: float
) -> tuple[int, float]:
    mdp, next_state, reward, terrain, discounted_chance, starts, chosen, compare_every = tables
    n_actions, n_outcomes = len(mdp.actions), len(mdp.outcomes)
    # Told the lengths of the rows, the compiler shifts where it would multiply.
    assert next_state.shape[1] == n_outcomes and reward.shape[1] == n_actions
    assert discounted_chance.shape[1] == n_actions and discounted_chance.shape[2] == n_outcomes
    states, done, change = len(next_state), 0, math.inf
    first, last = 0, states
    while done < most:
        done += 1
        # Most sweeps cover only the stretch where values are still changing. Only a full one
        # can show that none is. Now and then one goes backwards, for values that spread so.
        phase = (earlier + done) % 32
        backwards = phase == 2
        is_full = phase == 1 or backwards or change <= theta or done == most
        compares = is_full or phase % compare_every == 0
        low = 0 if is_full else max(first - states // 32 - 8, 0)
        high = states if is_full else min(last + states // 32 + 8, states)
        first, last, change = states, 0, 0.0
        total = 0.0
        for start in starts:
            total += values[start]
        values[-1] = total / len(starts)  # The value of a restart.
        for place in range(low, high):
            # The mask shows the compiler that the index is not negative.
            state = (states - 1 - place if backwards else place) & 0x7FFFFFFF
            weights, best = discounted_chance[terrain[state]], -math.inf
            if compares:
                best_action = 0
                for action in range(n_actions):
                    q = _backup(tables, state, action, weights, values)
                    # Written without a branch, which the processor would often guess wrong.
                    best_action = action if q > best else best_action
                    best = q if q > best else best
                chosen[state] = best_action
            else:
                best = _backup(tables, state, chosen[state], weights, values)
            moved = abs(best - values[state])
            values[state] = best
            if moved > theta / 2:
                first = state if state < first else first
                last = state if state > last else last
            change = moved if moved > change else change
        if is_full and change <= theta:
            break
    return done, change


@inline
def _backup(tables: _Tables, state: int, action: int, weights: Array, values: Array) -> float:
    """q(s, a). The weights are γ × the chance of each outcome under each action."""
    q = tables.reward[state, action]
    for k in range(len(tables.mdp.outcomes)):
        q += weights[action, k] * values[tables.next_state[state, k]]
    return q
