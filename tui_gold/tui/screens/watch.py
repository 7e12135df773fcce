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

from tui_gold.agents.agent import Learns, Method
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.grid.moves import OFFSETS
from tui_gold.problem import Problem
from tui_gold.render.framing import fits
from tui_gold.render.views import Q_VALUES, TRAIL, VALUES, VIEWS, View
from tui_gold.tui.animation import PHASE_SECONDS, Animation
from tui_gold.tui.brushes import BRUSH_FOR, Brush
from tui_gold.tui.keys import Activity
from tui_gold.tui.live.frames import Frame, Viewport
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
# The bytes that a hurried step may send, for each character of the window. At 80x24 and ten steps a
# second, that is 4.4 KB/s. Only the largest sprites need more, and some steps then go unshown.
BYTES_A_STEP_A_CHARACTER = 0.23


def _usual_view(methods: list[Method]) -> View:
    """The trail; or if a route says little about these methods, the view of what they learn."""
    if all(method.learns is Learns.POLICY for method in methods):
        return Q_VALUES
    return TRAIL if methods[0].acts and methods[0].learns is not Learns.V else VALUES


class WatchScreen(GoldScreen):
    AUTO_FOCUS = ""
    activity = Activity.WATCHING
    shows_backup = True
    # Whether its text may lag while steps are hurried.
    paces_text = True
    # What `activity` is while the player only looks on, and while they edit.
    LOOKING, EDITING = Activity.WATCHING, Activity.EDITING

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._chosen_view: View | None = None
        self.cursor: Cell | None = None
        self.brush = BRUSH_FOR[Kind.WALL]
        # The first cell of a portal or a guard, while the second is being chosen.
        self.first_cell: Cell | None = None
        # None follows the robot.
        self.chosen_layer: int | None = None
        self.is_zoomed_out = self.has_been_touched = False
        # Set by the tour, in place of the news.
        self.caption: Callable[[Frame], str] | None = None
        self.drawn: Frame | None = None
        self.boards: list[Board] = []
        self._page = Page("page")
        self._grid = session.game.lanes[0].trainer.problem.grid
        self._animations = [Animation() for _ in session.game.lanes]
        self._sight: Viewport | None = None
        self._is_draw_pending = self._is_animating = False
        # The text that is held on screen, what it was drawn for, and until when it is held.
        self._held: Panels = {}
        self._held_for: object = None
        self._held_until = 0.0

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
            rate_limit = for_each_step * frame.speed if frame.is_hurried else math.inf
            self.host.link.rate_limit = rate_limit
            panels = self._at_reading_pace(frame, self.draw(frame))
            for animation, lane in zip(self._animations, frame.lanes, strict=True):
                animation.follow(lane, may_start=self.host.may_animate)
            self._page.show(panels | self._boards_lines())
            self.update_sight()
            self.host.charge_for_drawing()

    @property
    def view(self) -> View:
        """Until one is chosen, it follows the method: a planner, for one, leaves no trail."""
        lanes = (
            self.drawn.lanes if self.drawn else [each.trainer for each in self.session.game.lanes]
        )
        return self._chosen_view or _usual_view([lane.method for lane in lanes])

    @view.setter
    def view(self, view: View) -> None:
        self._chosen_view = view

    @property
    def mode(self) -> Mode | None:
        return self.drawn.mode if self.drawn else None

    @property
    def is_planning(self) -> bool:
        return self.drawn is not None and not any(lane.method.acts for lane in self.drawn.lanes)

    @property
    def is_editing(self) -> bool:
        return self.activity is self.EDITING

    @property
    def problem(self) -> Problem | None:
        return self.drawn.lanes[0].problem if self.drawn else None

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
        if cell or not self.is_editing:
            self.cursor = cell
            self.update_sight()
        if cell and self.is_editing and event.button != 1:
            self.session.send(Game.paint, [cell], BRUSH_FOR[Kind.FLOOR])
        elif cell and self.is_editing:
            is_drag = isinstance(event, events.MouseMove)
            if not (is_drag and self.brush.second_cell):
                self.paint(None)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self.on_mouse_down(event)

    def on_key(self, event: events.Key) -> None:
        self.has_been_touched = True

    def dismiss_notice(self) -> None:
        if self.drawn and self.drawn.notice:
            self.session.send(Game.tell, "")

    def update_sight(self, *, insist: bool = False) -> None:
        """Tell the session what is in view, if that has changed. It answers with a frame."""
        if not self.boards:  # A key can beat the first frame.
            return
        size = self.boards[0].region.size
        wants_backup = self.shows_backup and not self.is_editing
        viewport = Viewport(
            *size, self.shows_overview, self.cursor, wants_backup, self.chosen_layer
        )
        if insist or viewport != self._sight:
            self._sight = viewport
            self.session.look(viewport)

    def news_lines(self, frame: Frame) -> list[Text]:
        """The tour's caption, or else the news, if there is any."""
        if self.caption:
            caption = Text(self.caption(frame), f"bold {self.look.palette.accent}")
            return [*wrapped(caption, self.app.size.width - 2), Text()][:2]
        text = news(frame, self.look)
        if self.first_cell:
            asked = (
                f"The {self.brush.name} is at {self.first_cell}. Now pick {self.brush.second_cell}"
            )
            text = Text(f"{asked}: press enter.", "bold")
        return wrapped(text, self.app.size.width - 2)[:4] if text else []

    def next_view(self) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + 1) % len(VIEWS)]
        lacks_values = self.drawn and not any(lane.method.has_values for lane in self.drawn.lanes)
        if self.view is VALUES and lacks_values:
            self.view = Q_VALUES
        if self.host.shares.drawing.seconds_to_wait:
            self.update_sight(insist=True)  # The next frame will show it.
        else:
            self.redraw()

    def toggle_zoom(self) -> None:
        self.is_zoomed_out = not self.is_zoomed_out
        self.update_sight()

    def next_layer(self, step: int) -> None:
        if self.drawn and self.problem:
            shown = self.drawn.lanes[0].layer if self.chosen_layer is None else self.chosen_layer
            self.chosen_layer = (shown + step) % self.problem.grid.layers.total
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
        self.activity, self.first_cell, self.chosen_layer = activity, None, None
        if self.is_editing:
            self.cursor = self.cursor or (self.drawn.lanes[0].focus if self.drawn else (0, 0))
        else:
            self.cursor = None
        if activity is Activity.DRIVING:
            self.session.send(Game.stop_walking)
        self.update_sight(insist=True)

    def let_go(self) -> None:
        """Give up a half-placed portal or guard; or stop inspecting, driving or editing."""
        self.switch_to(self.EDITING if self.first_cell else self.LOOKING)

    def paint(self, brush: Brush | None) -> None:
        """Paint under the cursor: with this brush, which is then kept, or else with the last."""
        first = self.first_cell if brush in (None, self.brush) else None
        self.brush, self.first_cell = brush or self.brush, None
        if self.cursor and first:
            self.session.send(Game.edit, [first, self.cursor], self.brush)
        elif self.brush.second_cell:
            self.first_cell = self.cursor
            self.update_sight(insist=True)
        elif self.cursor:
            self.session.send(Game.paint, [self.cursor], self.brush)

    def _at_reading_pace(self, frame: Frame, panels: Panels) -> Panels:
        """While steps are hurried, text changes less often than the board, unless for a key."""
        now = time.monotonic()
        drawn_for = (frame.commands, self.view, self.look, set(panels))
        is_held = drawn_for == self._held_for and now < self._held_until
        if not (self.paces_text and frame.is_hurried and is_held):
            self._held = panels
            self._held_for = drawn_for
            self._held_until = now + READING_SECONDS
        return self._held

    def _boards_lines(self) -> Panels:
        phases = [animation.phase() for animation in self._animations]
        if min(phases) < 1 and not self._is_animating:
            self._is_animating = True
            self.set_timer(PHASE_SECONDS, self._next_phase)
        driving = self.activity is Activity.DRIVING
        return {
            board.region: board.lines(
                self.view, self.look, self.cursor, phase, driving, self.first_cell
            )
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
