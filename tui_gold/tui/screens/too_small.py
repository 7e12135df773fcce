"""Shown in place of everything else while the window is too small."""

from textual.app import ComposeResult
from textual.geometry import Size
from textual.widgets import Static

from tui_gold.tui.screens.base import GoldScreen

SMALLEST = Size(80, 22)


def is_too_small(size: Size) -> bool:
    return size.width < SMALLEST.width or size.height < SMALLEST.height


class TooSmallScreen(GoldScreen):
    def compose(self) -> ComposeResult:
        yield Static(id="too-small")

    def redraw(self) -> None:
        self.query_one(Static).update(
            f"The window is too small: {self.size.width}x{self.size.height}.\n"
            f"It needs {SMALLEST.width}x{SMALLEST.height}. Ctrl+C quits."
        )
