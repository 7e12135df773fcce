"""The panels of figures beside the board: the run's counts, a cell's Q-values, and the curves."""

import numpy as np
from rich.text import Text
from textual.geometry import Size

from tui_gold.grid.grid import Kind
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS, TIMEOUT
from tui_gold.messages import brief, count, decimals_for, fitted
from tui_gold.render.canvas import Canvas
from tui_gold.render.curve import Chart, charts_of, draw_chart
from tui_gold.render.look import Look
from tui_gold.render.rewards import own_rewards
from tui_gold.render.views import heat_levels
from tui_gold.render.wedges import draw_wedges
from tui_gold.tui.live.frames import LaneFrame
from tui_gold.tui.widgets.page import Line, heading, packed, wrapped
from tui_gold.tui.widgets.update import rule_of

# A narrower panel has no room for the count of episodes and of steps.
ROOM_FOR_COUNTS = 17
# And this is for a planner's rule and remark.
ROOM_FOR_WORDS = 25


def counts(lane: LaneFrame) -> str:
    return f"Episode {lane.episodes:,}  Steps {lane.steps:,}"


def run_panel(lane: LaneFrame, look: Look, size: Size, *, driving: bool) -> list[Line]:
    is_narrow = size.width < ROOM_FOR_COUNTS
    if not lane.method.acts:
        return _planner_panel(lane, look, size.width)
    if driving:
        items = _driving_returns(lane, look, size.width < 22)
    else:
        items = _endings(lane, look, size.width)
    if is_narrow:
        return list(packed(items, size.width))
    steps = Text.assemble("Steps ", (_in_full(lane.steps, size.width - 6), "bold"))
    title = heading(f"Episode {_in_full(lane.episodes, size.width - 8)}", look, size.width)
    return [title, steps, *packed(items, size.width if size.height < 6 else min(size.width, 24))]


def _planner_panel(lane: LaneFrame, look: Look, width: int) -> list[Line]:
    """Its step is one sweep. Policy iteration takes several to a round."""
    sweep = lane.steps + (1 if lane.part_sweep else 0)
    rounds = f"round {brief(lane.episodes, 4)}" if lane.method.episode_name == "round" else ""
    if width < ROOM_FOR_WORDS:
        return [f"Sweep {brief(sweep, 4)}", rounds]
    explanation = lane.explanation
    rule = rule_of(lane, look)
    title = heading(f"Sweep {sweep:,}", look, width, "under way" if lane.part_sweep else rounds)
    remark = wrapped(explanation.remark, width) if explanation.remark else []
    return [title, *remark, *wrapped(Text(rule, look.palette.faint), width)]


def _in_full(amount: int, room: int) -> str:
    return f"{amount:,}" if len(f"{amount:,}") <= room else brief(amount)


def _endings(lane: LaneFrame, look: Look, width: int) -> list[Text | str]:
    endings, palette, recent = lane.progress["endings"], look.palette, lane.recent
    settings = lane.problem.settings
    items: list[Text | str] = [Text.assemble("gold ", (brief(endings[SUCCESS]), palette.good))]
    if endings[FAILURE] or settings.edge == "fall" or Kind.HAZARD in own_rewards(lane.problem.grid):
        name = "lost" if settings.edge == "fall" else settings.hazard
        items.append(Text.assemble(f"{name} ", (brief(endings[FAILURE]), palette.bad)))
    if endings[TIMEOUT]:
        items.append(f"{'late' if width < 16 else 'timed out'} {brief(endings[TIMEOUT])}")
    if len(recent):
        items.append(f"last took {count(int(recent['steps'][-1]), 'step')}")
        items.append(f"last {len(recent)}: {np.mean(recent['ending'] == SUCCESS):.0%} gold")
    return [item for item in items if len(item) <= width]


def _driving_returns(lane: LaneFrame, look: Look, is_narrow: bool) -> list[Text | str]:
    analysis, returns = lane.analysis, lane.player_returns
    is_under_way = lane.progress["episode_steps"] or not returns
    so_far = lane.progress["episode_return"] if is_under_way else returns[-1]
    yours = fitted(so_far, 6).removesuffix(".00"), f"bold {look.palette.accent}"
    record = f"  (top {max(returns):z.4g})" if returns and not is_narrow else ""
    route = analysis.verdict.route if analysis else None
    robot = f"{route.reward:z.4g}" if route and route.ending != GOES_ON else "lost"
    best = f"{lane.best_performance.mean_return:z.4g}" if lane.best_performance else "?"
    later = "You: next" if is_narrow else "You: from next episode"
    you = Text.assemble("You ", yours, record) if lane.is_players_episode else later
    return [you, f"Robot {robot}", f"Best {best}"]


def q_panel(lane: LaneFrame, look: Look, size: Size, *, inspecting: bool) -> list[Line]:
    (width, height), q, grid = size, lane.focus_q, lane.problem.grid
    kind, notes = Kind(grid.kinds[lane.focus]), []
    if grid.payouts is not None and not np.isnan(grid.payouts[lane.focus]):
        notes.append(f"pays {grid.payouts[lane.focus]:zg}")
    if lane.analysis and kind.rules.can_stand:
        exact = lane.analysis.judge.best.values[grid.state(lane.focus)]
        value = fitted(exact, 5 if width < 28 else 8, decimals_for([exact]))
        notes.append(f"true V {value}" if width >= 12 else f"V* {value}")
    is_narrow = width < 20
    name = f"Q {lane.focus}" if is_narrow else f"Q-values {lane.focus}"
    title = heading(name, look, width, ", ".join(notes), *notes)
    left_over = [Text(note, look.palette.faint) for note in notes if note not in title.plain]
    if not kind.rules.can_stand:
        called = kind.called(lane.problem.settings.hazard)
        return [title, *wrapped(f"{called}: no move starts here", width), *left_over]
    if height >= 8 and look.has_half_blocks and not is_narrow:
        return [title, *_wedges(lane, look, min(width, 26), height - 1)]

    decimals = decimals_for(q) + (1 if width >= 28 else 0)
    room = min(width - 2 if is_narrow else (width - 4) // 2 - 2, 9)
    highlight = f"bold {look.palette.good}" if look.depth else "reverse"
    left, down, right, up = (
        Text(
            f"{arrow} {fitted(value, room, decimals)}",
            highlight if value == max(q) > min(q) else "",
        )
        for arrow, value in zip(look.glyphs.arrows, q, strict=True)
    )
    if is_narrow:
        return [title, up, left, right, down, *left_over]
    half = (min(width, 30) - 4) // 2
    middle = Text("[]" if inspecting or not lane.robot else look.glyphs.robot)
    across = _centred(left, half) + _centred(middle, 4) + _centred(right, half)
    return [title, _centred(up, 2 * half + 4), across, _centred(down, 2 * half + 4), *left_over]


def _centred(text: Text, room: int) -> Text:
    spare = room - text.cell_len
    return Text.assemble(" " * (spare // 2), text, " " * ((spare + 1) // 2))


def _wedges(lane: LaneFrame, look: Look, width: int, lines: int) -> list[Line]:
    """The cell in focus, enlarged, and coloured on the board's own scale."""
    patch, q = lane.patch, np.array([lane.focus_q])
    canvas, every = (
        Canvas((1, 1), (width, lines), look, patch.hazard, 1, 1),
        np.vstack([q, patch.q[patch.known]]),
    )
    levels = heat_levels(every, every != patch.first_guess, patch.gold, len(canvas.colours.heat))
    draw_wedges(canvas, np.ones((1, 1), bool), q, levels[:1], q == q.max(), every_number=True)
    return list(canvas.drawing()[:-1])


def charts(lane: LaneFrame) -> list[Chart]:
    best = lane.analysis.judge.best if lane.analysis else None
    return charts_of(lane.method, lane.curves, lane.samples, lane.best_performance, best)


def chart_panel(chart: Chart, lane: LaneFrame, look: Look, size: Size) -> list[Line]:
    width, height = size.width, size.height - 1
    has_axis, best, notes = height > 5, "", []
    if chart.best is not None and not chart.is_constant:
        digits = 2 if width <= 30 and abs(chart.best) < 1 else 4
        # Rounded first, so that rewards which cancel out show as 0 and not as 5.6e-17.
        best = f"┄ best {round(chart.best, 12):z.{digits}g}"
    if lane.changes:
        notes.append(f"{best}  ┊ change".strip())
    title = chart.title if len(chart.title + best) + 3 <= width else chart.title.split()[0]
    lines = draw_chart(chart, (width, height), look, lane.changes, x_axis=has_axis)
    return [heading(title, look, width, *notes, best), *lines]
