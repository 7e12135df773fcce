"""What the side panels say."""

from collections.abc import Sequence

import numpy as np
from rich.text import Text

from tui_gold.grid.kinds import Kind
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS, TIMEOUT
from tui_gold.render.curve import Series, draw_curves
from tui_gold.render.look import Look
from tui_gold.render.rewards import HATCH, describe_rewards, has_hatching, own_rewards
from tui_gold.tui.live.frames import LaneFrame
from tui_gold.tui.widgets.lines import Line, Lines
from tui_gold.words import brief, count, fitted


def show_run(panel: Lines, lane: LaneFrame, look: Look, driving: bool) -> None:
    steps = Text.assemble("Steps ", (f"{lane.steps:,}", "bold"))
    if not lane.method.acts:
        rest: list[Line] = ["a step is one sweep,", "an episode one round"]
    elif driving:
        rest = _driving_returns(lane, look)
    else:
        rest = _counts(lane, look, roomy=panel.size.height > 3, width=panel.size.width)
    panel.show([steps, *rest], f"Episode {lane.episodes:,}")


def _counts(lane: LaneFrame, look: Look, roomy: bool, width: int) -> list[Line]:
    endings, palette, recent = lane.progress["endings"], look.palette, lane.recent
    settings = lane.problem.settings
    tally = Text.assemble("gold ", (brief(endings[SUCCESS]), palette.good))
    if endings[FAILURE] or settings.edge == "fall" or Kind.HAZARD in own_rewards(lane.problem.grid):
        tally.append(f" {'lost' if settings.edge == 'fall' else settings.hazard} ")
        tally.append(brief(endings[FAILURE]), palette.bad)
    late = brief(endings[TIMEOUT])
    if not roomy and endings[TIMEOUT] and tally.cell_len + len(late) + 6 <= width:
        tally.append(f" late {late}")
    if not len(recent):
        return [tally]
    last = f"last took {count(int(recent['steps'][-1]), 'step')}"
    wins = f"last {len(recent)}: {np.mean(recent['ending'] == SUCCESS):.0%} gold"
    return [tally, f"out of time {late}", last, wins] if roomy else [tally, last]


def _driving_returns(lane: LaneFrame, look: Look) -> list[Line]:
    analysis, returns = lane.analysis, lane.player_returns
    is_under_way = lane.progress["episode_steps"] or not returns
    so_far = lane.progress["episode_return"] if is_under_way else returns[-1]
    yours = fitted(so_far, 7).removesuffix(".00"), f"bold {look.palette.accent}"
    record = f"  (top {max(returns):z.4g})" if returns else ""
    route = analysis.verdict.route if analysis else None
    robot = f"{route.reward:z.4g}" if route and route.ending != GOES_ON else "lost"
    best = f"{lane.best_performance.mean_return:z.4g}" if lane.best_performance else "?"
    you = ("You ", yours, record) if lane.is_players_episode else ("You: from next episode",)
    return [Text.assemble(*you), f"Robot {robot}  Best {best}"]


def show_q_values(panel: Lines, lane: LaneFrame, look: Look, inspecting: bool) -> None:
    width, q, kind = panel.size.width, lane.focus_q, Kind(lane.problem.grid.kinds[lane.focus])
    title, payouts = f"Q-values {lane.focus}", lane.problem.grid.payouts
    pays = ""
    if payouts is not None and not np.isnan(payouts[lane.focus]):
        pays = f"pays {payouts[lane.focus]:zg}"
    if not kind.rules.can_stand:
        name = kind.called(lane.problem.settings.hazard)
        panel.show(["", f"{name}: no move starts here".center(width)], title, pays)
        return

    highlight = look.palette.good if look.depth else "reverse"

    def value(action: int) -> Text:
        stands_out = q[action] == max(q) > min(q)
        text = f"{look.glyphs.arrows[action]} {fitted(q[action], 7, 2 if width < 28 else 3)}"
        return Text(text, highlight if stands_out else "")

    def centred(text: Text, room: int) -> Text:
        spare = room - text.cell_len
        return Text.assemble(" " * (spare // 2), text, " " * ((spare + 1) // 2))

    middle = centred(Text("[]" if inspecting or not lane.robot else look.glyphs.robot), 3)
    across = centred(value(0), (width - 3) // 2) + middle + centred(value(2), (width - 3) // 2)
    gap: list[Line] = [""] if panel.size.height > 3 else []
    note = pays
    if lane.analysis:
        exact = lane.analysis.judge.best.values[lane.problem.grid.state(lane.focus)]
        note = f"{pays}, true {fitted(exact, 6)}" if pays else f"true value {fitted(exact, 8)}"
    above, below = centred(value(3), width), centred(value(1), width)
    panel.show([above, *gap, across, *gap, below], title, note)


def show_curves(rewards: Lines, lengths: Lines, lane: LaneFrame, look: Look) -> None:
    curves, best_return, best_steps = lane.curves, None, None
    if lane.method.acts and (optimum := lane.best_performance):
        best_return, best_steps = optimum.mean_return, optimum.mean_steps
    elif not lane.method.acts and lane.analysis:
        start_value = lane.analysis.judge.best.start_value
        best_return = start_value if np.isfinite(start_value) else None
    plots = ((rewards, curves.scores, best_return), (lengths, curves.steps, best_steps))
    for (panel, means, best), title in zip(plots, lane.method.curve_titles, strict=True):
        width, height = panel.size
        has_axis = height > 5
        # Reward can fall while the robot learns, as it stops dying early. The gold shows that.
        golds = curves.golds if panel is rewards and height > 7 and lane.method.acts else None
        series, changes = [Series(means, curves.episodes)], lane.changes
        lines = draw_curves(series, panel.size, look, best, changes, x_axis=has_axis, golds=golds)
        notes = []
        if curves.episodes > 1 and not has_axis:
            notes.append(f"1–{brief(curves.episodes)}")
        if best is not None:
            digits = 2 if width <= 30 and abs(best) < 1 else 4
            # Rounded first, so that rewards which cancel out show as 0 and not as 5.6e-17.
            notes.append(f"┄ best {round(best, 12):z.{digits}g}")
        if lane.changes and width > 30:
            notes.append("┊ change")
        panel.show(lines, title, "  ".join(notes))


def show_about(panel: Lines, lane: LaneFrame, look: Look) -> None:
    grid, settings, faint = lane.problem.grid, lane.problem.settings, look.palette.faint
    rules = describe_rewards(grid, settings)
    if settings.slip:
        rules += f"; slip {settings.slip:.3g}"
    paragraphs = [
        Text(grid.about or f"{grid.rows} rows by {grid.columns} columns."),
        Text.assemble(("Rewards: ", faint), rules),
        Text.assemble((f"{lane.method.title}: ", faint), f"{lane.method.summary}."),
        *map(Text, filter(None, [lane.problem.scaling_note])),
        legend_of_cells(look, [lane]),
    ]
    lines = [line for paragraph in paragraphs for line in (*panel.wrapped(paragraph), Text())]
    panel.show(lines, grid.title or grid.name)


def legend_of_cells(look: Look, lanes: Sequence[LaneFrame]) -> Text:
    """Only what can appear on these learners' boards."""
    glyphs, palette = look.glyphs, look.palette
    grid, hazard = lanes[0].problem.grid, lanes[0].problem.settings.hazard
    learners = [lane.method for lane in lanes if lane.method.acts]
    entries = []
    for kind in sorted(own_rewards(grid), key=lambda kind: (not kind.rules.can_stand, -kind)):
        glyph = glyphs.wall if kind.rules.blocks and not look.depth else look.glyph_of(kind, hazard)
        if colour := kind.appearance.colour:
            meaning = ": ".join(filter(None, [kind.called(hazard), kind.appearance.meaning]))
            entries.append((glyph, getattr(palette, colour), meaning))
    if learners:
        entries.insert(0, (glyphs.robot, palette.floors[0], "the robot"))
    if has_hatching(grid):
        entries.append((HATCH * 2, palette.floors[0], "has a reward of its own"))
    if any(method.updates_other_states for method in learners):
        entries.append((" " if look.depth else "'", palette.touched, "traced or replayed"))
    lines = []
    for glyph, paper, meaning in entries:
        swatch = Text(f" {glyph}", palette.on(paper))
        swatch.truncate(4, pad=True)
        lines.append(Text.assemble(swatch, f" {meaning}"))
    return Text("\n").join(lines)
