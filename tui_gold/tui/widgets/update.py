"""A learner's last update, in words and numbers. The agent gives the terms; this formats them."""

from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple

from rich.text import Text

from tui_gold.agents.agent import Comparison, GradientUpdate, Learns, Update
from tui_gold.mdp.mdp import TIMEOUT
from tui_gold.messages import fitted, rounds_to
from tui_gold.render.look import Look
from tui_gold.tui.layout import NARROWEST_STEP
from tui_gold.tui.live.frames import LaneFrame, Move
from tui_gold.tui.widgets.page import Line, wrapped

_TOO_FAST = "Too fast to follow: space pauses, n steps."


class _Sum(NamedTuple):
    """An update as it is printed: `before` `bracket` = `result`."""

    # The old value and the step size.
    before: str
    # The target minus the old value, which comes to `error`.
    bracket: str
    result: str
    error: str


def explain(lane: LaneFrame, look: Look, width: int, *, is_paused: bool) -> list[Line]:
    explanation, move = lane.explanation, lane.move
    formula = Text(rule_of(lane, look), look.palette.faint)
    if explanation.headline:
        return [explanation.headline, formula, explanation.remark]
    if move is None:
        return ["Press n to take a step." if is_paused or not lane.steps else _TOO_FAST, formula]
    line = move_in_words(lane, move, look, width)
    if explanation.comparison:
        return [line, *_compared(lane, explanation.comparison, look, width)]
    if explanation.update is None:
        return [line, formula, f"  {explanation.remark}"]
    words = wrapped(line, width) if width < NARROWEST_STEP else [line]
    name = explanation.error_name.removesuffix(" δ") if look.is_ascii else explanation.error_name
    if isinstance(explanation.update, GradientUpdate):
        return [*words, formula, *_gradient_numbers(explanation.update, name, look, width)]
    return [*words, formula, *_numbers(explanation.update, name, look, width)]


def rule_of(lane: LaneFrame, look: Look) -> str:
    """The method's update rule. In ASCII its arrow would become "<", and read as "less than"."""
    rule = lane.explanation.rule
    return rule.replace("←", "=") if look.is_ascii else rule


def title_of_update(lane: LaneFrame) -> str:
    """It names the update on show, if that is not simply the last move's."""
    title, move, update = "Last step", lane.move, lane.explanation.update
    if comparison := lane.explanation.comparison:
        return f"{title} · {'as' if comparison.is_same else 'unlike'} {comparison.title}"
    if move and update and lane.method.learns is Learns.V:
        if update.state != move.state:
            title += f" · updates {lane.problem.grid.cell(update.state)}"
    elif move and update and (update.state, update.action) != (move.state, move.action):
        cell, name = lane.problem.grid.cell(update.state), lane.problem.action_names[update.action]
        title += f" · updates {cell} {name}"
    if lane.explanation.updates > 1:
        title += f" · {lane.explanation.updates:,} updates"
    return title


def move_in_words(lane: LaneFrame, move: Move, look: Look, width: int) -> Text:
    step, palette = move.step, look.palette
    if move.was_driven:
        manner = "driven"
    elif lane.method.learns is not Learns.Q and lane.method.is_built_in:
        manner = "by its policy"
    else:
        manner = "exploring" if step.explored else "greedy"
    event = "Time is up." if move.ending == TIMEOUT else step.event
    is_good = step.ending == "win" or (event.endswith("!") and not step.ending)
    style = f"bold {palette.good if is_good else palette.bad}" if event.endswith("!") else ""
    line = Text.assemble(
        f"{step.origin} {lane.problem.action_names[move.action]}, ",
        (manner, palette.accent if manner in ("driven", "exploring") else ""),
        (step.manner and f", {step.manner}", palette.accent),
        ". ",
        (event and f"{event} ", "bold" if move.ending == TIMEOUT else style),
    )
    reward = f"Reward {move.reward:zg}"
    line += reward if line.cell_len + len(reward) <= width else f"r {move.reward:zg}"
    if line.cell_len > width >= NARROWEST_STEP:  # The reward matters more than the cell.
        line = line[len(f"{step.origin} ") :]
    return line


def _decimals_to_tell_apart(one: float, other: float, least: int, most: int) -> int:
    """The fewest that show a difference; or `least`, if none do."""
    return next((n for n in range(least, most + 1) if round(one, n) != round(other, n)), least)


def _compared(lane: LaneFrame, comparison: Comparison, look: Look, width: int) -> list[Text]:
    """What a student's agent did; the reference's sum; and then whatever else is most of note."""
    reference, palette = comparison.reference, look.palette
    # Enough decimals to see the difference, or else the change.
    other = reference.old if comparison.agrees else reference.new
    decimals = _decimals_to_tell_apart(other, comparison.new, 2, 4)
    old, new = fitted(reference.old, 9, decimals), fitted(comparison.new, 9, decimals)
    style = f"bold {palette.good if comparison.agrees else palette.bad}"
    own = Text.assemble("Your Q stays " if old == new else f"Your Q: {old} to ", (new, style))
    joint = "as" if comparison.agrees else "but"
    endings = (
        f", {joint} {comparison.title} gives",
        f", {joint} {comparison.title}:",
        f", {joint}",
    )
    own.append(next((text for text in endings if own.cell_len + len(text) <= width), ""))
    worked, *error = _numbers(reference, "TD error", look, width, decimals)
    if comparison.others:
        first, *more = comparison.others
        cell, action = lane.problem.grid.cell(first.state), lane.problem.action_names[first.action]
        text = f"It set {cell} {action} to {fitted(first.new, 9, decimals)}"
        return [
            own,
            worked,
            Text(text + (f", and {len(more):,} more" if more else ""), palette.bad),
        ]
    if comparison.printed:
        return [own, worked, Text(f"It printed: {comparison.printed}", palette.faint)]
    return [own, worked, *error]


def _numbers(update: Update, error_name: str, look: Look, width: int, least: int = 2) -> list[Text]:
    """The sum; and under its bracket, the error."""
    old, new = update.old, update.new
    strong = f"bold {look.palette.good}"
    # Enough decimals to see the change, where there is room for them.
    decimals = _decimals_to_tell_apart(old, new, least, 4)
    # With the target's own terms if they fit, and otherwise with just the target.
    forms = [] if update.of else [update._replace(reward_and_gamma=None)]
    if update.reward_and_gamma and update.reward_and_gamma[1]:
        forms.insert(0, update)
    attempts = product(range(decimals, -1, -1), forms)
    sums = chain.from_iterable(_sums(form, fewest) for fewest, form in attempts)
    for before, bracket, result, error in sums:
        if (spare := width - len(f"{before}{bracket} = {result}")) >= 0:
            before = " " * min(spare, 2) + before
            label = f" {error_name} = {error} "
            brace = f"└{label:─^{len(bracket) - 2}}┘"
            if look.is_ascii:
                brace = f"\\{brace[1:-1].replace('─', '_')}/"
            left = max(len(before) - (len(brace) - len(bracket)) // 2, 0)
            line = Text.assemble(f"{before}{bracket} = ", (result, strong))
            return [line, Text(" " * left + brace, look.palette.accent)]

    before, target, after = (fitted(value, 9, decimals) for value in (old, update.target, new))
    of = f"{update.of}: " if update.of else ""
    true_error = update.error if update.of else update.target - old
    lines = [Text.assemble(f"  target {target}; {of}{before} to ", (after, strong))]
    if true_error is not None:
        error = fitted(true_error, 9, decimals)
        lines.append(Text(f"  {error_name} = {error}", look.palette.accent))
    return lines


def _gradient_numbers(update: GradientUpdate, name: str, look: Look, width: int) -> list[Text]:
    """The sum, in the fewest digits that add up as they are printed; and under it, its terms."""
    _, _, old, signal, alpha, new, discount, chance = update
    strong = f"bold {look.palette.good}"
    note = Text(f"  {name} = {signal:z.4g}; h is the move's preference", look.palette.accent)
    if note.cell_len > width:
        note = note[: note.plain.index(";")]
    fewest = _decimals_to_tell_apart(old, new, 2, 5)
    for decimals, more in product(range(fewest, -1, -1), range(3)):
        h, result = f"{old:z.{decimals + more // 2}f}", f"{new:z.{decimals}f}"
        a, d, g, p = (f"{term:z.{2 + more}g}" for term in (alpha, discount, signal, chance))
        total = float(h) + float(a) * float(d) * float(g) * (1 - float(p))
        g = f"({g})" if g.startswith("-") else g
        terms = f"= {h} + {a} × {d} × {g} × (1 − {p}) = "
        terms = terms if len(terms + result) <= width else terms.replace(" × ", "×")
        if rounds_to(total, result) and len(terms + result) <= width:
            return [Text.assemble(terms, (result, strong)), note]
    before, after = (fitted(value, 9, fewest) for value in (old, new))
    return [Text.assemble(f"  h from {before} to ", (after, strong)), note]


def _sums(update: Update, fewest: int) -> Iterator[_Sum]:
    """Ways to print the update, with `fewest` decimals or more.

    Rounded terms need not give the rounded result, so each is worked out as a reader would work
    it out, from the printed digits. Only those that add up are offered.
    """
    _, _, old, target, alpha, new, reward_and_gamma, *_ = update
    for decimals in range(fewest, fewest + 4):
        q = f"{old:z.{decimals}f}"
        step_size = f"{alpha:.{max(decimals + 1, 3)}g}"
        if reward_and_gamma:
            reward, gamma = reward_and_gamma
            r, discount = f"{reward:zg}", f"{gamma:g}"
            future = f"{(target - reward) / gamma:z.{decimals}f}"
            target_text = f"{r} + {discount} × {future}"
            target_as_read = float(r) + float(discount) * float(future)
        else:
            target_text = f"{target:z.{decimals}f}"
            target_as_read = float(target_text)
        error = target_as_read - float(q)
        total = float(q) + float(step_size) * error
        minus_q = f"+ {q[1:]}" if q.startswith("-") else f"− {q}"
        for places in range(decimals, fewest - 1, -1):
            result = f"{new:z.{places}f}"
            if rounds_to(total, result):
                before, bracket = f"= {q} + {step_size} ", f"({target_text} {minus_q})"
                yield _Sum(before, bracket, result, f"{error:z.{decimals}f}")
