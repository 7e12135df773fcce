"""The top line, the news line, and the line of keys."""

import math
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from tui_gold.accepts import SampleAverage
from tui_gold.agents.agent import Learns
from tui_gold.diagnosis import diagnose_run
from tui_gold.messages import brief, count
from tui_gold.render.look import Look
from tui_gold.tui.live.frames import Frame, LaneFrame
from tui_gold.tui.live.playback import Mode
from tui_gold.verdict_words import describe, ending_of, subject_of

# News that is longer would take a line from the board, in the smallest window.
ONE_LINE = 78


def top_line(frame: Frame, look: Look, width: int, activity: str = "") -> Text:
    lanes, palette = frame.lanes, look.palette
    lane, settings = lanes[0], lanes[0].problem.settings

    def shared(field: str) -> bool:
        return len({getattr(other.problem.settings, field) for other in lanes}) == 1

    alpha, gamma, epsilon = ("alpha", "gamma", "epsilon") if look.is_ascii else ("α", "γ", "ε")
    falling = "↓" if any(other.problem.settings.alpha_visits for other in lanes) else ""
    rates = {
        "alpha": f"{alpha} {lane.alpha:.2g}{falling}",
        "gamma": f"{gamma} {settings.gamma:.5g}",
        "epsilon": f"{epsilon} {lane.epsilon:.2g}",
    }
    if isinstance(settings.alpha, SampleAverage):
        rates["alpha"] = f"{alpha} 1/n"
    if settings.exploration == "ucb":
        rates["epsilon"] = f"ucb {settings.confidence:.2g}"
    if settings.exploration == "softmax":
        rates["epsilon"] = f"temp {settings.temperature:.2g}"
    shown = [rates[field] for field in lane.method.rates if shared(field)]
    state = Text(_state(frame, activity) + " ", f"bold {palette.accent}")
    seed = f"  seed {settings.seed}" if shared("seed") else ""
    title = lane.method.title
    if settings.features != "table" and shared("features"):
        title += f", {settings.features}"
    if len(lanes) > 1:
        title = f"{title} race" if shared("algo") else "race"
    # Whatever does not fit goes, least useful first. The seed stays.
    brand, numbers = " tui-gold ·", "  " + " ".join(shown)
    forms = [(brand, 40, numbers), ("", 20, numbers), ("", 10, numbers), ("", 20, ""), ("", 6, "")]
    for before, name_room, after in forms:
        name = lane.problem.grid.name[:name_room]
        middle = " ", (name, "bold"), f" · {title}"
        line = Text.assemble((before, palette.faint), *middle, (after + seed, palette.faint))
        if line.cell_len + max(state.cell_len, 16) < width:
            break
    line.truncate(width - state.cell_len, pad=True)
    return line + state


def _state(frame: Frame, activity: str) -> str:
    if frame.mode is Mode.PAUSED:
        return f"{activity} ‖ Paused"
    if frame.mode is Mode.WALKING:
        is_walking = any(lane.has_route for lane in frame.lanes)
        return f"{activity} ▶ Walking" if is_walking else f"{activity} ‖ Stopped"
    if math.isinf(frame.speed):
        rate = "(starting)" if frame.is_compiling else f"{brief(frame.achieved)}/s"
        return f"{activity} ▶ Turbo {rate}"
    speed = float(f"{frame.speed:.2g}")
    return f"{activity} ▶ {brief(speed)} {'step' if speed == 1 else 'steps'}/s"


def key_line(keys: Sequence[tuple[str, str]], look: Look, width: int) -> Text:
    """A line of as many keys as fit. The last two are always there."""
    shown = list(keys)
    while len(shown) > 2 and sum(cell_len(key + action) + 3 for key, action in shown) > width + 1:
        del shown[-3]
    line = Text()
    for key, action in shown:
        line.append(f" {key}", f"bold {look.palette.accent}")
        line.append(f" {action} ", look.palette.faint)
    return line


def news(frame: Frame, look: Look) -> Text | None:
    """The one thing most worth saying now, if there is one."""
    if frame.notice:
        return Text(frame.notice, "bold")
    lane = frame.lanes[0]
    if lane.analysis and lane.analysis.warnings:
        return Text.assemble(("! ", "bold"), lane.analysis.warnings[0], style=look.palette.bad)
    if len(frame.lanes) == 1 and lane.stopped_by and frame.mode is not Mode.LEARNING:
        return _stop_news(lane, frame.mode, look)
    return None


def _stop_news(lane: LaneFrame, mode: Mode, look: Look) -> Text | None:
    if not (lane.analysis and lane.is_analysed):
        return Text("Checking the route against the best…", look.palette.faint)
    verdict = lane.analysis.verdict
    hint = " Press + to go on." if mode is Mode.WALKING else ""
    if lane.method.learns is not Learns.Q:
        found = f"{subject_of(lane.method)}: {describe(verdict, lane.problem)}"
        if verdict.optimal and lane.converged_at is not None:
            return Text(
                f"{found}, since episode {lane.converged_at:,}.", f"bold {look.palette.good}"
            )
        return Text(f"Stopped by {lane.stopped_by}. {found}.", look.palette.accent)
    if verdict.optimal:
        length = ending_of(verdict.route, lane.problem).replace("goes in circles", "a circle")
        found = "Within 1% of the best" if lane.problem.is_stochastic else "The best route is found"
        if not lane.method.acts:
            news = f"{found}: {length}, after {count(lane.steps, 'sweep')}."
        elif lane.converged_at is None:
            news = f"{found}, for now: {length}, at episode {lane.episodes:,}."
        else:
            news = f"{found}: {length}, held since episode {lane.converged_at:,}."
        hint = hint if len(news + hint) <= ONE_LINE else ""
        return Text(news + hint, f"bold {look.palette.good}")
    if mode is not Mode.WALKING:
        return None
    notes = diagnose_run(lane.problem, verdict, lane.stopped_by)
    plain = f"Stopped by {lane.stopped_by}. Route: {describe(verdict, lane.problem)}."
    return Text((notes[0] if notes else plain) + hint, look.palette.accent)
