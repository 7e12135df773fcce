"""The game's main screen: one learner, watched, driven or with its map being edited."""

from rich.text import Text
from textual.geometry import Region, Size

from tui_gold.agents.agent import Learns
from tui_gold.render.views import Q_VALUES, TRAIL
from tui_gold.tui.keys import Activity
from tui_gold.tui.layout import GameLayout, Needs, game_layout
from tui_gold.tui.live.frames import Frame, lines_for_wind
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.screens.game_keys import GAME_KEYS
from tui_gold.tui.screens.watch import Panels, WatchScreen
from tui_gold.tui.widgets import panels
from tui_gold.tui.widgets.backup import backup_panel
from tui_gold.tui.widgets.bars import top_line
from tui_gold.tui.widgets.board import Board, route_report
from tui_gold.tui.widgets.legend import about_panels, brush_lines
from tui_gold.tui.widgets.page import Line, heading, wrapped
from tui_gold.tui.widgets.update import explain, title_of_update
from tui_gold.verdict_words import subject_of

_WALKING = (
    "The robot takes the best move it knows in each cell, and learns nothing. "
    "Press v to see its values, or m to put a wall in its way."
)
_STOPPED = "Learning has stopped. Press + to go on, v for another view, or r to start again."
_DRIVING = "The arrows move the robot, and it learns from every move."
_DIAGONALS = " The diagonals are 7 9 1 3, as on a number pad"
_MORE_MOVES = {8: f"{_DIAGONALS}.", 9: f"{_DIAGONALS}, and 5 stays put."}
# A curve that is still constant after this many episodes gives up its place.
PATIENT_EPISODES = 3


class GameScreen(WatchScreen):
    KEYS = GAME_KEYS

    def draw(self, frame: Frame) -> Panels:
        lane, look = frame.lanes[0], self.look
        width, height = self.app.size
        charts = panels.charts(lane)
        news, replaces_route = self._news(frame)
        needs = Needs(
            under_board=lines_for_wind(lane.problem),
            status_lines=len(news) + (0 if replaces_route else 1),
            wide_cells=self.view is Q_VALUES,
            wide_step=lane.backup is not None and len(lane.backup.terms[0]) > 1,
            one_curve=charts[1].is_constant and lane.episodes >= PATIENT_EPISODES,
        )
        layout = game_layout(Size(width, height), self._grid, needs)
        self.boards = [Board.placed(lane, layout.board, self.view)]

        doing = {Activity.DRIVING: "Driving", Activity.EDITING: "Editing"}.get(self.activity, "")
        is_driving = self.activity is Activity.DRIVING
        about = about_panels(lane, look, [region.size for region in layout.about])
        shown: Panels = {
            Region(0, 0, width, 1): [top_line(frame, look, width, doing)],
            layout.status: news if replaces_route else [self._status(layout.status.width), *news],
            layout.step: self._step(frame, layout),
            layout.run: panels.run_panel(lane, look, layout.run.size, driving=is_driving),
            layout.q: panels.q_panel(lane, look, layout.q.size, inspecting=bool(self.cursor)),
            Region(0, height - 1, width, 1): [self.keys_line()],
            **dict(zip(layout.about, about, strict=True)),
        }
        for region, chart in zip(layout.curves, charts, strict=False):
            shown[region] = panels.chart_panel(chart, lane, look, region.size)
        return shown

    def _news(self, frame: Frame) -> tuple[list[Text], bool]:
        """Its lines, and whether they take the place of the line about the route."""
        lane = frame.lanes[0]
        news = self.news_lines(frame)
        note = lane.problem.scaling_note
        if not news and note and not self.has_been_touched:
            news = wrapped(Text(note, self.look.palette.faint), self.app.size.width - 2)
        if self.caption:
            return news, True
        is_warning = not frame.notice and lane.analysis and lane.analysis.warnings
        if len(news) != 1 or is_warning:
            return news, False
        # Once the player has chosen another view, its legend matters more than why it stopped.
        has_chosen_view = self.view is not TRAIL and (
            lane.method.learns is Learns.Q or self.has_been_touched
        )
        if has_chosen_view and lane.stopped_by and not frame.notice:
            return [], False
        return news, True  # So that the board need not shrink for one line.

    def _status(self, width: int) -> Text:
        """The greedy route against the best, and as much of the view's legend as fits."""
        board = self.boards[0]
        report, legends = route_report(board.lane), board.legend(self.view, self.look)
        subject = f"{subject_of(board.lane.method)}: "
        short = subject.replace("Greedy route", "Route")
        forms = ((name, legend) for legend in legends for name in (subject, short))
        name, legend = next(
            (form for form in forms if len(form[0] + report) + form[1].cell_len + 2 <= width),
            (short, legends[-1]),
        )
        line = Text.assemble((name, self.look.palette.faint), (report, "bold"))
        # In a wide window, the legend stays under the board's own corner.
        end = max(min(width, board.region.width), line.cell_len + 3 + legend.cell_len)
        line.truncate(min(end, width) - legend.cell_len, pad=True)
        return line + legend

    def _step(self, frame: Frame, layout: GameLayout) -> list[Line]:
        lane, look, width = frame.lanes[0], self.look, layout.step.width
        counts = panels.counts(lane) if layout.run.width < panels.ROOM_FOR_COUNTS else ""
        if lane.backup:
            with_rule = layout.run.width < panels.ROOM_FOR_WORDS
            return backup_panel(lane, lane.backup, look, width, counts=counts, with_rule=with_rule)
        if self.activity is Activity.EDITING:
            brushes = brush_lines(self.brush, look, lane.problem.settings.hazard, width)
            return [heading("Brushes", look, width, counts or "a right click erases"), *brushes]
        lines: list[Line]
        if frame.mode is Mode.WALKING and not lane.has_route:
            title, lines = "Stopped", [*wrapped(_STOPPED, width)]
        elif frame.mode is Mode.WALKING:
            title, lines = "The walk", [*wrapped(_WALKING, width)]
        elif self.activity is Activity.DRIVING and not (lane.move and lane.move.was_driven):
            more = _MORE_MOVES.get(lane.problem.settings.moves, "")
            title, lines = "Driving", [*wrapped(_DRIVING + more, width)]
        else:
            title = title_of_update(lane)
            lines = explain(lane, look, width, is_paused=frame.mode is Mode.PAUSED)
        return [heading(title, look, width, counts, counts.rpartition("  ")[2]), *lines]
