"""Limits on the loops of a rule, which is compiled, and so cannot be stopped from outside."""

import ast
from typing import Any

# In one call of a function. A rule that needed more would take hours to learn the smallest map.
MOST_TURNS = 1_000_000
_COUNTER = "_loop_turns"


def run_with_limits(tree: ast.Module, file: str, namespace: dict[str, Any]) -> None:
    namespace[EndlessLoop.__name__] = EndlessLoop
    exec(compile(with_loop_limits(tree), file, "exec"), namespace)


class EndlessLoop(Exception):
    """Its argument is the line of the loop. The rule's globals must hold it under this name."""


def with_loop_limits(module: ast.Module) -> ast.Module:
    """Compiled code ignores Ctrl+C, so each loop gets a counter, and raises if that runs out."""
    scopes = [node for node in ast.walk(module) if isinstance(node, ast.Module | ast.FunctionDef)]
    for scope in scopes:
        loops = loops_of(scope)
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


def loops_of(scope: ast.AST) -> list[ast.For | ast.While]:
    """Leaves out those of inner functions and classes, which have variables of their own."""
    loops = []
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.For | ast.While):
            loops.append(child)
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            loops += loops_of(child)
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
