"""A race's chart: one measure, with a curve for each learner."""

import numpy as np
from rich.text import Text
from textual.geometry import Size

from tui_gold.agents.agent import Learns
from tui_gold.messages import brief
from tui_gold.render.curve import Series, draw_curves, error_chart
from tui_gold.render.look import Look
from tui_gold.render.rewards import pays_the_same_by_any_route
from tui_gold.tui.live.frames import LaneFrame
from tui_gold.tui.widgets.page import Line, heading

_TITLES = {"cumulative-reward": "Total reward", "episodes": "Episodes", "rms-error": "RMS error"}
# A running total is looked up at this many steps.
POINTS = 400


def default_measures(lanes: list[LaneFrame]) -> list[str]:
    """Those that tell the learners apart. They depend on the rules alone, not on the results."""
    predicts = [lane.method.learns is Learns.V for lane in lanes]
    if all(predicts):
        return ["rms-error"]
    problems = (lane.problem for lane in lanes)
    by_steps = all(lane.method.acts for lane in lanes) and any(
        pays_the_same_by_any_route(each.grid, each.settings) for each in problems
    )
    first = "steps" if by_steps else "return"
    return [first, "rms-error"] if any(predicts) else [first]


def race_chart(
    measure: str, lanes: list[LaneFrame], names: list[Text], look: Look, size: Size
) -> list[Line]:
    learners = [lane.method for lane in lanes if lane.method.acts]
    method = learners[0] if learners else lanes[0].method
    return_title, steps_title = method.curve_titles
    title = {"return": return_title, "steps": steps_title, **_TITLES}[measure]
    if len(with_steps := f"{title} · Steps {brief(lanes[0].steps)}") + 20 < size.width:
        title = with_steps
    bests = {_best(measure, lane) for lane in lanes}
    best = bests.pop() if learners and len(bests) == 1 else None
    series = [_series(measure, lane) for lane in lanes]
    # Every learner's steps fall to the same floor. They differ only in how soon.
    is_log = measure == "steps"
    unit = "step" if series[0].is_total else "episode"
    lines = draw_curves(
        series, (size.width, size.height - 1), look, best, logarithmic=is_log, unit=unit
    )
    aim = "" if best is None else f"┄ best {best:z.4g}"
    key = f"{aim}  log scales".strip() if is_log else aim
    notes = Text("  ").join([*names, Text(key)]), key, "log scales" if is_log else ""
    return [heading(title, look, size.width, *notes), *lines]


def _best(measure: str, lane: LaneFrame) -> float | None:
    if measure == "rms-error":
        return 0.0
    if (best := lane.best_performance) is None:
        return None
    return {"return": best.mean_return, "steps": best.mean_steps}.get(measure)


def _series(measure: str, lane: LaneFrame) -> Series:
    if measure == "return":
        return Series(lane.curves.scores, lane.episodes)
    if measure == "steps":
        return Series(lane.curves.steps, lane.episodes, lane.first_steps)
    if measure == "rms-error":
        return error_chart(lane.errors if lane.method.acts else None).series
    if not lane.method.acts:
        return Series(np.zeros(0), 0, is_total=True)
    episodes, rewards, steps = (np.append(0, totals) for totals in lane.totals)
    totals = episodes if measure == "episodes" else rewards
    at = np.linspace(0, lane.steps, POINTS)
    return Series(np.interp(at, steps, totals), lane.steps, is_total=True)
