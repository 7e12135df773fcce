"""What every puzzle's screen has: the task, the board, a column for the answer, and the verdict."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.geometry import Region, Size

from tui_gold.puzzles.course import Progress, course
from tui_gold.puzzles.goals import Who
from tui_gold.puzzles.puzzle import Puzzle
from tui_gold.puzzles.verdict import PuzzleVerdict
from tui_gold.render.rewards import describe_rewards
from tui_gold.render.views import Q_VALUES, TRAIL
from tui_gold.tui.keys import Key
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.watch import Panels, WatchScreen
from tui_gold.tui.widgets import panels
from tui_gold.tui.widgets.board import Board
from tui_gold.tui.widgets.legend import legend
from tui_gold.tui.widgets.page import Line, heading, packed, wrapped

# With its heading. It grows only for a longer text, so that the board keeps its size.
VERDICT_LINES = 6
WIDEST_TEXT = 110
SHORTEST_CHART = 6
_LEFT_OUT_OF_LEGEND = ("start", "exploring", "replayed")


def as_typed(text: str, character: str | None) -> str:
    """A number being typed, after one more key. None stands for backspace."""
    return text[:-1] if character is None else (text + character)[:9]


def typing_keys(press: Callable[..., object]) -> dict[str, Callable[[Any], object]]:
    characters = {"minus": "-", "full_stop": ".", "comma": ".", "slash": "/", "backspace": None}
    named = {digit: digit for digit in "0123456789"} | characters
    return {name: partial(press, character=character) for name, character in named.items()}


class PuzzleScreen(WatchScreen):
    has_chart = shows_backup = paces_text = False

    def __init__(self, session: Session, puzzle: Puzzle, progress: Progress) -> None:
        super().__init__(session)
        self.puzzle, self.progress = puzzle, progress
        self.verdict: PuzzleVerdict | None = None
        # Whether the verdict is on an answer, and not on the puzzle as it opens.
        self.has_tried = False
        self.shows_hint = False
        # What is wrong with an answer that could not even be tried.
        self.complaint = ""
        # Why the player's progress could not be saved.
        self._problem_with_progress = ""

    @property
    def is_solved(self) -> bool:
        return self.verdict is not None and self.verdict.solved

    def answer_lines(self, lane: LaneFrame, width: int) -> list[Line]:
        """The top of the column beside the board."""
        raise NotImplementedError

    def guidance(self, frame: Frame, width: int) -> tuple[str, list[Line]]:
        """A heading and lines for the foot of the screen, until the puzzle is solved."""
        raise NotImplementedError

    def as_on_board(self, lane: LaneFrame) -> LaneFrame:
        return lane

    def show_verdict(self, verdict: PuzzleVerdict) -> None:
        self.verdict = verdict
        if self.has_tried:
            self.shows_hint = False
        if verdict.solved:
            self._problem_with_progress = self.progress.note(self.puzzle)
        self.try_redraw()

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        event.prevent_default()  # There is no inspecting here.

    def toggle_hint(self) -> None:
        self.shows_hint = not self.shows_hint
        self.redraw()

    def go_on(self) -> None:
        self.host.open_puzzle(
            self.progress.next_puzzle(after=self.puzzle) if self.puzzle in course() else None
        )

    def draw(self, frame: Frame) -> Panels:
        lane = frame.lanes[0]
        width, height = self.app.size
        text_width = min(width - 2, WIDEST_TEXT)
        task = wrapped(self.puzzle.task, text_width)[:6]
        foot = self._foot(frame, text_width)
        foot_height = min(max(len(foot), VERDICT_LINES), height // 2 - 2)
        top = 1 + len(task) + (height > 30)
        middle = Region(1, top, width - 2, height - top - foot_height - 1)
        left, side = middle.split_vertical(-max(24, width // 4))
        board, status = left.shrink((0, 1, 0, 0)).split_horizontal(-1)
        self.boards = [Board.placed(self.as_on_board(lane), board, self.view)]
        return {
            Region(0, 0, width, 1): [self._top_line(lane, width)],
            Region(1, 1, width - 2, len(task)): task,
            status: [self._status(lane, status.width)],
            side: self._side(lane, side.size),
            Region(1, middle.bottom, width - 2, foot_height): foot,
            Region(0, height - 1, width, 1): [self.keys_line()],
        }

    def _top_line(self, lane: LaneFrame, width: int) -> Text:
        puzzle, palette = self.puzzle, self.look.palette
        number = f" {course().index(puzzle) + 1}" if puzzle in course() else ""
        line = Text.assemble(
            (f" Puzzle{number} · ", palette.faint),
            (puzzle.title, f"bold {palette.accent}"),
            ("" if puzzle.asks(Who.DRIVER) else f" · {lane.method.title}", palette.faint),
        )
        standing = Text(f"{self.progress} " if number else "", palette.faint)
        line.truncate(width - standing.cell_len, pad=True)
        return line + standing

    def _status(self, lane: LaneFrame, width: int) -> Text:
        """What things pay; or in a view of what is learnt, its legend."""
        if self.view in (TRAIL, Q_VALUES) or not lane.method.acts:
            rewards = describe_rewards(lane.problem.grid, lane.problem.settings)
            line = Text(rewards, self.look.palette.faint)
            line.truncate(width, overflow="ellipsis")
            return line
        legends = self.boards[0].legend(self.view, self.look)
        return next((text for text in legends if text.cell_len <= width), legends[-1])

    def _side(self, lane: LaneFrame, size: Size) -> list[Line]:
        lines = self.answer_lines(lane, size.width)
        entries = legend(self.look, [lane], in_full=False)
        keys = packed([e for e in entries if not e.plain.endswith(_LEFT_OUT_OF_LEGEND)], size.width)
        room = size.height - len(lines) - len(keys)
        if self.has_chart and lane.method.acts and room >= SHORTEST_CHART:
            charts = panels.charts(lane)
            chart = charts[1] if charts[0].is_constant else charts[0]
            lines += panels.chart_panel(chart, lane, self.look, Size(size.width, min(room, 16)))
        elif room > 0:
            lines.append("")
        return [*lines, *keys]

    def _foot(self, frame: Frame, width: int) -> list[Line]:
        palette, puzzle, verdict = self.look.palette, self.puzzle, self.verdict
        lines: list[Line]
        if verdict and verdict.solved and not self.complaint:
            title = Text("Solved!", palette.good)
            lines = [*wrapped(Text(verdict.text, f"bold {palette.good}"), width)]
            lines += wrapped(f"{puzzle.lesson} {self._problem_with_progress}", width)
            return [heading(title, self.look, width, "press enter to go on"), *lines]
        words, lines = self.guidance(frame, width)
        title = Text(words)
        if self.complaint or (verdict and self.has_tried):
            title = Text("Not yet", palette.bad)
        if self.shows_hint:
            hint = Text.assemble(("Hint: ", "bold"), puzzle.hint or "This puzzle has none.")
            hint_lines = wrapped(hint, width)
            lines = [*lines[: max(VERDICT_LINES - 1 - len(hint_lines), 2)], *hint_lines]
        return [heading(title, self.look, width), *lines]

    def verdict_lines(self, width: int) -> list[Line]:
        return [*wrapped(Text(self.verdict.text, "bold"), width)] if self.verdict else []


def is_unsolved(screen: PuzzleScreen) -> bool:
    return not screen.is_solved


# After each screen's own.
COMMON_KEYS: list[Key[PuzzleScreen]] = [
    Key("h", "hint", {"h,question_mark": PuzzleScreen.toggle_hint}, matters=is_unsolved),
    Key("v", "view", PuzzleScreen.next_view),
    Key("r", "reset", lambda screen: screen.host.open_puzzle(screen.puzzle), is_slow=True),
    Key("esc", "list", {"escape": lambda screen: screen.host.open_puzzle(None)}),
]
