"""Reachability: breadth-first searches through an MDP's outcomes.

`usable` and `finishing` are true or false by state and outcome.
"""

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from tui_gold.arrays import blocks_of
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import MDP, SUCCESS
from tui_gold.mdp.policy import times_matrix

# The distance where there is no way.
FAR = np.iinfo(np.int32).max


def possible_outcomes(mdp: MDP, actions: Array | None = None) -> Array:
    """Whether each outcome can happen: under a set of actions, or else under any action."""
    if actions is None:
        possible = mdp.chance.any(axis=1).take(mdp.terrain, axis=0)
    else:
        possible = _any_leads(actions, mdp.chance, mdp.terrain)
    possible[np.flatnonzero(~mdp.is_active)] = False
    return possible


def can_lead_to(mdp: MDP, outcomes: Array) -> Array:
    """The set of actions that have some chance of one of `outcomes`."""
    return _any_leads(outcomes, mdp.chance.transpose(0, 2, 1), mdp.terrain)


def _any_leads(flags: Array, chances: Array, terrain: Array) -> Array:
    # NumPy multiplies matrices of floats far faster than those of booleans.
    leads = np.empty((len(flags), chances.shape[2]), np.bool_)
    can = (chances > 0).astype(np.float32)
    for block in blocks_of(len(flags)):
        leads[block] = times_matrix(flags[block].astype(np.float32), can, terrain[block]) > 0
    return leads


def distances(mdp: MDP, usable: Array, finishing: Array) -> tuple[Array, Array]:
    """The fewest steps from each state by usable outcomes, the last of them a finishing one.

    Also returns the states that have such a way, nearest first.
    """
    size = mdp.restart + 1
    distance, queue = np.full(size, FAR, np.int32), np.empty(size, np.int32)
    first_in, next_in = np.full(size, -1, np.int32), np.empty(usable.size, np.int32)
    is_start = np.zeros(size, np.bool_)
    is_start[mdp.starts] = True
    arrays = usable, finishing, is_start, first_in, next_in, distance, queue
    reached = _search_backwards.for_work(size)(mdp, arrays)
    return distance[: mdp.n_states], queue[:reached]


def distances_after(mdp: MDP, distance: Array, finishing: Array) -> Array:
    """By state and outcome: how much of the `distance` is left after that outcome."""
    after = mdp.at_next_state(distance, FAR, np.min)
    after[finishing] = 0
    return after


def can_reach(mdp: MDP, usable: Array, finishing: Array) -> Array:
    return distances(mdp, usable, finishing)[0] != FAR


def steps_to_success(mdp: MDP) -> Array:
    return distances(mdp, possible_outcomes(mdp), mdp.ending == SUCCESS)[0]


def reachable(mdp: MDP, usable: Array) -> Array:
    """The states that usable outcomes can lead to from the starts, nearest first."""
    seen, queue = np.zeros(mdp.restart + 1, np.bool_), np.empty(mdp.n_states, np.int32)
    seen[mdp.starts] = seen[mdp.terminal] = seen[mdp.restart] = True
    queue[: len(mdp.starts)] = mdp.starts
    search = _search_forwards.for_work(mdp.n_states)
    return queue[: search(mdp, usable, seen, queue, len(mdp.starts))]


def can_repeat(mdp: MDP, usable: Array) -> Array:
    """Whether each usable outcome lies on a circle, and so can happen again and again."""
    sources = np.append(np.nonzero(usable)[0], np.full(len(mdp.starts), mdp.restart))
    edges = np.array([sources, np.append(mdp.next_state[usable], mdp.starts)], np.int32)
    graph = csr_array((np.ones(len(sources), np.bool_), tuple(edges)), (mdp.restart + 1,) * 2)
    _, component = connected_components(graph, connection="strong")
    return usable & (component[mdp.next_state] == component[: mdp.n_states, None])


@Kernel
def _search_forwards(mdp: MDP, usable: Array, seen: Array, queue: Array, reached: int) -> int:
    done = 0
    while done < reached:
        for outcome in range(len(mdp.outcomes)):
            following = mdp.next_state[queue[done], outcome]
            if usable[queue[done], outcome] and not seen[following]:
                seen[following], queue[reached] = True, following
                reached += 1
        done += 1
    return reached


@Kernel
def _search_backwards(mdp: MDP, arrays: tuple[Array, ...]) -> int:
    usable, finishing, is_start, first_in, next_in, distance, queue = arrays
    n_states, n_outcomes = len(mdp.next_state), len(mdp.outcomes)
    restart, reached = n_states + 1, 0
    for state in range(n_states):
        for outcome in range(n_outcomes):
            if usable[state, outcome]:
                # The edges into each state form a linked list, from `first_in` along `next_in`.
                edge, target = state * n_outcomes + outcome, mdp.next_state[state, outcome]
                next_in[edge], first_in[target] = first_in[target], edge
                if finishing[state, outcome] and distance[state] == FAR:
                    distance[state], queue[reached] = 1, state
                    reached += 1
    done = 0
    while done < reached:
        state = target = queue[done]
        done += 1
        while True:
            edge = first_in[target]
            while edge >= 0:
                source = edge // n_outcomes
                if distance[source] == FAR:
                    distance[source], queue[reached] = distance[state] + 1, source
                    reached += 1
                edge = next_in[edge]
            if not is_start[state] or distance[restart] != FAR:
                break
            # A restart can lead to any start, so it is as near as the nearest one.
            distance[restart], target = distance[state], restart
    return reached
