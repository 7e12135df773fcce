"""What every screen of the game has."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Protocol, cast

from rich.text import Text
from textual.app import ComposeResult
from textual.css.query import NoMatches
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.widgets import Static

from tui_gold.grid.grid import Grid
from tui_gold.render.look import Look
from tui_gold.runs.run import Run
from tui_gold.training.trainer import Trainer
from tui_gold.tui.keys import HasKeys, Key
from tui_gold.tui.live.background import Shares
from tui_gold.tui.options import Options
from tui_gold.tui.terminal.link import Link
from tui_gold.tui.widgets.bars import key_line
from tui_gold.tui.widgets.page import Page
lazy from tui_gold.puzzles.puzzle import Puzzle

SMALLEST = Size(80, 22)


class Host(Protocol):
    """What the screens need of the app."""

    look: Look
    link: Link
    options: Options
    shares: Shares
    # Those that work on every screen.
    KEYS: ClassVar[Sequence[Key[Any]]]

    @property
    def is_playing(self) -> bool: ...
    @property
    def may_animate(self) -> bool: ...

    def hints(self) -> list[tuple[str, str]]: ...
    def play(
        self, trainer: Trainer, earlier: Run | None, edited: Grid | None, resumed: Path | None
    ) -> None: ...
    def pick_map(self) -> None: ...
    def open_puzzle(self, puzzle: Puzzle | None) -> None: ...
    def after_asking(self, go_on: Callable[[], object]) -> None: ...
    def start_tour(self) -> None: ...

    def play_after_asking(self, trainer: Trainer) -> None: ...

    def charge_for_drawing(self) -> None: ...


class GoldScreen(HasKeys, Screen[None]):
    @property
    def host(self) -> Host:
        return cast(Host, self.app)

    @property
    def look(self) -> Look:
        return self.host.look

    def keys_line(self, *, with_quit: bool = True) -> Text:
        shown = self.hints() + (self.host.hints() if with_quit else [])
        return key_line(shown, self.look, self.app.size.width)

    def show_line(self, name: str, line: Text) -> None:
        """On the page of that name, which is one line tall."""
        self.query_one(f"#{name}", Page).show({Region(0, 0, self.app.size.width, 1): [line]})

    def redraw(self) -> None:
        """Called when the size or the theme has changed."""

    def try_redraw(self) -> None:
        """For a redraw that was put off: by now the screen may be closing, its widgets gone."""
        with suppress(NoMatches):
            self.redraw()

    def redraw_soon(self) -> None:
        self.call_after_refresh(self.try_redraw)

    def on_resize(self) -> None:
        self.redraw_soon()

    def on_screen_resume(self) -> None:
        self.redraw_soon()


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
