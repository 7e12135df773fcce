"""What an open cell may have besides floor: a start, mud, ice, a portal, an open door, a guard."""

import numpy as np

from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.render import sprites, tiles
from tui_gold.render.canvas import Canvas, number_of
from tui_gold.render.colours import Colours
from tui_gold.render.patch import Patch

# The marks of a cell that will change, and of one that a guard walks through.
CHANGING, PATROLLED = ">", ":"


def draw_open_kind(
    canvas: Canvas, patch: Patch, kind: Kind, where: Array, is_trodden: Array
) -> None:
    if kind is Kind.ICE:
        _draw_ice(canvas, where, is_trodden)
    elif kind is Kind.DOOR:
        _draw_open_door(canvas, where)
    elif kind is Kind.PORTAL:
        tiles.draw_with_reward(canvas, patch, kind, where)
    else:
        tiles.draw_kind(canvas, kind, where)


def mark_colour(kind: Kind, colours: Colours) -> str:
    """For a kind whose ground is too dark to stand for it, its sprite's colour; else nothing."""
    ink = {Kind.COIN: "d", Kind.KEY: "g", Kind.DOOR: "g", Kind.PORTAL: "p"}.get(kind)
    return colours.inks[ink] if ink else ""


def _draw_ice(canvas: Canvas, where: Array, is_trodden: Array) -> None:
    look = canvas.look
    canvas.fill(where, tiles.ground_of(Kind.ICE, look, canvas.hazard)[0])
    canvas.fill(where & is_trodden, canvas.colours.grounds["trodden ice"][0])
    if tiles.has_sprites(canvas):
        tiles.draw_glints(canvas, where, canvas.colours.white)
    else:
        canvas.label(where, look.glyph_of(Kind.ICE, canvas.hazard) * 2)


def _draw_open_door(canvas: Canvas, where: Array) -> None:
    canvas.fill(where, tiles.ground_of(Kind.DOOR, canvas.look, canvas.hazard)[0])
    if (frame := _sprite(canvas, "open door")) is not None:
        canvas.paint(where, frame)
    else:
        canvas.label(where, "[]", bold=True)


def draw_mud(canvas: Canvas, where: Array) -> None:
    if not (where.any() and canvas.look.depth):
        return
    ground, puddle = canvas.colours.grounds["mud"]
    canvas.fill(where, ground)
    if tiles.has_sprites(canvas):
        radius, angle = sprites.polar(canvas.side)
        edge = radius * (1 + 0.2 * np.cos(3 * angle + 1))
        canvas.paint(where, ((edge < 0.75) & (abs(edge - 0.3) > 0.1)) * number_of(puddle))


def draw_portal_letters(canvas: Canvas, patch: Patch, is_bare: Array) -> None:
    """They pair each portal with its target. `is_bare` cells have no view's text to be spared."""
    is_target, colours = patch.target_letters != "", canvas.colours
    if (ring := _sprite(canvas, "target")) is not None:
        canvas.paint(is_target & is_bare & (patch.kinds == Kind.FLOOR.value), ring)
    for letters in (patch.portal_letters, patch.target_letters):
        where = letters != ""
        if canvas.text_lines < 3:
            where &= is_bare & (patch.route == 0)
        paper = _papers(canvas, where, colours.inks["X"])
        if canvas.width < 6 and canvas.middle == 0:  # The letter is in place of any glyph.
            canvas.erase_text(where)
            canvas.label(where, [f"{letter} " for letter in letters[where]], paper=paper, bold=True)
        else:
            canvas.label(where, letters[where].tolist(), 0, "<", paper=paper, bold=True)


def draw_changing(canvas: Canvas, where: Array) -> None:
    """Mark the cells that will take another kind."""
    paper = _papers(canvas, where, canvas.colours.inks["y"])
    if canvas.width < 6:
        canvas.erase_text(where)
    elif canvas.look.has_half_blocks:
        y, x = canvas.from_edges()
        dashes = (np.minimum(y, x) == 0) & (np.maximum(y, x) // 2 % 2 == 0)
        canvas.paint(where, dashes * number_of(canvas.colours.inks["y"]))
    canvas.label(where, CHANGING, 0, ">", paper=paper, bold=True, gap=canvas.gap)


def draw_patrols(canvas: Canvas, where: Array) -> None:
    """Dot the cells that guards walk through."""
    if canvas.can_draw_lines:
        canvas.paint(where, np.full((2, 2), number_of(canvas.colours.grounds["guard"][1])))
    else:
        canvas.label(where, PATROLLED, bold=True)


def draw_guards(canvas: Canvas, patch: Patch, share: float) -> None:
    """`share` is how far through their step they are."""
    look, picture = canvas.look, _sprite(canvas, "guard")
    for before, now in patch.guards:
        if patch.window.place_of(now) is None:
            continue
        place = np.add(before, share * np.subtract(now, before)) - patch.window[:2]
        row, column = place.tolist()
        if picture is None:
            glyph = sprites.TEXT_ART["guard"] if tiles.has_text_art(canvas) else look.glyphs.guard
            paper = canvas.colours.grounds["guard"][0]
            canvas.write(row, column, glyph, paper=paper)
            continue
        if cell := patch.window.place_of(now if share >= 0.5 else before):
            canvas.erase_text(cell)
        canvas.blit_sprite(row, column, picture)


def _papers(canvas: Canvas, where: Array, colour: str) -> Array | None:
    """The same background for each label, if there is colour."""
    return np.full(np.count_nonzero(where), number_of(colour)) if canvas.look.depth else None


def _sprite(canvas: Canvas, name: str) -> Array | None:
    side = canvas.side - canvas.gap
    return sprites.sprite(name, side, canvas.colours) if tiles.has_sprites(canvas) else None
