"""Drawing learning curves in the terminal, with braille characters of 2 x 4 dots each."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from tui_gold.jit import Array
from tui_gold.messages import brief, fitted
from tui_gold.render.board import Drawing
from tui_gold.render.look import Look

LABEL_WIDTH = 5
# Each point is a mean over at least this share of the run.
SMOOTHING = 1 / 12
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
LETTERS = "*o+x"


class Series(NamedTuple):
    # The means of equal bins of episodes, which together cover `episodes` episodes.
    means: Array
    episodes: int
    # The first episodes one by one, which a logarithmic axis has room for.
    opening: Array = np.zeros(0)


def draw_curves(
    series: Sequence[Series],
    size: tuple[int, int],
    look: Look,
    best: float | None = None,
    changes: Sequence[int] = (),
    *,
    x_axis: bool = True,
    golds: Array | None = None,
    logarithmic: bool = False,
) -> Drawing:
    """Draw the curves, with a dashed line at `best` and an upright one at each of `changes`.

    `golds` is the share of episodes that reached gold, for a row of bars under a single curve.
    `logarithmic` axes, for values above zero, keep the early episodes in sight in a long run.
    """
    (width, height), palette, faint = size, look.palette, Style(color=look.palette.faint)
    columns = width - LABEL_WIDTH - 1
    rows = height - (1 if x_axis else 0) - (0 if golds is None else 1)
    episodes = max(one.episodes for one in series)
    if not episodes or columns < 2 or rows < 1:
        return [[]] * ((height - 1) // 2) + [[Segment("no episode yet".center(width), faint)]]
    if logarithmic:
        places = np.geomspace(1, episodes, 2 * columns)
        lines = [_smoothed(np.log(_means_at(places, one)), 2 * columns) for one in series]
        best = math.log(best) if best else None
    else:
        lines = [_resampled(s.means, round(2 * columns * s.episodes / episodes)) for s in series]
    everything = np.concatenate([*lines, [] if best is None else [best]])
    low, high = float(everything.min()), float(everything.max())
    if len(series) > 1 and not logarithmic:
        # The low returns of the first episodes would squash the gap between the learners.
        low = max(low, high - 2.5 * (high - min(np.median(one) for one in lines if len(one))))
    low, high = (low - 1, high + 1) if high - low < 1e-9 else (low, high)

    def dot_row(values: Array) -> Array:
        return np.clip((high - values) / (high - low) * (4 * rows - 1), 0, 4 * rows - 1).round()

    text = np.full((rows, columns), " ", object)
    colours = np.full((rows, columns), palette.faint, object)
    for episode in changes:
        text[:, min(episode * columns // episodes, columns - 1)] = "┊"
    if best is not None:
        row, dot = divmod(int(dot_row(np.array(best))), 4)
        # Dots sit at the exact height, but without colour they would pass for the curve.
        dash = "┄" if look.is_ascii or not look.depth else chr(0x2800 + _DOT_BITS[dot, 0])
        text[row], colours[row] = dash, palette.accent if len(series) == 1 else palette.faint
    in_letters = look.is_ascii or (look.depth is None and len(series) > 1)
    for number, values in enumerate(lines):
        bits = _dots(dot_row(values), rows, columns)
        for row, column in np.argwhere(bits).tolist():
            text[row, column] = LETTERS[number] if in_letters else chr(0x2800 + bits[row, column])
            colours[row, column] = palette.series[number]

    drawn: Drawing = []
    decimals = 0 if high - low > 5 or logarithmic else 1 if high - low > 1 else 2
    for row in range(rows):
        is_labelled = row in (0, rows - 1) or (rows > 6 and row == rows // 2)
        value = high - (high - low) * row / max(rows - 1, 1)
        if logarithmic:
            value = math.exp(value)
        label = fitted(value, LABEL_WIDTH, decimals) if is_labelled else ""
        line = [Segment(label.rjust(LABEL_WIDTH) + ("┤" if is_labelled else "│"), faint)]
        for colour, run in groupby(zip(text[row], colours[row], strict=True), key=lambda c: c[1]):
            line.append(Segment("".join(character for character, _ in run), Style.parse(colour)))
        drawn.append(line)
    if golds is not None:
        name = Segment("gold".rjust(LABEL_WIDTH) + "│", faint)
        drawn.append([name, _bars(_resampled(golds, columns), look)])
    if x_axis:
        start, last = "└ 1 ", f" {brief(episodes)}"
        axis = start + " episode ".center(columns + 1 - len(start + last), "─") + last
        drawn.append([Segment((" " * LABEL_WIDTH + axis)[:width], faint)])
    return drawn


def _resampled(means: Array, points: int) -> Array:
    """The means, smoothed and then interpolated at `points` evenly spaced positions."""
    size, points = len(means), max(points, 1)
    if not size:
        return means
    smooth = _smoothed(means, size * max(1, 1 / points / SMOOTHING))
    return np.interp(np.linspace(0, size - 1, points), np.arange(size), smooth)


def _smoothed(values: Array, span: float) -> Array:
    """A centred moving average, whose window is SMOOTHING times `span` values.

    It is applied twice, because one pass would turn a single outlier into a box-shaped dip.
    """
    radius, place = int(span * SMOOTHING / 2), np.arange(len(values))
    first, last = np.maximum(place - radius, 0), np.minimum(place + radius + 1, len(values))
    for _ in range(2):
        totals = np.append(0.0, np.cumsum(values))
        values = (totals[last] - totals[first]) / (last - first)
    return values


def _means_at(places: Array, series: Series) -> Array:
    """The series' mean between each of the episodes `places` and the one before, up to its end."""
    ends = places[places <= series.episodes]
    bin_size = 1  # A power of two. The last bin may cover fewer episodes.
    if series.episodes:
        bin_size = 2 ** math.ceil(math.log2(series.episodes / len(series.means)))
    edges = np.minimum(np.arange(len(series.means) + 1) * bin_size, series.episodes)
    totals = np.append(0.0, np.cumsum(series.means * np.diff(edges)))
    later = edges > len(series.opening)
    edges = np.append(np.arange(len(series.opening) + 1), edges[later])
    totals = np.concatenate([[0.0], np.cumsum(series.opening), totals[later]])
    starts = np.minimum(np.append(0, ends)[:-1], ends - 1)
    return (np.interp(ends, edges, totals) - np.interp(starts, edges, totals)) / (ends - starts)


def _bars(shares: Array, look: Look) -> Segment:
    heights = " .:-=+*#" if look.is_ascii else " ▁▂▃▄▅▆▇█"
    bars = (heights[round(share * (len(heights) - 1))] for share in shares.tolist())
    return Segment("".join(bars), Style(color=look.palette.accent))


def _dots(heights: Array, rows: int, columns: int) -> Array:
    """A braille pattern for each character, with each point joined to the one before."""
    lit = np.zeros((4 * rows, 2 * columns), np.int64)
    before, row = np.append(heights[:1], heights[:-1]), np.arange(4 * rows)[:, None]
    between = (row > np.minimum(before, heights)) & (row < np.maximum(before, heights))
    lit[:, : len(heights)] = between | (row == heights)
    return np.einsum("rdca,da->rc", lit.reshape(rows, 4, columns, 2), _DOT_BITS)
