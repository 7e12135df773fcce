"""Value iteration (Sutton and Barto, section 4.4). Each sweep backs up every state at once:

V(s) ← max over a of Σ p(s′, r | s, a) [r + γ V(s′)]
"""

from typing import NamedTuple

from tui_gold.agents.agent import floats
from tui_gold.agents.planner import Planner, Sweep
from tui_gold.jit import Array
from tui_gold.mdp.policy import row_max
from tui_gold.problem import Problem


class Memory(NamedTuple):
    values: Array


class ValueIteration(Planner):
    title = "Value iteration"
    formula = "max over a of E[r + γ V(s′)]"
    summary = "Knows the map, and backs up every cell in each sweep"
    episode_name = "sweep"

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        return Memory(floats(problem.mdp.n_states))

    def initialize_memory(self) -> None:
        self.memory.values[:] = row_max(self.q)

    def sweep(self) -> Sweep:
        change = self.replace_values(row_max(self.q))
        return Sweep(change, ends_round=True, has_converged=self.is_only_rounding(change))
