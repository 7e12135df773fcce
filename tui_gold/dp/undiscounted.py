"""With gamma 1 a return may be infinite. Graph searches find where, so that no sweep meets it."""

from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON, MDP
from tui_gold.mdp.policy import can_lead_to, possible_outcomes, row_max
from tui_gold.mdp.search import can_reach


class Limits(NamedTuple):
    # Each state's optimal value if that is infinite, and otherwise 0.
    unbounded: Array
    # The set of actions worth considering.
    allowed: Array
    # Where an agent can go on for ever without paying, and so is sure of a return of 0 or more.
    is_free: Array


def find_limits(mdp: MDP, gamma: float) -> Limits:
    unbounded, nowhere = np.zeros(mdp.n_states), np.zeros(mdp.n_states, np.bool_)
    all_actions = np.ones((mdp.n_states, mdp.n_actions), np.bool_)
    if gamma < 1:
        return Limits(unbounded, all_actions, nowhere)
    possible = possible_outcomes(mdp)
    goes_on = possible & (mdp.ending == GOES_ON)
    can_last, staying = _endless(mdp, goes_on & (mdp.reward >= 0))
    enters_lasting = mdp.at_next_state(can_last, False, np.all)

    if np.any(goes_on & (mdp.reward > 0)):  # Then every such step gains: `Problem` checks it.
        unbounded[can_reach(mdp, possible, enters_lasting)] = np.inf
        return Limits(unbounded, np.where(can_last[:, None], staying, all_actions), nowhere)

    # A state is safe if some policy is certain to reach an ending or a free state from it.
    is_safe = mdp.is_active
    while True:
        careful = ~can_lead_to(mdp, ~mdp.at_next_state(is_safe, True, np.all))
        still_safe = can_reach(mdp, possible_outcomes(mdp, careful), ~goes_on | enters_lasting)
        if np.array_equal(still_safe, is_safe):
            break
        is_safe = still_safe
    unbounded[~is_safe] = -np.inf
    return Limits(unbounded, np.where(is_safe[:, None], careful, all_actions), can_last)


def _endless(mdp: MDP, harmless: Array) -> tuple[Array, Array]:
    """The states from which `harmless` outcomes alone can go on for ever, and by what actions."""
    can_last = row_max(harmless)
    while True:
        staying = ~can_lead_to(mdp, ~(harmless & mdp.at_next_state(can_last, False, np.all)))
        if np.array_equal(row_max(staying), can_last):
            return can_last, staying
        can_last = row_max(staying)
