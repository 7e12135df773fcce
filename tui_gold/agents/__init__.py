"""The methods. Each is the one `Agent` class in a file that is named after it."""

from functools import cache
from importlib import import_module
from inspect import getmembers, isclass

from tui_gold.agents.agent import Agent, Method
from tui_gold.agents.rule_file import UnloadedRule, load_rule
from tui_gold.messages import printable
from tui_gold.settings import METHOD_MODULES


@cache
def method_named(name: str) -> Method:
    """A built-in method, or a stand-in for a student's rule file. This runs no file."""
    if name not in METHOD_MODULES:
        return UnloadedRule
    module = import_module(METHOD_MODULES[name])
    classes = (c for _, c in getmembers(module, isclass) if c.__module__ == module.__name__)
    return next(c for c in classes if issubclass(c, Agent))


def load_method(name: str) -> Method:
    """This runs the file, if `name` is one. Pass it only names that a user gave directly."""
    return method_named(name) if name in METHOD_MODULES else load_rule(name)


def title_of(name: str) -> str:
    return method_named(name).title if name in METHOD_MODULES else printable(name)
