"""A cell's Bellman backup, in numbers: a line for each action."""

from fractions import Fraction
from itertools import product

from rich.text import Text

from tui_gold.agents.agent import Learns
from tui_gold.messages import decimals_for, fitted, rounds_to
from tui_gold.render.look import Look
from tui_gold.tui.live.backup import Backup
from tui_gold.tui.live.frames import LaneFrame
from tui_gold.tui.widgets.page import Line, heading, wrapped
from tui_gold.tui.widgets.update import rule_of

MOST_LINES = 4


def backup_panel(
    lane: LaneFrame, backup: Backup, look: Look, width: int, *, counts: str, with_rule: bool
) -> list[Line]:
    """`counts` and the planner's rule are for a screen that has no other room for them."""
    explanation = lane.explanation
    title = f"Backup of {lane.focus}"
    note = counts
    own = "own values (max Q)" if lane.method.learns is Learns.Q else "own values"
    asides = ["with the robot's", own] if lane.method.acts else []
    if not lane.method.acts:
        note = explanation.headline
        if with_rule:
            asides = [rule_of(lane, look), explanation.remark]
    if part := lane.part_sweep:
        decimals = decimals_for([part.before, part.after])
        title += f": V from {fitted(part.before, 8, decimals)} to {fitted(part.after, 8, decimals)}"
        note = f"cell {part.place + 1:,} of {part.cells:,} in sweep {lane.steps + 1:,}"
    elif not lane.method.acts:
        title = f"Next backup of {lane.focus}"
    if len(backup.terms) > MOST_LINES:
        title += f", best {MOST_LINES} moves"
    short = note.replace("the largest change was", "changed by").partition(" in sweep")[0]
    top = heading(title, look, width, note, short)
    lines = backup_lines(backup, look, width)
    left = max(line.cell_len for line in lines) + 2
    if asides and width - left >= 16:
        beside = [line for aside in asides if aside for line in wrapped(aside, width - left)]
        for line, aside in zip(lines, beside, strict=False):
            line.append(" " * (left - line.cell_len) + aside.plain, look.palette.faint)
    if short in top.plain or note in top.plain:
        return [top, *lines]
    return [top, *lines, short]


def backup_lines(backup: Backup, look: Look, width: int) -> list[Text]:
    """As much of each sum as fits. Every one adds up as it is printed."""
    q = [backup.total(action) for action in range(len(backup.terms))]
    best_first = sorted(range(len(q)), key=lambda action: -q[action])
    actions = sorted(best_first[:MOST_LINES])
    totals = [q[action] for action in actions]
    arrows = [look.arrows(len(q))[action] for action in actions]
    values = [term.value or 0.0 for terms in backup.terms for term in terms]
    decimals = decimals_for([*totals, *values])
    shown = [("", fitted(total, 12, decimals)) for total in totals]
    for form, places in product((*_FORMS, None), range(decimals, decimals + 4)):
        sums = [_sum(backup, action, places, decimals, form) for action in actions]
        if all(terms and len(terms + result) + 5 <= width for terms, result in sums):
            shown = sums
            break
    room = width - 5 - max(len(result) for _, result in shown)
    longest = min(max(len(terms) for terms, _ in shown), room)
    lines = []
    for arrow, (terms, result), total in zip(arrows, shown, totals, strict=True):
        style = f"bold {look.palette.good}" if total == max(q) > min(q) else ""
        lines.append(Text.assemble((arrow, style), f" {terms:<{longest}} = ", (result, style)))
    return lines


# How to write a chance times a bracket, and a reward plus a discounted value. After these comes a
# form in which each bracket is already worked out.
_FORMS = (
    ("{p} × ({inside})", "{r} + {gamma} × {v}"),
    ("{p} × ({inside})", "{r} + {gamma}×{v}"),
    ("{p} × ({inside})", "{r}+{gamma}×{v}"),
    ("{p}×({inside})", "{r}+{gamma}×{v}"),
    ("{p}({inside})", "{r}+{gamma}×{v}"),
)


def _sum(
    backup: Backup, action: int, decimals: int, fewest: int, form: tuple[str, str] | None
) -> tuple[str, str]:
    """An action's terms and its result. Empty if a reader would not get that result from them."""
    gamma = f"{backup.gamma:g}"
    terms = backup.terms[action]
    parts = []
    as_read = 0.0
    for chance, reward, value in terms:
        p, r, v = _chance_text(chance), f"{reward:zg}", f"{value or 0.0:z.{decimals}f}"
        if form:
            outer, inner = form
            inside = r if value is None else inner.format(r=r, gamma=gamma, v=v)
            worth = float(r) + float(gamma) * float(v)
            parts.append(outer.format(p=p, inside=inside) if len(terms) > 1 else inside)
        else:
            inside = f"{reward + backup.gamma * (value or 0.0):z.{decimals}f}"
            worth = float(inside)
            parts.append(f"{p} × {inside}")
        as_read += float(Fraction(p)) * worth
    for places in range(fewest, decimals + 1):
        result = f"{backup.total(action):z.{places}f}"
        if rounds_to(as_read, result):
            return " + ".join(parts), result
    return "", ""


def _chance_text(chance: float) -> str:
    fraction = Fraction(chance).limit_denominator(12)
    is_simple = len(f"{chance:g}") > 5 and abs(fraction - chance) < 1e-12
    return str(fraction) if is_simple else f"{chance:g}"
