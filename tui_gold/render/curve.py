"""Learning curves in braille dots."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from tui_gold.jit import Array
from tui_gold.render.board import Lines
from tui_gold.render.look import Look
from tui_gold.words import brief, fitted

LABEL_WIDTH = 5
# Each point is a mean over at least this share of the run.
SMOOTHING = 1 / 12
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
LETTERS = "*o+x"


class Series(NamedTuple):
    # Means over equal stretches of `episodes` episodes.
    means: Array
    episodes: int


def draw_curves(
    series: Sequence[Series],
    width: int,
    height: int,
    look: Look,
    *,
    best: float | None = None,
    changes: Sequence[int] = (),
    x_axis: bool = True,
) -> Lines:
    """`best` is drawn as a dashed line, and each episode in `changes` as an upright one."""
    palette, faint = look.palette, Style(color=look.palette.faint)
    columns, rows = width - LABEL_WIDTH - 1, height - x_axis
    episodes = max(one.episodes for one in series)
    if not episodes or columns < 2 or rows < 1:
        return [[]] * ((height - 1) // 2) + [[Segment("no episode yet".center(width), faint)]]
    lines = [
        _resampled(one, max(1, round(2 * columns * one.episodes / episodes))) for one in series
    ]
    everything = np.concatenate([*lines, [] if best is None else [best]])
    low, high = float(everything.min()), float(everything.max())
    if len(series) > 1:  # The first, terrible episodes would squash the gap between the learners.
        low = max(low, high - 2.5 * (high - min(np.median(one) for one in lines if len(one))))
    low, high = (low - 1, high + 1) if high - low < 1e-9 else (low, high)

    def dot_row(values: Array) -> Array:
        return np.clip((high - values) / (high - low) * (4 * rows - 1), 0, 4 * rows - 1).round()

    text = np.full((rows, columns), " ", object)
    inks = np.full((rows, columns), palette.faint, object)
    for episode in changes:
        text[:, min(episode * columns // episodes, columns - 1)] = "┊"
    if best is not None:
        row, dot = divmod(int(dot_row(np.array(best))), 4)
        # Dots sit at the exact height, but without colour they would pass for the curve.
        dash = "┄" if look.is_ascii or not look.depth else chr(0x2800 + _DOT_BITS[dot, 0])
        text[row], inks[row] = dash, palette.accent if len(series) == 1 else palette.faint
    in_letters = look.is_ascii or (look.depth is None and len(series) > 1)
    for number, values in enumerate(lines):
        bits = _dots(dot_row(values), rows, columns)
        for row, column in np.argwhere(bits).tolist():
            text[row, column] = LETTERS[number] if in_letters else chr(0x2800 + bits[row, column])
            inks[row, column] = palette.series[number]

    drawn: Lines = []
    for row in range(rows):
        is_labelled = row in (0, rows - 1) or (rows > 6 and row == rows // 2)
        value = high - (high - low) * row / max(rows - 1, 1)
        label = (
            fitted(value, LABEL_WIDTH, 0 if high - low > 5 else 1 if high - low > 1 else 2)
            if is_labelled
            else ""
        )
        line = [Segment(label.rjust(LABEL_WIDTH) + ("┤" if is_labelled else "│"), faint)]
        for ink, run in groupby(zip(text[row], inks[row], strict=True), key=lambda cell: cell[1]):
            line.append(Segment("".join(cell[0] for cell in run), Style.parse(ink)))
        drawn.append(line)
    if x_axis:
        last = f" {brief(episodes)}"
        axis = "└ 1 " + " episode ".center(columns - 3 - len(last), "─") + last
        drawn.append([Segment((" " * LABEL_WIDTH + axis)[:width], faint)])
    return drawn


def _resampled(series: Series, points: int) -> Array:
    """A centred moving mean, read off at `points` places."""
    size = len(series.means)
    if not size:
        return series.means
    reach = int(size * max(SMOOTHING, 1 / points) / 2)
    totals, place = np.append(0.0, np.cumsum(series.means)), np.arange(size)
    first, last = np.maximum(place - reach, 0), np.minimum(place + reach + 1, size)
    smooth = (totals[last] - totals[first]) / (last - first)
    return np.interp(np.linspace(0, size - 1, points), place, smooth)


def _dots(heights: Array, rows: int, columns: int) -> Array:
    """A braille pattern for each character, with each point joined to the one before."""
    lit = np.zeros((4 * rows, 2 * columns), np.int64)
    before, row = np.append(heights[:1], heights[:-1]), np.arange(4 * rows)[:, None]
    between = (row > np.minimum(before, heights)) & (row < np.maximum(before, heights))
    lit[:, : len(heights)] = between | (row == heights)
    return np.einsum("rdca,da->rc", lit.reshape(rows, 4, columns, 2), _DOT_BITS)
