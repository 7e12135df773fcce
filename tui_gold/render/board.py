"""A patch of the map as lines of coloured cells."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from tui_gold.grid.grid import BLOCKS, CAN_STAND, Cell, Kind
from tui_gold.jit import Array
from tui_gold.render.look import Look
from tui_gold.render.patch import OFF_ROUTE, Patch
from tui_gold.render.rewards import HATCH, reward_label
from tui_gold.render.views import STRONG, TRAIL, UNSHADED, Label, View

Drawing = list[list[Segment]]


class Mark(NamedTuple):
    """Something on top of a cell: the robot, an explosion, the cursor."""

    glyph: str = ""
    paper: str = ""
    framed: bool = False


Marks = Mapping[Cell, Mark]


def draw_board(
    patch: Patch, view: View, look: Look, size: tuple[int, int], hazard: str, marks: Marks
) -> Drawing:
    width, height = size
    papers, levels = view.shade(patch, look)
    backgrounds = _backgrounds(patch, look, papers, levels, checked=width > 2).tolist()
    labels, fills = view.label(patch, look, width, height), _fills(patch, look, levels).tolist()
    for kind in Kind:
        glyph = look.glyph_of(kind, hazard)
        if kind.rules.can_stand and not glyph:
            continue
        for row, column in np.argwhere(patch.kinds == kind.value).tolist():
            if not kind.rules.can_stand:
                labels[row][column] = (glyph,)
            elif view is TRAIL or not labels[row][column]:
                labels[row][column] = (STRONG + glyph,)

    for row, column in np.argwhere(patch.has_own_reward).tolist():
        kind, reward = Kind(patch.kinds[row, column]), float(patch.payouts[row, column])
        labels[row][column] = _with_reward(labels[row][column], kind, reward, view, size)
        # Without colour, only its fill shows that a wall is one.
        if kind.rules.can_stand or (kind.rules.blocks and look.depth):
            fills[row][column] = HATCH

    if look.depth is None:  # With no colour, bare floor would be invisible.
        bare = (levels == UNSHADED) & (patch.kinds == Kind.FLOOR.value) & ~patch.has_own_reward
        for row, column in np.argwhere(bare):
            labels[row][column] = labels[row][column] or ("·",)

    for cell, mark in marks.items():
        if place := patch.window.place_of(cell):
            row, column = place
            backgrounds[row][column] = mark.paper or backgrounds[row][column]
            labels[row][column] = _marked(labels[row][column], mark, width, height)

    lines: Drawing = []
    for across in zip(labels, backgrounds, fills, strict=True):
        cells = zip(*across, strict=True)
        tiles = [_tile(label, paper, fill, width, height, look) for label, paper, fill in cells]
        lines += map(list, zip(*tiles, strict=True))
    return lines


def draw_overview(patch: Patch, view: View, look: Look, scale: int, marks: Marks) -> Drawing:
    """Two places to a character, one above the other, each drawn `scale` times as large."""
    papers, levels = view.shade(patch, look)
    if view is TRAIL:
        levels = np.where(patch.route != OFF_ROUTE, len(papers) - 1, levels)
    in_letters = look.depth is None or look.is_ascii
    if in_letters:
        pixels = _fills(patch, Look(None, look.glyph_set), levels * 4 // len(papers))
        pixels[~CAN_STAND[patch.kinds] & ~BLOCKS[patch.kinds]] = "x"
        pixels[patch.kinds == Kind.START.value] = "S"
        pixels[patch.kinds == Kind.GOLD.value] = "$"
    else:
        pixels = _backgrounds(patch, look, papers, levels, checked=False)
    # A place has room for one colour or letter, and a start or a wall needs its own.
    hatched = patch.has_own_reward & (patch.kinds == Kind.FLOOR.value)
    if 2 * np.count_nonzero(hatched) > hatched.size:  # So many would hide the view.
        hatched &= levels == UNSHADED
    if view is TRAIL:
        hatched &= patch.route == OFF_ROUTE
    pixels[hatched] = HATCH if in_letters else look.palette.own_reward
    for cell, mark in marks.items():
        if place := patch.window.place_of(cell):
            robot, cursor = ("@", "+") if in_letters else (look.palette.robot, look.palette.cursor)
            pixels[place] = cursor if mark.framed else robot

    rows = pixels.repeat(scale, axis=0).repeat(scale, axis=1).tolist()
    if len(rows) % 2:
        rows.append([" " if in_letters else look.palette.paper] * len(rows[0]))
    pairs = zip(rows[::2], rows[1::2], strict=True)
    if in_letters:
        return [[Segment("".join(map(_bolder_letter, upper, lower)))] for upper, lower in pairs]
    return [list(map(_half_blocks, upper, lower)) for upper, lower in pairs]


@lru_cache(maxsize=2048)
def _half_blocks(upper: str, lower: str) -> Segment:
    return Segment(" " if upper == lower else "▀", Style(color=upper, bgcolor=lower))


def _bolder_letter(upper: str, lower: str) -> str:
    return max(upper, lower, key=lambda letter: (f"{HATCH}xS$+@".find(letter), letter != " "))


def _backgrounds(
    patch: Patch, look: Look, papers: tuple[str, ...], levels: Array, checked: bool
) -> Array:
    palette, window = look.palette, patch.window
    squares = np.indices(levels.shape).sum(axis=0) + window.top + window.left
    floors = np.array(palette.floors, object)[squares % 2 if checked else 0]
    backgrounds = np.where(levels == UNSHADED, floors, np.array(papers, object)[levels])
    backgrounds[patch.touched] = palette.touched
    for kind in Kind:
        cells = patch.kinds == kind.value
        # Where many cells are starts, their colour would hide the view.
        hides_view = kind.rules.can_stand and np.count_nonzero(cells) > 4
        if kind.appearance.colour and not hides_view:
            backgrounds[cells] = getattr(palette, kind.appearance.colour)
    return backgrounds


def _fills(patch: Patch, look: Look, levels: Array) -> Array:
    """Without colour, characters do the shading."""
    if look.depth is not None:
        return np.full(levels.shape, " ", object)
    fills = np.array([*look.glyphs.shades, " "], object)[levels]
    fills[patch.touched] = "'"
    fills[~CAN_STAND[patch.kinds]] = " "
    fills[BLOCKS[patch.kinds]] = look.glyphs.wall
    return fills


def _with_reward(
    label: Label, kind: Kind, reward: float, view: View, size: tuple[int, int]
) -> Label:
    """A cell's label and its own reward: under it, or else in its place, if the number fits."""
    width, height = size
    is_open = kind.rules.can_stand
    if is_open and view is not TRAIL:  # There a number would pass for the cell's value.
        return label
    if kind.rules.blocks:  # It must keep some of its fill.
        return (STRONG + (reward_label(reward, width - 1) or HATCH),)
    number = reward_label(reward, width)
    if not number:
        return label
    if len(label) < height:
        return (*label, STRONG + number)
    return label if is_open else (STRONG + number,)


def _marked(label: Label, mark: Mark, width: int, height: int) -> Label:
    if mark.glyph:
        label = (STRONG + mark.glyph, *(label if height > len(label) == 4 else ()))
    if mark.framed and len(label) < 4:
        first = label[0].removeprefix(STRONG) if label else ""
        if cell_len(first) + 2 <= width:
            return (f"{STRONG}[{_centred(first, ' ', width - 2)}]", *label[1:])
        return label if first else (STRONG + "[]",)
    return label


def _centred(text: str, fill: str, width: int) -> str:
    spare = max(width - cell_len(text), 0)
    if fill != " " and text and spare >= 4:  # Keep the shading off the text.
        text, spare = f" {text} ", spare - 2
    return set_cell_size(fill * (spare // 2) + text + fill * (spare - spare // 2), width)


@lru_cache(maxsize=8192)
def _tile(
    label: Label, paper: str, fill: str, width: int, height: int, look: Look
) -> tuple[Segment, ...]:
    above = max(height - len(label), 0) // 2
    texts = (("",) * above + label + ("",) * height)[:height]
    ink = look.palette.blast if paper == look.palette.hazard else ""
    lines = [_centred(text.removeprefix(STRONG), fill, width) for text in texts]
    # Text that leaves no room for the hatching is underlined instead.
    hides_hatching = fill == HATCH and HATCH not in "".join(lines)
    underline = Style(underline=True) if hides_hatching else None
    return tuple(
        Segment(line, look.palette.on(paper, ink, text.startswith(STRONG)) + underline)
        for line, text in zip(lines, texts, strict=True)
    )
