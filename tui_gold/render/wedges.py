"""Q-values as wedges: each action has the part of its cell that lies in its direction."""

from functools import lru_cache

import numpy as np

from tui_gold.grid.moves import DOWN, OFFSETS, STAY, UP, directions_of
from tui_gold.jit import Array
from tui_gold.messages import decimals_for, fitted_nonzero
from tui_gold.render.canvas import Canvas, number_of, numbers_of

# From this many columns, a cell has room for all of its numbers; and from this many, for the best.
ALL_NUMBERS, BEST_NUMBER = 12, 10
# With diagonal moves, all of the numbers need this many.
EIGHT_NUMBERS = 20


def can_draw_wedges(canvas: Canvas, moves: int) -> bool:
    """Without half blocks they are too coarse to read, unless a number fits too."""
    is_readable = canvas.look.has_half_blocks or canvas.width >= BEST_NUMBER
    return is_readable and canvas.lines > (1 if moves <= 4 else 3)


def draw_wedges(
    canvas: Canvas,
    where: Array,
    q: Array,
    levels: Array,
    best: Array,
    *,
    every_number: bool = False,
) -> None:
    """`q`, `levels` of the heat and `best` have a row for each cell that `where` selects.

    A level of -1 is a first guess, which gets no colour, and as a rule no number.
    """
    colours = canvas.colours
    bright, dim = (numbers_of((*ramp, colours.first_guess)) for ramp in (colours.heat, colours.dim))
    papers = np.where(best, bright[levels], dim[levels])
    # A cell too small for lines has the best wedge's colour in its middle.
    middle = papers[np.arange(len(papers)), q.argmax(axis=1)]
    with_gap = np.column_stack([papers, np.full(len(papers), number_of(colours.gap)), middle])
    shape = _wedges(canvas.height, canvas.width, canvas.look.has_half_blocks, q.shape[1])
    canvas.cells[where] = with_gap[:, shape]
    if canvas.width >= BEST_NUMBER and canvas.text_lines >= 3:
        _write_numbers(canvas, where, q, papers, best, (levels >= 0) | every_number)


def _write_numbers(
    canvas: Canvas, where: Array, q: Array, papers: Array, best: Array, is_learnt: Array
) -> None:
    has_all = canvas.width >= (ALL_NUMBERS if q.shape[1] <= 4 else EIGHT_NUMBERS)
    decimals = decimals_for(q[is_learnt])
    margin = "\0" * max((canvas.width - 14) // 5, 0)
    for action, (line, align, room) in enumerate(_places(canvas, q.shape[1], has_all)):
        for is_best in (False, True) if has_all else (True,):
            chosen = is_learnt[:, action] & (best[:, action] == is_best)
            cells = np.zeros_like(where)
            cells[where] = chosen
            numbers = (
                fitted_nonzero(value, room, decimals) for value in q[chosen, action].tolist()
            )
            texts = [margin + number + margin for number in numbers]
            paper = papers[chosen, action]
            canvas.label(cells, texts, line, align, paper=paper, bold=is_best, gap=1)


def _places(canvas: Canvas, moves: int, has_all: bool) -> list[tuple[int, str, int]]:
    """For each action's number: its line, its alignment and its columns."""
    lines = canvas.text_lines if canvas.look.has_half_blocks else _lines(canvas.lines)
    beside = min((canvas.width - 4) // 2, 7) if has_all else 4
    above = min(canvas.width - 5, 7)
    if moves > 4 and has_all:
        beside = above = min((canvas.width - 5) // 3, 7)
    by_down = {-1: lines // 8, 0: canvas.middle, 1: lines - 1 - lines // 8}
    offsets = (OFFSETS[direction] for direction in directions_of(moves))
    by_across = {-1: "<", 0: "^", 1: ">"}
    return [(by_down[y], by_across[x], beside if x else above) for y, x in offsets]


@lru_cache(maxsize=16)
def _wedges(height: int, width: int, has_half_blocks: bool, moves: int) -> Array:
    """For each pixel of a cell, its action; or `moves` for a gap, `moves + 1` for the middle."""
    gap = 1 if width >= 6 else 0
    rows = height - gap if has_half_blocks else _lines(height // 2)
    y, x = np.meshgrid(
        *((np.arange(n) + 0.5) / n - 0.5 for n in (rows, width - gap)), indexing="ij"
    )
    offsets = [OFFSETS[direction] for direction in directions_of(moves) if direction != STAY]
    towards = [(1.001 * down * y + across * x) / np.hypot(down, across) for down, across in offsets]
    wedges = np.argmax(towards, axis=0)  # Where two meet, up and down win.
    wedges[(y == 0) & (x == 0)] = moves + 1
    if moves == 4 and has_half_blocks and width < 6:
        wedges[0], wedges[-1], wedges[1:-1, 1:-1] = UP, DOWN, moves + 1
    if moves > STAY:
        wedges[np.maximum(abs(y), abs(x)) < 0.18] = STAY
    if not has_half_blocks:
        wedges = wedges.repeat(2, axis=0)
    return np.pad(wedges, ((0, height - len(wedges)), (0, gap)), constant_values=moves)


def _lines(of_cell: int) -> int:
    """Without half blocks, the gap under a cell takes a whole line, if one can be spared."""
    return of_cell - 1 if of_cell >= 4 else of_cell
