"""Policy iteration (Sutton and Barto, section 4.3), starting from the random policy.

A round evaluates the policy by sweeps, and then improves it by making it greedy:

    V(s) ← Σ π(a | s) Σ p(s′, r | s, a) [r + γ V(s′)]
"""

from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import flags, floats, integers
from tui_gold.agents.planner import Planner, Sweep
from tui_gold.jit import Array
from tui_gold.mdp.policy import epsilon_greedy_probabilities, greedy, row_max
from tui_gold.problem import Problem

# An evaluation ends when no value changes by more than this, or after this many sweeps: with
# gamma 1, the values of a policy that never ends fall for ever.
THETA = 1e-5
MOST_SWEEPS = 1000


class Memory(NamedTuple):
    values: Array
    # The set of actions that the policy takes.
    policy: Array
    # Those made in this round.
    sweeps: Array


class PolicyIteration(Planner):
    title = "Policy iteration"
    formula = "Σ π(a) E[r + γ V(s′)]"
    summary = "Knows the map; evaluates a policy, improves it, and repeats"

    @staticmethod
    def describe_memory(problem: Problem) -> Memory:
        mdp = problem.mdp
        policy = flags(mdp.n_states, mdp.n_actions)
        return Memory(floats(mdp.n_states), policy, integers(1, below=MOST_SWEEPS))

    def initialize_memory(self) -> None:
        self.memory.policy[:] = True

    def sweep(self) -> Sweep:
        values, policy, sweeps = self.memory
        # Policy evaluation.
        probabilities = epsilon_greedy_probabilities(policy)
        change = self.replace_values(np.einsum("sa,sa->s", probabilities, self.q))
        sweeps[0] = (sweeps[0] + 1) % MOST_SWEEPS
        if change > THETA and sweeps[0]:
            return Sweep(change, ends_round=False, has_converged=False)

        # Policy improvement. A state whose actions are among the best is left alone, or tied
        # policies could swap for ever (exercise 4.4).
        best = greedy(self.q, tolerance=1e-13 * float(np.abs(values).max()))
        improvable = row_max(policy & ~best) & self.is_bounded
        if improvable.any():
            policy[improvable], sweeps[0] = best[improvable], 0
            return Sweep(change, ends_round=True, has_converged=False)
        has_converged = self.is_only_rounding(change)
        return Sweep(change, ends_round=has_converged, has_converged=has_converged)

    def remark_on_sweep(self, ends_round: bool) -> str:
        if ends_round:
            return "Evaluated. The policy now turns greedy."
        return "Evaluating the policy; e finishes that."
