"""Dyna-Q+ (Sutton and Barto, section 8.3)."""

import math
from typing import Any, NamedTuple

from tui_gold.agents.agent import Algorithm, Context, Transition
from tui_gold.agents.control.q_learning import target
from tui_gold.agents.memory import Slot
from tui_gold.agents.model import Model, imagined_target, random_pair, record, room_for_model
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import inline
from tui_gold.problem import Problem
from tui_gold.settings import Choices, Settings


class TimedModel(NamedTuple):
    model: Model
    last_tried: Any


@inline
def learn(table: Table, memory: TimedModel, t: Transition, context: Context) -> None:
    model, last_tried = memory
    move_towards(table, t.state, t.action, target(t), context.alpha)
    # Untried actions are planned with too. They are imagined to go nowhere and pay nothing.
    for pair in range(4 * t.state, 4 * t.state + 4):
        if not model.is_known[pair]:
            record(model, pair, 0.0, t.state)
    record(model, 4 * t.state + t.action, t.reward, t.next_state)
    last_tried[4 * t.state + t.action] = context.clock

    for draw in range(context.planning_steps):
        pair = random_pair(model, context.bits, draw)
        bonus = context.kappa * math.sqrt(abs(context.clock - last_tried[pair]))
        imagined = imagined_target(table, model, pair, t.gamma) + bonus
        move_towards(table, pair // 4, pair % 4, imagined, context.alpha)


def smaller_bonus_for_far_gold(problem: Problem) -> Choices:
    """Discounting makes far gold faint. The bonus must be fainter, or it hides the way there."""
    discount = problem.settings.gamma**problem.farthest_gold
    if discount > 0.2:
        return {}
    return {"kappa": float(f"{Settings.kappa * discount / 10:.1g}")}


ALGORITHM = Algorithm(
    name="dyna-q-plus",
    title="Dyna-Q+",
    formula="r + γ max Q′",
    summary="Dyna-Q that grows curious about moves it has not tried lately",
    learn=learn,
    memory=lambda cells, settings: TimedModel(room_for_model(cells), Slot(4 * cells)),
    has_deterministic_model=True,
    cost=lambda settings: 2 + settings.planning_steps,
    defaults_for=smaller_bonus_for_far_gold,
)
