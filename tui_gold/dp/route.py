"""The route that a policy takes from a start."""

from dataclasses import dataclass

import numpy as np

from tui_gold.dp.evaluation import Report, likeliest_ending
from tui_gold.grid.dynamics import OFF_GRID, World
from tui_gold.grid.kinds import ENDING_NAMES
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.mdp.policy import FIRST_ACTION, first_of_ties, travel_chances


@dataclass(frozen=True, eq=False)
class Route:
    # The first and last included. A loop ends on the first state that it repeats.
    states: Array
    # The direction of each step. A fall off the grid is a step without a state to show for it.
    directions: Array
    outcome: str
    reward: float

    @property
    def steps(self) -> int:
        return len(self.directions)


def find_route(world: World, policy: Array, report: Report | None = None) -> Route:
    """From the first start, taking the first of tied actions.

    With slip, the outcome is the likeliest ending, and the route the likeliest way to it.
    """
    start, directions = int(world.starts[0]), FIRST_ACTION[policy]
    ending = None
    if world.slip:
        policy = first_of_ties(policy)
        ending = likeliest_ending(world, policy, report)
        if ending == GOES_ON:
            directions = travel_chances(world.slip).argmax(axis=1).astype(np.uint8)[policy]
        else:
            start = _steer_along_likeliest_path(world, policy, ending, directions)

    left = np.empty(len(policy), np.int32)
    seen = np.zeros(len(policy) + 2, np.bool_)
    left = left[
        : _follow.for_work(len(policy) // 4)(world.successor, directions, start, seen, left)
    ]
    moves = (left, directions[left])
    landed = world.landing[moves]
    ending = int(world.ending[moves][-1]) if ending is None else ending
    states = np.append(start, landed[landed != OFF_GRID])
    return Route(states, moves[1], ENDING_NAMES[ending] or "loop", float(world.reward[moves].sum()))


@Kernel
def _follow(successor: Array, directions: Array, start: int, seen: Array, left: Array) -> int:
    state, steps = start, 0
    while state < len(successor) and not seen[state]:
        seen[state], left[steps] = True, state
        state, steps = successor[state, directions[state]], steps + 1
    return steps


def _steer_along_likeliest_path(world: World, policy: Array, ending: int, directions: Array) -> int:
    """Overwrite `directions` along the likeliest path to that ending, and return its start."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    cells = len(policy)
    travel = travel_chances(world.slip)[policy]
    travel[(world.ending != GOES_ON) & (world.ending != ending)] = 0.0
    target = np.where(world.ending == ending, cells, world.successor)
    target[(target == cells) & (world.ending != ending)] = cells + 1
    # Older SciPy's dijkstra takes only 32-bit indices.
    edges = np.array([np.repeat(np.arange(cells), 4), target.ravel()], np.int32)
    graph = csr_array((travel.ravel(), tuple(edges)), (cells + 2,) * 2)
    graph.eliminate_zeros()
    # The likeliest path has the least sum of -log(chance). A weight of zero would be no edge.
    graph.data = 1e-9 - np.log(np.minimum(graph.data, 1.0))
    came_from = dijkstra(graph, indices=world.starts, return_predecessors=True, min_only=True)[1]
    state = cells
    while (earlier := int(came_from[state])) >= 0:
        directions[earlier] = np.argmax(travel[earlier] * (target[earlier] == state))
        state = earlier
    return state if state != cells else int(world.starts[0])
