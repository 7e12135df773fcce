"""Double Q-learning (Sutton and Barto, section 6.7)."""

from typing import Any, NamedTuple

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.exploration import argmax
from tui_gold.agents.memory import Slot
from tui_gold.episodes.table import Table, assign, nudged, step_size
from tui_gold.jit import Array, inline
from tui_gold.mdp.random_bits import random_bits


class TwoTables(NamedTuple):
    q: Any


def start_from(memory: TwoTables, q: Array) -> None:
    memory.q[:] = q


@inline
def learn(table: Table, memory: TwoTables, t: Transition, context: Context) -> None:
    bits = random_bits(context.bits, 2)
    this, other = memory.q[bits & 1], memory.q[1 - (bits & 1)]
    # One table picks the next action and the other values it, so luck is not counted twice.
    picked = argmax(this[t.next_state], bits)
    target = t.reward + t.gamma * other[t.next_state, picked]
    alpha = step_size(table, t.state, t.action, context.alpha)
    this[t.state, t.action] = nudged(this[t.state, t.action], target, alpha)
    # The robot acts on the mean of the two, and that is the table on show.
    mean = (this[t.state, t.action] + other[t.state, t.action]) / 2
    assign(table, t.state, t.action, mean, target, alpha)


ALGORITHM = Algorithm(
    name="double-q",
    title="Double Q",
    formula="r + γ B(s′, argmax A′)",
    summary="Two tables check each other's optimism",
    learn=learn,
    memory=lambda cells, settings: TwoTables(Slot((2, cells + 1, 4))),
    cost=lambda settings: 2,
    prepare=start_from,
)
