"""A puzzle that is solved by changing settings or cells. The robot then learns anew."""

import re
import time
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import events

from tui_gold.agents import method_named
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.grid.moves import DOWN, LEFT, NAMES, RIGHT
from tui_gold.messages import InputError, count
from tui_gold.puzzles.course import Progress
from tui_gold.puzzles.goals import Who
from tui_gold.puzzles.puzzle import Answer, Puzzle
from tui_gold.settings import ALGORITHMS, FIELDS, public_name
from tui_gold.tui.keys import Key
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.live.session import Session
from tui_gold.tui.puzzles.dials import DialState
from tui_gold.tui.puzzles.judging import Judging
from tui_gold.tui.puzzles.screen import COMMON_KEYS, PuzzleScreen, as_typed, typing_keys
from tui_gold.tui.widgets.page import Line, heading, wrapped

# The verdict waits for the robot to finish learning, but no longer than this.
WATCH_SECONDS = 6.0
# The examples that end a setting's help. A dial shows its own limits in their place.
_EXAMPLES = re.compile(r"[:;] (or |\d).*")


class ChangingScreen(PuzzleScreen):
    has_chart = True
    KEYS: ClassVar[list[Key[Any]]] = [
        Key("enter", lambda screen: screen.enter_label, lambda screen: screen.enter()),
        Key(
            "arrows",
            "move",
            {NAMES[way]: partial(lambda s, way: s.arrow(way), way=way) for way in range(4)},
            matters=lambda screen: screen.cursor is not None,
        ),
        Key("←→", "change", matters=lambda screen: not screen.cursor),
        Key("↑↓", "choose", matters=lambda s: not s.cursor and len(s.puzzle.dials) > 1),
        Key(
            "0-9",
            "type",
            typing_keys(lambda s, character: s.type(character)),
            matters=lambda s: not s.cursor,
        ),
        Key(
            "tab",
            "settings or map",
            lambda screen: screen.switch_part(),
            matters=lambda screen: bool(screen.puzzle.dials and screen.puzzle.cells),
            priority=True,
        ),
        Key("space", "", lambda screen: screen.session.send(Game.toggle_pause)),
        *COMMON_KEYS,
    ]

    def __init__(self, session: Session, puzzle: Puzzle, progress: Progress) -> None:
        super().__init__(session, puzzle, progress)
        settings = puzzle.opening.settings
        self._dials = [DialState(d, getattr(settings, d.field)) for d in puzzle.dials.values()]
        self._chosen = 0
        self._cells: tuple[Cell, ...] = ()
        # The dials as they were when last tried, and where the cursor was.
        self._tried = self._texts, self.cursor
        self._judging: Judging | None = None
        if not self._dials:
            self.cursor = (puzzle.grid.rows // 2, puzzle.grid.columns // 2)

    def on_mount(self) -> None:
        self._timer = self.set_interval(0.1, self._look_for_verdict)
        self._judge(Answer())

    def on_unmount(self) -> None:
        self._cancel_judging()

    def _cancel_judging(self) -> None:
        if self._judging:
            self._judging.is_wanted = False

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        event.prevent_default()
        cell = self.boards[0].cell_at(event.screen_offset) if self.boards else None
        if cell and self.puzzle.cells and not isinstance(event, events.MouseMove):
            self.cursor = cell
            self._try()

    @property
    def _texts(self) -> list[str]:
        return [dial.text for dial in self._dials]

    @property
    def _is_as_tried(self) -> bool:
        return (self._texts, self.cursor) == self._tried

    @property
    def enter_label(self) -> str:
        if self.is_solved and self._is_as_tried:
            return "go on"
        if self.verdict is None and self._is_as_tried:
            return "skip ahead"
        if self.cursor and self.puzzle.cells:
            if self.cursor in self._cells:
                return "take back"
            kind = self.puzzle.cells.kind
            if kind is None:
                return "change cell"
            return "clear cell" if kind is Kind.FLOOR else f"place {kind.name.lower()}"
        return "try it"

    def enter(self) -> None:
        if self.is_solved and self._is_as_tried:
            self.go_on()
        elif self.verdict is None and self._is_as_tried:
            self._shown_from = 0.0
            self.session.send(Game.hurry)
        else:
            self._try()

    def arrow(self, way: int) -> None:
        self.complaint = ""
        if self.cursor:
            self.move_cursor(way)
        elif way in (LEFT, RIGHT):
            self._dials[self._chosen].turn(1 if way == RIGHT else -1)
        else:
            self._dials[self._chosen].is_being_typed = False
            self._chosen = (self._chosen + (1 if way == DOWN else -1)) % len(self._dials)
        self.redraw()

    def type(self, character: str | None) -> None:
        if not self.cursor:
            dial = self._dials[self._chosen]
            so_far = dial.text if dial.is_being_typed or character is None else ""
            dial.text = as_typed(so_far, character)
            dial.is_being_typed = True
            self.complaint = ""
            self.redraw()

    def switch_part(self) -> None:
        if self._dials and self.puzzle.cells:
            last_chosen = self._cells[-1] if self._cells else (0, 0)
            self.cursor = None if self.cursor else last_chosen
            self.update_sight()
        elif self._dials:
            self.arrow(DOWN)

    def _try(self) -> None:
        cells = self._cells
        if self.cursor in cells:
            cells = tuple(cell for cell in cells if cell != self.cursor)
        elif self.cursor and self.puzzle.cells:  # When they are used up, the oldest moves.
            cells = (*cells, self.cursor)[-self.puzzle.cells.most :]
        try:
            answer = Answer({dial.dial.field: dial.value for dial in self._dials}, cells)
            problem = self.puzzle.problem_for(answer)
        except InputError as error:
            self.complaint = str(error)
        else:
            self._cells = cells
            self.complaint = ""
            self.has_tried = True
            self.session.send(Game.start_over_with, problem)
            self._judge(answer)
        for dial in self._dials:
            dial.is_being_typed = False
        self.redraw()

    def _judge(self, answer: Answer) -> None:
        self._cancel_judging()
        self._judging = Judging(self.puzzle, answer, self.host.shares.analysis)
        self.verdict = None
        self._shown_from = time.monotonic() + WATCH_SECONDS
        self._tried = (self._texts, self.cursor if answer.cells or self._dials else None)
        self._timer.resume()

    def _look_for_verdict(self) -> None:
        frame = self.session.frame
        verdict = self._judging.verdict if self._judging else None
        has_learnt = frame and self.session.is_caught_up and frame.mode is Mode.WALKING
        if verdict and (has_learnt or time.monotonic() >= self._shown_from):
            self._timer.pause()
            self.show_verdict(verdict)

    def answer_lines(self, lane: LaneFrame, width: int) -> list[Line]:
        palette, look = self.look.palette, self.look
        lines: list[Line] = [heading("You may change", look, width)]
        for number, dial in enumerate(self._dials):
            name = public_name(dial.dial.field)
            is_chosen = number == self._chosen and not self.cursor
            left, right = ("< ", " >") if is_chosen and not dial.is_being_typed else ("  ", "  ")
            value = left + dial.text + ("_ " if dial.is_being_typed else right)
            line = Text(name + value.rjust(width - len(name)))
            line.stylize(f"bold reverse {palette.accent}" if is_chosen else "")
            lines.append(line)
        if cells := self.puzzle.cells:
            where = ", ".join(map(str, self._cells)) or "not chosen"
            style = f"bold {palette.accent}" if self.cursor else ""
            lines += wrapped(Text(f"{count(cells.most, 'cell')}: {where}", style), width)
        if self.cursor:
            lines.append(Text("The frame is the cursor.", palette.faint))
        else:
            chosen = self._dials[self._chosen].dial
            meaning = _EXAMPLES.sub("", FIELDS[chosen.field].meaning)
            meaning += f": {chosen.limits}" if chosen.ends else ""
            if chosen.field == "algo" and self._dials[self._chosen].text in ALGORITHMS:
                meaning = method_named(self._dials[self._chosen].text).summary
            words = wrapped(Text(meaning, palette.faint), width)
            lines += [*words, Text()][: max(len(words), 2)]
        return lines

    def guidance(self, frame: Frame, width: int) -> tuple[str, list[Line]]:
        lane, palette = frame.lanes[0], self.look.palette
        lines = self.verdict_lines(width)
        done = count(lane.episodes, "episode") if lane.method.acts else count(lane.steps, "sweep")
        if self.complaint:
            lines += wrapped(Text(self.complaint, f"bold {palette.bad}"), width)
        if self.verdict is None:
            doing = {Mode.PAUSED: "Paused: press space", Mode.WALKING: "Judging…"}
            return doing.get(frame.mode, "Learning…"), [f"{done} so far.", *lines]
        if self.puzzle.asks(Who.LEARNER):
            lines.append(Text(f"The board shows one of those runs, after {done}.", palette.faint))
        return "As it stands" if self._texts == self._tried[0] else "As last tried", lines
