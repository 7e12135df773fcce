"""Fitting a map into so many columns and lines: the cell size, and which part is shown."""

from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from tui_gold.grid.grid import Cell, Grid
from tui_gold.render.board import Drawing, Marks, draw_board, draw_overview
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch, Window
from tui_gold.render.views import View
from tui_gold.settings import Settings

SMALLEST_CELL = (2, 1)


class Framing(NamedTuple):
    window: Window
    # Columns and lines for each cell; None when zoomed out to half blocks, `scale` to a place.
    cell_size: tuple[int, int] | None
    scale: int = 1

    def cell_at(self, x: int, y: int) -> Cell | None:
        """The cell under a character of the drawn board."""
        top, left, rows, columns, stride = self.window
        if self.cell_size:
            row, column = y // self.cell_size[1], x // self.cell_size[0]
        else:
            row, column = 2 * y // self.scale, x // self.scale
        inside = 0 <= row < rows and 0 <= column < columns
        return (top + row * stride, left + column * stride) if inside else None


def fits(grid: Grid, width: int, height: int) -> bool:
    return grid.columns * SMALLEST_CELL[0] <= width and grid.rows <= height


def _whole(grid: Grid, width: int, height: int, tallest: int) -> Framing:
    """The largest roughly square cells that fit."""
    wide, tall = width // grid.columns, min(height // grid.rows, tallest)
    tall = min(tall, 1 if wide < 3 else 2 if wide < 5 else (wide + 2) // 2)
    return Framing(Window.whole(grid), (min(wide, 3 if tall == 1 else 2 * tall + 2), tall))


def close_up(grid: Grid, width: int, height: int, focus: Cell, earlier: Window | None) -> Framing:
    """The whole map if it fits, and otherwise the part round `focus`."""
    if fits(grid, width, height):
        return _whole(grid, width, height, tallest=7)
    rows, columns = max(min(height, grid.rows), 1), max(min(width // 2, grid.columns), 1)
    top = _scrolled(earlier.top if earlier else 0, rows, grid.rows, focus[0])
    left = _scrolled(earlier.left if earlier else 0, columns, grid.columns, focus[1])
    return Framing(Window(top, left, rows, columns), SMALLEST_CELL)


def _scrolled(first: int, shown: int, total: int, focus: int) -> int:
    """Jump when the focus nears the edge. Scrolling cell by cell would repaint at every step."""
    margin = min(2, shown // 4)
    if not first + margin <= focus < first + shown - margin:
        first = focus - shown // 2
    return max(0, min(first, total - shown))


def zoomed_out(grid: Grid, width: int, height: int) -> Framing:
    width, height = max(width, 1), 2 * max(height, 1)
    stride = max(-(-grid.columns // width), -(-grid.rows // height))
    rows, columns = -(-grid.rows // stride), -(-grid.columns // stride)
    scale = min(width // columns, height // rows, 2)
    return Framing(Window(0, 0, rows, columns, stride), None, scale)


def whole_map(grid: Grid, width: int, height: int, tallest: int) -> Framing:
    if fits(grid, width, height):
        return _whole(grid, width, height, tallest)
    return zoomed_out(grid, width, height)


def draw(
    framing: Framing, patch: Patch, view: View, look: Look, settings: Settings, marks: Marks
) -> Drawing:
    """The board; and under it, if there is wind, one more line."""
    if framing.cell_size is None:
        return draw_overview(patch, view, look, framing.scale, marks)
    lines = draw_board(patch, view, look, framing.cell_size, settings.hazard, marks)
    if any(settings.wind):
        down, up = look.glyphs.arrows[1], look.glyphs.arrows[3]
        window, width = framing.window, framing.cell_size[0]
        gusts = settings.wind[window.left : window.left + window.columns]
        labels = (f"{up if gust > 0 else down}{abs(gust)}" if gust else "" for gust in gusts)
        text = "".join(label[:width].center(width) for label in labels)
        lines.append([Segment(text, Style(color=look.palette.good))])
    return lines
