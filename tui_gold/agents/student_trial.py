"""Loading a student's class, and trying it out: which method is it, and does it repeat?"""

import copy
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TextIO

from tui_gold.agents.references import (
    REFERENCES,
    Reference,
    agrees,
    known_updates,
    name_of,
    stated_in,
    update_by,
)
from tui_gold.plain_text import command_line
from tui_gold.student.choice_test import among_others, is_epsilon_greedy
from tui_gold.student.guard import guarded
from tui_gold.student.instance import RATES, Instance
from tui_gold.student.probes import (
    PROBE_ARGUMENTS,
    Updates,
    observe_choices,
    observe_play,
    observe_updates,
)
from tui_gold.student.source import find_class, new_module, run_source


@dataclass(frozen=True, eq=False)
class Tried:
    name: str
    # Gives the class, for a new run.
    get_class: Callable[[], type]
    has_table: bool
    reference: Reference
    # Whether a copy of it goes on just as it does itself.
    can_be_copied: bool
    # The attributes that hold alpha, and those that hold epsilon.
    rate_names: dict[str, list[str]]
    notes: tuple[str, ...]

    @property
    def echo(self) -> TextIO:
        """Where its prints go. A command's standard output is for its results."""
        return sys.stderr if self.name.endswith(".py") else sys.stdout


@cache
def try_file(name: str, source: str) -> Tried:
    def run_file() -> type:
        return find_class(run_source(new_module(name), source, Path(name).resolve().parent))

    agent_class = guarded(name, run_file, sys.stderr)

    def try_it() -> Tried:
        # What it keeps in a global or in its class would pass from one run to the next. Then each
        # run must run the file afresh.
        is_clean = _repeats(lambda: agent_class)
        return _try_out(name, (lambda: agent_class) if is_clean else run_file, source)

    return guarded(name, try_it)


def try_class(name: str, agent_class: type) -> Tried:
    return guarded(name, partial(_try_out, name, lambda: agent_class))


def _repeats(get_class: Callable[[], type], seeds: tuple[int, int] = (1, 1)) -> bool:
    first, second = (observe_play(Instance(get_class(), PROBE_ARGUMENTS, seed)) for seed in seeds)
    return first == second


def _try_out(name: str, get_class: Callable[[], type], source: str = "") -> Tried:
    instance, seen, notes = Instance(get_class(), PROBE_ARGUMENTS, 1), Updates(), []
    # A constant of its own may happen to equal one of the rates, but not two.
    other = Instance(get_class(), PROBE_ARGUMENTS._replace(alpha=0.37, epsilon=0.23), 1)
    rate_names = {
        rate: sorted({*instance.names_of_rate(rate)} & {*other.names_of_rate(rate)})
        for rate in RATES
    }
    observe_updates(instance, seen)
    named = stated_in(source) or _named_reference(
        f"{Path(name).name} {type(instance.agent).__name__}"
    )
    # Only SARSA has a use for the next action, so one that takes it and uses the max is at fault.
    likely = ["sarsa"] if instance.takes_next_action else ["q-learning", "sarsa"]
    references = [named] if named else [REFERENCES[each] for each in (*likely, "expected-sarsa")]
    matching = [each for each in references if _makes_updates_of(each, seen)]
    reference, faults = (matching or references)[0], [] if matching else ["updates"]
    choices = observe_choices(Instance(get_class(), PROBE_ARGUMENTS, 1))
    if not any(
        is_epsilon_greedy(choices, e)
        for e in (PROBE_ARGUMENTS.epsilon, among_others(PROBE_ARGUMENTS.epsilon))
    ):
        faults.append("choices")
    if faults and instance.table:
        notes.append(f"Its {' and '.join(faults)} are not {reference.title}'s.")
        if name.endswith(".py"):
            command = command_line(["tui-gold", "check", name, "--as", name_of(reference)])
            notes[0] += f" If they should be, `{command}` says why."
    if not _repeats(get_class):
        notes.append(
            "It does not repeat with the seed. Draw from `random` or `np.random`, or take a `seed` "
            "argument for a generator of your own; and keep what it learns in `self`."
        )
    elif _repeats(get_class, seeds=(1, 3)):
        notes.append(
            "It makes the same choices whatever the seed, so its runs are not independent."
        )
    twin = copy.deepcopy(instance)
    can_be_copied = observe_play(instance) == observe_play(twin)
    has_table = instance.table is not None
    return Tried(name, get_class, has_table, reference, can_be_copied, rate_names, tuple(notes))


def _makes_updates_of(reference: Reference, seen: Updates) -> bool:
    return bool(seen.after) and all(
        agrees(
            after[step.obs][step.action], update_by(reference, before, step, PROBE_ARGUMENTS).new
        )
        for _, step, before, after in known_updates(seen)
    )


def _named_reference(names: str) -> Reference | None:
    """The method in the name of its file or its class."""
    forms = {"expected-sarsa": "expected", "sarsa": "sarsa", "q-learning": "q.?learn"}
    return next((REFERENCES[n] for n, form in forms.items() if re.search(form, names, re.I)), None)
