"""The Bellman backup (Sutton and Barto, section 4.4), and sweeps of it over a set of states.

q(s, a) = r(s, a) + γ Σ p(s′ | s, a) v(s′)        v(s) ← max q(s, a)
"""

import math
from functools import cache

import numpy as np

from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.policy import expected

BEST, WORST = 1.0, -1.0


def look_ahead(mdp: MDP, values: Array, gamma: float) -> Array:
    """Every q(s, a), from the values of the next states."""
    by_outcome = mdp.at_next_state(gamma * values, 0.0, np.mean)
    by_outcome += mdp.reward
    return expected(mdp, by_outcome)


class Sweeper:
    """Value iteration in place, over `states` in the order given. Other states keep their values.

    Nearest to the goal first is the order that works: values then cross the MDP in one sweep. The
    tables are renumbered into that order, so that a sweep reads memory from end to end.
    """

    def __init__(
        self,
        mdp: MDP,
        states: Array,
        allowed: Array,
        gamma: float,
        values: Array,
        aim: float = BEST,
    ) -> None:
        """Each state takes the best of its `allowed` actions, or with `aim` WORST the worst."""
        others = np.ones(mdp.restart + 1, np.bool_)
        others[states] = False
        self._state_at = np.concatenate([states, np.flatnonzero(others)], dtype=np.int32)
        self._place_of = np.empty(len(others), np.uint32)
        self._place_of[self._state_at] = np.arange(len(others))
        self._next_state = self._place_of.take(mdp.next_state.take(states, axis=0))
        self._reward = expected(mdp, mdp.reward.take(states, axis=0), states)
        self._reward *= aim  # The worst of some values is minus the best of their negatives.
        np.copyto(self._reward, -math.inf, where=~allowed.take(states, axis=0))
        self._terrain, self._discounted_chance = mdp.terrain[states], gamma * mdp.chance
        self._starts = self._place_of[mdp.starts]
        self._mdp, self._aim = mdp, aim
        self.values = values
        self.sweeps = 0

    @property
    def values(self) -> Array:
        return self._aim * self._values[self._place_of[: self._mdp.n_states]]

    @values.setter
    def values(self, values: Array) -> None:
        self._values: Array = self._aim * self._mdp.padded(values, 0.0, np.mean)[self._state_at]

    @property
    def start_value(self) -> float:
        return self._aim * float(self._values[self._starts].mean())

    def sweep(self, most: int, theta: float) -> float:
        """Sweep until no value changes by more than `theta`. Returns the last sweep's change."""
        kernel = _sweep_kernel(self._mdp.n_actions, self._mdp.n_outcomes)
        done, change = kernel.for_work(most * len(self._reward))(
            self._next_state,
            self._reward,
            self._terrain,
            self._discounted_chance,
            self._starts,
            self._values,
            self.sweeps,
            most,
            float(theta),
        )
        self.sweeps += done
        return change


@cache
def _sweep_kernel(n_actions: int, n_outcomes: int) -> Kernel[..., tuple[int, float]]:
    """Compiled for fixed counts of actions and outcomes, so that the inner loops are unrolled."""

    def sweep(
        next_state: Array,
        reward: Array,
        terrain: Array,
        discounted_chance: Array,
        starts: Array,
        values: Array,
        earlier: int,
        most: int,
        theta: float,
    ) -> tuple[int, float]:
        assert next_state.shape[1] == n_outcomes and reward.shape[1] == n_actions
        assert discounted_chance.shape[1] == n_actions and discounted_chance.shape[2] == n_outcomes
        states, done, change = len(next_state), 0, math.inf
        first, last = 0, states
        while done < most:
            done += 1
            # Most sweeps cover only the stretch where values are still changing. Only a full one
            # can show that none is. Now and then one goes backwards, for values that spread so.
            phase = (earlier + done) % 16
            backwards = phase == 2
            is_full = phase == 1 or backwards or change <= theta or done == most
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
                best = -math.inf
                for action in range(n_actions):
                    q = reward[state, action]
                    for k in range(n_outcomes):
                        weight = discounted_chance[terrain[state], action, k]
                        q += weight * values[next_state[state, k]]
                    best = q if q > best else best
                moved = abs(best - values[state])
                values[state] = best
                if moved > theta / 2:
                    first, last = state if state < first else first, state if state > last else last
                change = moved if moved > change else change
            if is_full and change <= theta:
                break
        return done, change

    return Kernel(sweep, f"{n_actions}_{n_outcomes}")
