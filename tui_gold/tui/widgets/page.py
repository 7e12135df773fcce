"""One widget for a whole screen of panels, each of which is ready-made lines in a region."""

from collections.abc import Sequence

from rich import get_console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui_gold.render.look import Look

Line = list[Segment] | Text | str


class Page(Widget):
    """It repaints only the lines of a panel that changed. None of its text is markup."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._panels: dict[Region, list[list[Segment]]] = {}
        self._base = Style()

    def show(self, panels: dict[Region, Sequence[Line]]) -> None:
        """Show these panels and no others. They must not overlap."""
        if panels.keys() != self._panels.keys():
            self._panels = {region: [] for region in sorted(panels)}
            self.refresh()
        for region, lines in panels.items():
            self.update(region, lines)

    def update(self, region: Region, lines: Sequence[Line]) -> None:
        old, new = self._panels[region], [self._segments(line) for line in lines[: region.height]]
        self._panels[region] = new
        for y in range(max(len(old), len(new))):
            if old[y : y + 1] != new[y : y + 1]:
                self.refresh(Region(region.x, region.y + y, region.width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        self._base = self.rich_style  # Too slow to work out for every line.
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        segments, x, base = [], 0, self._base
        for region, lines in self._panels.items():
            if 0 <= y - region.y < len(lines):
                segments.append(Segment(" " * (region.x - x)))
                segments += Segment.adjust_line_length(lines[y - region.y], region.width)
                x = region.right
        segments.append(Segment(" " * (self.size.width - x)))
        styled = [Segment(text, base + style) for text, style, _ in segments if text]
        return Strip(styled, max(self.size.width, x)).adjust_cell_length(self.size.width, base)

    def _segments(self, line: Line) -> list[Segment]:
        if isinstance(line, Text):  # Assembled, since `render` alone drops a text's own style.
            return list(Text.assemble(line).render(self.app.console))
        return [Segment(line)] if isinstance(line, str) else line


def heading(title: Text | str, look: Look, width: int, *notes: Text | str) -> Text:
    """A panel's title and a rule. The first of `notes` that fits goes at the end."""
    line = Text.assemble(title, style="bold")
    line.truncate(width, overflow="ellipsis")
    fitting = (Text.assemble(n) for n in notes if n and line.cell_len + len(n) + 3 <= width)
    note = next(fitting, Text())
    end = Text.assemble(" ", note, style=look.palette.faint) if note else note
    rule = "─" * (width - line.cell_len - end.cell_len - 1)
    return Text.assemble(line, (f" {rule}", look.palette.border), end)


def wrapped(text: Text | str, width: int) -> list[Text]:
    return list(Text.assemble(text).wrap(get_console(), max(width, 1)))


def packed(items: Sequence[Text | str], width: int) -> list[Text]:
    """The items, as many to a line as fit."""
    lines: list[Text] = []
    for item in (Text.assemble(item) for item in items):
        if lines and lines[-1].cell_len + 2 + item.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], "  ", item)
        else:
            lines.append(item)
    return lines
