"""The game's main screen: one learner, watched, driven or with its map being edited."""

import asyncio
from enum import Enum
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from tui_gold.grid.grid import Cell
from tui_gold.grid.kinds import Kind
from tui_gold.render.framing import fits
from tui_gold.tui.live.frames import Frame
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.screens.watch import WatchScreen
from tui_gold.tui.widgets import panels
from tui_gold.tui.widgets.bars import key_line, top_line
from tui_gold.tui.widgets.board import Board, route_report
from tui_gold.tui.widgets.explanation import explain, heading
from tui_gold.tui.widgets.lines import Lines

BRUSHES = {kind: kind.appearance.brush for kind in sorted(Kind, key=lambda k: k.appearance.brush)}


class Activity(Enum):
    WATCHING = ""
    DRIVING = "Driving"
    EDITING = "Editing"


class GameScreen(WatchScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "ask('next_algorithm')"),
        Binding("d", "switch('DRIVING')"),
        Binding("m", "switch('EDITING')"),
        Binding("o", "options"),
        Binding("s", "save"),
        Binding("f", "table"),
        Binding("enter", "paint"),
        *(Binding(keys, f"paint({kind.value})") for kind, keys in BRUSHES.items()),
    ]
    activity = Activity.WATCHING
    brush = Kind.WALL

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
        self.set_class(
            width >= 110 and height - 20 >= max(self._grid.rows * cell_height, 16), "curves-below"
        )

    def draw(self, frame: Frame) -> None:
        lane, look = frame.lanes[0], self.look
        driving = self.activity is Activity.DRIVING
        self.panel("top").show([top_line(frame, look, self.size.width, self.activity.value)])
        title = f"Greedy route: {route_report(lane)}"
        self.query_one(Board).show_lane(lane, self.view, look, self.cursor, title, driving=driving)
        panels.show_run(self.panel("run"), lane, look, driving)
        panels.show_q_values(self.panel("q"), lane, look, inspecting=self.cursor is not None)
        wide = "wide-" * self.has_class("curves-below")
        panels.show_curves(self.panel(f"{wide}rewards"), self.panel(f"{wide}lengths"), lane, look)
        if wide:
            panels.show_about(self.panel("about"), lane, look)
        step = self.panel("step")
        if frame.mode is Mode.WALKING:
            step.show(step.wrapped(_WALKING), "The walk")
        else:
            step.show(
                explain(lane, look, step.size.width, is_paused=frame.mode is Mode.PAUSED),
                heading(lane),
            )
        self._draw_hints(frame)

    def _draw_hints(self, frame: Frame) -> None:
        leave = [("?", "help"), ("q", "quit")]
        save = [("s", "save")] * (not self.gold.options.kiosk)
        if self.activity is Activity.EDITING:
            self.show_banner(frame, self._brushes())
            paint = [("1-6", "paint"), ("click", "paint"), ("u", "undo")]
            self.show_keys(
                ("m", "done"), *paint, *save, self.run_key(frame), ("arrows", "move"), *leave
            )
        elif self.activity is Activity.DRIVING:
            self.show_banner(
                frame, "The arrows move the robot, and it learns from every move.", insist=True
            )
            self.show_keys(
                ("arrows", "drive"),
                ("d", "done"),
                ("b", "back"),
                ("v", "view"),
                ("r", "restart"),
                *leave,
            )
        else:
            zoom = [("z", "zoom")] * (not fits(self._grid, *self.query_one(Board).size))
            more = key_line([*zoom, *_MORE_KEYS], self.look, self.size.width - 1)[1:]
            note = None if self.has_been_touched else frame.lanes[0].problem.scaling_note
            self.show_banner(frame, note or more)
            self.show_keys(
                self.run_key(frame),
                ("n", "step"),
                ("e", "episode"),
                ("+/-", "speed"),
                ("t", "turbo"),
                ("v", "view"),
                ("g", "walk route"),
                ("r", "restart"),
                ("z", "zoom"),
                *save,
                ("arrows", "inspect"),
                *leave,
            )

    def _brushes(self) -> Text:
        line = Text("Brush: ")
        for number, kind in enumerate(BRUSHES, 1):
            line.append(f" {number} {kind.name.lower()} ", "bold reverse" * (kind is self.brush))
        return line

    def point_at(self, cell: Cell | None, button: int = 1) -> None:
        if self.activity is not Activity.EDITING:
            super().point_at(cell)
        elif cell:
            super().point_at(cell)
            self.session.send(Game.paint, [cell], self.brush if button == 1 else Kind.FLOOR)

    def action_arrow(self, direction: int) -> None:
        if self.activity is Activity.DRIVING:
            self.session.send(Game.drive, direction)
        else:
            super().action_arrow(direction)

    def action_switch(self, name: str) -> None:
        self.activity = Activity.WATCHING if self.activity is Activity[name] else Activity[name]
        if self.activity is Activity.EDITING:
            self.cursor = self.cursor or (self.drawn.lanes[0].focus if self.drawn else (0, 0))
        else:
            self.cursor = None
        if self.activity is Activity.DRIVING:
            self.session.send(Game.stop_walking)
        self.update_sight()

    def action_let_go(self) -> None:
        self.action_switch("WATCHING")

    def action_paint(self, kind: int | None = None) -> None:
        if self.activity is Activity.EDITING and self.cursor:
            self.brush = self.brush if kind is None else Kind(kind)
            self.session.send(Game.paint, [self.cursor], self.brush)

    def action_options(self) -> None:
        from tui_gold.tui.screens.options import OptionsScreen

        if frame := self.session.frame:
            self.app.push_screen(OptionsScreen(self.session, frame.lanes[0].problem))

    def action_save(self) -> None:
        from tui_gold.tui.screens.dialogs import SaveAs

        if self.gold.options.kiosk:
            self.session.send(Game.tell, "This is a shared kiosk, so nothing can be saved.")
        else:
            self.app.push_screen(SaveAs(self.session, as_map=self.activity is Activity.EDITING))

    async def action_table(self) -> None:
        from tui_gold.tui.screens.table import TableScreen

        grid, q, robot = await asyncio.wrap_future(self.session.send(Game.table))
        self.app.push_screen(
            TableScreen(grid, q, grid.state(self.cursor) if self.cursor else robot)
        )


_MORE_KEYS = (
    ("b", "back"),
    ("d", "drive"),
    ("m", "edit map"),
    ("o", "options"),
    ("a", "algo"),
    ("f", "table"),
    ("p", "maps"),
)
_WALKING = (
    "The robot takes the best move it knows in each cell, and learns nothing. "
    "Press v to see its values, or m to put a wall in its way."
)
