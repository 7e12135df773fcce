"""TD(0) (Sutton and Barto, section 6.1); and with features, semi-gradient TD(0) (section 9.3).

V(S) ← V(S) + α [R + γ V(S′) − V(S)]
"""

from functools import cached_property
from typing import Any

from tui_gold.agents.agent import Arrays
from tui_gold.agents.linear import (
    Linear,
    describe_linear,
    feature_cost,
    fit,
    semi_gradient_step,
    tabulate,
)
from tui_gold.agents.predictor import Predictor, V
from tui_gold.episodes.loop import Learn, TimeStep
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import inline
from tui_gold.problem import Problem
from tui_gold.settings import Settings


@inline
def target(v: Table, t: TimeStep) -> float:
    return t.reward + t.gamma * v.values[t.next_state, V]


@inline
def learn(v: Table, memory: Any, t: TimeStep) -> None:
    move_towards(v, t.state, V, target(v, t), t.alpha)


@inline
def learn_weights(v: Table, linear: Linear, t: TimeStep) -> None:
    semi_gradient_step(v, linear, t.state, V, target(v, t), t.alpha)


class TDZero(Predictor):
    title = "TD(0)"
    formula = "r + γ V′"
    summary = "Learns a policy's values from each step, leaning on its next guess"
    has_one_step_target = True
    takes_features = True

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        if self.memory.own:
            tabulate(self.memory.own, self.table.values, self.mdp.is_active)

    @classmethod
    def own_rule(cls, settings: Settings) -> Learn:
        return learn if settings.features == "table" else learn_weights

    @staticmethod
    def describe_own_memory(problem: Problem) -> Any:
        return () if problem.settings.features == "table" else describe_linear(problem, 1)

    def initialize_memory(self) -> None:
        if self.memory.own:
            fit(self.memory.own, self.q)

    @cached_property
    def step_cost(self) -> int:
        return feature_cost(self.problem) if self.memory.own else 1
