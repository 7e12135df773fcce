"""What every screen of the game has."""

from contextlib import suppress
from typing import TYPE_CHECKING, cast

from textual.css.query import NoMatches
from textual.screen import Screen

from tui_gold.render.look import Look
from tui_gold.tui.widgets.bars import key_line
from tui_gold.tui.widgets.lines import Lines

if TYPE_CHECKING:
    from tui_gold.tui.app import GoldApp


class GoldScreen(Screen[None]):
    @property
    def gold(self) -> "GoldApp":
        return cast("GoldApp", self.app)

    @property
    def look(self) -> Look:
        return self.gold.look

    def panel(self, name: str) -> Lines:
        return self.query_one(f"#{name}", Lines)

    def show_keys(self, *keys: tuple[str, str]) -> None:
        self.panel("keys").show([key_line(keys, self.look, self.size.width)])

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
