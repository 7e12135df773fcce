"""The keys, and what the panels mean."""

from itertools import zip_longest
from typing import ClassVar

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.screens.game import GameScreen
from tui_gold.tui.widgets.lines import Lines
from tui_gold.tui.widgets.panels import legend_of_cells

WATCHING_KEYS = (
    ("space", "pause, resume"),
    ("n  e", "one step, one episode"),
    ("b  B", "back a step, an episode"),
    ("+  -", "faster, slower"),
    ("t", "turbo"),
    ("v  z", "next view, zoom"),
    ("g", "walk the greedy route"),
    ("arrows", "inspect a cell (or hjkl,"),
    ("", "or click); esc lets go"),
)
# A race has none of these.
GAME_KEYS = (
    ("d", "drive the robot with the arrows"),
    ("m", "edit the map; u undoes"),
    ("o", "options"),
    ("a", "next algorithm"),
    ("s", "save the run, table or map"),
    ("f", "the full Q-table"),
)
LEAVING_KEYS = (
    ("p", "pick another map"),
    ("r  R", "restart; new seed; u undoes"),
    ("T  q", "light or dark; quit"),
)
GAME_TOPICS = ("Last step", "Editor")
TOPICS = {
    "Trail": "Deepens where recent episodes walked. Arrows mark the greedy route, once it "
    "reaches gold.",
    "Values": "Each cell's best Q-value, lighter for higher, and its best move. A + is a "
    "four-way tie.",
    "Q-values": "The numbers themselves: all four in a large window, otherwise the best.",
    "Mistakes": "Where the robot's best move is not truly best, as an exact solver knows.",
    "Q": "The robot's guess at the total reward from one move and good play afterwards.",
    "α γ ε": "Alpha: how far each update moves Q. Gamma: how much later rewards count. "
    "Epsilon: the chance of a random move.",
    "Last step": "The update just made: r is the reward, and Q′ the values of the cell it "
    "landed on. Greedy means that it took its best move.",
    "Episode": "One trip from the start, until gold, a hazard or the time limit (late).",
    "Curves": "A moving mean over episodes. The dashed line is what the best policy gets; "
    "exploring keeps the robot short of it. An upright line marks an edit or a changed option. "
    "The bars are the share of episodes that reached gold.",
    "Greedy route": "Where the robot would go now if it never explored, against the exact best.",
    "Editor": "Arrows move; 1 to 6 paint; a click or drag paints, and a right click erases. "
    "The robot keeps what it knew.",
}


class HelpScreen(GoldScreen):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,question_mark,f1,enter", "dismiss")]

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="panel padded") as page:
            page.border_title = "Help: keys, legend and panels"
            yield Static()
        yield Lines("keys")

    def redraw(self) -> None:
        strong = f"bold {self.look.palette.accent}"
        keys, topics = Table.grid(padding=(0, 2)), Table.grid(padding=(0, 2))
        watching = self.gold.watching
        is_game = isinstance(watching, GameScreen)
        right = (*GAME_KEYS, *LEAVING_KEYS) if is_game else LEAVING_KEYS
        for first, second in zip_longest(WATCHING_KEYS, right, fillvalue=("", "")):
            keys.add_row(Text(first[0], strong), first[1], Text(second[0], strong), second[1])
        topics.add_column(no_wrap=True)
        for name, meaning in TOPICS.items():
            if is_game or name not in GAME_TOPICS:
                topics.add_row(Text(name, strong), Text(meaning))
        legend = Text()
        if watching and (frame := watching.drawn):
            legend = legend_of_cells(self.look, frame.lanes)
        self.query_one(Static).update(Group(keys, Text(), legend, Text(), topics))
        self.show_keys(("up/down", "scroll for more"), ("esc", "back"), ("q", "quit"))
