"""A puzzle that is solved by driving the robot."""

from functools import partial
from typing import Any, ClassVar

from rich.text import Text

from tui_gold.grid.moves import NAMES, directions_of
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.puzzles.course import Progress
from tui_gold.puzzles.measures import drive
from tui_gold.puzzles.puzzle import Answer, Puzzle
from tui_gold.puzzles.verdict import judge
from tui_gold.tui.keys import Activity, Key
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.session import Session
from tui_gold.tui.puzzles.screen import COMMON_KEYS, PuzzleScreen
from tui_gold.tui.screens.game_keys import NUMBER_PAD
from tui_gold.tui.widgets.page import Line, heading
from tui_gold.tui.widgets.update import move_in_words

# By Textual's names for the keys: the arrows, and the number pad.
_DIRECTIONS = {keys: way for names in (NAMES[:4], NUMBER_PAD) for way, keys in enumerate(names)}


class DrivingScreen(PuzzleScreen):
    activity = Activity.DRIVING
    KEYS: ClassVar[list[Key[Any]]] = [
        Key("enter", "go on", lambda s: s.is_solved and s.go_on(), matters=lambda s: s.is_solved),
        Key(
            "arrows",
            "drive",
            {k: partial(lambda s, way: s.drive(way), way=w) for k, w in _DIRECTIONS.items()},
        ),
        *COMMON_KEYS,
    ]

    def __init__(self, session: Session, puzzle: Puzzle, progress: Progress) -> None:
        super().__init__(session, puzzle, progress)
        self._route: tuple[int, ...] = ()

    def drive(self, direction: int) -> None:
        """Once it is solved, a stray arrow must not clear the lesson from the screen."""
        problem = self.puzzle.opening
        directions = directions_of(problem.settings.moves)
        if direction not in directions or self.is_solved:
            return
        if self.verdict:  # The last trip is over, so this move begins another.
            self._route = ()
            self.verdict = None
        self._route += (directions.index(direction),)
        self.session.send(Game.drive_without_dropping, direction)
        if drive(problem.mdp, self._route).ending != GOES_ON:
            self.has_tried = True
            self.show_verdict(judge(self.puzzle, Answer(route=self._route)))

    def answer_lines(self, lane: LaneFrame, width: int) -> list[Line]:
        so_far = drive(self.puzzle.opening.mdp, self._route)
        strong = f"bold {self.look.palette.accent}"
        return [
            heading("This trip", self.look, width),
            Text.assemble("Earned  ", (f"{so_far.return_:zg}", strong)),
            Text.assemble("Steps   ", (str(so_far.steps), "bold")),
        ]

    def guidance(self, frame: Frame, width: int) -> tuple[str, list[Line]]:
        lane = frame.lanes[0]
        if self.verdict:
            return "", [*self.verdict_lines(width), "The robot is back at the start. Drive again."]
        if lane.move:
            return "Last step", [move_in_words(lane, lane.move, self.look, width)]
        return "Your move", ["Press an arrow key. A trip ends at the gold, or at a hazard."]
