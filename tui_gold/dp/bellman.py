"""The Bellman backup, and sweeps of it over a set of states."""

import math

import numpy as np

from tui_gold.grid.dynamics import World
from tui_gold.jit import Array, Kernel, inline

Four = tuple[float, float, float, float]
BEST, WORST = 1.0, -1.0


def look_ahead(world: World, values: Array, chances: Array, gamma: float) -> Array:
    """Every Q-value, given what each successor is worth."""
    share_out_starts(values, world.starts)
    by_direction: Array = world.reward + gamma * values.take(world.successor)
    return np.einsum("sd,ad->sa", by_direction, chances) if chances[0, 0] < 1 else by_direction


@inline
def action_values(
    successor: Array, reward: Array, values: Array, state: int, chances: Four, gamma: float
) -> Four:
    """Look one move ahead. `chances` is for going straight on, turning, going back, turning."""
    left = reward[state, 0] + gamma * values[successor[state, 0]]
    down = reward[state, 1] + gamma * values[successor[state, 1]]
    right = reward[state, 2] + gamma * values[successor[state, 2]]
    up = reward[state, 3] + gamma * values[successor[state, 3]]
    ahead, aside, behind, _ = chances
    vertical, horizontal = aside * (down + up), aside * (left + right)
    return (
        ahead * left + behind * right + vertical,
        ahead * down + behind * up + horizontal,
        ahead * right + behind * left + vertical,
        ahead * up + behind * down + horizontal,
    )


@inline
def share_out_starts(values: Array, starts: Array) -> None:
    """The last entry, "one of the starts", is worth their mean."""
    total = 0.0
    for start in starts:
        total += values[start]
    values[-1] = total / len(starts)


class Sweeper:
    """Value iteration in place, over `states` in the order given. Other states keep their values.

    Nearest to the gold first is the order that works: news then crosses the map in one sweep. The
    tables are renumbered into that order, so that a sweep reads memory from end to end.
    """

    def __init__(
        self,
        world: World,
        states: Array,
        allowed: Array,
        chances: Array,
        gamma: float,
        values: Array,
        aim: float = BEST,
    ) -> None:
        """With `aim` WORST, every state takes the worst of its `allowed` actions."""
        others = np.ones(len(values), np.bool_)
        others[states] = False
        self._state_at = np.concatenate([states, np.flatnonzero(others)])
        self._place_of = np.empty(len(values), np.uint32)
        self._place_of[self._state_at] = np.arange(len(values))
        self._successor = self._place_of.take(world.successor.take(states, axis=0))
        self._reward = aim * world.reward.take(states, axis=0)
        self._allowed, self._starts = allowed[states], self._place_of[world.starts]
        self._chances, self._gamma, self._aim = tuple(chances[0].tolist()), float(gamma), aim
        self.values = values
        self.sweeps = 0

    @property
    def values(self) -> Array:
        return self._aim * self._values[self._place_of]

    @values.setter
    def values(self, values: Array) -> None:
        self._values: Array = self._aim * values[self._state_at]

    @property
    def start_value(self) -> float:
        return self._aim * float(self._values[self._starts].mean())

    def sweep(self, most: int, enough: float) -> float:
        """Sweep until no value moves by more than `enough`; return the last sweep's most."""
        done, change = _sweep.for_work(most * len(self._allowed))(
            self._successor,
            self._reward,
            self._allowed,
            self._starts,
            self._chances,
            self._gamma,
            self._values,
            self.sweeps,
            most,
            float(enough),
        )
        self.sweeps += done
        return change


@Kernel
def _sweep(
    successor: Array,
    reward: Array,
    allowed: Array,
    starts: Array,
    chances: Four,
    gamma: float,
    values: Array,
    earlier: int,
    most: int,
    enough: float,
) -> tuple[int, float]:
    assert successor.shape[1] == 4 and reward.shape[1] == 4  # Lets the compiler use shifts.
    states, done, change = len(successor), 0, math.inf
    first, last = 0, states
    while done < most:
        done += 1
        # Most sweeps cover only the stretch where values are still moving. Only a full one can
        # show that none is, and now and then one goes backwards, for news that travels that way.
        phase = (earlier + done) % 16
        is_full, backwards = (
            phase == 1 or phase == 2 or change <= enough or done == most,
            phase == 2,
        )
        low = 0 if is_full else max(first - states // 32 - 8, 0)
        high = states if is_full else min(last + states // 32 + 8, states)
        first, last, change = states, 0, 0.0
        share_out_starts(values, starts)
        for place in range(low, high):
            state = (states - 1 - place if backwards else place) & 0x7FFFFFFF  # Plainly positive.
            q = action_values(successor, reward, values, state, chances, gamma)
            best = -math.inf
            for action in range(4):
                value = q[action] if allowed[state] >> action & 1 else -math.inf
                best = value if value > best else best
            moved = abs(best - values[state])
            values[state] = best
            if moved > enough / 2:
                first, last = state if state < first else first, state if state > last else last
            change = moved if moved > change else change
        if is_full and change <= enough:
            break
    return done, change
