"""Two to four learners on one map, stepped together."""

from itertools import product

from rich.text import Text
from textual.geometry import Region, Size

from tui_gold.agents.agent import Learns
from tui_gold.dp.other_judges import PolicyVerdict, PredictionVerdict
from tui_gold.messages import brief, fitted
from tui_gold.render.curve import LETTERS
from tui_gold.render.views import Q_VALUES
from tui_gold.tui.keys import Activity
from tui_gold.tui.layout import NARROWEST_CHART, Needs, race_layout
from tui_gold.tui.live.frames import Frame, LaneFrame, lines_for_wind
from tui_gold.tui.screens.game_keys import GAME_KEYS
from tui_gold.tui.screens.watch import Panels, WatchScreen
from tui_gold.tui.widgets.bars import top_line
from tui_gold.tui.widgets.board import Board
from tui_gold.tui.widgets.legend import brush_lines
from tui_gold.tui.widgets.page import heading, packed, wrapped
from tui_gold.tui.widgets.panels import carrying
from tui_gold.tui.widgets.race_chart import default_measures, race_chart
from tui_gold.verdict_words import ending_of


class RaceScreen(WatchScreen):
    KEYS = GAME_KEYS
    activity = Activity.RACING
    LOOKING, EDITING = Activity.RACING, Activity.EDITING_RACE
    _is_cramped = False

    @property
    def shows_overview(self) -> bool:
        """Where the whole map has no room, a race starts zoomed out."""
        return self.is_zoomed_out != self._is_cramped

    def draw(self, frame: Frame) -> Panels:
        look = self.look
        width, height = self.app.size
        defaults = default_measures(frame.lanes)
        by_steps = "steps" in defaults
        news = self.news_lines(frame) or [
            line for line in wrapped(_lesson(frame), width - 2) if line
        ]
        wind = max(lines_for_wind(lane.problem) for lane in frame.lanes)
        needs = Needs(wind, max(len(news), 1), wide_cells=self.view is Q_VALUES)
        layout = race_layout(Size(width, height), self._grid, len(frame.lanes), needs)
        self._is_cramped = layout.is_zoomed_out
        self.boards = []
        shown: Panels = {
            Region(0, 0, width, 1): [
                top_line(frame, look, width, "Editing" if self.is_editing else "")
            ],
            Region(0, height - 1, width, 1): [self.keys_line()],
        }
        names = []
        figures = self._figures(frame, by_steps, Size(layout.lanes[0].width, layout.lines_under))
        for number, (lane, area) in enumerate(zip(frame.lanes, layout.lanes, strict=True)):
            mark = LETTERS[number] if look.is_ascii or not look.depth else "●"
            name = lane.name
            if len(name) + 2 > area.width:  # The end of a long name is what tells it apart.
                name = f"…{name[3 - area.width :]}"
            names.append(Text(f"{mark} {name}", f"bold {look.palette.series[number]}"))
            top, rest = area.split_horizontal(1)
            board, under = rest.split_horizontal(-layout.lines_under)
            episodes = brief(lane.episodes)
            notes: list[Text | str] = [f"Episode {episodes}", f"ep {episodes}"]
            if carried := carrying(lane, look, 0):
                notes = [*(Text.assemble(carried, f"  {note}") for note in notes), *notes]
            shown[top] = [heading(names[-1], look, area.width, *notes)]
            shown[under] = figures[number]
            self.boards.append(Board.placed(lane, board, self.view))
        area, room = layout.chart, layout.chart.width
        if self.is_editing:
            hazard = frame.lanes[0].problem.settings.hazard
            title = heading("Brushes", look, room, "every board gets the edit")
            brushes = [title, *brush_lines(self.brush, look, hazard, room)]
            above, area = area.split_horizontal(min(len(brushes), area.height))
            shown[above] = brushes
        if area.height >= 5 or not self.is_editing:
            shown |= self._charts(frame, defaults, names, area)
        legends = self.boards[0].legend(self.view, look)
        shown[layout.status] = news or [next(t for t in legends if t.cell_len <= width - 2)]
        return shown

    def _charts(self, frame: Frame, defaults: list[str], names: list[Text], area: Region) -> Panels:
        """Side by side, for as many of the chosen measures as there is room for."""
        measures = self.host.options.plot or defaults
        measures = measures[: max(area.width // NARROWEST_CHART, 1)]
        width = (area.width + 2) // len(measures)
        panels: Panels = {}
        for place, measure in enumerate(measures):
            region = Region(area.x + place * width, area.y, width - 2, area.height)
            panels[region] = race_chart(measure, frame.lanes, names, self.look, region.size)
        return panels

    def _q_values(self, lane: LaneFrame) -> list[str]:
        """Of more than four, the best come first."""
        if lane.method.learns is Learns.V:
            exact = lane.problem.policy_values.values[lane.focus_state]
            return [f"V {fitted(lane.focus_value, 7, 3)}", f"true {fitted(exact, 7, 3)}"]
        pairs = list(zip(self.look.arrows(len(lane.focus_q)), lane.focus_q, strict=True))
        if len(pairs) > 4:
            pairs.sort(key=lambda pair: -pair[1])
        return [arrow + fitted(q, 6) for arrow, q in pairs]

    def _figures(self, frame: Frame, by_steps: bool, size: Size) -> list[list[Text]]:
        """Each lane's route and standing, in words as short as any needs; or a cell's Q-values."""
        if self.cursor and not self.is_editing:
            return [packed(self._q_values(lane), size.width) for lane in frame.lanes]
        for brevity in range(3):
            figures = []
            for lane in frame.lanes:
                has_name = brevity or lane.method.learns is not Learns.Q
                route = _route(lane) if has_name else f"route: {_route(lane)}"
                standing = Text(_standings(lane, by_steps)[brevity], self.look.palette.faint)
                figures.append(packed([route, standing], size.width))
            widest = max(line.cell_len for lines in figures for line in lines)
            if widest <= size.width and max(map(len, figures)) <= size.height:
                break
        return figures


def _standings(lane: LaneFrame, by_steps: bool) -> list[str]:
    """Its recent mean of the chart's measure, in three ever shorter forms."""
    if not len(lane.recent) or lane.method.learns is Learns.V:
        return [""] * 3
    if not lane.method.acts:
        return [f"start's value {fitted(lane.recent['return'][-1], 7)}"] * 3
    measure = "steps" if by_steps else "reward"
    mean = lane.recent["steps"].mean() if by_steps else mean_reward(lane)
    short = fitted(mean, 5)
    return [
        f"mean {measure}, last {len(lane.recent)}: {fitted(mean, 7)}",
        f"lately {short} steps" if by_steps else f"lately earns {short}",
        f"lately {short}",
    ]


def _route(lane: LaneFrame) -> str:
    if (verdict := lane.verdict) is None:
        return lane.why_no_verdict
    if isinstance(verdict, PredictionVerdict):
        return f"RMS error {verdict.rms_error:.3g}"
    if isinstance(verdict, PolicyVerdict):
        return f"worth {verdict.value:z.4g}{', optimal' if verdict.optimal else ''}"
    route = ending_of(verdict.route, lane.problem)
    if verdict.optimal:
        return f"{route}, optimal"
    return f"{route}, a safer detour" if verdict.safer else route


def mean_reward(lane: LaneFrame) -> float:
    return float(lane.recent["return"].mean())


def _lesson(frame: Frame) -> str:
    """The cliff's lesson, but only while the runs bear it out."""
    lanes = [lane for lane in frame.lanes if len(lane.recent) == 100]
    safer = [lane for lane in lanes if lane.verdict and lane.verdict.safer]
    optimal = [lane for lane in lanes if lane.verdict and lane.verdict.optimal]
    for careful, bold in product(safer, optimal):
        if mean_reward(careful) > mean_reward(bold):
            return (
                f"{bold.name} has the best route, but exploring, "
                f"{careful.name}'s detour earns more."
            )
    return ""
