"""A screen that watches a session: the keys and the plumbing that the game and the race share."""

import asyncio
import secrets
from contextlib import suppress
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from tui_gold.grid.grid import OFFSETS, Cell
from tui_gold.render.views import TRAIL, VALUES, VIEWS
from tui_gold.tui.live.frames import Frame, Sight
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.pace import Pace
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.widgets.bars import news
from tui_gold.tui.widgets.board import Board


class WatchScreen(GoldScreen):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "ask('toggle_pause')"),
        Binding("n", "ask('step')"),
        Binding("e", "ask('finish_episode')"),
        Binding("g", "ask('toggle_walk')"),
        Binding("r", "ask('restart')"),
        Binding("R", "reseed"),
        Binding("u", "ask('undo')"),
        Binding("b", "back(False)"),
        Binding("B", "back(True)"),
        Binding("plus,equals_sign", "speed('faster')"),
        Binding("minus,underscore", "speed('slower')"),
        Binding("t", "speed('toggle_turbo')"),
        Binding("v", "next_view"),
        Binding("z", "zoom"),
        Binding("left,h", "arrow(0)"),
        Binding("down,j", "arrow(1)"),
        Binding("right,l", "arrow(2)"),
        Binding("up,k", "arrow(3)"),
        Binding("escape", "let_go"),
        Binding("p", "pick_map"),
        Binding("question_mark,f1", "help"),
    ]
    # Lines of each board's panel that are not for the map.
    lines_under_board = 0

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.view = TRAIL if session.game.lanes[0].trainer.agent.acts else VALUES
        self.cursor: Cell | None = None
        self.is_zoomed_out = self.has_been_touched = False
        # Set by the tour, in place of the news.
        self.caption = ""
        self.drawn: Frame | None = None
        self._grid = session.game.lanes[0].trainer.problem.grid
        self._is_draw_pending = self._has_started = False

    def arrange_panels(self) -> None:
        """Suit the layout to the window's size."""
        raise NotImplementedError

    def draw(self, frame: Frame) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        self._is_draw_pending = False
        frame = self.session.frame
        if frame and self.is_attached and self.is_current and self.gold.watching is self:
            self.drawn = frame
            if self.gold.tour:
                self.gold.tour.watch(frame)
            self.draw(frame)
            self.gold.charge_for_drawing()

    def on_mount(self) -> None:
        self.arrange_panels()

    def on_resize(self) -> None:
        self.arrange_panels()

    def on_board_resized(self) -> None:
        self.update_sight()
        if not self._has_started:
            self._has_started = True
            self._start()

    def on_board_pointed(self, event: Board.Pointed) -> None:
        self.point_at(event.cell, event.button)

    def on_key(self, event: events.Key) -> None:
        self.has_been_touched = True
        if self.drawn and self.drawn.notice:
            self.session.send(Game.tell, "")

    def point_at(self, cell: Cell | None, button: int = 1) -> None:
        self.cursor = cell
        self.update_sight()

    def update_sight(self) -> None:
        if not (boards := self.query(Board)):  # A key can beat the screen's first layout.
            return
        width = min(board.size.width for board in boards)
        height = min(board.size.height for board in boards) - self.lines_under_board
        self.session.look(Sight(max(width, 2), max(height, 2), self.is_zoomed_out, self.cursor))

    def show_banner(self, frame: Frame, hint: Text | str, *, insist: bool = False) -> None:
        """The news if there is any, or else `hint`. With `insist`, only a notice displaces it."""
        banner = self.panel("banner")
        text = Text(hint, self.look.palette.faint) if isinstance(hint, str) else hint
        if self.caption:
            text = Text(self.caption, f"bold {self.look.palette.accent}")
        elif frame.notice or not insist:
            text = news(frame, self.look) or text
        lines = banner.wrapped(text, indent=1)[:4]
        if (height := max(len(lines), 2 * bool(self.caption), 1)) != banner.size.height:
            banner.styles.height = height
        banner.show(lines)

    def run_key(self, frame: Frame) -> tuple[str, str]:
        return "space", "run" if frame.mode is Mode.PAUSED else "pause"

    def action_ask(self, command: str) -> None:
        self.session.send(getattr(Game, command))

    def action_back(self, whole_episode: bool) -> None:
        self.session.send(Game.back, whole_episode=whole_episode)

    def action_speed(self, change: str) -> None:
        self.session.send(Game.change_speed, getattr(Pace, change))

    def action_reseed(self) -> None:
        self.session.send(Game.restart, secrets.randbelow(1_000_000))

    def action_next_view(self) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + 1) % len(VIEWS)]
        if self.gold.shares.drawing.seconds_to_wait:
            self.update_sight()  # The next frame will show it.
        else:
            self.redraw()

    def action_zoom(self) -> None:
        self.is_zoomed_out = not self.is_zoomed_out
        self.update_sight()

    def action_arrow(self, direction: int) -> None:
        lane = self.drawn.lanes[0] if self.drawn else None
        row, column = self.cursor or (lane.focus if lane else (0, 0))
        down, across = (
            way * (lane.framing.window.stride if lane else 1) for way in OFFSETS[direction]
        )
        rows, columns = self._grid.kinds.shape
        self.cursor = (min(max(row + down, 0), rows - 1), min(max(column + across, 0), columns - 1))
        self.update_sight()

    def action_let_go(self) -> None:
        self.cursor = None
        self.update_sight()

    def action_pick_map(self) -> None:
        self.session.send(Game.pause)
        self.gold.pick_map()

    def action_help(self) -> None:
        from tui_gold.tui.screens.help import HelpScreen

        self.app.push_screen(HelpScreen())

    def _start(self) -> None:
        loop, app = asyncio.get_running_loop(), self.app

        def on_frame() -> None:
            # Frames that come faster than they can be drawn collapse into one.
            if not self._is_draw_pending:
                self._is_draw_pending = True
                self.call_later(self.try_redraw)

        def on_crash(error: BaseException) -> None:
            def raise_it() -> None:
                raise error

            with suppress(RuntimeError):  # The app has already gone.
                loop.call_soon_threadsafe(app.call_later, raise_it)

        self.session.start(on_frame, on_crash)
