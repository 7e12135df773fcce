"""With gamma 1 a return may be infinite. Graph searches find where, so no sweep meets it."""

from typing import NamedTuple

import numpy as np

from tui_gold.grid.dynamics import World, direction_chances
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.mdp.policy import actions_avoiding, as_flags, as_masks
from tui_gold.mdp.random_bits import ALL_ACTIONS
from tui_gold.mdp.search import FAR, distances, possible_moves


class Limits(NamedTuple):
    # By state, with the two past the last cell: plus or minus infinity, or 0 if it is finite.
    unbounded: Array
    # The actions worth considering.
    allowed: Array
    # Where the robot can wander for ever without paying, and so is sure of at least nothing.
    free: Array


def no_limits(world: World) -> Limits:
    cells = len(world.successor)
    allowed = np.full(cells, ALL_ACTIONS, np.uint8)
    return Limits(np.zeros(cells + 2), allowed, np.zeros(cells + 2, np.bool_))


def find_limits(world: World, chances: Array) -> Limits:
    possible = possible_moves(world)
    goes_on = possible & (world.ending == GOES_ON)
    unbounded, allowed, free = no_limits(world)
    lasting, staying = _endless(world, goes_on & (world.reward >= 0), chances)

    if np.any(goes_on & (world.reward > 0)):  # Then every such move gains: `Problem` checks it.
        unbounded[distances(world, possible, lasting[world.successor])[0] != FAR] = np.inf
        return Limits(unbounded, np.where(staying > 0, staying, allowed), free)

    # A state is safe if some policy is certain to reach an exit or a free state from it.
    safe = _with_ends(world, possible[:, 0], end=True)
    finishing = ~goes_on | lasting[world.successor]
    while True:
        careful = actions_avoiding(~safe[world.successor], chances)
        usable = possible & (as_flags(careful) @ (chances > 0))
        still_safe = _with_ends(world, distances(world, usable, finishing)[0][:-2] != FAR, end=True)
        if np.array_equal(still_safe, safe):
            break
        safe = still_safe
    unbounded[~safe] = -np.inf
    return Limits(unbounded, np.where(safe[:-2], careful, allowed), lasting)


def finite_states(world: World, gamma: float) -> Array:
    limits = find_limits(world, direction_chances(world.slip)) if gamma == 1 else no_limits(world)
    return limits.unbounded[:-2] == 0


def _endless(world: World, harmless: Array, chances: Array) -> tuple[Array, Array]:
    """The states from which `harmless` moves alone can go on for ever, and the actions for it."""
    lasting = _with_ends(world, as_masks(harmless) > 0, end=False)
    while True:
        staying = actions_avoiding(~(harmless & lasting[world.successor]), chances)
        if np.array_equal(staying > 0, lasting[:-2]):
            return lasting, staying
        lasting = _with_ends(world, staying > 0, end=False)


def _with_ends(world: World, by_cell: Array, *, end: bool) -> Array:
    return np.append(by_cell, [end, by_cell[world.starts].all()])
