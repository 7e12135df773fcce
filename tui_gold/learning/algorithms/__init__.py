"""One file for each algorithm, named after it. Each defines `ALGORITHM`."""

from importlib import import_module

from tui_gold.learning.defaults import learning_defaults
from tui_gold.learning.rule import Algorithm
from tui_gold.settings import ALGORITHMS, Choices
from tui_gold.words import printable
from tui_gold.world.problem import Problem


def built_in(name: str) -> Algorithm:
    return import_module(f"{__name__}.{name.replace('-', '_')}").ALGORITHM


def own_defaults(problem: Problem) -> Choices:
    name = problem.settings.algo
    algorithm = built_in(name) if name in ALGORITHMS else None
    return learning_defaults(problem, algorithm)


def title_of(name: str) -> str:
    return built_in(name).title if name in ALGORITHMS else printable(name)


def is_planner(name: str) -> bool:
    return name in ALGORITHMS and built_in(name).sweep is not None
