"""Value iteration (Sutton and Barto, section 4.4). It is given the map; no robot walks."""

from typing import Any, NamedTuple

import numpy as np

from tui_gold.agents.agent import Algorithm, Swept
from tui_gold.agents.memory import Slot
from tui_gold.jit import Array
from tui_gold.mdp.policy import row_max


class Values(NamedTuple):
    values: Any


def start_from(memory: Values, q: Array) -> None:
    memory.values[:-1] = row_max(q)


def sweep(memory: Values, q: Array, finite: Array) -> Swept:
    """`q` looks one move ahead of the values so far."""
    change = replace_values(memory.values, row_max(q), finite)
    return Swept(change, round_over=True, converged=is_rounding(change, memory.values))


def replace_values(values: Array, new: Array, finite: Array) -> float:
    """Returns the largest change among `finite` states. With gamma 1, others never settle."""
    change = float(np.abs(new - values[:-2]).max(where=finite, initial=0.0))
    values[:-2] = new
    return change


def is_rounding(change: float, values: Array) -> bool:
    return bool(change <= 1e-14 * np.abs(values).max())


ALGORITHM = Algorithm(
    name="value-iteration",
    title="Value iteration",
    formula="max over a of E[r + γ V(s′)]",
    summary="Knows the map, and backs up every cell in each sweep",
    sweep=sweep,
    memory=lambda cells, settings: Values(Slot(cells + 2)),
    prepare=start_from,
)
