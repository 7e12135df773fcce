"""The methods. Each is one file in a folder here, is named after it, and defines `AGENT`."""

from importlib import import_module

from tui_gold.agents.agent import Method
from tui_gold.agents.rule_file import UnloadedRule, load_rule
from tui_gold.settings import METHOD_MODULES
from tui_gold.words import printable


def method_named(name: str) -> Method:
    """A built-in method, or a stand-in for a student's rule file. This runs no file."""
    return import_module(METHOD_MODULES[name]).AGENT if name in METHOD_MODULES else UnloadedRule


def load_method(name: str) -> Method:
    """This runs the file, if `name` is one. Pass it only names that a user gave directly."""
    return method_named(name) if name in METHOD_MODULES else load_rule(name)


def title_of(name: str) -> str:
    return method_named(name).title if name in METHOD_MODULES else printable(name)
