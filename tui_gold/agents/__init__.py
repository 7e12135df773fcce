"""The methods. Each is the one `Agent` class in a file that is named after it."""

from functools import cache
from importlib import import_module
from inspect import getmembers, isclass

from tui_gold.accepts import OwnCode
from tui_gold.agents.agent import Agent, Method
from tui_gold.agents.unloaded import UnloadedRule
from tui_gold.messages import printable
from tui_gold.settings import METHOD_MODULES
lazy from tui_gold.agents.own_code import load_own_code


def method_named(name: str) -> Method:
    """A built-in method, or a student's, or a stand-in for that. This runs no code of theirs."""
    if isinstance(name, OwnCode) and name.method:
        return name.method
    return _built_in(name) if name in METHOD_MODULES else UnloadedRule


def loaded(name: str) -> str:
    """The name, with a student's method attached. Pass it only names that a user gave directly."""
    if name in METHOD_MODULES or method_named(name).is_loaded:
        return name
    return load_own_code(name)


def title_of(name: str) -> str:
    return method_named(name).title if name in METHOD_MODULES else printable(name)


@cache
def _built_in(name: str) -> Method:
    module = import_module(METHOD_MODULES[name])
    classes = (c for _, c in getmembers(module, isclass) if c.__module__ == module.__name__)
    return next(c for c in classes if issubclass(c, Agent))
