"""A screen that watches a session: what the game and the race share."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.geometry import Region

from tui_gold.grid.grid import OFFSETS, Cell, Kind
from tui_gold.render.framing import fits
from tui_gold.render.views import TRAIL, VALUES, VIEWS
from tui_gold.tui.animation import FRAME_SECONDS, Animation
from tui_gold.tui.keys import Activity
from tui_gold.tui.live.frames import Frame, Sight
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.base import GoldScreen, is_too_small
from tui_gold.tui.widgets.bars import news
from tui_gold.tui.widgets.board import Board
from tui_gold.tui.widgets.page import Line, Page, wrapped

Panels = dict[Region, Sequence[Line]]
# Text that changes faster than this cannot be read, and only fills a slow link.
READING_SECONDS = 0.24
# What hurried steps may send: at 80x24 and ten steps a second, 4.4 KB/s. Only the largest sprites
# need more, and some of their steps then go unshown.
BYTES_A_STEP_A_CHARACTER = 0.23


class WatchScreen(GoldScreen):
    AUTO_FOCUS = ""
    activity = Activity.WATCHING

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
        self.boards: list[Board] = []
        self._page = Page("page")
        self._grid = session.game.lanes[0].trainer.problem.grid
        self._animations = [Animation() for _ in session.game.lanes]
        self._sight: Sight | None = None
        self._is_draw_pending = self._is_animating = False
        self._read: Panels = {}
        self._read_moment: object = None
        self._read_until = 0.0

    def compose(self) -> ComposeResult:
        yield self._page

    def draw(self, frame: Frame) -> Panels:
        """Set `boards`, and return every other panel."""
        raise NotImplementedError

    def redraw(self) -> None:
        self._is_draw_pending = False
        frame = self.session.frame
        is_shown = self.is_attached and self.is_current and not is_too_small(self.app.size)
        if frame and is_shown and not self.session.is_closed:
            self.drawn = frame
            for_each_step = BYTES_A_STEP_A_CHARACTER * self.app.size.area
            self.host.link.ration = for_each_step * frame.speed if frame.is_hurried else math.inf
            panels = self._at_reading_pace(frame, self.draw(frame))
            for animation, lane in zip(self._animations, frame.lanes, strict=True):
                animation.follow(lane, may_start=self.host.may_animate)
            self._page.show(panels | self._boards_lines())
            self.update_sight()
            self.host.charge_for_drawing()

    @property
    def mode(self) -> Mode | None:
        return self.drawn.mode if self.drawn else None

    @property
    def is_planning(self) -> bool:
        return self.drawn is not None and not any(lane.method.acts for lane in self.drawn.lanes)

    @property
    def map_fits(self) -> bool:
        return all(fits(self._grid, *board.region.size) for board in self.boards)

    @property
    def shows_overview(self) -> bool:
        return self.is_zoomed_out

    def on_mount(self) -> None:
        self._start()

    def on_resize(self) -> None:
        self.try_redraw()

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        cells = (board.cell_at(event.screen_offset) for board in self.boards)
        cell = next(filter(None, cells), None)
        if cell or self.activity is not Activity.EDITING:
            self.cursor = cell
            self.update_sight()
        if cell and self.activity is Activity.EDITING:
            self.session.send(Game.paint, [cell], self.brush if event.button == 1 else Kind.FLOOR)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)

    def on_key(self, event: events.Key) -> None:
        self.has_been_touched = True
        if self.drawn and self.drawn.notice:
            self.session.send(Game.tell, "")

    def update_sight(self, *, insist: bool = False) -> None:
        """Tell the session what is in view, if that has changed. It answers with a frame."""
        if not self.boards:  # A key can beat the first frame.
            return
        size, is_editing = self.boards[0].region.size, self.activity is Activity.EDITING
        sight = Sight(*size, self.shows_overview, self.cursor, wants_backup=not is_editing)
        if insist or sight != self._sight:
            self._sight = sight
            self.session.look(sight)

    def news_lines(self, frame: Frame) -> list[Text]:
        """The tour's caption, or else the news, if there is any."""
        if self.caption:
            caption = Text(self.caption(frame), f"bold {self.look.palette.accent}")
            return [*wrapped(caption, self.app.size.width - 2), Text()][:2]
        text = news(frame, self.look)
        return wrapped(text, self.app.size.width - 2)[:4] if text else []

    def next_view(self) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + 1) % len(VIEWS)]
        if self.host.shares.drawing.seconds_to_wait:
            self.update_sight(insist=True)  # The next frame will show it.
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
        self.update_sight(insist=True)

    def let_go(self) -> None:
        """Stop inspecting, driving or editing."""
        self.switch_to(self.activity if self.activity is Activity.RACING else Activity.WATCHING)

    def paint(self, kind: Kind | None) -> None:
        """Paint under the cursor: with this kind, which becomes the brush, or else the brush."""
        self.brush = self.brush if kind is None else kind
        if self.cursor:
            self.session.send(Game.paint, [self.cursor], self.brush)

    def _at_reading_pace(self, frame: Frame, panels: Panels) -> Panels:
        """While steps are hurried, text changes less often than the board, unless for a key."""
        moment, now = (frame.commands, self.view, self.look, set(panels)), time.monotonic()
        if not (frame.is_hurried and moment == self._read_moment and now < self._read_until):
            self._read, self._read_moment, self._read_until = panels, moment, now + READING_SECONDS
        return self._read

    def _boards_lines(self) -> Panels:
        phases = [animation.phase() for animation in self._animations]
        if min(phases) < 1 and not self._is_animating:
            self._is_animating = True
            self.set_timer(FRAME_SECONDS, self._next_phase)
        driving = self.activity is Activity.DRIVING
        return {
            board.region: board.lines(self.view, self.look, self.cursor, phase, driving)
            for board, phase in zip(self.boards, phases, strict=True)
        }

    def _next_phase(self) -> None:
        """Draw the boards again. If the link is busy, skip to where the robots come to rest."""
        self._is_animating = False
        if not self.host.may_animate:
            for animation in self._animations:
                animation.finish()
        for region, lines in self._boards_lines().items():
            self._page.update(region, lines)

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
