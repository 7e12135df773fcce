"""A student's file: reading it, telling a rule from a class, and finding the class."""

import ast
import json
import linecache
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from inspect import isabstract, isclass
from pathlib import Path
from types import LazyImportType, ModuleType
from typing import Any

from tui_gold.messages import trying_to
from tui_gold.student.blame import Misfit, StudentError, blame

METHODS = ("sample", "learn")
LARGEST_FILE = 2**22


def read_source(name: str) -> str:
    """The file's text, which is then known to be Python. It is not run."""
    with trying_to(f"read {name}"), open(name, "rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise StudentError(f"{name} is over 4 MB, which is too large to be an agent.")
    try:
        # Python itself reads no UTF-16, but that is what `>` writes in Windows PowerShell.
        text = data.decode(json.detect_encoding(data), "replace")
        linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
        ast.parse(text, name)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise blame(name, error.with_traceback(None)) from error
    return text


def holds_a_rule(source: str) -> bool:
    """Whether it is meant to give a function `target`, and not a class."""
    tree = ast.parse(source)
    classes = {node.name for node in ast.walk(tree) if isinstance(node, ast.ClassDef)}
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    names |= {node.asname or node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    if "Agent" in classes | names:
        return False
    return not classes or any(
        isinstance(node, ast.FunctionDef) and node.name == "target" and len(node.args.args) == 1
        for node in tree.body
    )


def new_module(name: str) -> ModuleType:
    # It is not `__main__`, so a guarded script does not run. Dataclasses look it up by its name.
    module = ModuleType(f"student_{Path(name).stem}")
    module.__file__, sys.modules[module.__name__] = name, module
    return module


def run_source(module: ModuleType, source: str, folder: Path) -> ModuleType:
    with importing_from(folder, vars(module)):
        exec(compile(source, str(module.__file__), "exec"), vars(module))
    return module


@contextmanager
def importing_from(folder: Path, namespace: dict[str, Any]) -> Iterator[None]:
    """Helper files there can be imported, though none can take the place of a library.

    The lazy imports of `namespace` are carried out at the end, while the folder can be searched.
    """
    known = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
        for name, value in namespace.copy().items():
            if isinstance(value, LazyImportType):
                with suppress(ImportError):  # It may never be used.
                    namespace[name] = value.resolve()
    finally:
        sys.path.remove(str(folder))
        # Another student's helper may have the same name.
        for name in sys.modules.keys() - known:
            own = folder / name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or own)
            if (own.is_dir() and file.is_relative_to(own)) or file == own.with_suffix(".py"):
                del sys.modules[name]


def find_class(module: ModuleType) -> type:
    """`Agent`, or else the only class with an agent's methods, leaving aside its base classes."""
    named = vars(module).get("Agent")
    if isclass(named) and not isabstract(named):
        return named
    classes = {each for each in vars(module).values() if isclass(each)}
    agents = {each for each in classes if all(hasattr(each, method) for method in METHODS)}
    agents = {each for each in agents if each.__module__ == module.__name__} or agents
    agents -= {base for each in agents for base in each.__mro__[1:]}
    if not agents:
        raise Misfit(
            "it has no class with the methods sample and learn. `tui-gold starter` prints one"
        )
    if len(agents) > 1:
        names = sorted(each.__name__ for each in agents)
        raise Misfit(f"it has several agents: {', '.join(names)}. Add a line `Agent = {names[0]}`")
    return agents.pop()
