"""A student's function and its helpers: finding them, and copying them to be compiled."""

import ast
import inspect
import textwrap
from contextlib import suppress
from types import CellType, CodeType, FunctionType
from typing import Any

from tui_gold.student.blame import is_students
from tui_gold.student.loop_limits import loops_of, run_with_limits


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
            if isinstance(tree.body[0], ast.FunctionDef) and loops_of(tree.body[0]):
                run_with_limits(tree, code.co_filename, namespace)
                copies[function] = namespace[tree.body[0].name]
                copies[function].__annotations__ = {}  # Numba would evaluate them.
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
    """Generators, lambdas and inner functions have code of their own."""
    inner = (names_in(part) for part in code.co_consts if isinstance(part, CodeType))
    return set(code.co_names).union(*inner)
