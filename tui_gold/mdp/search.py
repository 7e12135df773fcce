"""Breadth-first searches through the transition tables."""

import numpy as np

from tui_gold.grid.dynamics import World
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import SUCCESS

FAR = np.iinfo(np.int32).max


def distances(world: World, usable: Array, finishing: Array) -> tuple[Array, Array]:
    """The fewest `usable` moves from each state, the last of them a `finishing` one.

    Both are true or false by state and direction. Returns the distances (FAR where there is no
    way; the two successors past the last cell included), and the states reached, nearest first.
    """
    states = len(world.successor) + 2
    distance, queue = np.full(states, FAR, np.int32), np.empty(states, np.int32)
    first_in, next_in = np.full(states, -1, np.int32), np.empty(usable.size, np.int32)
    is_start = np.zeros(states, np.bool_)
    is_start[world.starts] = True
    reached = _search.for_work(states)(
        world.successor.ravel(),
        usable.ravel(),
        finishing.ravel(),
        is_start,
        first_in,
        next_in,
        distance,
        queue,
    )
    return distance, queue[:reached]


def possible_moves(world: World) -> Array:
    """Every move from a cell where the robot can stand."""
    return (world.successor != len(world.successor)) | (world.ending != 0)


def steps_to_gold(world: World) -> Array:
    return distances(world, possible_moves(world), world.ending == SUCCESS)[0]


def reachable(world: World, usable: Array) -> Array:
    """The states that `usable` moves can lead to from the starts, nearest first."""
    cells = len(world.successor)
    seen, queue = np.zeros(cells + 2, np.bool_), np.empty(cells, np.int32)
    seen[world.starts] = seen[cells:] = True
    queue[: len(world.starts)] = world.starts
    return queue[: _spread.for_work(cells)(world.successor, usable, seen, queue, len(world.starts))]


@Kernel
def _spread(successor: Array, usable: Array, seen: Array, queue: Array, reached: int) -> int:
    done = 0
    while done < reached:
        for direction in range(4):
            following = successor[queue[done], direction]
            if usable[queue[done], direction] and not seen[following]:
                seen[following], queue[reached] = True, following
                reached += 1
        done += 1
    return reached


@Kernel
def _search(
    successor: Array,
    usable: Array,
    finishing: Array,
    is_start: Array,
    first_in: Array,
    next_in: Array,
    distance: Array,
    queue: Array,
) -> int:
    respawn, reached = len(distance) - 1, 0
    for move in range(len(successor)):
        if usable[move]:
            # Thread the moves into each state on a linked list.
            next_in[move], first_in[successor[move]] = first_in[successor[move]], move
            if finishing[move] and distance[move // 4] == FAR:
                distance[move // 4], queue[reached] = 1, move // 4
                reached += 1
    done = 0
    while done < reached:
        state = queue[done]
        done += 1
        target = state
        while True:
            move = first_in[target]
            while move >= 0:
                if distance[move // 4] == FAR:
                    distance[move // 4], queue[reached] = distance[state] + 1, move // 4
                    reached += 1
                move = next_in[move]
            if not is_start[state] or distance[respawn] != FAR:
                break
            # Cliffs lead to any start, so they are as near as the nearest one.
            distance[respawn], target = distance[state], respawn
    return reached
