"""The ways of showing the open cells of a board. To add one, write a `View` and list it below."""

from collections.abc import Callable
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from rich.text import Text

from tui_gold.grid.grid import ACTIONS, CAN_STAND
from tui_gold.jit import Array
from tui_gold.messages import count, fitted
from tui_gold.render.look import Look
from tui_gold.render.patch import OFF_ROUTE, Patch

UNSHADED = -1

# The lines of text in one cell. One that starts with STRONG is drawn bold.
Label = tuple[str, ...]
STRONG = "\1"


class View(NamedTuple):
    name: str
    # The backgrounds, and for each cell an index into them, or UNSHADED.
    shade: Callable[[Patch, Look], tuple[tuple[str, ...], Array]]
    # Each cell's text, by row and column, given a cell's width and height.
    label: Callable[[Patch, Look, int, int], list[list[Label]]]
    legend: Callable[[Patch, Look], Text]


def _known(patch: Patch) -> Array:
    return patch.visited & CAN_STAND[patch.kinds]


def _swatches(papers: tuple[str, ...], look: Look) -> Text:
    if look.depth is None:
        return Text(look.glyphs.shades)
    picks = np.linspace(0, len(papers) - 1, min(6, len(papers))).round().astype(int)
    return Text.assemble(*((" ", f"on {papers[pick]}") for pick in picks))


def _lookup(labels: list[Label], indices: Array) -> list[list[Label]]:
    return [[labels[index] for index in row] for row in indices.tolist()]


def _shade_trail(patch: Patch, look: Look) -> tuple[tuple[str, ...], Array]:
    papers = look.palette.trail
    levels = np.minimum((patch.trail * len(papers)).astype(int), len(papers) - 1)
    return papers, np.where(patch.trail > 0.05, levels, UNSHADED)


def _label_trail(patch: Patch, look: Look, width: int, height: int) -> list[list[Label]]:
    labels: list[Label] = [(), *((STRONG + arrow,) for arrow in look.glyphs.arrows)]
    return _lookup(labels, patch.route - OFF_ROUTE)


def _legend_trail(patch: Patch, look: Look) -> Text:
    swatches = _swatches(look.palette.trail, look)
    return Text.assemble("seldom ", swatches, f" often  {look.glyphs.arrows[2]} route")


def _shade_values(patch: Patch, look: Look) -> tuple[tuple[str, ...], Array]:
    """Where there are many values, by rank: far from the gold, they crowd together."""
    papers, known = look.palette.heat, _known(patch)
    levels = np.full(known.shape, UNSHADED)
    if known.any():
        distinct, rank = np.unique(patch.values[known], return_inverse=True)
        by_rank = len(distinct) > 16 or not np.isfinite(distinct).all()
        height = rank if by_rank else patch.values[known] - distinct[0]
        levels[known] = np.round(height / (height.max() or 1) * (len(papers) - 1))
    return papers, levels


@lru_cache(maxsize=256)
def _arrows_for(arrows: str, width: int, *is_best: bool) -> str:
    """As many of the best actions' arrows as fit, or a plus sign if all of them tie."""
    return "+" if all(is_best) else "".join(compress(arrows, is_best))[: max(width - 1, 1)]


def _label_values(patch: Patch, look: Look, width: int, height: int) -> list[list[Label]]:
    if width >= 5 and height >= 2:
        return _label_with_value(patch, look.glyphs.arrows, width)

    def label(seen: bool, best: list[bool]) -> Label:
        return (_arrows_for(look.glyphs.arrows, width, *best),) if seen else ()

    rows = zip(patch.visited.tolist(), patch.best.tolist(), strict=True)
    return [list(map(label, *row)) for row in rows]


def _label_with_value(patch: Patch, arrows: str, width: int) -> list[list[Label]]:
    """Each cell's value, under its best actions if there are `arrows` to draw them with."""

    def label(seen: bool, best: list[bool], value: float) -> Label:
        if not seen:
            return ()
        # A gap between neighbours matters more than a decimal, but less than a digit.
        number = fitted(value, max(width - 1, min(width, len(f"{value:.0f}"))))
        return (STRONG + _arrows_for(arrows, width, *best), number) if arrows else (number,)

    rows = zip(patch.visited.tolist(), patch.best.tolist(), patch.values.tolist(), strict=True)
    return [list(map(label, *row)) for row in rows]


def _legend_values(patch: Patch, look: Look) -> Text:
    known = patch.values[_known(patch)]
    low, high = (fitted(known.min(), 6), fitted(known.max(), 6)) if len(known) else ("low", "high")
    return Text.assemble(f"{low} ", _swatches(look.palette.heat, look), f" {high}  blank: unseen")


def _label_q(patch: Patch, look: Look, width: int, height: int) -> list[list[Label]]:
    if height < 4 or width < 5:
        return _label_with_value(patch, look.glyphs.arrows if height > 1 else "", width)
    arrows, digits = look.glyphs.arrows, min(width - 2, 7)

    order = [ACTIONS.index(action) for action in ("up", "left", "right", "down")]

    def label(seen: bool, best: list[bool], q: list[float]) -> Label:
        if not seen:
            return ()
        return tuple(
            (STRONG if best[a] else "") + arrows[a] + fitted(q[a], digits).rjust(digits)
            for a in order
        )

    rows = zip(patch.visited.tolist(), patch.best.tolist(), patch.q.tolist(), strict=True)
    return [list(map(label, *row)) for row in rows]


def _legend_q(patch: Patch, look: Look) -> Text:
    return Text("max: ") + _legend_values(patch, look)


def _shade_mistakes(patch: Patch, look: Look) -> tuple[tuple[str, ...], Array]:
    papers = (look.palette.right, look.palette.wrong)
    if patch.wrong is None or look.depth is None:
        return papers, np.full(patch.kinds.shape, UNSHADED)
    return papers, np.where(_known(patch), patch.wrong, UNSHADED)


def _label_mistakes(patch: Patch, look: Look, width: int, height: int) -> list[list[Label]]:
    arrows = look.glyphs.arrows
    labels: list[Label] = [(), *((a,) for a in arrows), *((f"{STRONG}{a}!",) for a in arrows)]
    indices = 1 + patch.best.argmax(axis=-1)
    if patch.wrong is not None:
        indices[patch.wrong] += len(arrows)
    return _lookup(labels, np.where(patch.visited, indices, 0))


def _legend_mistakes(patch: Patch, look: Look) -> Text:
    if patch.wrong is None:
        return Text("solving…")
    arrow, palette = look.glyphs.arrows[2], look.palette
    wrong = int((patch.wrong & _known(patch)).sum())
    good, bad = (f"{arrow} ", palette.on(palette.right)), (f"{arrow}!", palette.on(palette.wrong))
    return Text.assemble(good, " right  ", bad, f" wrong: {count(wrong, 'cell')}")


TRAIL = View("Trail", _shade_trail, _label_trail, _legend_trail)
VALUES = View("Values", _shade_values, _label_values, _legend_values)
Q_VALUES = View("Q-values", _shade_values, _label_q, _legend_q)
MISTAKES = View("Mistakes", _shade_mistakes, _label_mistakes, _legend_mistakes)
VIEWS = (TRAIL, VALUES, Q_VALUES, MISTAKES)
