"""The panels of figures beside the board: the run's counts, a cell's Q-values, and the curves."""

import numpy as np
from rich.text import Text
from textual.geometry import Size

from tui_gold.agents.agent import Learns
from tui_gold.grid.kinds import Kind
from tui_gold.grid.moves import OFFSETS, directions_of
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS, TIMEOUT
from tui_gold.messages import brief, count, decimals_for, fitted
from tui_gold.render.canvas import Canvas
from tui_gold.render.curve import Chart, charts_of, draw_chart, error_chart
from tui_gold.render.look import Look
from tui_gold.render.method_views import chance_levels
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
    if carried := carrying(lane, look, size.width):
        items.insert(0, carried)
    if is_narrow:
        return list(packed(items, size.width))
    steps = Text.assemble("Steps ", (_in_full(lane.steps, size.width - 6), "bold"))
    if carried and steps.cell_len + carried.cell_len + 2 <= size.width:
        steps, items = Text.assemble(steps, "  ", carried), items[1:]
    title = heading(f"Episode {_in_full(lane.episodes, size.width - 8)}", look, size.width)
    return [title, steps, *packed(items, size.width if size.height < 6 else min(size.width, 24))]


def carrying(lane: LaneFrame, look: Look, width: int) -> Text:
    """What the robot has in the layer on show. Empty on a map with nothing to pick up."""
    layers, hazard = lane.problem.grid.layers, lane.problem.settings.hazard
    if layers.n_inventories == 1:
        return Text()

    def named(kind: Kind) -> str:
        return look.glyph_of(kind, hazard) if look.glyph_set == "emoji" else kind.name.lower()

    things = [named(Kind.KEY)] if layers.has_key(lane.layer) else []
    if layers.coins:
        things.append(
            f"{named(Kind.COIN)} {len(layers.coins_taken(lane.layer))}/{len(layers.coins)}"
        )
    text = Text(" ".join(things) or "no key", f"bold {look.palette.accent}")
    verb = "has " if lane.is_robots_layer else "with "
    return Text.assemble(verb, text) if len(verb) + text.cell_len <= width else text


def _planner_panel(lane: LaneFrame, look: Look, width: int) -> list[Line]:
    """Its step is one sweep. Policy iteration takes several to a round."""
    sweep = lane.steps + (1 if lane.part_sweep else 0)
    rounds = f"round {brief(lane.episodes, 4)}" if lane.method.episode_name == "round" else ""
    if width < ROOM_FOR_WORDS:
        return [f"Sweep {brief(sweep, 4)}", rounds, carrying(lane, look, width)]
    explanation = lane.explanation
    rule = rule_of(lane, look)
    if len(rule) > width:  # It would otherwise wrap inside the brackets.
        rule = rule.replace(" E[", "\nE[")
    title = heading(f"Sweep {sweep:,}", look, width, "under way" if lane.part_sweep else rounds)
    remark = wrapped(explanation.remark, width) if explanation.remark else []
    carried = [text] if (text := carrying(lane, look, width)) else []
    return [title, *carried, *remark, *wrapped(Text(rule, look.palette.faint), width)]


def _in_full(amount: int, room: int) -> str:
    return f"{amount:,}" if len(f"{amount:,}") <= room else brief(amount)


def _endings(lane: LaneFrame, look: Look, width: int) -> list[Text | str]:
    endings, palette, recent = lane.progress["endings"], look.palette, lane.recent
    settings = lane.problem.settings
    grid, has_gold = lane.problem.grid, lane.problem.has_gold
    items: list[Text | str] = []
    if has_gold:
        items.append(Text.assemble("gold ", (brief(endings[SUCCESS]), palette.good)))
    if endings[FAILURE] or settings.edge == "fall" or Kind.HAZARD in grid.present or grid.guards:
        name = "lost" if settings.edge == "fall" or grid.guards else settings.hazard
        items.append(Text.assemble(f"{name} ", (brief(endings[FAILURE]), palette.bad)))
    if endings[TIMEOUT]:
        items.append(f"{'late' if width < 16 else 'timed out'} {brief(endings[TIMEOUT])}")
    if len(recent) and not has_gold:
        items.append(f"last earned {fitted(recent['return'][-1], 6)}")
    elif len(recent):
        items.append(f"last took {count(int(recent['steps'][-1]), 'step')}")
        items.append(f"last {len(recent)}: {np.mean(recent['ending'] == SUCCESS):.0%} gold")
    return [item for item in items if len(item) <= width]


def _driving_returns(lane: LaneFrame, look: Look, is_narrow: bool) -> list[Text | str]:
    returns = lane.player_returns
    is_under_way = lane.progress["episode_steps"] or not returns
    so_far = lane.progress["episode_return"] if is_under_way else returns[-1]
    yours = fitted(so_far, 6).removesuffix(".00"), f"bold {look.palette.accent}"
    record = f"  (top {max(returns):z.4g})" if returns and not is_narrow else ""
    robot = "?"
    if lane.verdict:
        route = lane.verdict.route
        robot = "loops" if route.ending == GOES_ON else f"{route.reward:z.4g}"
    best = f"{lane.best_performance.mean_return:z.4g}" if lane.best_performance else "?"
    later = "You: next" if is_narrow else "You: from next episode"
    you = Text.assemble("You ", yours, record) if lane.is_players_episode else later
    return [you, f"Robot {robot}", f"Best {best}"]


def q_panel(lane: LaneFrame, look: Look, size: Size, *, inspecting: bool) -> list[Line]:
    width, height = size
    q, grid = lane.focus_q, lane.problem.grid
    kind = Kind(grid.kinds[lane.focus])
    notes = []
    is_emptied = grid.state(lane.focus) in grid.layers.emptied(grid.layer(lane.focus_state))
    if grid.payouts is not None and not (np.isnan(grid.payouts[lane.focus]) or is_emptied):
        notes.append(f"pays {grid.payouts[lane.focus]:zg}")
    if grid.slips is not None and kind is Kind.ICE:
        notes.append(f"slip {grid.slips[lane.focus]:.2g}")
    learns = lane.method.learns
    if learns is Learns.V and lane.can_act:
        return _prediction_panel(lane, look, width)
    if lane.analysis and lane.can_act and learns is Learns.Q:
        exact = lane.analysis.judge.best.values[lane.focus_state]
        value = fitted(exact, 5 if width < 28 else 8, decimals_for([exact]))
        notes.append(f"true V {value}" if width >= 12 else f"V* {value}")
    is_narrow = width < 20
    if learns is Learns.Q:
        name = "Q" if is_narrow else "Q-values"
    elif learns is Learns.V:
        name = "V"
    elif is_narrow:
        name = "pi" if look.is_ascii else "π"
    else:
        name = "Chances"
    title = heading(f"{name} {lane.focus}", look, width, ", ".join(notes), *notes)
    left_over = [Text(note, look.palette.faint) for note in notes if note not in title.plain]
    if not lane.can_act:
        called = kind.called(lane.problem.settings.hazard)
        return [title, *wrapped(f"{called}: no move starts here", width), *left_over]
    if height >= 8 and look.has_half_blocks and not is_narrow:
        return [title, *_wedges(lane, look, min(width, 26), height - 1)]

    has_diagonals = len(q) > 4
    decimals = decimals_for(q) + (1 if width >= 28 and not has_diagonals else 0)
    across = min(width, 30)
    column = across // 3 if has_diagonals else (across - 4) // 2
    room = min(width - 2 if is_narrow else column - (3 if has_diagonals else 2), 9)
    highlight = f"bold {look.palette.good}" if look.depth else "reverse"
    texts = {
        OFFSETS[direction]: Text(
            f"{look.glyphs.arrows[direction]} {fitted(value, room, decimals)}",
            highlight if value == max(q) > min(q) else "",
        )
        for direction, value in zip(directions_of(len(q)), q, strict=True)
    }
    if is_narrow:  # There are lines for four. Of more moves, those are the best.
        if has_diagonals:
            title = heading("Best 4 Q" if learns is Learns.Q else "Top 4", look, width)
        best = sorted(zip(q, texts, strict=True), key=lambda pair: -pair[0])[:4]
        return [title, *(texts[way] for way in sorted(way for _, way in best)), *left_over]
    texts.setdefault((0, 0), Text("[]" if inspecting or not lane.robot else look.glyphs.robot))
    if not has_diagonals:
        sides = _centred(texts[0, -1], column), _centred(texts[0, 1], column)
        up, down = (_centred(texts.get((y, 0), Text()), 2 * column + 4) for y in (-1, 1))
        return [title, up, _centred(texts[0, 0], 4).join(sides), down, *left_over]
    rows = ([_centred(texts[y, x], column) for x in (-1, 0, 1)] for y in (-1, 0, 1))
    return [title, *(Text().join(row) for row in rows), *left_over]


def _prediction_panel(lane: LaneFrame, look: Look, width: int) -> list[Line]:
    exact = float(lane.problem.policy_values.values[lane.focus_state])
    numbers = {"V": lane.focus_value, "true": exact, "error": lane.focus_value - exact}
    decimals, room = decimals_for([lane.focus_value, exact]) + 1, min(width - 6, 9)
    lines = [f"{name:<6}{fitted(x, room, decimals):>{room}}" for name, x in numbers.items()]
    return [heading(f"{'V' if width < 20 else 'Value of'} {lane.focus}", look, width), *lines]


def _centred(text: Text, room: int) -> Text:
    spare = room - text.cell_len
    return Text.assemble(" " * (spare // 2), text, " " * ((spare + 1) // 2))


def _wedges(lane: LaneFrame, look: Look, width: int, lines: int) -> list[Line]:
    """The cell in focus, enlarged, and coloured on the board's own scale."""
    patch, q = lane.patch, np.array([lane.focus_q])
    canvas = Canvas((1, 1), (width, lines), look, patch.hazard, 1, 1)
    if lane.method.learns is Learns.Q:
        every, steps = np.vstack([q, patch.q[patch.known]]), len(canvas.colours.heat)
        levels = heat_levels(every, every != patch.first_guess, patch.top_value, steps)[:1]
    else:
        levels = chance_levels(q, canvas.colours)
    draw_wedges(canvas, np.ones((1, 1), bool), q, levels, q == q.max(), every_number=True)
    return list(canvas.drawing()[:-1])


def charts(lane: LaneFrame) -> list[Chart]:
    if lane.method.learns is Learns.V:
        returns = charts_of(lane.method, lane.curves, lane.samples, None, None)[0]
        return [error_chart(lane.errors), returns._replace(golds=None)]
    best = lane.analysis.judge.best if lane.analysis else None
    found = charts_of(lane.method, lane.curves, lane.samples, lane.best_performance, best)
    return found if lane.problem.has_gold else [chart._replace(golds=None) for chart in found]


def chart_panel(chart: Chart, lane: LaneFrame, look: Look, size: Size) -> list[Line]:
    width, height = size.width, size.height - 1
    best = ""
    if chart.best is not None and not chart.is_constant:
        digits = 2 if width <= 30 and abs(chart.best) < 1 else 4
        # Rounded first, so that rewards which cancel out show as 0 and not as 5.6e-17.
        best = f"┄ best {round(chart.best, 12):z.{digits}g}"
    notes = [f"{best}  ┊ change".strip()] if lane.changes else []
    title = chart.title if len(chart.title + best) + 3 <= width else chart.title.split()[0]
    lines = draw_chart(chart, (width, height), look, lane.changes, x_axis=height > 5)
    return [heading(title, look, width, *notes, best), *lines]
