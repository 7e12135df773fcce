"""A route as a line through the middle of its cells."""

from itertools import pairwise

import numpy as np

from tui_gold.dp.evaluation import Route
from tui_gold.grid.compile import OFF_GRID, landings
from tui_gold.grid.grid import OFFSETS
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.render.canvas import Canvas, number_of

# By the sides that the line touches, one bit each for left, down, right and up.
_BOX_DRAWING = " ━┃┓━━┏┳┃┛┃┫┗┻┣╋"


def sides_touched(route: Route, problem: Problem) -> tuple[Array, Array]:
    """The cells on the line, and for each a bit for every side by which it leaves or enters."""
    columns, origins = problem.grid.columns, route.states.astype(np.int32)
    ends = landings(problem.grid, problem.settings, origins)[np.arange(route.steps), route.outcomes]
    falls = ends == OFF_GRID
    (row, column), (end_row, end_column) = np.divmod(origins, columns), np.divmod(ends, columns)
    is_long = (abs(end_row - row) + abs(end_column - column) > 1) & ~falls
    pairs = [np.column_stack([origins, ends])[~is_long & ~falls & (ends != origins)]]
    for step in np.flatnonzero(is_long):  # The wind: sideways first, and then up or down.
        turn = origins[step] + end_column[step] - column[step]
        way = columns if end_row[step] > row[step] else -columns
        path = dict.fromkeys([origins[step], *range(turn, ends[step] + way, way)])
        pairs.append(np.array(list(pairwise(path))))
    first, second = np.concatenate(pairs).T
    down = second // columns - first // columns
    direction = np.where(down, 2 - down, 1 + second - first)
    cells = np.concatenate([first, second, origins[falls]])
    sides = np.concatenate([direction, (direction + 2) % 4, route.outcomes[falls]])
    states, place = np.unique(cells, return_inverse=True)
    bits = np.zeros(len(states), np.int64)
    np.bitwise_or.at(bits, place, 1 << sides)
    return states, bits


def draw_route(canvas: Canvas, sides: Array) -> None:
    """`sides` is those bits, by row and column."""
    if not sides.any():
        return
    if canvas.look.has_half_blocks and canvas.side >= 4:
        for direction in range(len(OFFSETS)):
            arm = _arm(OFFSETS[direction], canvas.height, canvas.width)
            canvas.paint(sides >> direction & 1 == 1, arm * number_of(canvas.colours.route))
        return
    where, before = sides > 0, (canvas.width - 1) // 2
    bits, after = sides[where].tolist(), canvas.width - 1 - before
    for line in range(canvas.text_lines):
        if line == canvas.middle:
            texts = [
                ("━" if b & 1 else "\0") * before
                + _BOX_DRAWING[b]
                + ("━" if b & 4 else "\0") * after
                for b in bits
            ]
        else:
            side = 8 if line < canvas.middle else 2
            texts = ["\0" * before + "┃" if b & side else "" for b in bits]
        canvas.label(where, texts, line, "<", bold=True)


def _arm(direction: tuple[int, int], height: int, width: int) -> Array:
    """The pixels from a cell's middle to one of its sides."""
    thickness = 1 if min(height, width) < 10 else 2 + min(height, width) // 24 * 2
    top, left = (height - thickness + 1) // 2, (width - thickness + 1) // 2
    rows = {-1: slice(top + thickness), 0: slice(top, top + thickness), 1: slice(top, None)}
    columns = {-1: slice(left + thickness), 0: slice(left, left + thickness), 1: slice(left, None)}
    arm = np.zeros((height, width), bool)
    arm[rows[direction[0]], columns[direction[1]]] = True
    return arm
