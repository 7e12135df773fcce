"""Stand-ins for a student's code that has not been run, as in a saved run.

What it learnt can be read and judged, but not trained.
"""

from typing import ClassVar

import numpy as np

from tui_gold.agents.agent import ALL, Learns, Method, States
from tui_gold.agents.one_step import OneStep
from tui_gold.jit import Array
from tui_gold.mdp.policy import epsilon_greedy_probabilities


class UnloadedRule(OneStep):
    formula = "target"
    is_built_in = False
    has_one_step_target = False
    # The safer guess, since it makes the step size fall.
    on_policy = True
    # How a saved run names this stand-in.
    kind: ClassVar[str] = "rule"


class UnloadedClass(UnloadedRule):
    kind = "class"
    takes_features = False
    is_a_class = True


class UnloadedPolicy(UnloadedClass):
    """For a class with no table. Ours has a 1 for each state's greedy action, and 0 elsewhere."""

    kind = "policy"
    learns = Learns.POLICY
    has_values = keeps_table = False

    @property
    def estimate(self) -> Array:
        return epsilon_greedy_probabilities(self.policy)

    def by_action(self) -> Array:
        return self.estimate

    def values(self, states: States = ALL) -> Array:
        return np.full(self.mdp.n_states, np.nan)[states]


STAND_INS: dict[str, Method] = {m.kind: m for m in (UnloadedRule, UnloadedClass, UnloadedPolicy)}
