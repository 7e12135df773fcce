"""A map zoomed out, so far that a cell, or a block of cells, is just a colour."""

from functools import lru_cache

import numpy as np
from rich.segment import Segment
from rich.style import Style

from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.jit import Array
from tui_gold.render.canvas import Drawing
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch
from tui_gold.render.rewards import HATCH
from tui_gold.render.sprites import enlarged
from tui_gold.render.things import mark_colour
from tui_gold.render.tiles import ground_of, kinds_among, would_hide_the_view
from tui_gold.render.views import TRAIL, UNSHADED, View

# Where two places share a character, the later of these letters is the one shown.
_LETTERS = f"{HATCH}=%x*&DoKGS$+@"


def draw_overview(
    patch: Patch, view: View, look: Look, scale: int, robot: Cell | None, cursor: Cell | None
) -> Drawing:
    """Two places to a character, one above the other, each drawn `scale` times as large."""
    in_letters = not look.has_half_blocks
    places = overview_colours(patch, view, Look(None) if in_letters else look)
    colours = look.colours(patch.hazard)
    ink = colours.ink_on(colours.floors[0]) if look.depth else ""
    for cell, letter, colour in ((robot, "@", ink), (cursor, "+", colours.cursor)):
        if place := patch.window.place_of(cell):
            places[place] = letter if in_letters else colour

    rows = enlarged(places, scale).tolist()
    if len(rows) % 2:
        rows.append([" " if in_letters else look.palette.paper] * len(rows[0]))
    pairs = zip(rows[::2], rows[1::2], strict=True)
    if in_letters:
        return [
            [Segment("".join(map(_bolder_letter, upper, lower, strict=True)))]
            for upper, lower in pairs
        ]
    return [
        list(Segment.simplify(map(_half_blocks, upper, lower, strict=True)))
        for upper, lower in pairs
    ]


def overview_colours(patch: Patch, view: View, look: Look) -> Array:
    """The colour of each place; or without colour, its letter."""
    colours = look.colours(patch.hazard)
    ramp, levels = view.shade(patch, colours)
    places = np.array([*ramp, colours.floors[0] if look.depth else "·"], object)[levels]
    # A place has room for one colour or letter, and a start or a wall needs its own.
    hatched = patch.has_own_reward & (patch.kinds == Kind.FLOOR.value)
    if 2 * np.count_nonzero(hatched) > hatched.size:  # So many would hide the view.
        hatched &= levels == UNSHADED
    places[hatched] = colours.own_reward
    if view is TRAIL:
        places[patch.route > 0] = colours.route if look.depth else "*"
    letters = {Kind.WALL: "█", Kind.START: "S", Kind.GOLD: "$"}
    letters |= {kind: kind.appearance.glyphs[-1] for kind in Kind if kind.appearance.needs_legend}
    for kind in kinds_among(patch, patch.kinds != Kind.FLOOR.value):
        where = patch.kinds == kind.value
        if would_hide_the_view(kind, where & patch.is_open):
            where &= (levels == UNSHADED) & (patch.route == 0) & (kind is not Kind.START)
        if where.any():
            ground = ground_of(kind, look, patch.hazard)
            brightest = ground[-1] if kind in (Kind.GOLD, Kind.CLIFF) else ground[0]
            brightest = mark_colour(kind, colours) or brightest
            places[where] = brightest if look.depth else letters.get(kind, "x")
    for place in filter(None, (patch.window.place_of(now) for _, now in patch.guards)):
        places[place] = colours.inks["r"] if look.depth else "G"
    return places


@lru_cache(maxsize=2048)
def _half_blocks(upper: str, lower: str) -> Segment:
    return Segment(" " if upper == lower else "▀", Style(color=upper, bgcolor=lower))


def _bolder_letter(upper: str, lower: str) -> str:
    return max(upper, lower, key=lambda letter: (_LETTERS.find(letter), letter not in " ·"))
