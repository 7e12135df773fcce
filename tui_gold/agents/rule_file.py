"""A student's own rule: a Python file with one function, `target(t)`.

Only a flag or a Python call leads here. A map header or a saved run cannot name code.
"""

import ast
import math
import numbers
import re
import traceback
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from itertools import product
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np

from tui_gold.agents.agent import Method
from tui_gold.agents.one_step import OneStep, Transition
from tui_gold.episodes.log import Log
from tui_gold.episodes.stop_rules import EpisodeCheck, Stop
from tui_gold.jit import inline
from tui_gold.messages import InputError, printable, trying_to

EXAMPLE = "def target(t): return t.reward + t.gamma * max(t.next_q)"
# In one call of a function. A rule that needed more would take hours to learn the smallest map.
MOST_TURNS = 1_000_000
_COUNTER = "_loop_turns"


class UnloadedRule(OneStep):
    """Stands in for a rule whose file has not been run. Its table can be read, but not trained."""

    formula = "target"
    is_built_in = False
    has_one_step_target = False
    # The safer guess, since it makes the step size fall.
    on_policy = True


class LoadedRule(UnloadedRule):
    """Any failure is reported as a message about the student's file."""

    def advance(
        self, log: Log, stop: Stop, check: EpisodeCheck, *, watched: bool, may_compile: bool
    ) -> int:
        try:
            return super().advance(log, stop, check, watched=watched, may_compile=may_compile)
        except Exception as error:
            raise _blame(self.settings.algo, error) from error

    def compile(self) -> None:
        try:
            super().compile()
        except Exception as error:
            raise _blame(self.settings.algo, error) from error


def load_rule(name: str) -> Method:
    with trying_to(f"read the rule {name}"):
        return _load(name, Path(name).read_bytes())


def _blame(name: str, error: BaseException) -> InputError:
    """Any failure of the rule, as a short message about the student's file."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == name]
    line, text = frames[-1].lineno if frames else None, f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError):
        line, text = error.lineno, error.msg
    elif type(error).__module__.startswith("numba"):
        places = re.findall(rf'{re.escape(Path(name).name)}(?:", line | \()(\d+)', str(error))
        line = places[0] if places else None
        text = (
            "this cannot be compiled. Use numbers, lists, for loops, math and NumPy, but no "
            "generator expression, file or changing global; and return a number on every path"
        )
    elif isinstance(error, EndlessLoop):
        line, text = error.args[0], f"stuck in this loop, which went round {MOST_TURNS:,} times"
    elif isinstance(error, IndexError):
        text += ". next_q has an entry for each action: with four moves, 0 to 3"
    elif isinstance(error, AttributeError) and "Transition" in text:
        text += f". A transition has {', '.join(Transition._fields)}"
    where = f"{name}, line {line}" if line else name
    return InputError(f"{where}: {printable(text)[:300].rstrip('.')}.")


@cache
def _load(name: str, source: bytes) -> Method:
    namespace: dict[str, Any] = {"__name__": Path(name).stem, "__file__": name}
    namespace[EndlessLoop.__name__] = EndlessLoop
    try:
        exec(compile(with_loop_limits(ast.parse(source, name)), name, "exec"), namespace)
    except (Exception, SystemExit) as error:
        raise _blame(name, error) from error
    rule = namespace.get("target")
    if not isfunction(rule) or rule.__code__.co_argcount != 1:
        raise InputError(f"{name} must define `target` with one argument, such as: {EXAMPLE}")
    uses_next_action, counts_other_actions = _try_out(name, rule)

    from numba.extending import register_jitable

    own = [f for f in namespace.values() if isfunction(f) and f.__code__.co_filename == name]
    names = {word for function in own for word in _names_in(function.__code__)}
    modules = {getattr(namespace.get(word), "__module__", "") for word in names}
    if "random" in names | modules:
        raise InputError(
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

    class Rule(LoadedRule):
        title = printable(Path(name).stem)
        summary = printable((rule.__doc__ or "Your own rule").strip().partition("\n")[0])
        target = staticmethod(checked)
        chooses_next_action = uses_next_action or "next_action" in names
        on_policy = chooses_next_action or counts_other_actions

    return Rule


def _names_in(code: CodeType) -> set[str]:
    """Comprehensions, lambdas and inner functions have code of their own."""
    inner = (_names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


def _try_out(name: str, rule: Callable[[Transition], Any]) -> tuple[bool, bool]:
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
            raise _blame(name, error) from error
        if not isinstance(value, numbers.Real):
            raise InputError(f"{name}: target must return one number, not {type(value).__name__}.")
        return float(value)

    zeros, row, worse = (0.0, 0.0, 0.0, 0.0), (-1.5, 2.0, -0.5, 1.0), (-3.5, 2.0, -2.5, 0.5)
    for action, reward, values in product(range(4), (-2.0, 10.0), (zeros, row)):
        target(action, reward, values, 3 - action)
    usual = target(0, -2.0, row, 1)
    return target(0, -2.0, row, 0) != usual, target(0, -2.0, worse, 1) != usual


class EndlessLoop(Exception):
    """Its argument is the line of the loop. The rule's globals must hold it under this name."""


def with_loop_limits(module: ast.Module) -> ast.Module:
    """Compiled code ignores Ctrl+C, so each loop gets a counter, and raises if that runs out."""
    scopes = [node for node in ast.walk(module) if isinstance(node, ast.Module | ast.FunctionDef)]
    for scope in scopes:
        loops = _loops_of(scope)
        if scope is module:  # There, a long `for` may be filling a table, and Ctrl+C works.
            loops = [loop for loop in loops if isinstance(loop, ast.While)]
        for loop in loops:
            check = f"if {_COUNTER} > {MOST_TURNS}: raise {EndlessLoop.__name__}({loop.lineno})"
            loop.body[:0] = _statements(f"{_COUNTER} += 1\n{check}", loop.lineno)
        if loops:
            first = next(s for s in scope.body if not _must_come_first(s))
            place = scope.body.index(first)
            scope.body[place:place] = _statements(f"{_COUNTER} = 0", first.lineno)
    return module


def _loops_of(scope: ast.AST) -> list[ast.For | ast.While]:
    """Leaves out those of inner functions and classes, which have variables of their own."""
    loops = []
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.For | ast.While):
            loops.append(child)
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            loops += _loops_of(child)
    return loops


def _must_come_first(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or getattr(statement, "module", None) == "__future__"


def _statements(source: str, line: int) -> list[ast.stmt]:
    statements = ast.parse(source).body
    for statement in statements:
        for node in ast.walk(statement):
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    return statements
