"""A puzzle that shows some updates, and then asks for the result of the next."""

from copy import copy
from typing import Any, ClassVar

from rich.text import Text

from tui_gold.accepts import REWARD
from tui_gold.grid.moves import directions_of
from tui_gold.puzzles.course import Progress
from tui_gold.puzzles.puzzle import Answer, Puzzle
from tui_gold.puzzles.verdict import judge, update_to_guess
from tui_gold.render.views import Q_VALUES
from tui_gold.tui.keys import Activity, Key
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.session import Session
from tui_gold.tui.puzzles.screen import COMMON_KEYS, PuzzleScreen, as_typed, typing_keys
from tui_gold.tui.widgets.page import Line, heading, wrapped
from tui_gold.tui.widgets.update import explain, rule_of


class GuessingScreen(PuzzleScreen):
    activity = Activity.DRIVING
    KEYS: ClassVar[list[Key[Any]]] = [
        Key("enter", lambda screen: screen.enter_label, lambda screen: screen.enter()),
        Key(
            "0-9",
            "type",
            typing_keys(lambda screen, character: screen.type(character)),
            matters=lambda screen: screen.is_asking,
        ),
        *COMMON_KEYS,
    ]

    def __init__(self, session: Session, puzzle: Puzzle, progress: Progress) -> None:
        super().__init__(session, puzzle, progress)
        self.view = Q_VALUES
        self._actions = puzzle.goals[0].actions
        self._update = update_to_guess(puzzle)
        # Enter advances it. At 0 nothing has moved; at n the nth move is on show; and the last
        # move is the question, which comes at once if it is the only one.
        self._stage = 1 if len(self._actions) == 1 else 0
        self._typed = ""

    @property
    def is_asking(self) -> bool:
        return self._stage == len(self._actions) and not self.is_solved

    @property
    def enter_label(self) -> str:
        return "answer" if self.is_asking else "go on"

    def enter(self) -> None:
        if self.is_solved:
            self.go_on()
            return
        if self.is_asking:
            self._answer()
        else:
            self._stage += 1
            if self._stage < len(self._actions):
                self._move(self._stage - 1)
            else:
                self.session.send(Game.clear_last_step)
        self.redraw()

    def type(self, character: str | None) -> None:
        if self.is_asking:
            self._typed, self.verdict = as_typed(self._typed, character), None
            self.redraw()

    def _answer(self) -> None:
        try:
            guess = REWARD.read(self._typed)
        except ValueError, ArithmeticError:
            guess = None
        self.has_tried = True
        self.show_verdict(judge(self.puzzle, Answer(guess=guess)))
        if self.is_solved:
            self._move(-1)
        else:
            self._typed = ""

    def _move(self, place: int) -> None:
        directions = directions_of(self.puzzle.opening.settings.moves)
        self.session.send(Game.drive_without_dropping, directions[self._actions[place]])

    def as_on_board(self, lane: LaneFrame) -> LaneFrame:
        """While it asks, the robot would only stand on the numbers."""
        shown = copy(lane)
        shown.robot = None if self.is_asking else lane.robot
        return shown

    def answer_lines(self, lane: LaneFrame, width: int) -> list[Line]:
        palette, look = self.look.palette, self.look
        alpha, gamma = ("", "") if look.is_ascii else ("α ", "γ ")
        meanings = {
            f"{alpha}alpha": f"{lane.alpha:g}, step size",
            f"{gamma}gamma": f"{lane.problem.settings.gamma:g}, discount",
            "r": "the reward",
            "max Q′": "next cell's best",
            "TD error": " the surprise",
        }
        lines: list[Line] = [heading("In the rule", look, width)]
        lines += [Text.assemble((name.ljust(8), "bold"), text) for name, text in meanings.items()]
        if self._stage == len(self._actions):
            typed = self._typed + ("" if self.is_solved else "_")
            lines += ["", Text(f"New Q   {typed}".ljust(width), f"bold reverse {palette.accent}")]
        return lines

    def guidance(self, frame: Frame, width: int) -> tuple[str, list[Line]]:
        lane, look = frame.lanes[0], self.look
        if self.is_asking:
            update, problem = self._update, lane.problem
            reward, _ = update.reward_and_gamma or (0.0, 0.0)
            question = (
                f"Now it will go {problem.action_names[update.action]} from "
                f"{problem.grid.cell(update.state)}, for a reward of {reward:zg}. That move's Q is "
                f"{update.old:z.4g}. Type what it will become."
            )
            rule = Text(rule_of(lane, look), look.palette.faint)
            return "Your turn", [*self.verdict_lines(width), *wrapped(question, width), rule]
        if not self._stage:
            words = (
                f"Every Q starts at {lane.problem.settings.initial_q:g}. Press enter for a step."
            )
            return "Watch first", [*wrapped(words, width)]
        title = f"Update {self._stage} of {len(self._actions)}"
        return title, [*explain(lane, look, width, is_paused=True), "Press enter to go on."]
