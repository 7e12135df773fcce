"""Dyna-Q+ (Sutton and Barto, section 8.3): Dyna-Q with a bonus for actions not tried lately.

In planning, the target gains κ √τ, where τ is the time since that pair was really tried.
"""

import math
from typing import NamedTuple

from tui_gold.agents.agent import floats
from tui_gold.agents.control import dyna_q
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, max_value, move_towards
from tui_gold.jit import Array, inline
from tui_gold.problem import Problem
from tui_gold.settings import Choices, Settings


class Memory(NamedTuple):
    model: dyna_q.Model
    # The time at which each pair was last really tried.
    last_tried: Array
    planning_steps: int
    kappa: float


@inline
def learn(q: Table, memory: Memory, t: TimeStep) -> None:
    model, last_tried, n, kappa = memory
    dyna_q.q_learning_update(q, t.state, t.action, t.reward, t.next_state, t.alpha, t.gamma)
    # Untried actions are planned with too. The model says that they go nowhere and pay nothing.
    for action in range(len(q.actions)):
        if not model.is_observed[t.state, action]:
            dyna_q.record(model, t.state, action, 0.0, t.state)
    dyna_q.record(model, t.state, t.action, t.reward, t.next_state)
    last_tried[t.state, t.action] = t.time

    for draw in range(n):
        state, action, reward, next_state = dyna_q.sample(model, t.bits, draw)
        bonus = kappa * math.sqrt(abs(t.time - last_tried[state, action]))
        target = reward + t.gamma * max_value(q, next_state) + bonus
        move_towards(q, state, action, target, t.alpha)


class DynaQPlus(dyna_q.DynaQ):
    title = "Dyna-Q+"
    summary = "Dyna-Q that grows curious about moves it has not tried lately"
    parameters = ("planning_steps", "kappa")
    learn = staticmethod(learn)

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        mdp, settings = problem.mdp, problem.settings
        model, last_tried = dyna_q.describe_model(mdp), floats(mdp.n_states, mdp.n_actions)
        return Memory(model, last_tried, settings.planning_steps, settings.kappa)

    @classmethod
    def defaults_for(cls, problem: Problem) -> Choices:
        """Discounting makes a far reward faint. The bonus must be fainter, or it hides the way."""
        defaults = super().defaults_for(problem)
        if (discount := problem.settings.gamma**problem.farthest_gold) <= 0.2:
            defaults["kappa"] = float(f"{Settings.kappa * discount / 10:.1g}")
        return defaults

    @property
    def step_cost(self) -> int:
        return 2 + self.settings.planning_steps
