"""A route as a line through the middle of its cells."""

from itertools import pairwise

import numpy as np

from tui_gold.dp.evaluation import Route
from tui_gold.grid.kinds import Kind
from tui_gold.grid.landings import OFF_GRID, landings
from tui_gold.grid.moves import (
    DOWN_LEFT,
    DOWN_RIGHT,
    LEFT,
    OFFSETS,
    RIGHT,
    STAY,
    UP_LEFT,
    UP_RIGHT,
    opposite,
    ways_of,
)
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.render.canvas import Canvas, number_of

# By the sides that the line touches, one bit each for left, down, right and up.
_BOX_DRAWING = " ━┃┓━━┏┳┃┛┃┫┗┻┣╋"
# By a move's rows and columns, each of which is -1, 0 or 1.
_DIRECTION = np.array([[OFFSETS.index((y, x)) for x in (0, 1, -1)] for y in (0, 1, -1)])


def sides_touched(route: Route, problem: Problem) -> tuple[Array, Array]:
    """The cells on the route's line. Each has a bit set for every side or corner it crosses."""
    grid, ways = problem.grid, ways_of(problem.grid, problem.settings)
    outcomes = route.outcomes % len(ways)
    origins = route.states.astype(np.int32) % grid.size
    ends = landings(grid, problem.settings, route.states)[np.arange(route.steps), outcomes]
    went = np.array([way.direction for way in ways])[outcomes]
    falls = ends == OFF_GRID
    is_drawn = ~falls & (ends != origins) & (grid.kinds.take(origins) != Kind.PORTAL.value)
    down, across = np.subtract(np.divmod(ends, grid.columns), np.divmod(origins, grid.columns))
    is_plain = np.all((down, across) == np.array(OFFSETS)[went].T, axis=0)
    pairs = [np.column_stack([origins, ends])[is_drawn & is_plain]]
    for step in np.flatnonzero(is_drawn & ~is_plain):
        path = _long_step(int(down[step]), int(across[step]), DOWN_LEFT <= went[step] < STAY)
        pairs.append(np.array(list(pairwise(origins[step] + path @ (grid.columns, 1)))))

    first, second = np.concatenate(pairs).T
    down, across = np.subtract(np.divmod(second, grid.columns), np.divmod(first, grid.columns))
    cells = np.concatenate([first, second, origins[falls]])
    sides = np.concatenate([_DIRECTION[down, across], _DIRECTION[-down, -across], went[falls]])
    states, place = np.unique(cells, return_inverse=True)
    bits = np.zeros(len(states), np.int64)
    np.bitwise_or.at(bits, place, 1 << sides & 0xFF)
    return states, bits


def _long_step(down: int, across: int, is_diagonal: bool) -> Array:
    """The offsets of its cells. In the wind it goes sideways first, and then up or down."""
    if is_diagonal and abs(down) == abs(across):
        return np.outer(np.arange(abs(down) + 1), np.sign([down, across]))
    sideways = [(0, x * np.sign(across)) for x in range(abs(across))]
    return np.array(sideways + [(y * np.sign(down), across) for y in range(abs(down) + 1)])


def draw_route(canvas: Canvas, sides: Array) -> None:
    """`sides` holds the bits from `sides_touched`, by row and column."""
    if not sides.any():
        return
    if canvas.can_draw_lines:
        for direction in range(STAY if sides.max() > 0xF else DOWN_LEFT):
            arm = _arm(OFFSETS[direction], canvas.height, canvas.width)
            canvas.paint(sides >> direction & 1 == 1, arm * number_of(canvas.colours.route))
        return
    where, bits = sides > 0, sides[sides > 0].tolist()
    for line in range(canvas.text_lines):
        if line == canvas.middle:
            texts = [_middle(b, canvas.width, is_first=line == 0) for b in bits]
        else:
            texts = [_off_middle(b, line - canvas.middle, canvas.width) for b in bits]
        canvas.label(where, texts, line, "<", bold=True)


def _middle(bits: int, width: int, *, is_first: bool) -> str:
    """The line through a cell's middle. If it is the first, it also starts the upward diagonals."""
    centre = (width - 1) // 2
    left, right = ("━" if bits >> side & 1 else "\0" for side in (LEFT, RIGHT))
    letters = [left] * centre + [_centre(bits)] + [right] * (width - 1 - centre)
    for direction, place, letter in ((UP_LEFT, 0, "╲"), (UP_RIGHT, -1, "╱")):
        if is_first and width > 2 and bits >> direction & 1:
            letters[place] = letter
    return "".join(letters)


def _off_middle(bits: int, down: int, width: int) -> str:
    """The line that is `down` lines from a cell's middle one."""
    letters = ["\0"] * width
    for across, letter in ((-1, "╱" if down > 0 else "╲"), (0, "┃"), (1, "╲" if down > 0 else "╱")):
        if bits >> _DIRECTION[np.sign(down), across] & 1:
            letters[min(max((width - 1) // 2 + 2 * across * abs(down), 0), width - 1)] = letter
    return "".join(letters)


def _centre(bits: int) -> str:
    if bits <= 0xF:
        return _BOX_DRAWING[bits]
    if bits & 0xF:  # A straight line meets a diagonal one.
        return "•"
    rises, falls = (bits & (1 << one | 1 << opposite(one)) for one in (DOWN_LEFT, DOWN_RIGHT))
    if rises and falls:
        return "╳"
    return "╱" if rises else "╲"


def _arm(direction: tuple[int, int], height: int, width: int) -> Array:
    """The pixels from a cell's middle to one of its sides or corners."""
    thickness = 1 if min(height, width) < 10 else 2 + min(height, width) // 24 * 2
    if all(direction):
        y, x = np.indices((height, width)) - np.array([height // 2, width // 2])[:, None, None]
        y, x = y * direction[0] / height * width, x * direction[1]
        return np.asarray((abs(y - x) <= max(thickness - 1, 0.6)) & (y + x >= 0))
    top, left = (height - thickness + 1) // 2, (width - thickness + 1) // 2
    rows = {-1: slice(top + thickness), 0: slice(top, top + thickness), 1: slice(top, None)}
    columns = {-1: slice(left + thickness), 0: slice(left, left + thickness), 1: slice(left, None)}
    arm = np.zeros((height, width), bool)
    arm[rows[direction[0]], columns[direction[1]]] = True
    return arm
