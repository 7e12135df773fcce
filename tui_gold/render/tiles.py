"""The map itself: floors, and the ground, texture and sprite or glyph of each kind of cell."""

import numpy as np

from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.render import sprites
from tui_gold.render.canvas import Canvas, number_of, numbers_of
from tui_gold.render.colours import as_hex
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch
from tui_gold.render.rewards import HATCH, hatched_cells, reward_label

_TEXT_TEXTURES = {"wall": "___|", "pond": "~~  ", "cliff": "/\\"}


def ground_of(kind: Kind, look: Look, hazard: str) -> tuple[str, ...]:
    """Its ground's colour, and its texture's if it has one."""
    own = as_hex(kind.appearance.rgb) if look.depth else " "
    return look.colours(hazard).grounds.get(kind.called(hazard), (own,))


def glyph_ground(kind: Kind, look: Look, hazard: str) -> str:
    """A small bomb needs a paler ground. Gold is yellow, except under an emoji that is too."""
    if look.depth is None and look.glyph_set == "emoji" and kind.called(hazard) == "bomb":
        return " " if look.light else "█"
    is_yellow = kind is Kind.GOLD and look.glyph_set != "emoji"
    return ground_of(kind, look, hazard)[-1 if is_yellow or kind.called(hazard) == "bomb" else 0]


def would_hide_the_view(kind: Kind, where: Array) -> bool:
    """Whether so many open cells are of this kind, as starts may be, that they go uncoloured."""
    return kind.rules.can_stand and int(np.count_nonzero(where)) > 4


def has_sprites(canvas: Canvas) -> bool:
    return canvas.side >= sprites.SMALLEST and not canvas.look.is_ascii


def has_text_art(canvas: Canvas) -> bool:
    return canvas.look.is_ascii and canvas.width >= 5 and canvas.text_lines >= 3


def draw_floor(canvas: Canvas, patch: Patch) -> None:
    squares = np.indices(patch.kinds.shape).sum(axis=0) + patch.window.top + patch.window.left
    # In the smallest cells a chessboard would only dazzle.
    floors = numbers_of(canvas.colours.floors)[squares % 2 * (canvas.lines > 1)]
    canvas.cells[:] = floors[:, :, None, None]


def draw_glints(canvas: Canvas, where: Array, glint: str) -> None:
    if glint and has_sprites(canvas):
        y, x = np.indices((canvas.height, canvas.width))
        side = canvas.side
        streaks = (x + y == side // 2) & (np.minimum(x, y) >= 1 + side // 12)
        streaks |= (x + y == 3 * side // 2 - 1) & (abs(x - y) <= side // 8 + 1) & (side >= 8)
        canvas.paint(where, streaks * number_of(glint))


def draw_kinds(canvas: Canvas, patch: Patch) -> None:
    """Every cell that is not open."""
    for kind in kinds_among(patch, ~patch.is_open):
        draw_with_reward(canvas, patch, kind, (patch.kinds == kind.value) & ~patch.is_open)


def kinds_among(patch: Patch, where: Array) -> list[Kind]:
    return list(map(Kind, np.flatnonzero(np.bincount(patch.kinds[where])).tolist()))


def draw_with_reward(canvas: Canvas, patch: Patch, kind: Kind, where: Array) -> None:
    """A reward of its own is written under the sprite, or in place of an exit's glyph."""
    shows_reward = where & patch.has_own_reward
    if kind.rules.can_stand:
        has_room = _reward_line(canvas) != canvas.middle
        shows_reward &= has_room and (kind is not Kind.COIN or patch.coins_differ)
    draw_kind(canvas, kind, where & ~shows_reward)
    if shows_reward.any():
        draw_kind(canvas, kind, shows_reward, leaves_a_line=True)
        _write_rewards(canvas, patch, shows_reward, kind)


def draw_kind(canvas: Canvas, kind: Kind, where: Array, *, leaves_a_line: bool = False) -> None:
    look, name = canvas.look, kind.called(canvas.hazard)
    ground, *texture = ground_of(kind, look, canvas.hazard)
    margin = canvas.gap + (2 if leaves_a_line else 0)
    side = canvas.side - margin
    picture = sprites.sprite(name, side, canvas.colours) if has_sprites(canvas) else None
    if picture is not None:
        canvas.fill(where, ground)
        canvas.paint(where, np.pad(picture, ((0, margin), (0, 0))))
        if kind is Kind.GOLD and look.depth is None:  # In one colour, a coin is much like a bomb.
            canvas.label(where, "$$", (side // 2 - 1) // 2, bold=True)
        return
    if name == "hole" and canvas.side >= 4 and not look.is_ascii:
        _draw_hole(canvas, where, ground, texture[0])
    else:
        canvas.fill(where, glyph_ground(kind, look, canvas.hazard))
    if name in _TEXT_TEXTURES and has_sprites(canvas):
        y, x = np.ogrid[: len(canvas.pixels), : canvas.pixels.shape[1]]
        inside = where.repeat(canvas.height, axis=0).repeat(canvas.width, axis=1)
        canvas.pixels[inside & _texture(name, y, x, canvas.height)] = number_of(texture[0])
    elif has_text_art(canvas) and name in sprites.TEXT_ART and side >= sprites.SMALLEST:
        for line, text in enumerate(sprites.TEXT_ART[name].split("\n"), canvas.middle - 1):
            canvas.label(where, text, line, bold=True)
    elif name in _TEXT_TEXTURES and has_text_art(canvas):
        for line in range(canvas.text_lines):
            pattern = _TEXT_TEXTURES[name]
            canvas.label(where, (pattern * canvas.width)[line % 2 * len(pattern) // 2 :], line)
    elif not (name == "hole" and has_sprites(canvas)):
        if kind is Kind.GOLD and canvas.can_draw_lines:
            canvas.paint(where, frame(canvas) * number_of(texture[0]))
        glyph = look.glyph_of(kind, canvas.hazard)
        is_pattern = name in ("cliff", "pond") and look.glyph_set != "emoji"
        canvas.label(where, glyph * (2 if is_pattern else 1), bold=True)


def frame(canvas: Canvas) -> Array:
    """The pixels round the edge of a cell; or its sides alone, if a glyph reaches the top."""
    y, x = canvas.from_edges()
    return x == 0 if canvas.glyphs_reach_the_top else np.minimum(y, x) <= canvas.side // 24


def draw_hatching(canvas: Canvas, patch: Patch, *, with_numbers: bool) -> None:
    """Mark the floor, starts and walls that have a reward of their own."""
    hatched = hatched_cells(patch.kinds, patch.payouts)
    if not hatched.any():
        return
    if with_numbers:
        _write_rewards(canvas, patch, hatched & (patch.kinds != Kind.WALL.value), Kind.FLOOR)
    if canvas.look.has_half_blocks and canvas.side >= sprites.SMALLEST:
        y, x = np.indices((canvas.height, canvas.width))
        if with_numbers:
            is_clear_of_text = (y - canvas.shift) // 2 != _reward_line(canvas)
            stripes = ((x + y) % 4 == 1) & is_clear_of_text
            hatched &= ~patch.is_mud  # Mud shows for itself.
        else:  # Only a corner, which leaves the view readable.
            stripes = x + y < max(canvas.side // 3, 2)
        canvas.paint(hatched, stripes * number_of(canvas.colours.own_reward))
    else:
        canvas.fill_with_letter(hatched, HATCH)


def _reward_line(canvas: Canvas) -> int:
    return canvas.text_lines - 1


def _write_rewards(canvas: Canvas, patch: Patch, where: Array, kind: Kind) -> None:
    # A wall must keep some of its fill, and floor some of its hatching.
    room = canvas.width - (1 if kind.rules.blocks or kind is Kind.FLOOR else 0)
    texts = [reward_label(reward, room) for reward in patch.payouts[where].tolist()]
    line, paper = _reward_line(canvas), None
    if kind is not Kind.FLOOR:
        paper = np.full(len(texts), canvas.cells[where][0, -1 - canvas.shift, canvas.width // 2])
        if line == canvas.middle:  # There is no room for the glyph as well.
            texts = [text and text.center(min(room, 2)) for text in texts]
    canvas.label(where, texts, line, paper=paper, bold=True, gap=canvas.gap)


def _draw_hole(canvas: Canvas, where: Array, water: str, rim: str) -> None:
    radius, angle = sprites.polar(canvas.side - canvas.gap - canvas.side // 14 * 2)
    letters = np.where(radius < 1.01, "h", ".")
    if has_sprites(canvas):
        is_large = canvas.side >= 12
        edge = radius * (1 + 0.05 * np.cos(7 * angle)) if is_large else radius
        ripple = (abs(radius - 0.5) < 1 / canvas.side) & (np.cos(angle + 2.4) > 0.7)
        if is_large:
            water_edge = 0.8
        elif canvas.side >= 8:
            water_edge = 0.93
        else:
            water_edge = 1.01
        if canvas.look.depth is None:  # Only the rim shows.
            water_edge, ripple = min(water_edge, 1 - 2.2 / canvas.side), ripple & is_large
        letters = np.select([ripple, edge < water_edge, edge < 1.04], list("bhR"), ".")
    inks = {"h": water, "R": rim, "b": canvas.colours.inks["b"]}
    canvas.paint(where, sprites.inked(letters, inks))


def _texture(name: str, y: Array, x: Array, height: int) -> Array:
    """By a pixel's place on the whole board, so that neighbouring cells join up."""
    if name == "cliff":  # Spikes, rising from the bottom of each cell.
        period, depth = 2 * (height // 4) + 1, (y % height + 1) / height
        return abs(x % period - period // 2) < (depth - 0.3) * period * 0.75
    y, x = y // max(height // 10, 1), x // max(height // 10, 1)
    if name == "wall":
        return (y % 3 == 2) | ((x + y // 3 * 3) % 6 == 5)
    return ((y + x // 2 % 2) % 4 == 1) & ((x + y // 4 * 4) % 8 < 6)
