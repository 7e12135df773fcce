"""n-step SARSA (Sutton and Barto, section 7.2)."""

from typing import Any, NamedTuple

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.memory import Slot
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import as_int, inline


class Waiting(NamedTuple):
    """The moves whose update is still to come, oldest first."""

    pair: Any
    reward: Any
    count: Any


def room_for(moves: int, cells: int) -> Waiting:
    return Waiting(Slot(moves, below=4 * cells), Slot(moves), Slot(1, below=moves))


@inline
def remember(waiting: Waiting, t: Transition) -> int:
    """Add a move, and return how many are now waiting."""
    place = waiting.count[0]
    waiting.pair[place], waiting.reward[place] = 4 * t.state + t.action, t.reward
    return as_int(place) + 1


@inline
def learn(table: Table, waiting: Waiting, t: Transition, context: Context) -> None:
    count = remember(waiting, t)
    future = t.next_q[t.next_action]
    while count >= context.n_step or (count and context.last):
        target = future
        for place in range(count - 1, -1, -1):
            target = waiting.reward[place] + t.gamma * target
        move_towards(table, waiting.pair[0] // 4, waiting.pair[0] % 4, target, context.alpha)
        count -= 1
        for place in range(count):
            waiting.pair[place] = waiting.pair[place + 1]
            waiting.reward[place] = waiting.reward[place + 1]
    waiting.count[0] = count


ALGORITHM = Algorithm(
    name="n-step-sarsa",
    title="n-step SARSA",
    formula="n rewards + γ^n Q(s′, a′)",
    summary="Waits for n real rewards before it guesses the rest",
    learn=learn,
    memory=lambda cells, settings: room_for(settings.n_step, cells),
    cost=lambda settings: 1 + settings.n_step // 4,
    commits=True,
    on_policy=True,
)
