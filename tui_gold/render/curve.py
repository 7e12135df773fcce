"""Drawing learning curves in the terminal, with braille characters of 2 x 4 dots each."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from tui_gold.agents.agent import Method
from tui_gold.dp.performance import Performance
from tui_gold.dp.solver import Solution
from tui_gold.episodes.log import Curves
from tui_gold.jit import Array
from tui_gold.messages import brief, decimals_for, fitted
from tui_gold.render.canvas import Drawing
from tui_gold.render.look import Look

LABEL_WIDTH = 5
# Each point is a mean over at least this share of the run.
SMOOTHING = 1 / 12
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
# The blank braille character. Adding the bits of some dots gives the character that has them.
_BRAILLE = 0x2800
# One for each curve, where colour cannot tell them apart.
LETTERS = "*o+x"


class Series(NamedTuple):
    # The means of equal bins of episodes, which together cover `episodes` episodes.
    means: Array
    episodes: int
    # The first episodes one by one, which a logarithmic axis has room for.
    opening: Array = np.zeros(0)
    # Single episodes, evenly spaced over the run, to be drawn faintly behind the mean.
    samples: Array = np.zeros(0)
    # A running total needs no smoothing, which would bend its ends.
    is_total: bool = False


class Chart(NamedTuple):
    title: str
    series: Series
    # What the best policy gets.
    best: float | None
    # The share of episodes that reached gold, in the same bins.
    golds: Array | None = None
    unit: str = "episode"

    @property
    def is_constant(self) -> bool:
        values = np.append(self.series.means, self.series.samples)
        return len(values) > 0 and bool(np.allclose(values, values[0], rtol=1e-9, atol=0))


def charts_of(
    method: Method,
    curves: Curves,
    samples: Array,
    performance: Performance | None,
    best: Solution | None,
) -> list[Chart]:
    """A run's return and its steps. The steps come first if only they have varied."""
    best_return = best_steps = None
    if method.acts and performance:
        best_return, best_steps = performance.mean_return, performance.mean_steps
    elif not method.acts and best and math.isfinite(best.start_value):
        best_return = best.start_value
    returns = Series(curves.scores, curves.episodes, samples=samples["return"])
    steps = Series(curves.steps, curves.episodes, samples=samples["steps"].astype(np.float64))
    titles, unit = method.curve_titles, method.episode_name
    golds = curves.golds if method.acts else None
    charts = [
        Chart(titles[0], returns, best_return, golds, unit),
        Chart(titles[1], steps, best_steps, None, unit),
    ]
    return sorted(charts, key=lambda chart: chart.is_constant)


def error_chart(errors: tuple[Array, Array] | None) -> Chart:
    """A prediction's, from its `error_curve`."""
    episodes, values = errors or (np.zeros(0), np.zeros(0))
    return Chart("RMS error", Series(values, int(episodes.max(initial=0))), 0.0)


def draw_chart(
    chart: Chart, size: tuple[int, int], look: Look, changes: Sequence[int] = (), *, x_axis: bool
) -> Drawing:
    """A constant is said in words, since its curve would show nothing."""
    if chart.is_constant:
        value, episodes = round(float(chart.series.means[0]), 12), chart.series.episodes
        return _centred_message(
            f"{value:z.4g} {'every time ' if episodes > 1 else ''}so far", size, look
        )
    # Reward can fall while the robot learns, as it stops dying early. The gold shows that.
    golds = chart.golds if size[1] > 7 else None
    return draw_curves(
        [chart.series], size, look, chart.best, changes, x_axis=x_axis, golds=golds, unit=chart.unit
    )


def _centred_message(words: str, size: tuple[int, int], look: Look) -> Drawing:
    line = [Segment(words.center(size[0]), Style(color=look.palette.faint))]
    return [[]] * ((size[1] - 1) // 2) + [line]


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
    unit: str = "episode",
) -> Drawing:
    """Draw the curves, with a dashed line at `best` and an upright one at each of `changes`.

    `golds` is the share of episodes that reached gold, for a row of bars under a single curve.
    `logarithmic` axes, for values above zero, keep the early episodes in sight in a long run.
    """
    width, height = size
    palette = look.palette
    faint = Style(color=palette.faint)
    columns = width - LABEL_WIDTH - 1
    rows = height - (1 if x_axis else 0) - (0 if golds is None else 1)
    episodes = max(one.episodes for one in series)
    if not episodes or columns < 2 or rows < 1:
        return _centred_message(f"no {unit} yet", size, look)
    if logarithmic:
        places = np.geomspace(1, episodes, 2 * columns)
        lines = [_smoothed(np.log(_means_at(places, one)), 2 * columns) for one in series]
        best = math.log(best) if best else None
    else:
        lines = [_line_of(one, round(2 * columns * one.episodes / episodes)) for one in series]
    samples = series[0].samples if len(series) == 1 else np.zeros(0)
    # Thinned by a power of two, so that mostly the same ones are shown as the run grows.
    samples = samples[:: 2 ** (len(samples) // (3 * columns)).bit_length()]
    low, high = scale(lines, samples, best, keeps_all=logarithmic or series[0].is_total)
    every_point = np.concatenate(lines)
    top_tick = "↑" if every_point.max() > high else "┤"
    bottom_tick = "↓" if every_point.min() < low else "┤"

    def dot_row(values: Array) -> Array:
        return np.clip((high - values) / (high - low) * (4 * rows - 1), 0, 4 * rows - 1).round()

    text = np.full((rows, columns), " ", object)
    colours = np.full((rows, columns), palette.faint, object)
    if len(samples) and (look.depth or look.is_ascii):  # Otherwise they would pass for the curve.
        is_inside = (low <= samples) & (samples <= high)
        x = np.linspace(0, 2 * columns - 1, len(samples)).round().astype(int)[is_inside]
        y = dot_row(samples[is_inside]).astype(int)
        bits = np.zeros((rows, columns), np.int64)
        np.bitwise_or.at(bits, (y // 4, x // 2), _DOT_BITS[y % 4, x % 2])
        text[bits > 0] = ["." if look.is_ascii else chr(_BRAILLE + b) for b in bits[bits > 0]]
        colours[bits > 0] = palette.border
    for episode in changes:
        text[:, min(episode * columns // episodes, columns - 1)] = "┊"
    if best is not None:
        row, dot = divmod(int(dot_row(np.array(best))), 4)
        # Dots sit at the exact height, but without colour they would pass for the curve.
        if look.is_ascii or not look.depth:
            dash, dashes = "┄", slice(None)
        else:
            dash, dashes = chr(_BRAILLE + _DOT_BITS[dot].sum()), slice(None, None, 2)
        text[row, dashes] = dash
        colours[row, dashes] = palette.accent if len(series) == 1 else palette.faint
    in_letters = look.is_ascii or (look.depth is None and len(series) > 1)
    dots = np.array([_dots(dot_row(values), rows, columns) for values in lines])
    every = np.bitwise_or.reduce(dots)
    for row, column in np.argwhere(every).tolist():
        # A character has one colour, so curves that run together take turns.
        here = np.flatnonzero(dots[:, row, column])
        number = here[column % len(here)]
        text[row, column] = LETTERS[number] if in_letters else chr(_BRAILLE + every[row, column])
        colours[row, column] = f"bold {palette.series[number]}"

    drawn: Drawing = []
    decimals = 0 if logarithmic else _axis_decimals(high - low)
    # By the rows that have a label. A single row counts as the top one.
    ticks = {rows - 1: bottom_tick, 0: top_tick}
    if rows > 6:
        ticks[rows // 2] = "┤"
    for row in range(rows):
        value = high - (high - low) * row / max(rows - 1, 1)
        if logarithmic:
            value = math.exp(value)
        label = fitted(value, LABEL_WIDTH, decimals) if row in ticks else ""
        tick = ticks.get(row, "│")
        line = [Segment(label.rjust(LABEL_WIDTH) + tick, faint)]
        for colour, run in groupby(zip(text[row], colours[row], strict=True), key=lambda c: c[1]):
            line.append(Segment("".join(character for character, _ in run), Style.parse(colour)))
        drawn.append(line)
    if golds is not None:
        name = Segment("gold".rjust(LABEL_WIDTH) + "│", faint)
        drawn.append([name, _bars(resampled(golds, columns), look)])
    if x_axis:
        start, last = "└ 1 ", f" {brief(episodes)}"
        axis = start + f" {unit} ".center(columns + 1 - len(start + last), "─") + last
        drawn.append([Segment((" " * LABEL_WIDTH + axis)[:width], faint)])
    return drawn


def _axis_decimals(span: float) -> int:
    if span > 5:
        return 0
    return 1 if span > 1 else decimals_for([span])


def scale(
    lines: Sequence[Array], samples: Array, best: float | None, *, keeps_all: bool = False
) -> tuple[float, float]:
    """The ends of the y axis. A few very low or high points go off it, or they would flatten it."""
    means = np.concatenate(lines)
    aim = [] if best is None else [best]
    usual = [end for line in lines if len(line) for end in np.quantile(line, [0.2, 0.8])]
    if len(samples) >= 10:
        usual += np.quantile(samples, [0.2, 0.8], method="nearest").tolist()
    low, high = min(usual + aim), max(usual + aim)
    # Tukey's fences: no further than this from the middle values.
    reach = math.inf if keeps_all or high - low < 1e-9 else 1.5 * (high - low)
    near = samples[(samples >= low - reach) & (samples <= high + reach)]
    everything = np.concatenate([means.clip(low - reach, high + reach), [low, high], near])
    low, high = float(everything.min()), float(everything.max())
    if high - low < 1e-9:
        return low - 1, high + 1
    # Its labels have about three digits, and would all read the same on a shorter axis.
    return min(low, high - abs(high) / 100), high


def _line_of(series: Series, points: int) -> Array:
    if not (series.is_total and len(series.means)):
        return resampled(series.means, points)
    return series.means[np.linspace(0, len(series.means) - 1, max(points, 1)).round().astype(int)]


def resampled(means: Array, points: int) -> Array:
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
