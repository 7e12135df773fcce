"""What the methods of prediction share. They follow a given policy, and learn its values V.

V is a table with one column, so it is updated just as Q is. After each episode, it is compared with
the exact values.
"""

import math
from functools import cache
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tui_gold.agents.agent import ALL, Arrays, Learns, States
from tui_gold.agents.learner import Learner
from tui_gold.agents.samples import MOST_SAMPLES, Samples, describe_samples, is_due, points, record
from tui_gold.episodes.loop import Learn, TimeStep
from tui_gold.episodes.table import Table
from tui_gold.jit import Array, as_int, inline
from tui_gold.mdp.policy import greedy
from tui_gold.messages import InputError
from tui_gold.problem import Problem
from tui_gold.settings import Choices, Settings

# V's one column.
V = 0


class Memory(NamedTuple):
    # The method's own.
    own: Any
    errors: Samples
    # The states that the policy can get to, and every state's true value. No update reads these.
    states: Array
    true_values: Array


@inline
def without_actions(t: TimeStep) -> TimeStep:
    """The step as if there were just one action. A rule for Q is then a rule for V."""
    return TimeStep(
        t.state, as_int(V), t.reward, t.next_state, as_int(V), t.done, t.is_last, t.time, t.bits,
        t.alpha, t.gamma, t.epsilon, t.temperature,
    )  # fmt: skip


@cache
def _measured(learn: Learn) -> Learn:
    @inline
    def learn_and_measure(v: Table, memory: Memory, t: TimeStep) -> None:
        learn(v, memory.own, t)
        if t.is_last and is_due(memory.errors):
            squares = 0.0
            for state in memory.states:
                squares += (v.values[state, V] - memory.true_values[state]) ** 2
            record(memory.errors, math.sqrt(squares / len(memory.states)))

    return learn_and_measure


class Predictor(Learner):
    learns = Learns.V
    rates = ("alpha", "gamma")
    parameters: ClassVar[tuple[str, ...]] = ("policy",)
    defaults: ClassVar[Choices] = {"policy": "random"}
    on_policy = True

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        # The curve goes on, even where a change of method has emptied the rest of the memory.
        names = [f"memory.errors.{field}" for field in Samples._fields]
        if all(name in kept and kept[name].shape == self.arrays[name].shape for name in names):
            for name in names:
                self.arrays[name][:] = kept[name]

    @staticmethod
    def describe_own_memory(problem: Problem) -> Any:
        return ()

    @classmethod
    def describe_memory(cls, problem: Problem) -> Memory:
        # Each sample reads every state, so a large map gets fewer: a power of two, from 64 up.
        most = min(max(2**21 >> (problem.mdp.n_states - 1).bit_length(), 64), MOST_SAMPLES)
        exact, own = problem.policy_values, cls.describe_own_memory(problem)
        return Memory(own, describe_samples(most), exact.states, exact.values)

    @classmethod
    def own_rule(cls, settings: Settings) -> Learn:
        return cls.learn

    @classmethod
    def rule(cls, settings: Settings) -> Learn:
        return _measured(cls.own_rule(settings))

    @classmethod
    def check(cls, problem: Problem) -> None:
        super().check(problem)
        if not np.isfinite(problem.policy_values.start_value):
            raise InputError(
                "With gamma 1, this policy may never end, so it has no values to learn. Use a "
                "gamma below 1, or another policy."
            )

    def policy_table(self) -> Array:
        return self.problem.policy_values.probabilities

    def by_action(self) -> Array:
        return self.table.policy

    def action_probabilities(self, epsilon: float) -> Array:
        return self.table.policy

    @property
    def policy(self) -> Array:
        return greedy(self.table.policy)

    @property
    def estimate(self) -> Array:
        return self.values()

    def values(self, states: States = ALL) -> Array:
        return self.q[:, V][states]

    def error_curve(self) -> tuple[Array, Array]:
        return points(self.memory.errors)
