"""The three methods that a student's agent is compared with, and what each would do."""

import math
import re
from collections.abc import Iterator

import numpy as np

from tui_gold.agents.agent import Update
from tui_gold.agents.control.expected_sarsa import ExpectedSarsa
from tui_gold.agents.control.q_learning import QLearning
from tui_gold.agents.control.sarsa import Sarsa
from tui_gold.agents.one_step import OneStep, Transition
from tui_gold.episodes.table import towards
from tui_gold.jit import Array
from tui_gold.messages import InputError, did_you_mean, quoted
from tui_gold.student.instance import Arguments
from tui_gold.student.probes import BLANK, PROBES, Probe, Rows, Updates

Reference = type[OneStep]
REFERENCES: dict[str, Reference] = {
    "q-learning": QLearning,
    "sarsa": Sarsa,
    "expected-sarsa": ExpectedSarsa,
}


def reference_named(name: str) -> Reference:
    if (word := name.strip().lower().replace("_", "-")) not in REFERENCES:
        known = ", ".join(REFERENCES)
        hint = did_you_mean(word, REFERENCES)
        raise InputError(f"The method must be one of {known}, not {quoted(name)}.{hint}")
    return REFERENCES[word]


def stated_in(source: str) -> Reference | None:
    """The method that a file says it is to be checked as. The starter says so."""
    stated = re.search(r"--as ([a-z-]+)", source)
    return REFERENCES.get(stated[1]) if stated else None


def name_of(reference: Reference) -> str:
    return next(name for name, each in REFERENCES.items() if each is reference)


def update_by(reference: Reference, q: Array | Rows, step: Probe, rates: Arguments) -> Update:
    """What the reference would do with this step, given the student's own table."""
    obs, action, next_obs, next_action, reward, done = step
    next_q = np.zeros(rates.n_actions) if done else np.array(q[next_obs])
    transition = Transition(
        obs, action, reward, next_obs, next_action, next_q, done, rates.gamma, rates.epsilon,
        temperature=0.0, luck=0.0,
    )  # fmt: skip
    target = float(reference.target(transition))
    old = float(q[obs][action])
    new = towards(old, target, rates.alpha)
    return Update(obs, action, old, target, rates.alpha, new, (reward, rates.gamma))


def agrees(value: float, expected: float) -> bool:
    """Allows for single precision, and for rounding to three decimals."""
    return math.isclose(value, expected, rel_tol=1e-5, abs_tol=1e-3)


def known_updates(seen: Updates) -> Iterator[tuple[int, Probe, Rows, Rows]]:
    """Each update's number, its step, and the table before and after.

    An entry that a dict lacks may stand for any first value, so an update that adds it is left out.
    """
    observed = zip(PROBES, seen.next_actions, seen.before, seen.after, strict=False)
    for number, (probe, next_action, before, after) in enumerate(observed, 1):
        was, now = (table[probe.obs][probe.action] for table in (before, after))
        if not (probe.next_obs == BLANK and math.isnan(was) and not math.isnan(now)):
            step = probe._replace(next_action=next_action)
            yield number, step, _filled(before, after, step), _filled(after, before, step)


def _filled(table: Rows, other: Rows, step: Probe) -> Rows:
    """A missing entry counts as 0, or as unchanged if it has only just been added."""
    filled = np.where(np.isnan(table), other, table)
    filled[step.obs, step.action] = table[step.obs][step.action]
    return np.where(np.isnan(filled), 0.0, filled).tolist()
