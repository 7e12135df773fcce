"""Policy iteration (Sutton and Barto, section 4.3), starting from the random policy."""

from typing import Any, NamedTuple

import numpy as np

from tui_gold.agents.agent import Algorithm, Swept
from tui_gold.agents.memory import Slot
from tui_gold.agents.planners.value_iteration import is_rounding, replace_values
from tui_gold.jit import Array
from tui_gold.mdp.policy import epsilon_greedy_probabilities, greedy

# An evaluation ends when no value moves by more than this, or after this many sweeps: with
# gamma 1, the values of a policy that never ends fall for ever.
THETA = 1e-5
MOST_SWEEPS = 1000
BITS = 1 << np.arange(4)


class Plan(NamedTuple):
    values: Any
    policy: Any
    sweeps: Any


def start_at_random(plan: Plan, q: Array) -> None:
    plan.policy[:] = 15


def sweep(plan: Plan, q: Array, finite: Array) -> Swept:
    """One sweep of evaluation. The last of a round also improves the policy."""
    expected = np.einsum(
        "sa,sa->s", epsilon_greedy_probabilities(plan.policy[:, None] & BITS > 0), q
    )
    change = replace_values(plan.values, expected, finite)
    plan.sweeps[0] = (plan.sweeps[0] + 1) % MOST_SWEEPS
    if change > THETA and plan.sweeps[0]:
        return Swept(change, round_over=False, converged=False)

    best = greedy(q, tolerance=1e-13 * float(np.abs(plan.values).max())) @ BITS
    # Leave a state alone while its actions are among the best, or ties could swap for ever.
    improvable = (plan.policy & ~best > 0) & finite
    if improvable.any():
        plan.policy[improvable], plan.sweeps[0] = best[improvable], 0
        return Swept(change, round_over=True, converged=False)
    converged = is_rounding(change, plan.values)
    return Swept(change, round_over=converged, converged=converged)


ALGORITHM = Algorithm(
    name="policy-iteration",
    title="Policy iteration",
    formula="Σ π(a) E[r + γ V(s′)]",
    summary="Knows the map; evaluates a policy, improves it, and repeats",
    sweep=sweep,
    memory=lambda cells, settings: Plan(
        Slot(cells + 2), Slot(cells, below=16), Slot(1, below=MOST_SWEEPS)
    ),
    prepare=start_at_random,
)
