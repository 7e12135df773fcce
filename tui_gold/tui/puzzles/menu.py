"""The list of puzzles, and opening one."""

from typing import ClassVar

from rich.text import Text
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from tui_gold.puzzles.course import Progress, course
from tui_gold.puzzles.goals import Who
from tui_gold.puzzles.puzzle import Puzzle
from tui_gold.training.trainer import Trainer
from tui_gold.tui.keys import Key
from tui_gold.tui.live.background import Shares
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.session import Session
from tui_gold.tui.puzzles.changing import ChangingScreen
from tui_gold.tui.puzzles.driving import DrivingScreen
from tui_gold.tui.puzzles.guessing import GuessingScreen
from tui_gold.tui.puzzles.screen import PuzzleScreen
from tui_gold.tui.screens.listing import CHOOSING_KEYS, ListScreen, map_preview
from tui_gold.tui.widgets.page import Line, heading


def screen_for(puzzle: Puzzle, progress: Progress, shares: Shares) -> PuzzleScreen:
    is_by_hand = puzzle.asks(Who.DRIVER) or puzzle.asks(Who.GUESS)
    session = Session([Lane(Trainer(puzzle.opening))], paused=is_by_hand, shares=shares)
    if not is_by_hand:
        session.send(Game.start_over_with, puzzle.opening)
        return ChangingScreen(session, puzzle, progress)
    return (DrivingScreen if puzzle.asks(Who.DRIVER) else GuessingScreen)(session, puzzle, progress)


class PuzzleMenu(ListScreen):
    KEYS: ClassVar[list[Key[PuzzleMenu]]] = [
        *CHOOSING_KEYS,
        Key("enter", "open"),
        Key("esc", "maps and the tour", {"escape": lambda screen: screen.host.pick_map()}),
    ]

    def __init__(self, progress: Progress, first: Puzzle | None) -> None:
        super().__init__()
        self._progress, self._first = progress, first

    def entries(self) -> list[Option]:
        tick, options = "*" if self.look.is_ascii else "✓", []
        for number, puzzle in enumerate(course(), 1):
            mark = tick if self._progress.has_solved(puzzle) else " "
            options.append(Option(Text(f"{number:2} {mark} {puzzle.title}", no_wrap=True)))
        return options

    def on_mount(self) -> None:
        place = course().index(self._first) if self._first in course() else 0
        self.query_one(OptionList).highlighted = place

    @property
    def _chosen(self) -> Puzzle:
        return course()[self.query_one(OptionList).highlighted or 0]

    def top_line(self) -> Text:
        done = "" if self._progress.next_puzzle() else ". Well done! Esc leads to the free game"
        return Text.assemble((" Puzzles", "bold"), f" · {self._progress}{done}")

    def preview(self, width: int, height: int) -> list[Line]:
        """One that is solved gives its lesson again."""
        puzzle = self._chosen
        words = puzzle.lesson if self._progress.has_solved(puzzle) else puzzle.task
        title = heading(puzzle.title, self.look, width)
        return map_preview(title, words, puzzle.opening, self.look, width, height)

    def on_option_list_option_selected(self) -> None:
        self.host.open_puzzle(self._chosen)
