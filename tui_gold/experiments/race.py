"""The learners of a race."""

import math
from itertools import product

from tui_gold.agents import title_of
from tui_gold.errors import InputError
from tui_gold.experiments.plan import parse_varied
from tui_gold.grid.grid import Grid
from tui_gold.runs.run import Run
from tui_gold.runs.start import begin, make_problem
from tui_gold.settings import STOP_GROUP, Choices, as_text, public_name
from tui_gold.training.trainer import Trainer


def line_up(
    grid: Grid, vary: dict[str, str], choices: Choices, run: Run | None = None
) -> dict[str, Trainer]:
    """A trainer for each combination, under a name that tells it apart. They share a seed."""
    varied = parse_varied(vary, choices)
    if not 2 <= (size := math.prod(map(len, varied.values()))) <= 4:
        raise InputError(
            f"A race takes two to four learners, not {size:,}. Try --vary algo=sarsa,q-learning."
        )
    shared = {"seed": make_problem(grid, choices, run).settings.seed} | choices
    if not set(STOP_GROUP) & {*choices, *varied}:
        shared["until"] = "never"
    racers = {}
    for values in product(*varied.values()):
        own = dict(zip(varied, values, strict=True))
        name = ", ".join(
            title_of(value) if field == "algo" else f"{public_name(field)} {as_text(value)}"
            for field, value in own.items()
        )
        racers[name] = begin(grid, shared | own, run)
    return racers
