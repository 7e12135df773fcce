"""A widget that shows ready-made lines, and repaints only those that changed."""

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

Title = Text | str
Line = list[Segment] | Text | str


class Lines(Widget):
    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._lines: list[list[Segment]] = []
        self._base = Style()
        self._titles: tuple[Title, Title] = ("", "")

    def show(self, lines: Sequence[Line], title: Title = "", subtitle: Title = "") -> None:
        """All text is shown as it is: none of it is markup."""
        old, self._lines = self._lines, [self._segments(line) for line in lines]
        for y in range(max(len(old), len(lines))):
            if old[y : y + 1] != self._lines[y : y + 1]:
                self.refresh(Region(0, y, self.size.width, 1))
        if (title, subtitle) != self._titles:
            self._titles = (title, subtitle)
            self.border_title = Text.assemble(title) if title else None
            self.border_subtitle = Text.assemble(subtitle) if subtitle else None

    def wrapped(self, text: Text | str, indent: int = 0) -> list[Text]:
        text = Text(text) if isinstance(text, str) else text
        width = max((self.size.width or self.app.size.width) - 2 * indent, 10)
        return [Text(" " * indent) + line for line in text.wrap(self.app.console, width)]

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # Too slow to work out for every line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line, base = self._lines[y] if y < len(self._lines) else [], self._base
        styled = [Segment(text, base + style) for text, style, _ in line]
        return Strip(styled).adjust_cell_length(self.size.width, base)

    def _segments(self, line: Line) -> list[Segment]:
        if isinstance(line, Text):
            return list(line.render(self.app.console))
        return [Segment(line)] if isinstance(line, str) else line
