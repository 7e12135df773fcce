"""The ways of showing the open cells of a board. To add one, write a `View` and list it below."""

from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from rich.text import Text

from tui_gold.grid.moves import STAY, directions_of
from tui_gold.jit import Array
from tui_gold.mdp.policy import row_max
from tui_gold.messages import brief, count, decimals_for, fitted, fitted_nonzero
from tui_gold.render import sprites
from tui_gold.render.canvas import Canvas, colour_of, number_of
from tui_gold.render.colours import Colours, Ramp
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch
from tui_gold.render.route_line import draw_route
from tui_gold.render.wedges import ALL_NUMBERS, BEST_NUMBER, can_draw_wedges, draw_wedges

UNSHADED = -1
MOST_SWATCHES = 6


class View(NamedTuple):
    name: str
    # The colours, and for each cell an index into them, or UNSHADED.
    shade: Callable[[Patch, Colours], tuple[Ramp, Array]]
    # Draws whatever else the cells have room for.
    detail: Callable[[Canvas, Patch], None]
    # Its parts, the most needed first.
    legend: Callable[[Patch, Look], list[Text]]


def swatches(ramp: Ramp, look: Look) -> Text:
    picks = np.linspace(0, len(ramp) - 1, min(MOST_SWATCHES, len(ramp))).round().astype(int)
    if look.depth is None:
        return Text("".join(ramp[pick] for pick in picks))
    return Text.assemble(*((" ", f"on {ramp[pick]}") for pick in picks))


def _shade_trail(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    levels = np.minimum((patch.trail * len(colours.trail)).astype(int), len(colours.trail) - 1)
    return colours.trail, np.where(patch.trail > 0.05, levels, UNSHADED)


def _legend_trail(patch: Patch, look: Look) -> list[Text]:
    ramp = swatches(look.colours(patch.hazard).trail, look)
    parts = [Text.assemble("seldom ", ramp, " often")]
    return [*parts, Text("━ route")] if patch.route.any() else parts


def heat_levels(values: Array, is_learnt: Array, top_value: float, steps: int) -> Array:
    """Each learnt value's place on a ramp of `steps`, which ends at `top_value` or above.

    Far from the gold, values crowd together. So half of the place goes by size and half by rank.
    """
    levels = np.full(values.shape, UNSHADED)
    distinct, rank = np.unique(np.append(values[is_learnt], top_value), return_inverse=True)
    place = np.linspace(0, 1, len(distinct)) if len(distinct) > 1 else np.ones(1)
    if len(distinct) > 1 and np.isfinite(distinct).all():
        place = (place + (distinct - distinct[0]) / np.ptp(distinct)) / 2
    levels[is_learnt] = np.round(place[rank[:-1]] * (steps - 1))
    return levels


def shade_values(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    is_learnt = patch.known & (patch.values != patch.first_guess)
    levels = heat_levels(patch.values, is_learnt, patch.top_value, len(colours.heat))
    levels[patch.known & ~is_learnt] = len(colours.heat)
    return (*colours.heat, colours.first_guess), levels


def _detail_values(canvas: Canvas, patch: Patch) -> None:
    if canvas.width < 5 or canvas.text_lines < 2:
        draw_arrows(canvas, patch.known, patch.best)
        return
    line = min(canvas.middle + 1 + canvas.side // 8, canvas.text_lines - 1)
    # In mid-sweep, a backup reads the old value of a cell that has its new one.
    is_old = patch.known & patch.is_successor & (patch.values != patch.earlier)
    others = patch.known & ~is_old
    learnt = others & ((patch.values != patch.first_guess) | patch.is_successor)
    room, decimals = min(canvas.width - 1, 8), decimals_for(patch.values[patch.known])

    def numbers(values: Array) -> list[str]:
        return [fitted_nonzero(value, room, decimals) for value in values.tolist()]

    def if_room(text: str, number: str) -> str:
        return text if len(text) < canvas.width else number

    canvas.label(learnt, numbers(patch.values[learnt]), line, gap=1)
    draw_arrows(canvas, others, patch.best, lift=True)
    all_arrows = canvas.look.arrows(patch.moves)
    arrows = [_arrows_for(all_arrows, 1, *best) for best in patch.best[is_old].tolist()]
    new, old = numbers(patch.values[is_old]), numbers(patch.earlier[is_old])
    # Before the number, the arrow would read as "becomes".
    now = [if_room(f"{number} {arrow}", number) for number, arrow in zip(new, arrows, strict=True)]
    before = [if_room(f"was {number}", number) for number in old]
    canvas.label(is_old, now, line, gap=1)
    canvas.label(is_old, before, max(line - 2, 0), gap=1)


@lru_cache(maxsize=256)
def _arrows_for(arrows: str, room: int, *is_best: bool) -> str:
    """As many of the best actions' arrows as fit, or a dot if all of them tie."""
    return "·" if all(is_best) else "".join(compress(arrows, is_best))[: max(room, 1)]


def write_arrows(canvas: Canvas, where: Array, best: Array, room: int, gap: int = 0) -> None:
    arrows = canvas.look.arrows(best.shape[-1])
    texts = [_arrows_for(arrows, room, *row) for row in best[where].tolist()]
    canvas.label(where, texts, bold=True, gap=gap)


def draw_arrows(canvas: Canvas, where: Array, best: Array, *, lift: bool = False) -> None:
    """In a large cell, a single best action gets a large arrow. `lift` leaves room below it."""
    if canvas.look.has_half_blocks and canvas.side >= (10 if lift else 8):
        single, side = where & (best.sum(axis=-1) == 1), canvas.side // 2 + 1
        for action, direction in enumerate(directions_of(best.shape[-1])):
            cells = single & best[..., action]
            grounds = canvas.cells[cells][:, 1, 1].tolist()
            inks = [number_of(canvas.colours.ink_on(colour_of(ground))) for ground in grounds]
            shape = np.pad(sprites.arrow(direction, side), ((0, 3 if lift else 1), (0, 1)))
            canvas.paint(cells, np.array(inks, np.uint16)[:, None, None] * shape)
        where = where & ~single
    write_arrows(canvas, where, best, canvas.width - 1, 1 if lift else 0)


def _legend_of(values: Array, patch: Patch, look: Look) -> list[Text]:
    colours, learnt = look.colours(patch.hazard), values[values != patch.first_guess]
    ends = np.append(learnt, patch.top_value)
    low, high = (fitted(end, 6, decimals_for(ends)) for end in (ends.min(), ends.max()))
    legend = [
        Text.assemble(f"{low} " if low != high else "", swatches(colours.heat, look), f" {high}")
    ]
    if len(learnt) < len(values) and look.depth:
        legend.append(Text.assemble(swatches((colours.first_guess,) * 2, look), " first guess"))
    return legend


def legend_values(patch: Patch, look: Look) -> list[Text]:
    return _legend_of(patch.values[patch.known], patch, look)


def _q_levels(patch: Patch, colours: Colours) -> Array:
    q = patch.q[patch.known]
    return heat_levels(q, q != patch.first_guess, patch.top_value, len(colours.heat))


def _shade_q(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    """The colour of the best wedge, for cells too small to show them all."""
    best = patch.q[patch.known].argmax(axis=1)
    of_best = _q_levels(patch, colours)[np.arange(len(best)), best]
    levels = np.full(patch.known.shape, UNSHADED)
    levels[patch.known] = np.where(of_best == UNSHADED, len(colours.heat), of_best)
    return (*colours.heat, colours.first_guess), levels


def _detail_q(canvas: Canvas, patch: Patch) -> None:
    where, q = patch.known, patch.q[patch.known]
    has_wedges = can_draw_wedges(canvas, patch.moves)
    if has_wedges:
        draw_wedges(canvas, where, q, _q_levels(patch, canvas.colours), patch.best[where])
    # In some sizes an arrow would crowd out the bright wedge, or its number.
    is_crowded = canvas.width == 6 or BEST_NUMBER <= canvas.width < ALL_NUMBERS
    stay_has_number = has_wedges and patch.moves > STAY and canvas.width >= BEST_NUMBER
    if (has_wedges and is_crowded and canvas.look.has_half_blocks) or stay_has_number:
        where = where & (row_max(patch.q) == patch.first_guess)
    room = 1 if 6 <= canvas.width < 16 else min(canvas.width - 1, 3)
    write_arrows(canvas, where, patch.best, room, 1 if canvas.width >= 6 else 0)


def _legend_q(patch: Patch, look: Look) -> list[Text]:
    return _legend_of(patch.q[patch.known].ravel(), patch, look)


def _shade_mistakes(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    wrong = UNSHADED if patch.wrong is None else patch.wrong
    return (colours.right, colours.wrong), np.where(patch.known, wrong, UNSHADED)


def _detail_mistakes(canvas: Canvas, patch: Patch) -> None:
    # Of tied actions, a wrong one is shown if there is one.
    mistakes = patch.best & ~patch.optimal
    shown = np.where(mistakes.any(axis=-1, keepdims=True), mistakes, patch.best)
    first = shown.argmax(axis=-1)
    draw_arrows(canvas, patch.known, np.eye(patch.moves, dtype=bool)[first])
    if patch.wrong is not None and not (canvas.look.has_half_blocks and canvas.side >= 8):
        wrong = patch.known & patch.wrong
        arrows = canvas.look.arrows(patch.moves)
        canvas.label(wrong, [f"{arrows[action]}!" for action in first[wrong].tolist()], bold=True)


def _legend_mistakes(patch: Patch, look: Look) -> list[Text]:
    if patch.wrong is None:
        return [Text("solving…")]
    colours, wrong = look.colours(patch.hazard), int((patch.wrong & patch.known).sum())
    good, bad = (swatches((colour, colour), look) for colour in (colours.right, colours.wrong))
    return [Text.assemble(bad, f" wrong: {count(wrong, 'cell')}"), Text.assemble(good, " right")]


def _fewest_visits(patch: Patch) -> int:
    return int(patch.visits.min(where=patch.visits > 0, initial=patch.visits.max() or 1))


def _shade_visits(patch: Patch, colours: Colours) -> tuple[Ramp, Array]:
    """On a log scale, since the route soon has thousands of times the visits of the rest."""
    size = np.log(np.maximum(patch.visits / _fewest_visits(patch), 1))
    levels = np.round(size / (size.max() or 1) * (len(colours.visits) - 1)).astype(int)
    return colours.visits, np.where(patch.visits > 0, levels, UNSHADED)


def _detail_visits(canvas: Canvas, patch: Patch) -> None:
    if canvas.width >= 5:
        where = patch.known & (patch.visits > 0)
        texts = [brief(visits, canvas.width - 1) for visits in patch.visits[where].tolist()]
        canvas.label(where, texts, min(canvas.middle + 1, canvas.text_lines - 1), gap=1)


def _legend_visits(patch: Patch, look: Look) -> list[Text]:
    if not patch.visits.any():
        return [Text("none yet")]
    ramp, most = swatches(look.colours(patch.hazard).visits, look), brief(patch.visits.max())
    since = f" since step {patch.counted_from:,}" if patch.counted_from else ""
    return [
        Text.assemble(f"{brief(_fewest_visits(patch))} ", ramp, f" {most}{since}"),
        Text("log scale"),
    ]


TRAIL = View("Trail", _shade_trail, lambda c, patch: draw_route(c, patch.route), _legend_trail)
VALUES = View("Values", shade_values, _detail_values, legend_values)
Q_VALUES = View("Q-values", _shade_q, _detail_q, _legend_q)
MISTAKES = View("Mistakes", _shade_mistakes, _detail_mistakes, _legend_mistakes)
VISITS = View("Visits", _shade_visits, _detail_visits, _legend_visits)
VIEWS = (TRAIL, VALUES, Q_VALUES, MISTAKES, VISITS)
