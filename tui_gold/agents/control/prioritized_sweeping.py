"""Prioritized sweeping (Sutton and Barto, section 8.4)."""

from typing import Any, NamedTuple

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.control.q_learning import target
from tui_gold.agents.memory import Slot
from tui_gold.agents.model import Model, imagined_target, record, room_for_model
from tui_gold.agents.queue import Queue, pop, push, room_for_queue
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import inline
from tui_gold.settings import Settings

# Smaller errors are not worth queueing.
THETA = 1e-9
# Pairs remembered as leading to one state. Only a cliff or a gale gives a state more than twelve.
MOST_CAUSES = 16


class Memory(NamedTuple):
    model: Model
    queue: Queue
    causes: Any
    cause_count: Any


def room(cells: int, settings: Settings) -> Memory:
    causes = Slot((cells + 1, MOST_CAUSES), below=4 * cells), Slot(cells + 1, below=MOST_CAUSES + 1)
    return Memory(room_for_model(cells), room_for_queue(4 * cells), *causes)


@inline
def learn(table: Table, memory: Memory, t: Transition, context: Context) -> None:
    # The real move is learnt from at once, so that without planning this is Q-learning.
    move_towards(table, t.state, t.action, target(t), context.alpha)
    record(memory.model, 4 * t.state + t.action, t.reward, t.next_state)
    note_cause(memory, 4 * t.state + t.action, t.next_state)
    queue_causes(table, memory, t.state, t.gamma)
    for _ in range(context.planning_steps):
        if not memory.queue.count[0]:
            break
        pair = pop(memory.queue)
        imagined = imagined_target(table, memory.model, pair, t.gamma)
        move_towards(table, pair // 4, pair % 4, imagined, context.alpha)
        queue_causes(table, memory, pair // 4, t.gamma)


@inline
def queue_causes(table: Table, memory: Memory, state: int, gamma: float) -> None:
    """A state's value has changed, so the moves that lead to it may now be wrong."""
    for place in range(memory.cause_count[state]):
        pair = memory.causes[state, place]
        target = imagined_target(table, memory.model, pair, gamma)
        error = abs(target - table.q[pair // 4, pair % 4])
        if error > THETA:
            push(memory.queue, pair, error)


@inline
def note_cause(memory: Memory, pair: int, state: int) -> None:
    count = memory.cause_count[state]
    for place in range(count):
        if memory.causes[state, place] == pair:
            return
    if count < MOST_CAUSES:
        memory.causes[state, count], memory.cause_count[state] = pair, count + 1


ALGORITHM = Algorithm(
    name="prioritized-sweeping",
    title="Prioritized sweeping",
    formula="r + γ max Q′",
    summary="Replays the most surprising moves first, working backwards",
    learn=learn,
    memory=room,
    has_deterministic_model=True,
    cost=lambda settings: 2 + 5 * settings.planning_steps,
)
