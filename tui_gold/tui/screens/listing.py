"""What the opening screen and the list of puzzles share: a list, beside a preview of its choice."""

from collections.abc import Iterable
from typing import Any

from rich.segment import Segment
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tui_gold.problem import Problem
from tui_gold.render.board import Marks, draw
from tui_gold.render.framing import whole_map
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch
from tui_gold.render.views import TRAIL
from tui_gold.tui.keys import Key
from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.widgets.page import Line, Page, wrapped

CHOOSING_KEYS: list[Key[Any]] = [
    Key("up/down", "choose"),
    Key("k", "", lambda screen: screen.query_one(OptionList).action_cursor_up()),
    Key("j", "", lambda screen: screen.query_one(OptionList).action_cursor_down()),
]


class ListScreen(GoldScreen):
    def entries(self) -> Iterable[Option]:
        raise NotImplementedError

    def top_line(self) -> Text:
        raise NotImplementedError

    def preview(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Page("top")
        with Horizontal(classes="fill"):
            yield OptionList(*self.entries(), id="maps", classes="panel")
            yield Page("preview", "fill")
        yield Page("keys")

    def redraw(self) -> None:
        self.show_line("top", self.top_line())
        self.show_line("keys", self.keys_line())
        page = self.query_one("#preview", Page)
        region = page.size.region.shrink((0, 1, 0, 1))
        page.show({region: self.preview(*region.size)})

    def on_option_list_option_highlighted(self) -> None:
        self.redraw_soon()


def map_preview(
    title: Text, words: str, problem: Problem, look: Look, width: int, height: int
) -> list[Line]:
    """A heading and a paragraph, with the map in the lines that are left."""
    lines = wrapped(words, width)
    return [title, *lines, "", *_still_board(problem, look, width, height - len(lines) - 3)]


def _still_board(problem: Problem, look: Look, width: int, height: int) -> list[Line]:
    """The map, centred, with the robot at its start."""
    framing = whole_map(problem.grid, width, max(height, 1), tallest=10)
    start = Marks(robot=problem.grid.cell(problem.mdp.starts[0]))
    margin = Segment(" " * ((width - framing.size[0]) // 2))
    board = draw(framing, Patch(problem, framing.window), TRAIL, look, start)
    return [[margin, *line] for line in board]
