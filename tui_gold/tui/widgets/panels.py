"""What the panels round the board say. The agent gives an update's terms; this formats them."""

from collections.abc import Iterator, Sequence

import numpy as np
from rich.text import Text

from tui_gold.agents.agent import Update
from tui_gold.grid.grid import ACTIONS, Kind
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS, TIMEOUT
from tui_gold.messages import brief, count, fitted
from tui_gold.render.curve import Series, draw_curves
from tui_gold.render.look import Look
from tui_gold.render.rewards import HATCH, describe_rewards, has_hatching, own_rewards
from tui_gold.tui.live.frames import LaneFrame, Move
from tui_gold.tui.widgets.lines import Line, Lines

_BLUR = "Too fast to follow: space pauses, n steps."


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


def explain(lane: LaneFrame, look: Look, width: int, *, is_paused: bool) -> list[Line]:
    explanation, move = lane.explanation, lane.move
    rule = explanation.rule.replace("←", "=") if look.is_ascii else explanation.rule
    formula = Text(rule, look.palette.faint)
    if explanation.headline:
        return [explanation.headline, formula, explanation.remark]
    if move is None:
        return ["Press n to take a step." if is_paused or not lane.steps else _BLUR, formula]
    if explanation.update is None:
        return [_words(lane, move, look, width), formula, f"  {explanation.remark}"]
    return [_words(lane, move, look, width), formula, _numbers(explanation.update, look, width)]


def heading(lane: LaneFrame) -> str:
    """The panel's title. It names the update on show if that is not simply the last move's."""
    title, move, update = "Last step", lane.move, lane.explanation.update
    if move and update and (update.state, update.action) != (move.state, move.action):
        title += f" · updates {lane.problem.grid.cell(update.state)} {ACTIONS[update.action]}"
    if lane.explanation.updates > 1:
        title += f" · {lane.explanation.updates:,} updates"
    return title


def _words(lane: LaneFrame, move: Move, look: Look, width: int) -> Text:
    grid, palette = lane.problem.grid, look.palette
    origin = grid.cell(move.state)
    manner = "driven" if move.was_driven else "exploring" if move.explored else "greedy"
    slip = f", slipped {ACTIONS[move.outcome]}" if move.outcome != move.action else ""
    if move.ending == SUCCESS:
        event = ("Gold! ", f"bold {palette.good}")
    elif move.ending == FAILURE:
        cause = lane.problem.settings.hazard.title() if move.landing else "Fell off"
        event = (f"{cause}! ", f"bold {palette.bad}")
    elif move.ending == TIMEOUT:
        event = ("Time is up. ", "bold")
    elif move.landing and (kind := Kind(grid.kinds[move.landing])).rules.restarts:
        event = (f"{kind.name.title()}! ", f"bold {palette.bad}")
    else:
        event = ("Bump. " if move.landing == origin else "", "")
    how = (manner, "" if manner == "greedy" else palette.accent), (slip, palette.accent)
    line = Text.assemble(f"{origin} {ACTIONS[move.action]}, ", *how, ". ", event)
    reward = f"Reward {move.reward:zg}"
    return line + (reward if line.cell_len + len(reward) <= width else f"r {move.reward:zg}")


def _numbers(update: Update, look: Look, width: int) -> Text:
    old, new, strong = update.old, update.new, f"bold {look.palette.good}"
    # Enough decimals to see the change, where there is room for them.
    decimals = next((n for n in (2, 3, 4) if round(old, n) != round(new, n)), 2)
    before, aim, after = (fitted(value, 9, decimals) for value in (old, update.target, new))
    if update.of:
        return Text.assemble(f"  target {aim}; {update.of}: {before} to ", (after, strong))

    # With the target's own terms if they fit, and otherwise with just the target.
    forms = [update._replace(reward_and_gamma=None)]
    if update.reward_and_gamma and update.reward_and_gamma[1]:
        forms.insert(0, update)
    for fewest in range(decimals, -1, -1):
        for form in forms:
            for terms, result in _sums(form, fewest):
                if (spare := width - len(terms + result)) >= 0:
                    return Text.assemble(" " * min(spare, 2), terms, (result, strong))
    return Text.assemble(f"  target {aim}; {before} to ", (after, strong))


def _sums(update: Update, fewest: int) -> Iterator[tuple[str, str]]:
    """Ways to print the update, as its terms and its result, with `fewest` decimals or more.

    Rounded terms need not give the rounded result, so each is worked out as a reader would work
    it out, from the printed digits. Only those that add up are offered.
    """
    _, _, old, target, alpha, new, reward_and_gamma, *_ = update
    for decimals in range(fewest, fewest + 4):
        q, step_size = f"{old:z.{decimals}f}", f"{alpha:.{max(decimals + 1, 3)}g}"
        if reward_and_gamma:
            reward, gamma = reward_and_gamma
            r, discount = f"{reward:zg}", f"{gamma:g}"
            future = f"{(target - reward) / gamma:z.{decimals}f}"
            aim = f"{r} + {discount} × {future}"
            aim_as_read = float(r) + float(discount) * float(future)
        else:
            aim = f"{target:z.{decimals}f}"
            aim_as_read = float(aim)
        total = float(q) + float(step_size) * (aim_as_read - float(q))
        minus_q = f"+ {q[1:]}" if q.startswith("-") else f"− {q}"
        for places in range(decimals, fewest - 1, -1):
            result = f"{new:z.{places}f}"
            # Just under a half, since readers round an exact half in different ways.
            if abs(total - float(result)) < 0.499 * 10**-places:
                yield f"= {q} + {step_size} ({aim} {minus_q}) = ", result
