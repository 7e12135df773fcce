"""A learner's board, with the robot on it."""

from dataclasses import dataclass

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.message import Message

from tui_gold.diagnosis import describe
from tui_gold.grid.grid import Cell, Kind
from tui_gold.mdp.mdp import SUCCESS
from tui_gold.render.board import Drawing, Mark
from tui_gold.render.framing import Framing, draw
from tui_gold.render.look import Look
from tui_gold.render.views import View
from tui_gold.tui.live.frames import LaneFrame
from tui_gold.tui.widgets.lines import Line, Lines, Title


class Board(Lines):
    @dataclass
    class Pointed(Message):
        """A click on a cell, or a drag over one. A click beside the map has no cell."""

        cell: Cell | None
        button: int

    class Resized(Message):
        pass

    _framing: Framing | None = None
    _corner = (0, 0)

    def show_centred(
        self, framing: Framing, lines: Drawing, title: Title, subtitle: Title, *below: Line
    ) -> None:
        """`below` takes the last lines of the widget."""
        room = self.size.height - len(below)
        left = max(self.size.width - Segment.get_line_length(lines[0]), 0) // 2
        top = max(room - len(lines), 0) // 2
        self._framing, self._corner = framing, (left, top)
        margin = [Segment(" " * left)]
        board: list[Line] = [*[""] * top, *(margin + line for line in lines), *[""] * room]
        self.show([*board[:room], *below], title, subtitle)

    def show_lane(
        self,
        lane: LaneFrame,
        view: View,
        look: Look,
        cursor: Cell | None,
        title: Title,
        *below: Line,
        subtitle: str = "",
        driving: bool = False,
    ) -> None:
        marks = _marks(lane, look, cursor, driving)
        lines = draw(lane.framing, lane.patch, view, look, lane.problem.settings, marks)
        legend = Text.assemble((f"{view.name} ", "bold"), view.legend(lane.patch, look))
        top, left, rows, columns, stride = lane.framing.window
        is_partial = rows * columns < lane.problem.grid.size
        where = f"  1:{stride}" if stride > 1 else f"  from ({top}, {left})"
        if is_partial and legend.cell_len + len(where) <= self.size.width - 4:
            legend.append(where)
        self.show_centred(lane.framing, lines, title, subtitle or legend, *below)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._point(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button:
            self._point(event)

    def _point(self, event: events.MouseEvent) -> None:
        if self._framing and (place := event.get_content_offset(self)) is not None:
            cell = self._framing.cell_at(place.x - self._corner[0], place.y - self._corner[1])
            self.post_message(self.Pointed(cell, event.button))


def route_report(lane: LaneFrame) -> str:
    return describe(lane.analysis.verdict, lane.problem) if lane.analysis else "solving…"


def _marks(lane: LaneFrame, look: Look, cursor: Cell | None, driving: bool) -> dict[Cell, Mark]:
    glyphs, palette, marks = look.glyphs, look.palette, {}
    if lane.robot and (driving or not lane.flash):
        marks[lane.robot] = Mark(glyphs.robot, "" if look.glyph_set == "emoji" else palette.robot)
    if lane.flash:
        cell, ending = lane.flash
        is_hazard = lane.problem.grid.kinds[cell] == Kind.HAZARD
        is_wet = is_hazard and lane.problem.settings.hazard != "bomb"
        glyph = glyphs.win if ending == SUCCESS else glyphs.splash if is_wet else glyphs.blast
        marks[cell] = Mark(glyph, palette.light_ink if ending == SUCCESS else palette.blast)
    if cursor:
        marks[cursor] = marks.get(cursor, Mark())._replace(paper=palette.cursor, framed=True)
    return marks
