"""The keys, and what the panels mean."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, ClassVar

from rich.columns import Columns
from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from tui_gold.agents.agent import Learns
from tui_gold.settings import without
from tui_gold.tui.keys import Key
from tui_gold.tui.live.frames import Frame
from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.widgets.legend import legend
from tui_gold.tui.widgets.page import Page

GAME_TOPICS = ("Last step", "Backup")
TOPICS = {
    "Trail": "Deepens where recent episodes walked. A line is the greedy route, once that reaches "
    "gold. Marked corners show the cell that was just updated.",
    "Values": "Each cell's best Q-value, from purple up to yellow, and its best move. Grey is "
    "still the first guess, and a dot means that all moves tie.",
    "Q-values": "A wedge for each move, coloured in the same way, with the best picked out.",
    "Mistakes": "Where the robot's best move is not truly best, as an exact solver knows.",
    "Visits": "How many steps the robot has taken from each cell, in the whole run.",
    "Layer": "What the robot carries, and where any guards are, is part of its state. So each "
    "combination has values of its own, and the views show the robot's. In turbo they show "
    "layer 0, in which every episode begins.",
    "Q": "The robot's guess at the total reward from one move and good play afterwards. "
    "V*, or true V, is a cell's exact value under the best policy.",
    "α γ ε": "Alpha: how far each update moves Q. Gamma: how much later rewards count. "
    "Epsilon: the chance of a random move.",
    "Last step": "The update just made: r is the reward, and Q′ the values of the cell it "
    "landed on. The TD error is how far Q was from its target. Greedy means its best move.",
    "Backup": "For a planner, or an inspected cell: each move's outcomes, as chance × (reward + "
    "γ × the next cell's value). Those cells are outlined on the board.",
    "Episode": "One trip from the start, until gold, a hazard or the time limit (late).",
    "Curves": "A moving mean, over faint single episodes. An arrow on the axis says that it goes "
    "off the chart. The dashed line is what the best policy gets; "
    "exploring keeps the robot short of it. An upright line marks an edit or a changed option. "
    "The bars are the share of episodes that reached gold.",
    "Greedy route": "Where the robot would go now if it never explored, against the exact best.",
    "Editor": "Arrows move; a brush's key paints; a click or drag paints, and a right click "
    "erases. A portal or a guard takes two cells. The robot keeps what it knew.",
}
# These take the place of some of those, for a method that does not learn Q.
_POLICY = {"Policy": "A wedge for each move, from purple for never up to yellow for always."}
OTHER_TOPICS = {
    Learns.V: {
        "Values": "V, the robot's guess at the return from each cell under the given policy. "
        "Under it is the true value, where there is room.",
        **_POLICY,
        "Errors": "V minus the true value. The RMS error is the root of their mean square, over "
        "the cells that the policy can get to.",
    },
    Learns.POLICY: {
        **_POLICY,
        "h, π": "h is a move's preference, and π its chance: the softmax of the preferences.",
        "Worth": "The exact value of the start under the policy, with every chance that it takes.",
    },
}
OF_Q = ("Q", "Q-values", "Greedy route")


class HelpScreen(GoldScreen):
    KEYS: ClassVar[list[Key[HelpScreen]]] = [
        Key("up/down", "scroll for more"),
        Key("esc", "back", {"escape,question_mark,f1,enter": Screen.action_dismiss}),
    ]

    def __init__(self, keys: Sequence[Key[Any]], frame: Frame | None, *, is_game: bool) -> None:
        super().__init__()
        self._keys, self._frame, self._is_game = keys, frame, is_game

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="panel padded") as page:
            page.border_title = "Help: keys, legend and panels"
            yield Static()
        yield Page("keys")

    def redraw(self) -> None:
        strong = f"bold {self.look.palette.accent}"
        keys, topics = Table.grid(padding=(0, 2)), Table.grid(padding=(0, 2))
        explained = (key for key in (*self._keys, *self.host.KEYS) if key.help)
        rows = [(Text(key.shown, strong), key.help) for key in explained]
        half = (len(rows) + 1) // 2
        for left, right in zip_longest(rows[:half], rows[half:], fillvalue=("", "")):
            keys.add_row(*left, *right)
        topics.add_column(no_wrap=True)
        kinds = {lane.method.learns for lane in self._frame.lanes} if self._frame else {Learns.Q}
        meanings = TOPICS if Learns.Q in kinds else without(TOPICS, *OF_Q)
        for kind in kinds & OTHER_TOPICS.keys():
            meanings = OTHER_TOPICS[kind] | without(meanings, *OTHER_TOPICS[kind])
        for name, meaning in meanings.items():
            if self._is_game or name not in GAME_TOPICS:
                topics.add_row(Text(name, strong), Text(meaning))
        cells = legend(self.look, self._frame.lanes, in_full=True) if self._frame else []
        self.query_one(Static).update(
            Group(keys, Text(), Columns(cells, padding=(0, 3)), Text(), topics)
        )
        self.show_line("keys", self.keys_line())
