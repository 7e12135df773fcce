"""Random maps that can always be solved."""

import random

import numpy as np

from tui_gold.grid.grid import Grid, check_size
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.messages import InputError

FIELD_HAZARDS = 0.15


def generate(
    rows: int, columns: int, seed: int, *, maze: bool = False, hazards: float | None = None
) -> Grid:
    """A field or a maze, from the top left to the bottom right.

    `hazards` is the chance of a hazard in each open cell off one safe route.
    """
    check_size(rows, columns)
    if min(rows, columns) < 1 or rows * columns < 2:
        raise InputError("A map needs at least two cells: one for the start and one for the gold.")
    if hazards is None:
        hazards = 0.0 if maze else FIELD_HAZARDS
    if not 0 <= hazards <= 1:
        raise InputError(f"hazards must be a number from 0 to 1, not {hazards}.")
    rng = np.random.default_rng(seed)
    kinds, route = _maze(rows, columns, seed) if maze else _field(rows, columns, rng)
    is_hazard = (rng.random(kinds.shape) < hazards) & (kinds == Kind.FLOOR.value)
    is_hazard.flat[route] = False
    kinds[is_hazard] = Kind.HAZARD
    kinds.flat[route[0]], kinds.flat[route[-1]] = Kind.START, Kind.GOLD
    title = f"Random {'maze' if maze else 'field'} {rows}x{columns}, seed {seed}"
    return Grid(kinds, title=title, name="random")


def _field(rows: int, columns: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Open floor, and a route across it that goes down and right in a random order."""
    moves = rng.permutation([columns] * (rows - 1) + [1] * (columns - 1))
    return np.zeros((rows, columns), np.uint8), np.cumsum([0, *moves])


def _maze(rows: int, columns: int, seed: int) -> tuple[Array, Array]:
    """A depth-first maze, whose routes are long. Small ones go without the outer wall."""
    border = int(min(rows, columns) >= 5)
    height, width = rows - 2 * border, columns - 2 * border
    # A margin of two visited cells all round spares every bounds check.
    stride = width + 4
    unvisited = np.pad(np.ones((height, width), np.uint8), 2).ravel().tolist()
    start = 2 * stride + 2
    last_room = start + (height - 1) // 2 * 2 * stride + (width - 1) // 2 * 2
    draw = random.Random(seed).random
    path, route = [start], [start]
    unvisited[start] = 0
    while path:
        here = path[-1]
        ways = [way for way in (-1, 1, -stride, stride) if unvisited[here + 2 * way]]
        if not ways:
            del path[-2:]
            continue
        way = ways[int(draw() * len(ways))]
        unvisited[here + way] = unvisited[here + 2 * way] = 0
        path += (here + way, here + 2 * way)
        if path[-1] == last_room:
            route = path.copy()
    # An even side leaves a spare line of wall; tunnel through it to the corner.
    for way, side in ((stride, height), (1, width)):
        if side % 2 == 0:
            route.append(route[-1] + way)
            unvisited[route[-1]] = 0
    walls = np.array(unvisited, np.uint8).reshape(-1, stride)[2:-2, 2:-2]
    row, column = np.divmod(np.array(route) - start, stride)
    kinds = np.pad(walls, border, constant_values=1) * np.uint8(Kind.WALL)
    return kinds, (row + border) * columns + column + border
