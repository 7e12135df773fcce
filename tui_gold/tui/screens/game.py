"""The game's main screen: one learner, watched, driven or with its map being edited."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from tui_gold.grid.grid import Kind
from tui_gold.tui.keys import Activity
from tui_gold.tui.live.frames import Frame
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.screens.game_keys import GAME_KEYS
from tui_gold.tui.screens.watch import WatchScreen
from tui_gold.tui.widgets import panels
from tui_gold.tui.widgets.bars import key_line, top_line
from tui_gold.tui.widgets.board import Board, route_report
from tui_gold.tui.widgets.lines import Lines
from tui_gold.tui.widgets.panels import explain, heading

_WALKING = (
    "The robot takes the best move it knows in each cell, and learns nothing. "
    "Press v to see its values, or m to put a wall in its way."
)


class GameScreen(WatchScreen):
    KEYS = GAME_KEYS

    def compose(self) -> ComposeResult:
        yield Lines("top")
        with Horizontal(classes="fill"):
            with Vertical(classes="fill"):
                yield Board("board", "panel")
                with Horizontal(id="wide-curves"):
                    yield Lines("wide-rewards", "panel")
                    yield Lines("wide-lengths", "panel")
                yield Lines("step", "panel padded")
            with Vertical(id="side"):
                yield Lines("run", "panel padded")
                yield Lines("q", "panel")
                yield Lines("rewards", "panel curve")
                yield Lines("lengths", "panel curve")
                yield Lines("about", "panel padded")
        yield Lines("banner")
        yield Lines("keys")

    def arrange_panels(self) -> None:
        width, height = self.app.size
        self.set_class(width >= 110 and height >= 30, "roomy")
        self.set_class(width >= 160 and height >= 40, "spacious")
        # Wide curves go under the board only if the map does not need that height.
        cell_height = min(4, (width - 41) // self._grid.columns // 2 + 1)
        has_room = width >= 110 and height - 20 >= max(self._grid.rows * cell_height, 16)
        self.set_class(has_room, "curves-below")

    def draw(self, frame: Frame) -> None:
        lane, look = frame.lanes[0], self.look
        driving = self.activity is Activity.DRIVING
        doing = {Activity.DRIVING: "Driving", Activity.EDITING: "Editing"}.get(self.activity, "")
        self.panel("top").show([top_line(frame, look, self.size.width, doing)])
        title = f"Greedy route: {route_report(lane)}"
        self.query_one(Board).show_lane(lane, self.view, look, self.cursor, title, driving=driving)
        panels.show_run(self.panel("run"), lane, look, driving)
        panels.show_q_values(self.panel("q"), lane, look, inspecting=self.cursor is not None)
        wide = "wide-" if self.has_class("curves-below") else ""
        panels.show_curves(self.panel(f"{wide}rewards"), self.panel(f"{wide}lengths"), lane, look)
        if wide:
            panels.show_about(self.panel("about"), lane, look)
        step = self.panel("step")
        if frame.mode is Mode.WALKING:
            step.show(step.wrapped(_WALKING), "The walk")
        else:
            is_paused = frame.mode is Mode.PAUSED
            step.show(explain(lane, look, step.size.width, is_paused=is_paused), heading(lane))
        self._draw_banner(frame)
        self.show_keys()

    def _draw_banner(self, frame: Frame) -> None:
        if self.activity is Activity.EDITING:
            line = Text("Brush: ")
            for kind in sorted(Kind, key=lambda kind: kind.appearance.brush):
                style = "bold reverse" if kind is self.brush else ""
                line.append(f" {kind.appearance.brush[0]} {kind.name.lower()} ", style)
            self.show_banner(frame, line)
        elif self.activity is Activity.DRIVING:
            hint = "The arrows move the robot, and it learns from every move."
            self.show_banner(frame, hint, insist=True)
        elif not self.has_been_touched and (note := frame.lanes[0].problem.scaling_note):
            self.show_banner(frame, note)
        else:
            more = [key.hint(self) for key in GAME_KEYS if key.is_in_second_line(self)]
            self.show_banner(frame, key_line(more, self.look, self.size.width - 1)[1:])
