"""The route that a greedy policy takes from a start."""

from dataclasses import dataclass

import numpy as np

from tui_gold.dp.evaluation import Report, likeliest_ending
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON, MDP, SUCCESS
from tui_gold.mdp.policy import first_of_ties


@dataclass(frozen=True, eq=False)
class Route:
    # The state that each step leaves, and that step's outcome. A loop stops before it repeats.
    states: Array
    outcomes: Array
    # GOES_ON for a loop.
    ending: int
    reward: float

    @property
    def steps(self) -> int:
        return len(self.states)

    @property
    def succeeds(self) -> bool:
        return self.ending == SUCCESS


def find_route(mdp: MDP, actions: Array, report: Report | None = None) -> Route:
    """The route from the first start, taking the first of each state's `actions`.

    Where outcomes are left to chance, it is the likeliest way to the likeliest ending.
    """
    start, first_action = int(mdp.starts[0]), actions.argmax(axis=1)
    outcomes = mdp.chance.argmax(axis=2)[mdp.terrain, first_action]
    ending = None
    if not mdp.is_deterministic:
        ending = likeliest_ending(mdp, first_of_ties(actions), report)
        if ending != GOES_ON:
            start = _steer_along_likeliest_path(mdp, first_action, ending, outcomes)

    states, seen = np.empty(mdp.n_states, np.int32), np.zeros(mdp.n_states, np.bool_)
    steps = _follow.for_work(mdp.n_states // 4)(mdp.next_state, outcomes, start, seen, states)
    taken = (states[:steps].copy(), outcomes[states[:steps]])
    ending = int(mdp.ending[taken][-1]) if ending is None else ending
    return Route(*taken, ending, float(mdp.reward[taken].sum()))


@Kernel
def _follow(next_state: Array, outcomes: Array, start: int, seen: Array, states: Array) -> int:
    state, steps = start, 0
    while state < len(next_state) and not seen[state]:
        seen[state], states[steps] = True, state
        state, steps = next_state[state, outcomes[state]], steps + 1
    return steps


def _steer_along_likeliest_path(mdp: MDP, action: Array, ending: int, outcomes: Array) -> int:
    """Overwrite `outcomes` along the likeliest path to that ending, and return its start."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    chances = mdp.chance[mdp.terrain, action]
    chances[(mdp.next_state == mdp.terminal) & (mdp.ending != ending)] = 0.0
    # Older SciPy's dijkstra takes only 32-bit indices.
    sources = np.repeat(np.arange(mdp.n_states), mdp.n_outcomes)
    edges = np.array([sources, mdp.next_state.ravel()], np.int32)
    graph = csr_array((chances.ravel(), tuple(edges)), (mdp.restart + 1,) * 2)
    graph.eliminate_zeros()
    # The likeliest path has the least sum of -log(chance). A weight of zero would be no edge.
    graph.data = 1e-9 - np.log(np.minimum(graph.data, 1.0))
    came_from = dijkstra(graph, indices=mdp.starts, return_predecessors=True, min_only=True)[1]
    state = mdp.terminal
    while (earlier := int(came_from[state])) >= 0:
        leads_there = mdp.next_state[earlier] == state
        outcomes[earlier] = np.argmax(chances[earlier] * leads_there)
        state = earlier
    return state if state != mdp.terminal else int(mdp.starts[0])
