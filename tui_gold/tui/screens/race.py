"""Two to four learners on one map, stepped together."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from tui_gold.planning.diagnosis import ending_of
from tui_gold.render.curve import LETTERS, Series, draw_curves
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.screens.watch import WatchScreen
from tui_gold.tui.widgets.bars import news, top_line
from tui_gold.tui.widgets.board import Board
from tui_gold.tui.widgets.lines import Line, Lines
from tui_gold.words import fitted


class RaceScreen(WatchScreen):
    def compose(self) -> ComposeResult:
        yield Lines("top")
        with Container(id="lanes"):
            for _ in self.session.lanes:
                yield Board(classes="panel")
        yield Lines("race-curve", "panel")
        yield Lines("banner")
        yield Lines("keys")

    def arrange_panels(self) -> None:
        (width, height), lanes = self.app.size, len(self.session.lanes)
        in_one_row = lanes == 2 or width // lanes >= max(38, 3 * self._grid.columns + 2)
        self.query_one("#lanes").styles.grid_size_columns = lanes if in_one_row else 2
        self.panel("race-curve").styles.height = height * 3 // 8 if in_one_row else height // 5
        # In a small window the standings move into the panel's border, to leave room for the map.
        self.lines_under_board = 2 if in_one_row or height >= 36 else 0

    def draw(self, frame: Frame) -> None:
        look, plot = self.look, self.panel("race-curve")
        self.panel("top").show([top_line(frame, look, self.size.width)])
        legend = Text()
        for number, (board, lane) in enumerate(zip(self.query(Board), frame.lanes, strict=True)):
            mark = LETTERS[number] if look.is_ascii or not look.depth else "●"
            name = Text(f"{mark} {lane.name}", f"bold {look.palette.series[number]}")
            title = Text.assemble(name, f"  Episode {lane.episodes:,}")
            route, score = self._standing(lane)
            if self.lines_under_board:
                below: list[Line] = [f" route: {route}", f" {score}"]
                board.show_lane(lane, self.view, look, self.cursor, title, below=below)
            else:
                subtitle = score if self.cursor else route
                board.show_lane(lane, self.view, look, self.cursor, title, subtitle=subtitle)
            legend.append_text(name).append("  ")

        first = frame.lanes[0]
        pars = {lane.par.mean_return if lane.par else None for lane in frame.lanes}
        best = pars.pop() if len(pars) == 1 else None
        series = [Series(lane.curves.scores, lane.episodes) for lane in frame.lanes]
        lines = draw_curves(series, *plot.size, look, best=best, x_axis=plot.size.height > 3)
        plot.show(
            lines,
            f"Reward per episode · Steps {first.steps:,}",
            legend.append("" if best is None else f"┄ best {best:.4g}"),
        )
        self.panel("banner").display = bool(self.lines_under_board or news(frame, look))
        self.show_banner(frame, _lesson(frame))
        self.show_keys(
            self.run_key(frame),
            ("n", "step"),
            ("e", "episode"),
            ("+/-", "speed"),
            ("t", "turbo"),
            ("v", "view"),
            ("b", "back"),
            ("g", "walk routes"),
            ("r", "restart"),
            ("?", "help"),
            ("q", "quit"),
        )

    def _standing(self, lane: LaneFrame) -> tuple[str, str]:
        """Its route; and its recent reward, or the Q-values of the inspected cell."""
        route = "solving…"
        if lane.analysis:
            verdict = lane.analysis.verdict
            remark = ", optimal" if verdict.optimal else ", a safer detour" * verdict.safer
            route = ending_of(verdict.route, lane.problem) + remark
        if self.cursor:
            values = zip(self.look.glyphs.arrows, lane.focus_q, strict=True)
            return route, " ".join(arrow + fitted(value, 6) for arrow, value in values)
        recent = len(lane.recent)
        return route, f"mean reward, last {recent}: {mean_reward(lane):,.4g}" if recent else ""


def mean_reward(lane: LaneFrame) -> float:
    return float(lane.recent["score"].mean())


def _lesson(frame: Frame) -> str:
    """Said only while the runs on screen bear it out."""
    lanes = [lane for lane in frame.lanes if lane.analysis and len(lane.recent) == 100]
    for careful in (lane for lane in lanes if lane.analysis and lane.analysis.verdict.safer):
        for bold in (lane for lane in lanes if lane.analysis and lane.analysis.verdict.optimal):
            if mean_reward(careful) > mean_reward(bold):
                return (
                    f"{bold.name} has the best route, but exploring, "
                    f"{careful.name}'s detour earns more."
                )
    return "The same map and the same dice. The arrows inspect a cell on every board."
