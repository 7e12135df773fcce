"""A learnt model for planning: what each tried move did the last time."""

from typing import Any, NamedTuple

from tui_gold.agents.memory import Slot
from tui_gold.episodes.table import Table
from tui_gold.jit import as_int, inline
from tui_gold.mdp.policy import best_value
from tui_gold.mdp.random_bits import random_bits, random_index


class Model(NamedTuple):
    # By pair, which is 4 × state + action.
    is_known: Any
    reward: Any
    next_state: Any
    # The known pairs, for drawing one at random.
    known: Any
    count: Any


def room_for_model(cells: int) -> Model:
    pairs = 4 * cells
    return Model(
        Slot(pairs, below=2),
        Slot(pairs),
        Slot(pairs, below=cells + 1),
        Slot(pairs, below=pairs),
        Slot(1, below=pairs + 1),
    )


@inline
def record(model: Model, pair: int, reward: float, next_state: int) -> None:
    if not model.is_known[pair] and model.count[0] < len(model.known):
        model.is_known[pair], model.known[model.count[0]] = 1, pair
        model.count[0] += 1
    model.reward[pair], model.next_state[pair] = reward, next_state


@inline
def random_pair(model: Model, bits: int, draw: int) -> int:
    return as_int(model.known[random_index(as_int(model.count[0]), random_bits(bits, 2 + draw))])


@inline
def imagined_target(table: Table, model: Model, pair: int, gamma: float) -> float:
    return model.reward[pair] + gamma * best_value(table.q[model.next_state[pair]])
