"""Double Q-learning (Sutton and Barto, section 6.7), which avoids maximization bias.

A coin picks which of two tables is Q₁. That one chooses the next action, and the other values it:

    Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmax Q₁(S′, a)) − Q₁(S, A)]
"""

from typing import NamedTuple

from tui_gold.agents.agent import Explanation, Update, floats
from tui_gold.agents.exploration import argmax
from tui_gold.agents.learner import Learner
from tui_gold.episodes.log import Log
from tui_gold.episodes.loop import TimeStep
from tui_gold.episodes.table import Table, assign, step_size, towards
from tui_gold.jit import Array, inline
from tui_gold.mdp.random_bits import random_bits
from tui_gold.problem import Problem


class TwoTables(NamedTuple):
    q: Array


@inline
def learn(mean: Table, memory: TwoTables, t: TimeStep) -> None:
    bits = random_bits(t.bits, 2)
    coin = bits & 1
    q1, q2 = memory.q[coin], memory.q[1 - coin]
    target = t.reward + t.gamma * q2[t.next_state, argmax(q1[t.next_state], bits)]
    alpha = step_size(mean, t.state, t.action, t.alpha)
    q1[t.state, t.action] = towards(q1[t.state, t.action], target, alpha)
    # The agent acts on the mean of the two, and that is the table on show.
    value = (q1[t.state, t.action] + q2[t.state, t.action]) / 2
    assign(mean, t.state, t.action, value, target, alpha)


class DoubleQ(Learner):
    title = "Double Q"
    formula = "r + γ B(s′, argmax A′)"
    summary = "Two tables check each other's optimism"
    learn = staticmethod(learn)
    step_cost = 2

    @staticmethod
    def describe_memory(problem: Problem) -> TwoTables:
        return TwoTables(floats(2, problem.mdp.n_states + 1, problem.mdp.n_actions))

    def initialize_memory(self) -> None:
        self.memory.q[:, :-1] = self.q

    def explain(self, log: Log) -> Explanation:
        explanation = super().explain(log)
        if isinstance(update := explanation.update, Update):
            # One table moved by α × its error, and so the mean by half of that.
            error = 2 * (update.new - update.old) / update.step_size if update.step_size else None
            update = update._replace(of="the mean of A, B", error=error)
        return explanation._replace(update=update)
