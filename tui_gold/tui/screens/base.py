"""What every screen of the game has."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar, Protocol, cast

from textual.css.query import NoMatches
from textual.screen import Screen

from tui_gold.render.look import Look
from tui_gold.training.trainer import Trainer
from tui_gold.tui.keys import HasKeys, Key
from tui_gold.tui.live.shares import Shares
from tui_gold.tui.options import Options
from tui_gold.tui.widgets.bars import key_line
from tui_gold.tui.widgets.lines import Lines


class Host(Protocol):
    """What the screens need of the app."""

    look: Look
    options: Options
    shares: Shares
    # Those that work on every screen.
    KEYS: ClassVar[Sequence[Key[Any]]]

    @property
    def is_playing(self) -> bool: ...

    def hints(self) -> list[tuple[str, str]]: ...
    def pick_map(self) -> None: ...

    def play_after_asking(self, trainer: Trainer) -> None: ...

    def charge_for_drawing(self) -> None: ...


class GoldScreen(HasKeys, Screen[None]):
    @property
    def host(self) -> Host:
        return cast(Host, self.app)

    @property
    def look(self) -> Look:
        return self.host.look

    def panel(self, name: str) -> Lines:
        return self.query_one(f"#{name}", Lines)

    def show_keys(self, *, with_quit: bool = True) -> None:
        shown = self.hints() + (self.host.hints() if with_quit else [])
        self.panel("keys").show([key_line(shown, self.look, self.size.width)])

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
