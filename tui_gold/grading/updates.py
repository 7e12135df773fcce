"""The verdict on an agent's updates: the first that differs, in numbers, and its likely cause."""

from collections.abc import Callable
from typing import NamedTuple

from tui_gold.agents.control.expected_sarsa import ExpectedSarsa
from tui_gold.agents.references import Reference, agrees, known_updates, update_by
from tui_gold.grading.formulas import Formula, formulas
from tui_gold.student.instance import Arguments
from tui_gold.student.probes import BLANK, FILLED, PROBES, REPEATS, Probe, Rows, Updates

# With no table to read, two values closer than this count as tied.
NEAR_TIE = 0.01
Step = tuple[int, Probe, Rows, Rows]


class UpdateVerdict(NamedTuple):
    # Whether all are right within episodes, and whether all are right at their ends.
    within: bool
    at_ends: bool
    findings: list[str]


def judge_updates(seen: Updates, reference: Reference, rates: Arguments) -> UpdateVerdict:
    is_whole = len(seen.next_actions) == len(PROBES)
    if seen.best_actions:
        findings = _judge_policy(seen, reference, rates)
        return UpdateVerdict(is_whole and not findings, is_whole and not findings, findings)
    steps = list(known_updates(seen))
    wrong = [step for step in steps if not _is_right(step, reference, rates)]
    is_wrong_at_end = any(probe.done for _, probe, _, _ in wrong)
    is_wrong_within = any(not probe.done for _, probe, _, _ in wrong)
    findings = []
    if wrong:
        findings = [*_mistakes(steps, wrong, reference, rates), _first(wrong[0], reference, rates)]
    return UpdateVerdict(
        is_whole and not is_wrong_within, is_whole and not is_wrong_at_end, findings
    )


def _is_right(step: Step, reference: Reference, rates: Arguments) -> bool:
    _, probe, before, after = step
    expected = update_by(reference, before, probe, rates).new
    return agrees(after[probe.obs][probe.action], expected) and not _other_changes(step)


def _other_changes(step: Step) -> list[tuple[int, int]]:
    """The entries that changed and should not have. Clearing a terminal state's row is right."""
    _, probe, before, after = step
    return [
        (state, action)
        for state, (old, new) in enumerate(zip(before, after, strict=True))
        if old != new and not (probe.done and state == probe.next_obs and not any(new))
        for action in range(len(old))
        if (state, action) != probe[:2] and not agrees(new[action], old[action])
    ]


def _first(step: Step, reference: Reference, rates: Arguments) -> str:
    number, probe, before, after = step
    update, (obs, action) = update_by(reference, before, probe, rates), probe[:2]
    shown = probe._asdict()
    if not reference.chooses_next_action:
        del shown["next_action"]
    given = ", ".join(f"{name}={value}" for name, value in shown.items())
    row = ", ".join(f"{value:z.5g}" for value in before[probe.next_obs])
    old, reward = f"{update.old:z.5g}", f"{probe.reward:g}"
    target = f"{reward} + {rates.gamma} × {(update.target - probe.reward) / rates.gamma:z.5g}"
    minus_old = f"+ {old[1:]}" if old.startswith("-") else f"− {old}"
    worked = f"{old} + {rates.alpha} × ({reward if probe.done else target} {minus_old})"
    exploring = f", epsilon {rates.epsilon:.3g}" if reference is ExpectedSarsa else ""
    text = (
        f"The first update that differs is number {number}: {given}; with alpha {rates.alpha}, "
        f"gamma {rates.gamma}{exploring}, and Q[{probe.next_obs}] = [{row}]. {reference.title} "
        f"makes Q[{obs}][{action}] = {worked} = {update.new:z.5g}. Yours has "
        f"{after[obs][action]:z.5g}."
    )
    if others := _other_changes(step):
        (state, action), more = others[0], len(others) - 1
        text += (
            f" It changed Q[{state}][{action}] from {before[state][action]:z.5g} to "
            f"{after[state][action]:z.5g}{f', and {more} more' if more else ''}."
        )
    return text


def _mistakes(
    steps: list[Step], wrong: list[Step], reference: Reference, rates: Arguments
) -> list[str]:
    if all(before == after for _, _, before, after in steps):
        return ["Its table never changes: learn must store the new value in it."]
    is_shared = all(after[0] == after[1] == after[2] for _, _, _, after in steps[-3:])
    found = [_SHARED_ROWS] if is_shared else _wrong_places(wrong)
    if found and not is_shared:
        return found
    for formula in formulas(reference):
        # The wrong ones come first, since they rule most formulas out at once.
        if all(
            agrees(after[probe.obs][probe.action], formula.new_value(before, probe, rates))
            for _, probe, before, after in (*wrong[-2:], *steps)
        ):
            return found + formula.mistakes
    if reference.chooses_next_action and all(_fits_some_action(s, reference, rates) for s in steps):
        return ["It bootstraps from another action than the one taken next: use next_action."]
    if all(probe.obs == probe.next_obs for _, probe, _, _ in wrong):
        return ["It goes wrong when next_obs is obs: work out the target before changing Q."]
    return found


def _fits_some_action(step: Step, reference: Reference, rates: Arguments) -> bool:
    number, probe, before, after = step
    others = (probe._replace(next_action=action) for action in range(rates.n_actions))
    return any(_is_right((number, other, before, after), reference, rates) for other in others)


_SHARED_ROWS = (
    "Its rows are one shared list, so an update changes every state. [[0.0] * n_actions] * "
    "n_states repeats the same list: make a new one for each state."
)


def _wrong_places(wrong: list[Step]) -> list[str]:
    changes = [(step[1], place) for step in wrong for place in _other_changes(step)]
    if not changes:
        return []
    mistakes: dict[str, Callable[[Probe, int, int], bool]] = {
        "the wrong state: Q[next_obs][action]": lambda p, s, a: (s, a) == (p.next_obs, p.action),
        "the wrong action: Q[obs][next_action]": lambda p, s, a: (s, a) == (p.obs, p.next_action),
        "the wrong entry, with state and action swapped": lambda p, s, a: (a, s) == p[:2],
        "the wrong action, or the state's whole row": lambda p, s, a: s == p.obs,
        "the wrong state: the row of next_obs": lambda p, s, a: s == p.next_obs,
        "the wrong state or action": lambda p, s, a: True,
    }
    text = next(t for t, fits in mistakes.items() if all(fits(p, *place) for p, place in changes))
    return [f"It updates {text}. Only Q[obs][action] should change."]


def _judge_policy(seen: Updates, reference: Reference, rates: Arguments) -> list[str]:
    """With no table to read, its greedy actions must be those of a table kept alongside."""
    right, *wrong = formulas(reference)
    if (difference := _first_other_action(seen, right, rates)) is None:
        return []
    number, row, action = difference
    simple = (formula for formula in wrong if len(formula.mistakes) == 1)
    fitting = next((f for f in simple if not _first_other_action(seen, f, rates)), None)
    values = ", ".join(f"{value:z.5g}" for value in row)
    return [
        *(fitting.mistakes if fitting else []),
        f"After update {number}, {reference.title} has Q[{PROBES[number - 1].obs}] = [{values}], "
        f"but yours prefers action {action} there. Name your table self.q to see its numbers.",
    ]


def _first_other_action(
    seen: Updates, formula: Formula, rates: Arguments
) -> tuple[int, list[float], int] | None:
    q = [[0.0] * rates.n_actions for _ in range(rates.n_states)]
    observed = zip(PROBES, seen.next_actions, seen.best_actions, strict=False)
    for number, (probe, next_action, action) in enumerate(observed, 1):
        probe, row = probe._replace(next_action=next_action), q[probe.obs]
        is_first = probe.next_obs == BLANK
        for _ in range(REPEATS if is_first else 1):
            row[probe.action] = formula.new_value(q, probe, rates)
        # Until a row is filled, it holds the agent's own first values.
        is_known = not is_first or (probe.action == rates.n_actions - 1 and probe.obs != FILLED)
        if is_known and not row[action] >= max(row) - NEAR_TIE:
            return number, row, action
    return None
