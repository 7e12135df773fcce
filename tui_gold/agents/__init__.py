"""One file for each algorithm, named after it. Each defines `ALGORITHM`."""

from importlib import import_module

from tui_gold.agents.agent import Algorithm
from tui_gold.settings import ALGORITHMS
from tui_gold.words import printable


def built_in(name: str) -> Algorithm:
    family = "planners" if name.endswith("iteration") else "control"
    return import_module(f"{__name__}.{family}.{name.replace('-', '_')}").ALGORITHM


def title_of(name: str) -> str:
    return built_in(name).title if name in ALGORITHMS else printable(name)


def is_planner(name: str) -> bool:
    return name in ALGORITHMS and built_in(name).sweep is not None
