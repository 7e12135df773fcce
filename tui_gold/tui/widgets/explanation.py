"""The last update, in words and numbers. The agent gives the terms; this only formats them."""

from collections.abc import Iterator

from rich.text import Text

from tui_gold.agents.agent import Update
from tui_gold.grid.grid import ACTIONS
from tui_gold.grid.kinds import Kind
from tui_gold.mdp.mdp import FAILURE, SUCCESS, TIMEOUT
from tui_gold.render.look import Look
from tui_gold.tui.live.frames import LaneFrame, Move
from tui_gold.tui.widgets.lines import Line
from tui_gold.words import fitted

_BLUR = "Too fast to follow: space pauses, n steps."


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
    _, _, old, target, alpha, new, reward_and_gamma, _ = update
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
