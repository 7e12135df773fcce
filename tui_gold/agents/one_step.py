"""The one-step TD methods of control (Sutton and Barto, chapter 6). They differ only in a target:

    Q(S, A) ← Q(S, A) + α [target − Q(S, A)]

The term in brackets is the TD error, and α the step size.
"""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple

from tui_gold.agents.agent import Arrays
from tui_gold.agents.learner import Learner
from tui_gold.agents.linear import (
    Linear,
    describe_linear,
    feature_cost,
    fit,
    semi_gradient_step,
    tabulate,
)
from tui_gold.episodes.loop import Learn, TimeStep
from tui_gold.episodes.table import Table, move_towards
from tui_gold.jit import Array, inline
from tui_gold.mdp.policy import greedy, packed
from tui_gold.mdp.random_bits import random_fraction
from tui_gold.problem import Problem
from tui_gold.settings import Settings


class Transition(NamedTuple):
    """What a target is a function of. Students' rules get this too, so its names are public."""

    state: int
    action: int
    reward: float
    next_state: int
    # The action that will be taken next, if the method `chooses_next_action`.
    next_action: int
    # The Q-values of the next state: all zero if it is terminal.
    next_q: Array
    # Whether it is. A time-out is not `done`, so it bootstraps.
    done: bool
    gamma: float
    epsilon: float
    # Above 0 if the agent explores by softmax and not by epsilon.
    temperature: float
    # From 0 to 1, for a rule that needs chance. Unlike `random`, it repeats with the seed.
    luck: float


Target = Callable[[Transition], float]


@inline
def transition(q: Table, t: TimeStep) -> Transition:
    return Transition(
        t.state, t.action, t.reward, t.next_state, t.next_action, q.read_only[t.next_state],
        t.done, t.gamma, t.epsilon, t.temperature, random_fraction(t.bits),
    )  # fmt: skip


@cache
def update_rule(target: Target, has_features: bool) -> Learn:
    @inline
    def learn(q: Table, memory: Any, t: TimeStep) -> None:
        move_towards(q, t.state, t.action, target(transition(q, t)), t.alpha)

    @inline
    def learn_weights(q: Table, linear: Linear, t: TimeStep) -> None:
        semi_gradient_step(q, linear, t.state, t.action, target(transition(q, t)), t.alpha)

    return learn_weights if has_features else learn


class OneStep(Learner):
    target: ClassVar[staticmethod[[Transition], float]]
    has_one_step_target = True
    takes_features = True

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        if self.memory:  # An edit may have opened cells, which the weights already cover.
            tabulate(self.memory, self.table.values, self.mdp.is_active)
            self.table.greedy[:] = packed(greedy(self.table.values))

    @classmethod
    def rule(cls, settings: Settings) -> Learn:
        return update_rule(cls.target, settings.features != "table")

    @staticmethod
    def describe_memory(problem: Problem) -> Any:
        is_table = problem.settings.features == "table"
        return () if is_table else describe_linear(problem, problem.mdp.n_actions)

    def initialize_memory(self) -> None:
        if self.memory:
            fit(self.memory, self.q)

    @cached_property
    def step_cost(self) -> int:
        return feature_cost(self.problem) if self.memory else 1
