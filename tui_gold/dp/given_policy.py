"""The policy that the `policy` setting names: random, optimal, or a table."""

import numpy as np

from tui_gold.accepts import PolicyTable
from tui_gold.dp.solver import Solution
from tui_gold.jit import Array
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.policy import epsilon_greedy_probabilities, greedy
from tui_gold.messages import InputError, printable

# Chances typed as 0.33 three times miss 1 by less than this.
ROUNDED_SUM = 0.025


def probabilities_of(policy: str | None, mdp: MDP, gamma: float) -> Array:
    shape = (mdp.n_states, mdp.n_actions)
    if isinstance(policy, PolicyTable):
        if policy.table.shape != shape:
            raise InputError(f"The policy in {printable(policy)} is for other states or moves.")
        return _as_probabilities(policy.table, mdp.is_active)
    if policy == "optimal":
        return Solution(mdp, gamma).probabilities
    return np.full(shape, 1 / mdp.n_actions)


def name_of(policy: str | None, mdp: MDP) -> str:
    """It says how a table was read."""
    if not isinstance(policy, PolicyTable):
        return f"{policy or 'random'} policy"
    kind = "policy in" if _holds_chances(policy.table, mdp.is_active) else "greedy policy of"
    return f"{kind} {printable(policy)}"


def _holds_chances(table: Array, is_active: Array) -> bool:
    """Whether a table is meant as π(a|s), and not as Q: most of its rows sum to 1."""
    rows = table[is_active]
    return bool((rows >= 0).all() and np.mean(np.abs(rows.sum(axis=1) - 1) <= ROUNDED_SUM) > 0.5)


def _as_probabilities(table: Array, is_active: Array) -> Array:
    """The policy that a table stands for: its chances, or else the greedy policy of its values."""
    if not _holds_chances(table, is_active):
        return epsilon_greedy_probabilities(greedy(table))
    chances = np.where(is_active[:, None], table, 1 / table.shape[1])
    sums = chances.sum(axis=1)
    if len(wrong := np.flatnonzero(np.abs(sums - 1) > ROUNDED_SUM)):
        raise InputError(
            f"The policy's chances in state {wrong[0]} sum to {sums[wrong[0]]:g}, not 1."
        )
    return chances / sums[:, None]
