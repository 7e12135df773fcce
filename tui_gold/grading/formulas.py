"""The usual mistakes in an update's formula, and finding those that explain what an agent did.

A formula has parts, and each part a right form and some wrong ones. All combinations are tried,
those with the fewest mistakes first.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from tui_gold.agents.references import REFERENCES, Reference, update_by
from tui_gold.episodes.table import towards
from tui_gold.student.instance import Arguments
from tui_gold.student.probes import Probe, Rows

MOST_MISTAKES = 3


class Part(NamedTuple):
    form: Any
    # What is wrong with it, if anything.
    mistake: str = ""


class Formula(NamedTuple):
    # The rates that it really uses, given those that it was told.
    rates: Part
    # The value of the next state, given the table, the step and the rates.
    future: Part
    # Whether that value is counted, given `done`.
    bootstraps: Part
    # The new value, given the old one, alpha, the reward, gamma, the future and `done`.
    step: Part
    stored: Part

    @property
    def mistakes(self) -> list[str]:
        return [part.mistake for part in self if part.mistake]

    def new_value(self, q: Rows, probe: Probe, told: Arguments) -> float:
        rates = self.rates.form(told)
        future = self.future.form(q, probe, rates) if self.bootstraps.form(probe.done) else 0.0
        old = q[probe.obs][probe.action]
        new = self.step.form(old, rates.alpha, probe.reward, rates.gamma, future, probe.done)
        return self.stored.form(new) if math.isfinite(new) else new


def _fixed(rate: str, value: float, mistake: str = "") -> Part:
    mistake = mistake or f"It ignores the {rate} that it is given, and uses {value:g}."
    return Part(lambda told: told._replace(**{rate: value}), mistake)


_RATES = (
    Part(lambda told: told),
    _fixed("gamma", 1, "No discount: the next state's value must be multiplied by gamma."),
    _fixed("gamma", 0, "It never looks ahead: the target must add gamma × the next state's value."),
    _fixed("alpha", 1, "Alpha is left out: Q must move only that share of the way to the target."),
    Part(
        lambda told: told._replace(alpha=1 - told.alpha),
        "Alpha is misplaced: it weighs the old value, where it should weigh the target.",
    ),
    Part(
        lambda told: told._replace(alpha=told.gamma, gamma=told.alpha),
        "Alpha and gamma are swapped.",
    ),
    *(_fixed("gamma", value) for value in (0.9, 0.95, 0.99)),
    *(_fixed("alpha", value) for value in (0.01, 0.1, 0.5)),
)
_BOOTSTRAPS = (
    Part(lambda done: not done),
    Part(
        lambda done: True,
        "It bootstraps past the end of the episode: when done is true, the next state is "
        "terminal, and the target is the reward alone. While the terminal state's values are all "
        "0 this changes nothing, so the game may not show it.",
    ),
    Part(lambda done: done, "Its test of `done` is inverted: bootstrap only when that is false."),
)


def _misplaced(form: Callable[[float, float, float, float], float], written: str) -> Part:
    """`form` takes Q, alpha, the reward and the discounted future."""
    return Part(
        lambda q, alpha, reward, gamma, future, done: form(q, alpha, reward, gamma * future),
        f"Alpha is misplaced: it works out {written}, and not Q + alpha × (target − Q).",
    )


_STEPS = (
    Part(lambda q, a, r, g, future, done: towards(q, r + g * future, a)),
    _misplaced(lambda q, a, r, f: q + a * (r + f), "Q + alpha × target"),
    _misplaced(lambda q, a, r, f: a * (r + f), "Q + alpha × target − Q"),
    _misplaced(lambda q, a, r, f: a * (r + f - q), "alpha × (target − Q)"),
    _misplaced(lambda q, a, r, f: q - a * (r + f - q), "Q − alpha × (target − Q)"),
    _misplaced(lambda q, a, r, f: r + f + q - a * q, "Q + target − alpha × Q"),
    _misplaced(lambda q, a, r, f: a * r + f, "Q + alpha × reward + gamma × future − Q"),
    _misplaced(lambda q, a, r, f: q + r + a * (f - q), "Q + reward + alpha × (gamma × future − Q)"),
    _misplaced(
        lambda q, a, r, f: (1 - a) * q + a * r + f,
        "(1 − alpha) × Q + alpha × reward + gamma × future",
    ),
    _misplaced(
        lambda q, a, r, f: (1 - a) * q + a * (r + f - q), "(1 − alpha) × Q + alpha × (target − Q)"
    ),
    Part(
        lambda q, a, r, g, future, done: q + a * (r + g * (future - q)),
        "A bracket is misplaced: gamma multiplies the old value too, and not just the next one.",
    ),
    Part(
        lambda q, a, r, g, future, done: towards(q, g * (r + future), a),
        "A bracket is misplaced: gamma discounts the reward too, and not just the next value.",
    ),
    Part(
        lambda q, a, r, g, future, done: r if done else towards(q, r + g * future, a),
        "Alpha is left out when done is true: Q must still move only that share of the way.",
    ),
    Part(
        lambda q, a, r, g, future, done: q if done else towards(q, r + g * future, a),
        "It makes no update when done is true, so it never learns an episode's last reward.",
    ),
)
_STORED = (
    Part(float),
    Part(math.trunc, "Its table holds integers, so every value is cut short. Fill it with 0.0."),
)
_FUTURE_NAMES = {
    "q-learning": "the max over the next state's actions",
    "sarsa": "the value of the next action that is taken",
    "expected-sarsa": "the mean of the next state's values under its policy",
}


def _futures(reference: Reference) -> Iterator[Part]:
    def future_by(method: Reference, place: Callable[[Probe], Probe] = lambda probe: probe) -> Any:
        def future(q: Rows, probe: Probe, rates: Arguments) -> float:
            bare = place(probe)._replace(reward=0.0, done=False)
            return update_by(method, q, bare, rates._replace(gamma=1.0)).target

        return future

    names = {REFERENCES[name]: text for name, text in _FUTURE_NAMES.items()}
    wanted = f"{reference.title} uses {names[reference]}"
    yield Part(future_by(reference))
    for other, text in names.items():
        if other is not reference:
            yield Part(future_by(other), f"It uses {text}, as {other.title} does. {wanted}.")
    yield Part(
        future_by(reference, lambda probe: probe._replace(next_obs=probe.obs)),
        "It bootstraps from the wrong state: from obs, and not from next_obs.",
    )
    others: dict[str, Callable[[list[float], int], float]] = {
        "the next state's value for the wrong action, the one just taken": lambda row, a: row[a],
        "argmax, the best action's number, in place of a value": lambda row, a: row.index(max(row)),
        "the lowest of the next state's values": lambda row, a: min(row),
        "the plain mean of the next state's values": lambda row, a: sum(row) / len(row),
        "a max that starts at 0, and so is never below it": lambda row, a: max(0, *row),
    }
    for text, of_row in others.items():
        yield Part(
            lambda q, probe, rates, of_row=of_row: of_row(q[probe.next_obs], probe.action),
            f"It uses {text}. {wanted}.",
        )


@cache
def formulas(reference: Reference) -> list[Formula]:
    """The right one comes first."""
    every = map(Formula._make, product(_RATES, _futures(reference), _BOOTSTRAPS, _STEPS, _STORED))
    likely = [each for each in every if len(each.mistakes) <= MOST_MISTAKES]
    return sorted(likely, key=lambda formula: len(formula.mistakes))
