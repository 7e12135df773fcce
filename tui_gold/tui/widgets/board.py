"""A learner's board in its place on the screen, with the robot on it."""

from typing import NamedTuple

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Offset, Region

from tui_gold.grid.layers import Cell
from tui_gold.render.board import Marks, draw
from tui_gold.render.canvas import Drawing
from tui_gold.render.framing import Framing, fits, whole
from tui_gold.render.look import Look
from tui_gold.render.method_views import adapted
from tui_gold.render.views import Q_VALUES, TRAIL, View
from tui_gold.tui.live.frames import LaneFrame, lines_for_wind
from tui_gold.verdict_words import describe


class Board(NamedTuple):
    lane: LaneFrame
    region: Region
    framing: Framing

    @classmethod
    def placed(cls, lane: LaneFrame, region: Region, view: View) -> Board:
        """A whole map is fitted here, so that it need not wait for a frame of the right size."""
        grid, framing = lane.problem.grid, lane.framing
        height = region.height - lines_for_wind(lane.problem)
        is_whole = framing.window.rows * framing.window.columns == grid.size
        if framing.cell_size and is_whole and fits(grid, region.width, height):
            framing = whole(grid, region.width, height, wide=view is Q_VALUES)
        return cls(lane, region, framing)

    @property
    def corner(self) -> Offset:
        """Of the cells, which are centred in the region."""
        width, height = self.framing.size
        spare = self.region.height - height - lines_for_wind(self.lane.problem)
        return self.region.offset + Offset(
            max(self.region.width - width, 0) // 2, max(spare, 0) // 2
        )

    def cell_at(self, point: Offset) -> Cell | None:
        return self.framing.cell_at(*(point - self.corner))

    def lines(
        self,
        view: View,
        look: Look,
        cursor: Cell | None,
        phase: float,
        driving: bool,
        marked: Cell | None,
    ) -> Drawing:
        lane = self.lane
        # After an ending the robot is back at the start, which only a driver needs to see.
        robot = lane.robot if driving or not (lane.step and lane.step.ending) else None
        cursor = cursor or (lane.focus if lane.backup else None)
        marks = Marks(
            robot, lane.step, phase, cursor, lane.updated, (marked,) if marked else lane.lit
        )
        left, top = self.corner - self.region.offset
        drawing = draw(self.framing, lane.patch, adapted(view, lane.patch), look, marks)
        return [[]] * top + [[Segment(" " * left), *line] if left else line for line in drawing]

    def legend(self, view: View, look: Look) -> list[Text]:
        """The view's name and its key, in ever shorter forms."""
        view = adapted(view, self.lane.patch)
        name = Text(view.name, "bold")
        top, left, rows, columns, stride = self.framing.window
        where = ""
        if rows * columns < self.lane.problem.grid.size:
            where = f"  1:{stride}" if stride > 1 else f"  from ({top}, {left})"
        layers = self.lane.problem.grid.layers.total
        if layers > 1 and (view is not TRAIL or not self.lane.is_robots_layer):
            where += f"  layer {self.lane.layer:,}"
        parts, faint = view.legend(self.lane.patch, look), look.palette.faint
        keys = [Text("  ").join(parts[:shown]) for shown in range(len(parts), 0, -1)]
        forms = [Text.assemble(name, " ", key, where, style=faint) for key in keys]
        return [*forms, Text.assemble(name, where, style=faint), name]


def route_report(lane: LaneFrame) -> str:
    return describe(lane.verdict, lane.problem) if lane.verdict else lane.why_no_verdict
