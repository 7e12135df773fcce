"""A statistical test of whether an agent's counted choices are ε-greedy."""

import math

import numpy as np

from tui_gold.mdp.policy import greedy
from tui_gold.student.probes import PROBE_ARGUMENTS, Choices

# A count is refused only if a right agent would be that far out less often than this, on each side.
# A check makes at most 40 such tests, so it fails a right agent less than once in ten million.
FALSE_ALARM = 1e-9


def is_epsilon_greedy(choices: Choices, epsilon: float) -> bool:
    """Tests the count of each action that is not the best, and that of the best ones together."""
    each = epsilon / PROBE_ARGUMENTS.n_actions
    best_actions = greedy(np.nan_to_num(choices.values)).tolist()
    for is_best, counts in zip(best_actions, choices.counts, strict=True):
        others = [n for n, best in zip(counts, is_best, strict=True) if not best]
        total = sum(counts)
        tests = [(n, each) for n in others] + (
            [(sum(others), each * len(others))] if others else []
        )
        if any(_chance_of(n, total, chance) < FALSE_ALARM for n, chance in tests):
            return False
    return True


def among_others(epsilon: float) -> float:
    """The book's ε for an agent that explores with this chance, but never to the best action."""
    return epsilon * PROBE_ARGUMENTS.n_actions / (PROBE_ARGUMENTS.n_actions - 1)


def _chance_of(count: int, trials: int, chance: float) -> float:
    """Chernoff's bound on the chance of a binomial count at least this far out on its side."""
    share = count / trials
    pairs = ((share, chance), (1 - share, 1 - chance))
    return math.exp(-trials * sum(seen * math.log(seen / due) for seen, due in pairs if seen))
