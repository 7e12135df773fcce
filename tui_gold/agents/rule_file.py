"""A student's own rule: one function, `target(t)`, in a file or given from Python.

Only a flag or a Python call leads here. A map header or a saved run cannot name code.
"""

import ast
import marshal
import math
import numbers
import pickle
import re
from functools import cache
from hashlib import sha256
from inspect import isfunction
from itertools import product
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar

import numpy as np
lazy from numba.extending import register_jitable

from tui_gold.agents.agent import Method
from tui_gold.agents.one_step import Transition
from tui_gold.agents.unloaded import UnloadedRule
from tui_gold.episodes.log import Log
from tui_gold.episodes.stop_rules import EpisodeCheck, Stop
from tui_gold.jit import OWN_PREFIX, inline
from tui_gold.messages import printable
from tui_gold.student.arguments import signature
from tui_gold.student.blame import StudentError, blame, error_at
from tui_gold.student.functions import helpers_of, limited_copy, names_in, names_known_to
from tui_gold.student.loop_limits import MOST_TURNS, EndlessLoop, run_with_limits
from tui_gold.student.source import importing_from

EXAMPLE = "def target(t): return t.reward + t.gamma * max(t.next_q)"


class LoadedRule(UnloadedRule):
    """Any failure is reported as a message about the student's file."""

    is_loaded = True
    file: ClassVar[str]

    def advance(
        self, log: Log, stop: Stop, check: EpisodeCheck, *, watched: bool, may_compile: bool
    ) -> int:
        try:
            return super().advance(log, stop, check, watched=watched, may_compile=may_compile)
        except Exception as error:
            raise _blame(self.settings.algo, error, self.file) from error

    def compile(self) -> None:
        try:
            super().compile()
        except Exception as error:
            raise _blame(self.settings.algo, error, self.file) from error


def _blame(name: str, error: BaseException, file: str) -> StudentError:
    """As `blame`, with what only a rule can get wrong. Compiled code has no line to show."""
    if type(error).__module__.startswith("numba"):
        lines = re.findall(rf'{re.escape(Path(file).name)}(?:", line | \()(\d+)', str(error))
        text = (
            "this cannot be compiled. Use numbers, lists, for loops, math and NumPy, but no "
            "generator expression, file or changing global; and return a number on every path"
        )
        return error_at(name, (file, int(lines[0])) if lines else None, text)
    if isinstance(error, EndlessLoop):
        text = f"stuck in this loop, which went round {MOST_TURNS:,} times"
        return error_at(name, (file, error.args[0]), text)
    if isinstance(error, IndexError):
        error.add_note("(next_q has an entry for each action: with four moves, 0 to 3)")
    elif isinstance(error, AttributeError) and "Transition" in str(error):
        error.add_note(f"(A transition has {', '.join(Transition._fields)})")
    return blame(name, error)


@cache
def rule_from_file(name: str, source: str) -> Method:
    namespace: dict[str, Any] = {"__name__": Path(name).stem, "__file__": name}
    try:
        with importing_from(Path(name).resolve().parent, namespace):
            run_with_limits(ast.parse(source, name), name, namespace)
    except (Exception, SystemExit) as error:
        raise _blame(name, error, name) from error
    return _compiled(name, target_in(name, namespace))


def rule_from_function(name: str, rule: FunctionType) -> Method:
    return _compiled(name, target_in(name, {"target": rule}))


def target_in(name: str, namespace: dict[str, Any]) -> FunctionType:
    rule = namespace.get("target")
    if not isfunction(rule) or len(signature(rule).parameters) != 1:
        raise StudentError(
            f"{name} must define a class, as `tui-gold starter` prints one, or `target` with one "
            f"argument, such as: {EXAMPLE}"
        )
    return rule


def _compiled(name: str, rule: FunctionType) -> Method:
    rule = limited_copy(rule, {})
    uses_next_action, counts_other_actions = _try_out(name, rule)

    own = [rule]
    for function in own:
        own += set(helpers_of(function).values()).difference(own)
    names = {word for function in own for word in names_in(function.__code__)}
    modules = {getattr(rule.__globals__.get(word), "__module__", "") for word in names}
    if "random" in names | modules:
        raise StudentError(
            f"{name}: `random` would not repeat with the seed. Use t.luck, from 0 to 1."
        )
    jitable = register_jitable(boundscheck=True, forceinline=True, _nrt=True, error_model="python")
    for function in own:
        jitable(function)

    @inline
    def checked(t: Transition) -> float:
        value = float(rule(t))
        if not math.isfinite(value):
            raise ValueError("target returned infinity or NaN")
        return value

    # Numba's cache knows a function again only if it can be imported by its name.
    if kept_as := _cache_name(own):
        checked.__qualname__ = kept_as
        checked = globals().setdefault(kept_as, checked)

    class Rule(LoadedRule):
        title = printable(Path(name).stem)
        file = rule.__code__.co_filename
        cache_name = kept_as
        summary = printable((rule.__doc__ or "Your own rule").strip().partition("\n")[0])
        target = staticmethod(checked)
        chooses_next_action = uses_next_action or "next_action" in names
        on_policy = chooses_next_action or counts_other_actions

    return Rule


def _cache_name(functions: list[FunctionType]) -> str:
    """It changes with their code and with each value they use. Empty if that cannot be told."""
    parts = []
    for function in functions:
        known, code = names_known_to(function), function.__code__
        parts.append(marshal.dumps(code, 2) + repr(function.__defaults__).encode())
        for name in {*names_in(code), *code.co_freevars} & known.keys():
            value = known[name]
            if isinstance(value, numbers.Number | np.ndarray | tuple):
                parts.append(pickle.dumps((name, value)))
            elif callable(value) or value in (math, np):
                parts.append(f"{name} {getattr(value, '__name__', value)}".encode())
            else:  # Such as a module of the student's, whose values may be other ones next time.
                return ""
    return OWN_PREFIX + sha256(b"".join(sorted(parts))).hexdigest()[:20]


def _try_out(name: str, rule: FunctionType) -> tuple[bool, bool]:
    """Most mistakes show on a few made-up moves, where Python can name the line.

    Returns whether the target depends on the next action, as SARSA's does, and whether it depends
    on the values of actions other than the best, as Expected SARSA's does.
    """

    def target(action: int, reward: float, row: tuple[float, ...], next_action: int) -> float:
        next_q, done = np.array(row), not any(row)
        next_q.flags.writeable = False
        t = Transition(0, action, reward, 1, next_action, next_q, done, 0.9, 0.1, 0.0, 0.5)
        try:
            with np.errstate(all="ignore"):
                value = rule(t)
        except (Exception, SystemExit) as error:
            raise _blame(name, error, rule.__code__.co_filename) from error
        if not isinstance(value, numbers.Real):
            raise StudentError(
                f"{name}: target must return one number, not {type(value).__name__}."
            )
        return float(value)

    zeros, row, worse = (0.0, 0.0, 0.0, 0.0), (-1.5, 2.0, -0.5, 1.0), (-3.5, 2.0, -2.5, 0.5)
    for action, reward, values in product(range(4), (-2.0, 10.0), (zeros, row)):
        target(action, reward, values, 3 - action)
    usual = target(0, -2.0, row, 1)
    return target(0, -2.0, row, 0) != usual, target(0, -2.0, worse, 1) != usual
