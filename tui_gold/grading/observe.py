"""Watching one agent. For a file, this is the program that runs in the student's own process.

It only writes down what it saw. The verdict is reached elsewhere.
"""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import partial
from inspect import isclass
from pathlib import Path
from typing import Any

import numpy as np

from tui_gold.messages import InputError
from tui_gold.student.blame import Misfit, StuckError
from tui_gold.student.guard import PATIENCE_SECONDS, PRINTS, guarded
from tui_gold.student.instance import Instance
from tui_gold.student.probes import (
    EPSILONS,
    PROBE_ARGUMENTS,
    Choices,
    Updates,
    observe_choices,
    observe_updates,
)
from tui_gold.student.source import find_class, holds_a_rule, new_module, read_source, run_source
lazy from tui_gold.standalone import SarsaAgent


@dataclass
class Observed:
    updates: Updates = field(default_factory=Updates)
    # One for each of `EPSILONS`, as far as it got.
    choices: list[Choices] = field(default_factory=list)
    # How it failed, by stage: loading, updates or choices.
    errors: dict[str, str] = field(default_factory=dict)
    characters_printed: int = 0
    has_script: bool = False
    is_ours: bool = False
    was_stuck: bool = False

    @classmethod
    def from_json(cls, text: bytes) -> Observed:
        parts = json.loads(text)
        parts["updates"] = Updates(**parts["updates"])
        parts["choices"] = [Choices(**each) for each in parts["choices"]]
        return cls(**parts)


def observe_file(name: str, folder: Path, patience: float) -> Observed:
    """A file whose top level fails may have defined its agent by then, and that is still tried."""
    seen, module = Observed(), new_module(name)
    try:
        source = read_source(name)
    except InputError as error:
        return Observed(errors={"loading": str(error)})

    def find_agent() -> Any:
        if not holds_a_rule(source):
            return find_class(module)
        if not callable(vars(module).get("target")):
            raise Misfit("it has no class Agent. `tui-gold starter` prints one to fill in")
        return module.target

    _attempt(seen, "loading", name, partial(run_source, module, source, folder), patience)
    if agent := _attempt(seen, "loading", name, find_agent, patience):
        seen.has_script = any(type(each) is agent for each in vars(module).values())
        observe(name, agent, seen, patience)
    return seen


def observe(name: str, agent: Any, seen: Observed, patience: float = PATIENCE_SECONDS) -> Observed:
    """`agent` is a class, or a `target` function."""
    printed_before = PRINTS.characters
    seen.is_ours = getattr(getattr(agent, "learn", None), "__module__", "") == "tui_gold.standalone"

    def instance(epsilon: float) -> Instance:
        agent_class = agent if isclass(agent) else _class_with_target(agent)
        return Instance(agent_class, PROBE_ARGUMENTS._replace(epsilon=epsilon), seed=1)

    def watch_updates() -> None:
        observe_updates(instance(PROBE_ARGUMENTS.epsilon), seen.updates)

    def watch_choices() -> None:
        seen.choices.extend(observe_choices(instance(epsilon)) for epsilon in EPSILONS)

    _attempt(seen, "updates", name, watch_updates, patience)
    if not seen.was_stuck:  # It would only be waited for again.
        _attempt(seen, "choices", name, watch_choices, patience)
    seen.characters_printed = PRINTS.characters - printed_before
    return seen


def _attempt(
    seen: Observed, stage: str, name: str, work: Callable[[], Any], patience: float
) -> Any:
    try:
        return guarded(name, work, patience=patience)
    except InputError as error:
        seen.errors.setdefault(stage, str(error))
        seen.was_stuck |= isinstance(error, StuckError)
        return None


def _class_with_target(rule: Any) -> type:
    class Rule(SarsaAgent):
        target = staticmethod(rule)

        def _values_of(self, state: int | None) -> Any:
            return np.array(super()._values_of(state))

    return Rule


if __name__ == "__main__":
    file_name, home, seconds, result = sys.argv[1:]
    del sys.argv[1:]
    Path(result).touch()  # From here on, a failure is the student's.
    sys.path.append(home)  # For an import inside a method.
    observed = observe_file(file_name, Path(home), float(seconds))
    Path(result).write_text(json.dumps(asdict(observed), default=float))
    os._exit(0)  # The student's threads and exit handlers are not waited for.
