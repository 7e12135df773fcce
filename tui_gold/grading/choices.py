"""The verdict on an agent's choices: are they ε-greedy, by its own table?"""

from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy
from tui_gold.student.choice_test import among_others, is_epsilon_greedy
from tui_gold.student.probes import EPSILONS, PROBE_ARGUMENTS, Choices

# Shares are measured from thousands of samples. This is only for naming a mistake, once found.
NEAR = 0.04


class ChoiceVerdict(NamedTuple):
    prefers_the_best: bool
    explores_rightly: bool
    # Whether its exploring leaves out the greedy action, as some courses define it.
    explores_only_others: bool
    findings: list[str]
    remarks: list[str]


def judge_choices(seen: list[Choices]) -> ChoiceVerdict:
    if len(seen) < len(EPSILONS):
        return ChoiceVerdict(False, False, False, [], [])
    trials = list(zip(seen, EPSILONS, strict=True))
    is_usual = all(is_epsilon_greedy(choices, epsilon) for choices, epsilon in trials)
    only_others = all(is_epsilon_greedy(choices, among_others(e)) for choices, e in trials)
    values, counts = np.nan_to_num(np.array(seen[0].values)), np.array(seen[0].counts)
    if greedy(values).all():
        finding = "Its choices cannot be judged until learn gives the actions different values."
        return ChoiceVerdict(False, False, False, [finding], [])
    prefers_the_best = bool(greedy(values)[np.arange(len(values)), counts.argmax(axis=1)].all())
    if not (is_usual or only_others):
        return ChoiceVerdict(prefers_the_best, False, False, _mistakes(seen, prefers_the_best), [])

    remarks = []
    if not is_usual:
        remarks.append("It explores among the other actions only. The book's ε includes the best.")
    if greedy(values)[-1].all() and counts[-1].max() > 0.8 * counts[-1].sum():
        remarks.append(
            f"Ties are always broken one way, for action {counts[-1].argmax()}. That is allowed, "
            "but breaking them at random explores a new table better."
        )
    return ChoiceVerdict(True, True, not is_usual, [], remarks)


def _greedy_share(choices: Choices, flip: int = 1) -> float:
    """Of its choices in states with one best action; or with `flip` -1, with one worst."""
    best, counts = greedy(flip * np.nan_to_num(choices.values)), np.array(choices.counts)
    is_clear = best.sum(axis=1) == 1
    return float(counts[is_clear][best[is_clear]].sum() / max(counts[is_clear].sum(), 1))


def _mistakes(seen: list[Choices], prefers_the_best: bool) -> list[str]:
    shares = np.array([_greedy_share(choices) for choices in seen])
    epsilons = np.array(EPSILONS)
    right = _share_at(epsilons)
    numbers = "; ".join(
        f"at epsilon {epsilon}, {share:.1%} of the time, where {wanted:.1%} is right"
        for epsilon, share, wanted in zip(EPSILONS, shares, right, strict=True)
    )
    # An action that is not the best is only ever taken by exploring.
    explored = sum(~greedy(np.nan_to_num(each.values)) * np.array(each.counts) for each in seen)
    never = np.flatnonzero(np.sum(explored, axis=0) == 0).tolist()
    found = []
    if np.allclose(shares, _share_at(1 - epsilons), atol=NEAR):
        found.append("Epsilon is inverted: it should explore with chance epsilon, not 1 − epsilon.")
    elif np.allclose([_greedy_share(choices, -1) for choices in seen], right, atol=NEAR):
        found.append("It takes the action with the lowest value, and not the highest.")
    elif len(never) == PROBE_ARGUMENTS.n_actions:
        found.append("Epsilon is ignored: it never explores.")
    elif abs(shares[0] - shares[1]) < NEAR:
        found.append("Epsilon is ignored: it explores just as much whatever epsilon it is given.")
    elif not prefers_the_best:
        found.append(_wrong_favourite(seen[0]))
    if 0 < len(never) < PROBE_ARGUMENTS.n_actions:
        found.append(
            f"Its exploring never picks action {' or '.join(map(str, never))}. It must draw from "
            "all of the actions, 0 to n_actions − 1."
        )
    if not found and np.allclose(shares, right, atol=NEAR):
        counts = ", ".join(map(str, seen[-1].counts[0]))
        return [f"Its exploring does not pick the actions equally often. In one state: {counts}."]
    return [*found, f"It took the best action: {numbers}."]


def _share_at(epsilons: Array) -> Array:
    return 1 - epsilons + epsilons / PROBE_ARGUMENTS.n_actions


def _wrong_favourite(choices: Choices) -> str:
    rows = zip(
        np.nan_to_num(choices.values).tolist(), np.argmax(choices.counts, axis=1), strict=True
    )
    row, action = next((row, action) for row, action in rows if row[action] < max(row))
    values = ", ".join(f"{value:z.4g}" for value in row)
    return (
        f"Its greedy choice is wrong: given the values [{values}], it mostly takes action {action}."
    )
