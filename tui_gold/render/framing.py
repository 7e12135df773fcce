"""Fitting a map into so many columns and lines: the cell size, and which part is shown."""

import math
from typing import NamedTuple

from tui_gold.grid.grid import Grid
from tui_gold.grid.layers import Cell
from tui_gold.render.patch import Window

SMALLEST_CELL = (2, 1)
ROOM_FOR_NUMBERS = 12


class Framing(NamedTuple):
    window: Window
    # Columns and lines for each cell; None when zoomed out to half blocks, `scale` to a place.
    cell_size: tuple[int, int] | None
    scale: int = 1
    # Whether the cells may start half a line down, which centres the text in them.
    is_shifted: bool = False

    @property
    def size(self) -> tuple[int, int]:
        """The columns and lines of the drawn board."""
        _, _, rows, columns, _ = self.window
        if self.cell_size is None:
            return columns * self.scale, math.ceil(rows * self.scale / 2)
        return columns * self.cell_size[0], rows * self.cell_size[1] + int(self.is_shifted)

    def cell_at(self, x: int, y: int) -> Cell | None:
        """The cell under a character of the drawn board."""
        top, left, rows, columns, stride = self.window
        if self.cell_size:
            row, column = y // self.cell_size[1], x // self.cell_size[0]
            row = min(row, rows - 1) if y < self.size[1] else row
        else:
            row, column = 2 * y // self.scale, x // self.scale
        inside = 0 <= row < rows and 0 <= column < columns
        return (top + row * stride, left + column * stride) if inside else None


def fits(grid: Grid, width: int, height: int) -> bool:
    return grid.columns * SMALLEST_CELL[0] <= width and grid.rows <= height


def whole(grid: Grid, width: int, height: int, *, tallest: int = 99, wide: bool = False) -> Framing:
    """The largest square cells that fit. If `wide`, they stretch to make room for numbers."""
    columns, lines = width // grid.columns, min(height // grid.rows, tallest)
    if columns == 3 and lines >= 2:  # Nearer to square than 3 by 1, and larger than 2 by 1.
        return Framing(Window.whole(grid), (3, 2), is_shifted=2 * grid.rows < height)
    lines = max(min(lines, columns // 2), 1)
    if wide and lines >= 3 and columns >= ROOM_FOR_NUMBERS:
        columns = max(2 * lines, min(columns // 2 * 2, 14))
    else:
        columns = 2 * lines
    is_shifted = lines % 2 == 0 and grid.rows * lines < height
    return Framing(Window.whole(grid), (columns, lines), is_shifted=is_shifted)


def close_up(grid: Grid, width: int, height: int, focus: Cell, earlier: Window | None) -> Framing:
    """The whole map if it fits, and otherwise the part round `focus`."""
    if fits(grid, width, height):
        return whole(grid, width, height)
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
    stride = math.ceil(max(grid.columns / width, grid.rows / height))
    window = Window.whole(grid, stride)
    return Framing(window, None, scale=min(width // window.columns, height // window.rows))


def whole_map(grid: Grid, width: int, height: int, tallest: int) -> Framing:
    if fits(grid, width, height):
        return whole(grid, width, height, tallest=tallest)
    return zoomed_out(grid, width, height)
