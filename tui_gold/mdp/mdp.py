"""A finite Markov decision process (Sutton and Barto, chapter 3), and one step in it.

The book's dynamics p(s′, r | s, a) are split in two, which keeps them small. Each state s has K
outcomes, and outcome k leads to `next_state[s, k]` and pays `reward[s, k]`. The action a only
decides how likely each outcome is: `chance[terrain[s], a, k]`. States in which the actions work
alike share a terrain, so a plain grid needs just one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tui_gold.arrays import looked_up
from tui_gold.jit import Array, Indices, as_int, indices, inline
from tui_gold.mdp.random_bits import BITS, DRAWS, outcome_draw, random_bits, random_index

# What a step does to the episode. Only the time limit ends one by TIMEOUT.
GOES_ON, SUCCESS, FAILURE, TIMEOUT = range(4)


# The guide to drawing outcomes divides all draws into this many equal ranges.
GUIDE_RANGES = 256
_UNSURE = 2**32 - 1
Reduce = Callable[[Array], Any]


class MDP(NamedTuple):
    """Make one with `make_mdp`."""

    # By state and outcome. A next state may also be `terminal` or `restart`.
    next_state: Array
    reward: Array
    ending: Array
    # By terrain, action and outcome.
    chance: Array
    # By state. One that is not active only holds its place in the numbering, as a wall does.
    terrain: Array
    is_active: Array
    # An episode begins in any of these, with equal chance.
    starts: Array
    max_steps: int
    # The rest is derived from `chance`.
    actions: Indices
    outcomes: Indices
    # For `sample_outcome`.
    draw_order: Array
    draw_thresholds: Array
    draw_guide: Array
    # Whether each action has just one outcome.
    is_deterministic: bool

    @property
    def n_states(self) -> int:
        return len(self.next_state)

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @property
    def n_outcomes(self) -> int:
        return len(self.outcomes)

    @property
    def terminal(self) -> int:
        """The next state of every outcome that ends the episode. Its value is 0."""
        return self.n_states

    @property
    def restart(self) -> int:
        """As a next state: any of the starts, with the episode going on."""
        return self.n_states + 1

    def padded(self, by_state: Array, terminal: Any, of_starts: Reduce) -> Array:
        """`by_state`, with entries added for `terminal` and for `restart`."""
        ends = np.array([terminal, of_starts(by_state[self.starts])], by_state.dtype)
        return np.concatenate([by_state, ends])

    def at_next_state(self, by_state: Array, terminal: Any, of_starts: Reduce) -> Array:
        """What `by_state` holds for the next state of each outcome."""
        return looked_up(self.padded(by_state, terminal, of_starts), self.next_state)

    def with_exploration(self, epsilon: float) -> MDP:
        """The MDP in which a greedy agent fares as an ε-greedy one does here (section 5.4)."""
        if not epsilon:
            return self
        at_random = self.chance.mean(axis=1, keepdims=True)
        chance = (1 - epsilon) * self.chance + epsilon * at_random
        outcomes = self.next_state, self.reward, self.ending
        return make_mdp(
            *outcomes, chance, self.terrain, self.is_active, self.starts, self.max_steps
        )


def make_mdp(
    next_state: Array,
    reward: Array,
    ending: Array,
    chance: Array,
    terrain: Array,
    is_active: Array,
    starts: Array,
    max_steps: int,
) -> MDP:
    terrains, actions, outcomes = chance.shape
    # Any order would draw the outcomes fairly, but another would change what every seed gives.
    order = (np.arange(actions)[:, None] + 1 - np.arange(outcomes)) % outcomes
    order = np.tile(order, (terrains, 1, 1))
    cumulative = np.take_along_axis(chance, order, axis=2).cumsum(axis=2)
    thresholds = (cumulative * DRAWS + 0.5).astype(np.uint32)
    thresholds[:, :, -1] = DRAWS
    return MDP(
        np.ascontiguousarray(next_state, np.uint32),
        np.ascontiguousarray(reward, np.float64),
        np.ascontiguousarray(ending, np.uint8),
        np.ascontiguousarray(chance, np.float64),
        np.ascontiguousarray(terrain, np.uint32),
        np.ascontiguousarray(is_active, np.bool_),
        np.ascontiguousarray(starts, np.uint32),
        int(max_steps),
        indices(actions),
        indices(outcomes),
        np.ascontiguousarray(order, np.uint32),
        thresholds,
        _guide(order, thresholds),
        bool(np.all(np.count_nonzero(chance, axis=2) == 1)),
    )


def _guide(order: Array, thresholds: Array) -> Array:
    """By terrain, range of draws and action: the outcome, if the whole range gives the same one."""
    terrains, actions, outcomes = order.shape
    edges = np.arange(GUIDE_RANGES + 1)[:, None] * (DRAWS // GUIDE_RANGES)
    guide, low = np.full((terrains, GUIDE_RANGES, actions), _UNSURE, np.uint32), np.zeros(1)
    for place in range(outcomes):
        high = thresholds[:, None, :, place]
        is_within = (low <= edges[:-1]) & (edges[1:] <= high)
        guide, low = np.where(is_within, order[:, None, :, place], guide), high
    return np.ascontiguousarray(guide, np.uint32)


def bits_simplifier(mdp: MDP) -> Callable[[Array], Array]:
    """A function that puts a few values in place of most random bits, and changes no `step`.

    That makes steps worth remembering. Ranges of draws that the guide treats alike get one value.
    """
    if len(mdp.starts) > 1 and np.any(mdp.next_state == mdp.restart):
        return lambda bits: bits
    by_range, width = mdp.draw_guide.transpose(1, 0, 2), DRAWS // GUIDE_RANGES
    _, firsts, kinds = np.unique(by_range, return_index=True, return_inverse=True, axis=0)
    simplest = firsts[kinds.ravel()] * width << 2 * BITS
    is_unsure = np.asarray(by_range == _UNSURE).reshape(GUIDE_RANGES, -1).any(axis=1)

    def simplified(bits: Any) -> Array:
        ranges = outcome_draw(bits) // width
        return np.where(is_unsure.take(ranges), bits, simplest[ranges])

    return simplified


@inline
def step(mdp: MDP, state: int, action: int, bits: int) -> tuple[int, float, int]:
    """Take an action. Returns the outcome, the reward and the next state, which may be terminal."""
    outcome = sample_outcome(mdp, state, action, bits)
    next_state = as_int(mdp.next_state[state, outcome])
    if next_state > len(mdp.next_state):  # `restart`
        next_state = random_start(mdp, random_bits(bits, 1))
    return outcome, mdp.reward[state, outcome], next_state


@inline
def sample_outcome(mdp: MDP, state: int, action: int, bits: int) -> int:
    """Draw an outcome: the first, in `draw_order`, whose threshold the draw falls below."""
    terrain, draw = mdp.terrain[state], outcome_draw(bits)
    # For nearly every draw, that has been looked up in advance.
    outcome = mdp.draw_guide[terrain, draw // (DRAWS // GUIDE_RANGES), action]
    if outcome == _UNSURE:
        place = 0
        while draw >= mdp.draw_thresholds[terrain, action, place]:
            place += 1
        outcome = mdp.draw_order[terrain, action, place]
    return as_int(outcome)


@inline
def random_start(mdp: MDP, bits: int) -> int:
    return as_int(mdp.starts[random_index(len(mdp.starts), bits)])
