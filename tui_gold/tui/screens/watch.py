"""A screen that watches a session: what the game and the race share."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from rich.text import Text
from textual import events

from tui_gold.grid.grid import OFFSETS, Cell, Kind
from tui_gold.render.framing import fits
from tui_gold.render.views import TRAIL, VALUES, VIEWS
from tui_gold.tui.keys import Activity
from tui_gold.tui.live.frames import Frame, Sight
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.base import GoldScreen
from tui_gold.tui.widgets.bars import news
from tui_gold.tui.widgets.board import Board


class WatchScreen(GoldScreen):
    AUTO_FOCUS = ""
    activity = Activity.WATCHING
    # Lines of each board's panel that are not for the map.
    lines_under_board = 0

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.view = TRAIL if session.game.lanes[0].trainer.agent.acts else VALUES
        self.cursor: Cell | None = None
        self.brush = Kind.WALL
        self.is_zoomed_out = self.has_been_touched = False
        # Set by the tour, in place of the news.
        self.caption: Callable[[Frame], str] | None = None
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
        if frame and self.is_attached and self.is_current and not self.session.is_closed:
            self.drawn = frame
            self.draw(frame)
            self.host.charge_for_drawing()

    @property
    def is_paused(self) -> bool:
        return self.drawn is not None and self.drawn.mode is Mode.PAUSED

    @property
    def map_fits(self) -> bool:
        return fits(self._grid, *self.query(Board).first().size)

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
        if event.cell or self.activity is not Activity.EDITING:
            self.cursor = event.cell
            self.update_sight()
        if event.cell and self.activity is Activity.EDITING:
            kind = self.brush if event.button == 1 else Kind.FLOOR
            self.session.send(Game.paint, [event.cell], kind)

    def on_key(self, event: events.Key) -> None:
        self.has_been_touched = True
        if self.drawn and self.drawn.notice:
            self.session.send(Game.tell, "")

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
            text = Text(self.caption(frame), f"bold {self.look.palette.accent}")
        elif frame.notice or not insist:
            text = news(frame, self.look) or text
        lines = banner.wrapped(text, indent=1)[:4]
        if (height := max(len(lines), 2 if self.caption else 1)) != banner.size.height:
            banner.styles.height = height
        banner.show(lines)

    def next_view(self) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + 1) % len(VIEWS)]
        if self.host.shares.drawing.seconds_to_wait:
            self.update_sight()  # The next frame will show it.
        else:
            self.redraw()

    def toggle_zoom(self) -> None:
        self.is_zoomed_out = not self.is_zoomed_out
        self.update_sight()

    def move_cursor(self, direction: int) -> None:
        lane = self.drawn.lanes[0] if self.drawn else None
        row, column = self.cursor or (lane.focus if lane else (0, 0))
        stride = lane.framing.window.stride if lane else 1
        down, across = (way * stride for way in OFFSETS[direction])
        rows, columns = self._grid.kinds.shape
        self.cursor = (min(max(row + down, 0), rows - 1), min(max(column + across, 0), columns - 1))
        self.update_sight()

    def switch_to(self, activity: Activity) -> None:
        self.activity = activity
        if activity is Activity.EDITING:
            self.cursor = self.cursor or (self.drawn.lanes[0].focus if self.drawn else (0, 0))
        else:
            self.cursor = None
        if activity is Activity.DRIVING:
            self.session.send(Game.stop_walking)
        self.update_sight()

    def let_go(self) -> None:
        """Stop inspecting, driving or editing."""
        self.switch_to(self.activity if self.activity is Activity.RACING else Activity.WATCHING)

    def paint(self, kind: Kind | None) -> None:
        """Paint under the cursor: with this kind, which becomes the brush, or else the brush."""
        self.brush = self.brush if kind is None else kind
        if self.cursor:
            self.session.send(Game.paint, [self.cursor], self.brush)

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
