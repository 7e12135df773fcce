"""A whole board: the floor, a view of it, the things on it, and the robot."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from rich.segment import Segment
from rich.style import Style

from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.jit import Array
from tui_gold.render import things, tiles
from tui_gold.render.canvas import Canvas, Drawing, number_of, numbers_of
from tui_gold.render.colours import rgb
from tui_gold.render.framing import Framing
from tui_gold.render.look import Look
from tui_gold.render.motion import draw_robot, draw_step, travelled
from tui_gold.render.overview import draw_overview, overview_colours
from tui_gold.render.patch import Patch
from tui_gold.render.step import Step
from tui_gold.render.views import TRAIL, UNSHADED, View


class Marks(NamedTuple):
    """What is on top of the map."""

    robot: Cell | None = None
    # The robot's latest step, which is drawn in its place, and how far that has got.
    step: Step | None = None
    phase: float = 1.0
    cursor: Cell | None = None
    # The cell whose value has just changed, and those that a backup draws on.
    updated: Cell | None = None
    lit: tuple[Cell, ...] = ()

    @property
    def is_flashing(self) -> bool:
        """The updated cell flashes for the first part of a step."""
        return self.updated is not None and self.phase < 0.7


NO_MARKS = Marks()


def draw(
    framing: Framing, patch: Patch, view: View, look: Look, marks: Marks = NO_MARKS
) -> Drawing:
    """The board; and under it, if there is wind, one more line."""
    if framing.cell_size is None:
        robot = marks.step.landing if marks.step else marks.robot
        return draw_overview(patch, view, look, framing.scale, robot, marks.cursor)
    # Large cells of values get a gap below and to the right. Starting half a line down keeps their
    # text clear of it, and needs no spare line, since the last gap can be left off.
    has_gaps = view is not TRAIL and look.has_half_blocks and framing.cell_size[1] >= 4
    shift = 1 if has_gaps or (framing.is_shifted and look.has_half_blocks) else 0
    canvas = Canvas(patch.kinds.shape, framing.cell_size, look, patch.hazard, shift, int(has_gaps))
    draw_map(canvas, patch, view, marks)
    canvas.draw_gaps()
    draw_marks(canvas, patch, view, marks)
    lines = canvas.drawing()[: framing.size[1]]
    if any(patch.wind):
        down, up = look.glyphs.arrows[1], look.glyphs.arrows[3]
        labels = (f"{up if gust > 0 else down}{abs(gust)}" if gust else "" for gust in patch.wind)
        text = "".join(label[: canvas.width].center(canvas.width) for label in labels)
        lines.append([Segment(text, Style(color=look.palette.good, bold=True))])
    return lines


def draw_map(canvas: Canvas, patch: Patch, view: View, marks: Marks = NO_MARKS) -> None:
    colours, is_floor = canvas.colours, patch.kinds == Kind.FLOOR.value
    tiles.draw_floor(canvas, patch)
    ramp, levels = view.shade(patch, colours)
    is_shaded = (levels != UNSHADED) & patch.is_open
    canvas.cells[is_shaded] = numbers_of(ramp)[levels[is_shaded], None, None]
    tiles.draw_glints(canvas, is_floor & ~is_shaded, colours.glint)
    is_bare = ~is_shaded | (view is TRAIL)
    things.draw_mud(canvas, patch.is_mud & is_bare)
    if colours.floors[0] == colours.floors[1]:  # Bare floor would be invisible.
        is_empty = is_floor & ~is_shaded & ~patch.has_own_reward & (patch.route == 0)
        canvas.label(is_empty, "·", ink=colours.first_guess)
    if view is TRAIL or canvas.side < 4:
        canvas.fill(patch.touched & patch.is_open, colours.touched)
    if marks.is_flashing and view is TRAIL:
        canvas.fill(_only(patch, marks.updated), colours.flash)

    framed = []
    for kind in tiles.kinds_among(patch, patch.is_open & ~is_floor):
        where = (patch.kinds == kind.value) & patch.is_open
        ground = tiles.ground_of(kind, canvas.look, canvas.hazard)[0]
        is_crowd = tiles.would_hide_the_view(kind, where)
        if is_crowd and kind is Kind.START:
            if view is TRAIL:
                canvas.label(where, canvas.look.glyph_of(kind, canvas.hazard))
            continue
        things.draw_open_kind(canvas, patch, kind, where & is_bare, is_shaded)
        if view is TRAIL and canvas.look.depth and kind is Kind.START:  # The robot hides the flag.
            canvas.fill(where & _only(patch, marks.robot), ground)
        if view is not TRAIL and canvas.look.depth and not (is_crowd and canvas.side < 4):
            framed.append((where & is_shaded, things.mark_colour(kind, colours) or ground))
    if view is TRAIL:
        things.draw_patrols(canvas, patch.is_patrolled & is_floor)
        canvas.erase_text((patch.route > 0) & (patch.kinds == Kind.ICE.value))
    view.detail(canvas, patch)
    if view is TRAIL and not canvas.can_draw_lines:
        # The route's line has covered the start's letter.
        canvas.label((patch.kinds == Kind.START.value) & (patch.route > 0), "S", bold=True)
    for where, ground in framed:
        _corners(canvas, where, ground)
    if view is not TRAIL and canvas.side >= 4:
        _corners(canvas, patch.touched & patch.is_open, colours.touched)
    canvas.erase_text(~patch.is_open)
    tiles.draw_kinds(canvas, patch)
    tiles.draw_hatching(canvas, patch, with_numbers=view is TRAIL)
    things.draw_portal_letters(canvas, patch, is_bare)
    things.draw_changing(canvas, patch.will_change)


def draw_marks(canvas: Canvas, patch: Patch, view: View, marks: Marks) -> None:
    colours, window, is_small = canvas.colours, patch.window, view is not TRAIL
    if marks.is_flashing and is_small:
        _outline(canvas, _only(patch, marks.updated), colours.flash, "")
    elif marks.updated and not marks.lit and canvas.can_draw_lines:
        _corners(canvas, _only(patch, marks.updated), colours.flash)
    if canvas.side < 4 and canvas.look.depth:
        # Here a mark colours a whole cell, and an emoji could not be read against that.
        plainer = replace(canvas.look, glyph_set="ascii" if canvas.look.is_ascii else "unicode")
        marked = _only(patch, marks.cursor, *marks.lit) & ~patch.is_open & ~patch.has_own_reward
        canvas.erase_text(marked)
        glyphs = [
            plainer.glyph_of(Kind(kind), canvas.hazard) or "#" for kind in patch.kinds[marked]
        ]
        canvas.label(marked, glyphs, bold=True)
    cursor = _only(patch, marks.cursor)
    _outline(canvas, _only(patch, *marks.lit) & ~cursor, colours.lit, "()", is_broken=True)
    _outline(canvas, cursor, colours.cursor, "[]")
    things.draw_guards(canvas, patch, travelled(marks.step, marks.phase) if marks.step else 1.0)
    if marks.step:
        draw_step(canvas, window, marks.step, marks.phase, small=is_small)
    is_waiting = marks.step is None or (marks.step.ending and marks.phase == 1)
    if marks.robot and is_waiting:
        draw_robot(canvas, window, marks.robot, small=is_small, explores=False)


def _only(patch: Patch, *cells: Cell | None) -> Array:
    where = np.zeros(patch.kinds.shape, bool)
    for place in filter(None, map(patch.window.place_of, cells)):
        where[place] = True
    return where


def _corners(canvas: Canvas, where: Array, colour: str) -> None:
    """Colour the corners of some cells; or all of them, if they are too small to have corners."""
    if not where.any():
        return
    y, x = canvas.from_edges()
    depth = x + (y if canvas.look.has_half_blocks else y // 2 * 2)
    size = 9 if canvas.side < 4 else 1 + canvas.side // 8
    canvas.paint(where, (depth < size) * number_of(colour))


def _outline(
    canvas: Canvas, where: Array, colour: str, brackets: str, *, is_broken: bool = False
) -> None:
    """Frame some cells. A broken frame keeps clear of the wedges' numbers."""
    if not where.any():
        return
    if canvas.can_draw_lines:
        frame = tiles.frame(canvas)
        if is_broken:
            frame &= np.maximum(*canvas.from_edges()) <= canvas.side // 5
        canvas.paint(where, frame * number_of(colour))
        return
    if canvas.look.depth:
        sides = np.isin(np.arange(canvas.width), (0, canvas.width - 1)) | (canvas.width < 4)
        canvas.paint(where, np.tile(sides, (canvas.height, 1)) * number_of(colour))
    if brackets and (canvas.width >= 4 or not canvas.look.depth):
        canvas.bracket(where, brackets)


def board_image(patch: Patch, view: View, look: Look, side: int, marks: Marks = NO_MARKS) -> Array:
    """The board as red, green and blue, with `side` pixels to a cell: 1, or an even number."""
    if side == 1:
        places = overview_colours(patch, view, look)
        image = np.zeros((*places.shape, 3), np.uint8)
        for colour in set(places.ravel().tolist()):
            image[places == colour] = rgb(colour)
        return image
    canvas = Canvas(patch.kinds.shape, (side, side // 2), look, patch.hazard)
    draw_map(canvas, patch, view, marks)
    draw_marks(canvas, patch, view, marks)
    return canvas.image()
