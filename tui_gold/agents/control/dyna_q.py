"""Dyna-Q (Sutton and Barto, section 8.2)."""

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.control.q_learning import target
from tui_gold.agents.model import Model, imagined_target, random_pair, record, room_for_model
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import inline


@inline
def learn(table: Table, model: Model, t: Transition, context: Context) -> None:
    move_towards(table, t.state, t.action, target(t), context.alpha)
    record(model, 4 * t.state + t.action, t.reward, t.next_state)
    for draw in range(context.planning_steps):
        pair = random_pair(model, context.bits, draw)
        imagined = imagined_target(table, model, pair, t.gamma)
        move_towards(table, pair // 4, pair % 4, imagined, context.alpha)


ALGORITHM = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    formula="r + γ max Q′",
    summary="Replays remembered moves between real ones",
    learn=learn,
    memory=lambda cells, settings: room_for_model(cells),
    has_deterministic_model=True,
    cost=lambda settings: 1 + settings.planning_steps,
)
