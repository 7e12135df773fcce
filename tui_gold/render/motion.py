"""The robot, part of the way through a step, with the signs of what happened in that step."""

import math

import numpy as np

from tui_gold.grid.moves import OFFSETS
from tui_gold.render import sprites
from tui_gold.render.canvas import Canvas, number_of
from tui_gold.render.colours import contrast
from tui_gold.render.patch import Window
from tui_gold.render.step import Step
from tui_gold.render.tiles import has_sprites, has_text_art

# A row and a column, which may be between cells.
Place = tuple[float, float]
# About the colour of the robot's emoji.
_EMOJI_GREY = "#b0bec5"
# In a step that ends an episode, the move takes this share of the time, and the ending the rest.
_TRAVEL = 0.4
# The sprite's inks to swap, by whether the ground is light and whether the robot is exploring.
_ROBOT_INKS = {(False, False): "", (False, True): "mx", (True, False): "mnMN", (True, True): "mXMN"}


def travelled(step: Step, phase: float) -> float:
    """The share of the way that it has gone."""
    return min(phase / _TRAVEL, 1.0) if step.ending else phase


def position(step: Step, phase: float) -> Place:
    """Where the robot is, as rows and columns. `phase` goes from 0 to 1."""
    share = travelled(step, phase)
    if step.is_jump:
        share = float(share >= 0.5)
    origin, way = np.array(step.origin), np.array(OFFSETS[step.went])
    there_and_back = 0.35 * math.sin(math.pi * share) if share < 1 else 0.0
    if step.landing == step.origin:
        place = origin + there_and_back * way
    else:
        end = origin + way / 2 if step.landing is None else np.array(step.landing)
        place = origin + share * (end - origin)
    if step.tried != step.went:  # It sets off the way that it meant to, and swerves.
        place = place + there_and_back * np.array(OFFSETS[step.tried])
    return float(place[0]), float(place[1])


def draw_robot(
    canvas: Canvas, window: Window, place: Place, *, small: bool, explores: bool
) -> None:
    """A `small` robot leaves room for a view's numbers."""
    colours, look = canvas.colours, canvas.look
    row, column = place[0] - window.top, place[1] - window.left
    ground = canvas.ground_at(row, column)
    is_light = look.depth is not None and colours.ink_on(ground) == colours.black
    side = canvas.side * 2 // 5 if small else canvas.side
    swaps = _ROBOT_INKS[is_light, explores]
    picture = sprites.sprite("robot", side, colours, swaps) if has_sprites(canvas) else None
    if picture is not None:
        if cell := window.place_of((round(place[0]), round(place[1]))):
            if small:
                canvas.erase_middle(cell, side)
            else:
                canvas.erase_text(cell)
        canvas.blit_sprite(row, column, picture)
        return
    glyph, paper = look.glyphs.robot, ""
    if has_text_art(canvas) and not small:
        glyph = sprites.TEXT_ART["robot"]
    if explores:
        paper = colours.inks["X"]
        if look.depth and look.glyph_set == "emoji" and contrast(_EMOJI_GREY, paper) < 3:
            paper = colours.black
    elif look.glyph_set != "emoji":
        paper = colours.black if is_light else colours.white
        glyph = glyph.ljust(2 - canvas.width % 2)
    elif look.depth and any(contrast(_EMOJI_GREY, c) < 3 for c in canvas.behind(row, column)):
        paper = colours.black
    canvas.write(row, column, glyph, paper=paper if look.depth else "")


def draw_step(canvas: Canvas, window: Window, step: Step, phase: float, *, small: bool) -> None:
    place = position(step, phase)
    has_ended = step.ending and phase >= _TRAVEL
    if not (small or step.is_hurried) and phase >= 0.5:
        _draw_signs(canvas, window, step)
    has_bumped = step.is_bump and phase >= 0.5 and not step.is_hurried
    if has_bumped and phase < 1:  # The robot is still against it.
        _draw_bump(canvas, window, step)
    if has_ended:
        share = (phase - _TRAVEL) / (1 - _TRAVEL)
        # It spreads beyond its cell, and comes to rest inside it if there are numbers to be read.
        spread = 0.6 + 2.6 * share - (2.2 if small or step.is_hurried else 1.6) * share**2
        _draw_ending(canvas, window, step.ending, place, share, spread)
    else:
        draw_robot(canvas, window, place, small=small, explores=step.explored)
    if has_bumped and phase == 1:
        _draw_bump(canvas, window, step)


def _draw_signs(canvas: Canvas, window: Window, step: Step) -> None:
    """On the cell just left: skid marks after a slip, or a die after an exploring move."""
    cell, has_slipped = window.place_of(step.origin), step.has_slipped
    if cell is None or step.landing == step.origin or not (has_slipped or step.explored):
        return
    colours, glyphs = canvas.colours, canvas.look.glyphs
    paper = colours.black if canvas.look.depth else " "
    if not has_sprites(canvas):
        canvas.write(*cell, glyphs.slip if has_slipped else glyphs.explore, paper=paper)
        return
    ground = canvas.ground_at(*cell) if canvas.look.depth else " "
    ink = colours.ink_on(ground) if canvas.look.depth else "█"
    canvas.cells[cell] = number_of(ground)
    if has_slipped:
        y, x = np.indices((canvas.side, canvas.side)) // max(canvas.side // 8, 1)
        along, across = (x, y) if OFFSETS[step.went][1] else (y, x)
        middle = int(across.max()) // 2
        tracks = np.isin(across - along // 2 % 2, (middle - 2, middle + 1))
        canvas.blit(*cell, tracks * number_of(ink))
    else:
        canvas.blit(*cell, sprites.die(canvas.side, colours))


def _draw_bump(canvas: Canvas, window: Window, step: Step) -> None:
    row, column = step.origin[0] - window.top, step.origin[1] - window.left
    down, across = OFFSETS[step.went]
    if canvas.can_draw_lines and not canvas.glyphs_reach_the_top:
        # A bar along the side, or across the corner, that it hit.
        y, x = np.indices((canvas.height, canvas.width))
        depth = y * down + x * across
        bar = depth > depth.max() - (3 if down and across else 1) - canvas.side // 12
        canvas.blit(row, column, bar * number_of(canvas.colours.inks["o"]))
    else:
        # On what it hit; or, at the edge of the board, in the robot's own place.
        beyond = window.place_of((step.origin[0] + down, step.origin[1] + across))
        glyph = canvas.look.glyphs.bump if beyond else canvas.look.glyphs.bump.replace("!", "@!")
        canvas.write(*(beyond or (row, column)), glyph, paper=canvas.colours.black)


def _draw_ending(
    canvas: Canvas, window: Window, ending: str, place: Place, share: float, spread: float
) -> None:
    look, colours = canvas.look, canvas.colours
    row, column = place[0] - window.top, place[1] - window.left
    side = 2 * round(canvas.side * spread * (1.1 if ending == "win" else 1) / 2)
    if has_sprites(canvas) or canvas.can_draw_lines:
        if cell := window.place_of((round(place[0]), round(place[1]))):
            canvas.erase_text(cell)
            if ending == "win" and look.depth:
                canvas.cells[cell] = number_of(colours.inks["y"])
        canvas.blit(row, column, sprites.burst(ending, side, colours))
    if has_sprites(canvas):
        if ending == "win":  # The robot jumps for joy.
            hop = 0.3 * math.sin(math.pi * share)
            draw_robot(canvas, window, (place[0] - hop, place[1]), small=False, explores=False)
        return
    glyph = sprites.TEXT_ART[ending] if has_text_art(canvas) else getattr(look.glyphs, ending)
    inks = {"win": "y", "blast": "o", "splash": "c"}
    paper = colours.black if look.glyph_set == "emoji" else colours.inks[inks[ending]]
    # After a fall, the place is on the very edge of the board.
    row, column = np.clip((row, column), 0, np.subtract(canvas.cells.shape[:2], 1)).tolist()
    canvas.write(row, column, glyph, paper=paper if look.depth else " ")
