"""What commands print: text, tables, panels and JSON, and progress bars on standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import Event, Thread
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.panel import Panel
from rich.segment import Segment, SegmentLines
from rich.table import Table
from rich.text import Text
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from tui_gold.messages import printable
from tui_gold.render.look import detect, to_ascii

# Takes a description of the work, and the share that is done from 0 to 1 (None if unknown).
ShowProgress = Callable[[str, float | None], None]


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


class Printer:
    """Prints in the glyphs that the terminal has. Text is never markup or an escape code."""

    def __init__(self, glyph_set: str | None = None) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)
        depth = self._console.color_system
        glyph_set = glyph_set if "utf" in sys.stdout.encoding.lower() else "ascii"
        self.look = detect("standard" if depth == "windows" else depth, glyph_set)
        self.width = self._console.width

    def show(self, *things: RenderableType) -> None:
        for thing in things:
            self.lines(self._console.render_lines(thing, pad=False))

    def lines(self, lines: Iterable[list[Segment]]) -> None:
        for line in lines:
            if self.look.depth:
                parts = [Segment(self._safe_text(text), style) for text, style, _ in line]
                self._console.print(SegmentLines([parts], new_lines=True), crop=False)
            else:
                print(self._safe_text("".join(segment.text for segment in line).rstrip()))

    def panel(self, lines: list[list[Segment]], title: str = "") -> None:
        width = max(*map(Segment.get_line_length, lines), len(title) + 4)
        content = SegmentLines(lines, new_lines=True)
        self.show(Panel(content, title=Text(title), width=width + 2, padding=0, title_align="left"))

    def table(self, rows: Sequence[Sequence[str]], left: int = 1) -> None:
        """Print a table whose first row is headings. Only the first `left` columns align left."""
        padding = (0, 1 if left >= len(rows[0]) else 0)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
        table.collapse_padding = True
        for place, heading in enumerate(rows[0]):
            if place < left:
                table.add_column(heading, overflow="fold")
            else:
                table.add_column(heading.replace(" ", "\n"), overflow="fold", justify="right")
        for row in rows[1:]:
            table.add_row(*row)
        self.show(table)

    def listing(self, rows: Sequence[Sequence[str]], widths: Sequence[int]) -> None:
        """Print indented rows. The last column takes the room that the others' `widths` leave."""
        table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        for width in widths:
            table.add_column(min_width=width, no_wrap=True)
        for row in rows:
            table.add_row(*row)
        self.show(table)

    def warnings(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.show(Text.assemble(("Note: ", "bold yellow"), warning))

    def _safe_text(self, text: str) -> str:
        if not text.isprintable():  # The line is laid out by now, so its width must not change.
            text = "".join(c if printable(c) == c else "?" * cell_len(c) for c in text)
        return to_ascii(text) if self.look.is_ascii else text


@contextmanager
def progress_bar(first_words: str) -> Iterator[ShowProgress]:
    """Yield a function that updates a bar, which is shown only on a terminal and after 0.4 s."""
    latest: list[tuple[str, float | None]] = [(first_words, None)]
    finished = Event()
    stream = sys.stderr  # Taken now, since it is redirected while a student's code runs.

    def show() -> None:
        if finished.wait(0.4):
            return
        columns = "{task.description}", BarColumn(24), TaskProgressColumn(), TimeElapsedColumn()
        plain: Any = {"auto_refresh": False, "redirect_stdout": False, "redirect_stderr": False}
        with Progress(*columns, console=Console(file=stream), transient=True, **plain) as bar:
            task = bar.add_task(first_words, total=None)
            while not finished.wait(0.1):
                words, share = latest[0]
                bar.tasks[0].total = None if share is None else 1.001
                bar.update(task, description=words, completed=share or 0, refresh=True)

    def update(words: str, share: float | None) -> None:
        latest[0] = (words, share)

    thread = Thread(target=show if sys.stderr.isatty() else None, daemon=True)
    thread.start()
    try:
        yield update
    finally:
        finished.set()
        thread.join()
