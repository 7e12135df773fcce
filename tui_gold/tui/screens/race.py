"""Two to four learners on one map, stepped together."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from tui_gold.diagnosis import ending_of
from tui_gold.messages import brief, fitted
from tui_gold.render.curve import LETTERS, Series, draw_curves
from tui_gold.render.rewards import pays_the_same_by_any_route
from tui_gold.tui.keys import Activity
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.screens.game_keys import GAME_KEYS
from tui_gold.tui.screens.watch import WatchScreen
from tui_gold.tui.widgets.bars import news, top_line
from tui_gold.tui.widgets.board import Board
from tui_gold.tui.widgets.lines import Lines

# Inside its border, this leaves four lines, or sixteen dots, for the curves.
SHORTEST_CHART = 6


class RaceScreen(WatchScreen):
    KEYS = GAME_KEYS
    activity = Activity.RACING

    def compose(self) -> ComposeResult:
        yield Lines("top")
        with Container(id="lanes"):
            for _ in self.session.game.lanes:
                yield Board(classes="panel")
            yield Lines("race-curve", "panel")
        yield Lines("banner")
        yield Lines("keys")

    def arrange_panels(self) -> None:
        (width, height), lanes = self.app.size, len(self.session.game.lanes)
        # The top line, the banner and the keys take three lines; a board's border takes two.
        room, board = height - 3, self._grid.rows + 2
        usual_chart = height * 3 // 8
        if lanes == 2 or width // lanes >= max(38, 3 * self._grid.columns + 2):
            columns, span, rows = lanes, lanes, f"1fr {usual_chart}"
            has_spare_lines = True
        elif lanes == 3:  # The chart takes the place of a fourth board.
            columns, span, rows = 2, 1, "1fr 1fr"
            has_spare_lines = room // 2 >= board + 2 or height >= 36
        else:
            spare = room + 1 - 2 * board
            chart = max(min(spare, usual_chart), SHORTEST_CHART, height // 4)
            columns, span, rows = 2, 2, f"1fr 1fr {chart}"
            has_spare_lines = height >= 36
        self.query_one("#lanes").set_styles(grid_size_columns=columns, grid_rows=rows)
        self.panel("race-curve").styles.column_span = span
        # In a small window the standings move into the panel's border, to leave room for the map.
        self.lines_under_board = 2 if has_spare_lines else 0

    def draw(self, frame: Frame) -> None:
        look, by_steps = self.look, _is_about_steps(frame)
        self.panel("top").show([top_line(frame, look, self.size.width)])
        names = []
        for number, (board, lane) in enumerate(zip(self.query(Board), frame.lanes, strict=True)):
            mark = LETTERS[number] if look.is_ascii or not look.depth else "●"
            names.append(Text(f"{mark} {lane.name}", f"bold {look.palette.series[number]}"))
            title = Text.assemble(names[-1], f"  Episode {brief(lane.episodes)}")
            route, standing = _route(lane), self._standing(lane, by_steps)
            if self.lines_under_board:
                below = f" route: {route}", f" {standing}"
                board.show_lane(lane, self.view, look, self.cursor, title, *below)
            else:
                both = f"{route} · {standing}" if standing else route
                subtitle = both if len(both) <= board.size.width - 4 else route
                subtitle = standing if self.cursor else subtitle
                board.show_lane(lane, self.view, look, self.cursor, title, subtitle=subtitle)
        self._draw_chart(frame, names, by_steps)
        self.panel("banner").display = bool(self.lines_under_board or news(frame, look))
        self.show_banner(frame, _lesson(frame))
        self.show_keys()

    def _draw_chart(self, frame: Frame, names: list[Text], by_steps: bool) -> None:
        performances = [lane.best_performance for lane in frame.lanes]
        if by_steps:
            series = [Series(ln.curves.steps, ln.episodes, ln.first_steps) for ln in frame.lanes]
            bests = {best.mean_steps if best else None for best in performances}
        else:
            series = [Series(lane.curves.scores, lane.episodes) for lane in frame.lanes]
            bests = {best.mean_return if best else None for best in performances}
        learners = [lane.method for lane in frame.lanes if lane.method.acts]
        return_title, steps_title = (learners or [frame.lanes[0].method])[0].curve_titles
        title = steps_title if by_steps else return_title
        best = bests.pop() if learners and len(bests) == 1 else None
        plot = self.panel("race-curve")
        width, height = plot.size
        # Every learner's steps fall to the same floor. They differ only in how soon.
        lines = draw_curves(
            series, plot.size, self.look, best, x_axis=height > 4, logarithmic=by_steps
        )
        key = Text("" if best is None else f"┄ best {best:z.4g}")
        if by_steps:
            key.append("  log scales")
        with_names = Text("  ").join([*names, key])
        if with_names.cell_len <= width - 4:  # If not, the boards' titles have the names.
            key = with_names
        plot.show(lines, f"{title} · Steps {brief(frame.lanes[0].steps)}", key)

    def _standing(self, lane: LaneFrame, by_steps: bool) -> str:
        """Its recent mean of the chart's measure, or the Q-values of the inspected cell."""
        if self.cursor:
            values = zip(self.look.glyphs.arrows, lane.focus_q, strict=True)
            return " ".join(arrow + fitted(value, 6) for arrow, value in values)
        if not len(lane.recent):
            return ""
        if not lane.method.acts:
            return f"start's value {fitted(lane.recent['return'][-1], 7)}"
        measure = "steps" if by_steps else "reward"
        mean = lane.recent["steps"].mean() if by_steps else mean_reward(lane)
        if not self.lines_under_board:
            return f"mean {fitted(mean, 5)}"
        return f"mean {measure}, last {len(lane.recent)}: {fitted(mean, 7)}"


def _is_about_steps(frame: Frame) -> bool:
    """Whether return says nothing here. The rules decide, so it cannot change in mid-race."""
    if not all(lane.method.acts for lane in frame.lanes):
        return False
    problems = (lane.problem for lane in frame.lanes)
    return any(pays_the_same_by_any_route(each.grid, each.settings) for each in problems)


def _route(lane: LaneFrame) -> str:
    if lane.analysis is None:
        return "solving…"
    verdict = lane.analysis.verdict
    route = ending_of(verdict.route, lane.problem)
    if verdict.optimal:
        return f"{route}, optimal"
    return f"{route}, a safer detour" if verdict.safer else route


def mean_reward(lane: LaneFrame) -> float:
    return float(lane.recent["return"].mean())


def _lesson(frame: Frame) -> str:
    """The line under the race. It names the cliff's lesson only while the runs bear it out."""
    lanes = [lane for lane in frame.lanes if lane.analysis and len(lane.recent) == 100]
    for careful in (lane for lane in lanes if lane.analysis and lane.analysis.verdict.safer):
        for bold in (lane for lane in lanes if lane.analysis and lane.analysis.verdict.optimal):
            if mean_reward(careful) > mean_reward(bold):
                return (
                    f"{bold.name} has the best route, but exploring, "
                    f"{careful.name}'s detour earns more."
                )
    return "The same map and the same seed. The arrows inspect a cell on every board."
