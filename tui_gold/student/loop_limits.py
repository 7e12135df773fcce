"""Limits on the loops of a rule, which is compiled, and so cannot be stopped from outside."""

import ast
import inspect
import textwrap
from contextlib import suppress
from types import CellType, CodeType, FunctionType
from typing import Any

from tui_gold.student.blame import is_students

# In one call of a function. A rule that needed more would take hours to learn the smallest map.
MOST_TURNS = 1_000_000
_COUNTER = "_loop_turns"


def run_with_limits(tree: ast.Module, file: str, namespace: dict[str, Any]) -> None:
    namespace[EndlessLoop.__name__] = EndlessLoop
    exec(compile(with_loop_limits(tree), file, "exec"), namespace)


def limited_copy(function: FunctionType, copies: dict[FunctionType, FunctionType]) -> FunctionType:
    """A new function, with limits if its source can be had, that calls such copies of its helpers.

    It has the globals as they are now. A compiler would remember their values for the original.
    """
    if function not in copies:
        code, namespace = function.__code__, names_known_to(function)
        # Numba's cache imports the module that a function names, which must not run a file again.
        namespace["__name__"] = __name__
        cells = {name: CellType(namespace[name]) for name in code.co_freevars}
        closure = tuple(cells.values())
        copies[function] = FunctionType(code, namespace, None, function.__defaults__, closure)
        with suppress(OSError, SyntaxError, NameError):
            lines, first = inspect.getsourcelines(function)
            tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1)
            if isinstance(tree.body[0], ast.FunctionDef) and _loops_of(tree.body[0]):
                run_with_limits(tree, code.co_filename, namespace)
                copies[function] = namespace[tree.body[0].name]
        for name, helper in helpers_of(function).items():
            namespace[name] = limited_copy(helper, copies)
            if name in cells:
                cells[name].cell_contents = namespace[name]
    return copies[function]


def names_known_to(function: FunctionType) -> dict[str, Any]:
    return {**function.__globals__, **inspect.getclosurevars(function).nonlocals}


def helpers_of(function: FunctionType) -> dict[str, FunctionType]:
    """The student's own functions that it names."""
    known, code = names_known_to(function), function.__code__
    named = {name: known.get(name) for name in (*names_in(code), *code.co_freevars)}
    return {n: f for n, f in named.items() if inspect.isfunction(f) and is_students(f.__code__)}


def names_in(code: CodeType) -> set[str]:
    """Comprehensions, lambdas and inner functions have code of their own."""
    inner = (names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)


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
