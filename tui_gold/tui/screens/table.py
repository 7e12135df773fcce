"""The whole Q-table. Only the rows in view are ever formatted."""

from typing import ClassVar

from rich.segment import Segment
from rich.text import Text
from textual.app import ComposeResult
from textual.geometry import Size
from textual.screen import Screen
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tui_gold.agents import method_named
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.render.q_table import NAMES, draw_row, table_heading
from tui_gold.tui.keys import Key
from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.widgets.page import Page


class Rows(ScrollView, can_focus=True):
    def __init__(self, table: TableScreen) -> None:
        super().__init__(classes="fill")
        self._table = table
        self.virtual_size = Size(1, len(table.q))

    def render_line(self, y: int) -> Strip:
        table, base = self._table, self.rich_style
        state = y + round(self.scroll_y)
        line = []
        if state < len(table.q):
            line = draw_row(table.problem, table.q, state, table.look, table.learns)
        if state == table.marked:
            line[0] = Segment("▶" + line[0].text.removeprefix(" "), line[0].style)
        return Strip(Segment.apply_style(line, base)).adjust_cell_length(self.size.width, base)


class TableScreen(GoldScreen):
    KEYS: ClassVar[list[Key[TableScreen]]] = [
        Key("up/down", "scroll"),
        Key("k", "", lambda screen: screen.query_one(Rows).scroll_up()),
        Key("j", "", lambda screen: screen.query_one(Rows).scroll_down()),
        Key("pgup/pgdn", "page"),
        Key("home/end", "jump"),
        Key("esc", "back", {"escape,f": Screen.action_dismiss}),
    ]

    def __init__(self, problem: Problem, q: Array, marked: int) -> None:
        super().__init__()
        self.learns = method_named(problem.settings.algo).learns
        self.problem, self.q, self.marked = problem, q, marked

    def compose(self) -> ComposeResult:
        yield Page("top")
        yield Page("heading")
        yield Rows(self)
        yield Page("keys")

    def on_mount(self) -> None:
        top = self.marked - self.app.size.height // 2
        self.call_after_refresh(self.query_one(Rows).scroll_to, y=top, animate=False)

    def redraw(self) -> None:
        top = Text.assemble(
            (f" {NAMES[self.learns]}", "bold"), f" · {self.problem.grid.name} · Paused"
        )
        self.show_line("top", top)
        self.show_line(
            "heading", Text(table_heading(self.problem, self.look, self.learns), "bold underline")
        )
        self.show_line("keys", self.keys_line())
