"""Linear function approximation (Sutton and Barto, sections 9.4 and 10.1): Q(s, a) = x(s)ᵀw_a.

The weights are what is learnt. The table is kept equal to what they give, so that choosing an
action, judging and drawing work as they do without features.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import floats
from tui_gold.episodes.table import Table, assign, step_size
from tui_gold.jit import Array, as_int, inline
from tui_gold.mdp.features import Features, add_to_weights, weighted_sum
from tui_gold.problem import Problem


class Linear(NamedTuple):
    features: Features
    # By feature, with a column for each of the table's.
    weights: Array


def describe_linear(problem: Problem, columns: int) -> Linear:
    return Linear(problem.features, floats(problem.features.n_features, columns))


def fit(linear: Linear, table: Array) -> None:
    """Start the weights from a table."""
    linear.weights[:] = linear.features.weights_like(table)


def tabulate(linear: Linear, table: Array, is_active: Array) -> None:
    """Set a table to what the weights give."""
    table[:-1] = np.where(is_active[:, None], linear.features.times(linear.weights)[:-1], 0.0)


def feature_cost(problem: Problem) -> int:
    """Roughly how many tabular updates one update of the weights costs."""
    return problem.features.largest_tile * problem.features.tilings


@inline
def semi_gradient_step(
    table: Table, linear: Linear, state: int, action: int, target: float, alpha: float
) -> None:
    """w ← w + α [target − Q(S, A)] x(S) / tilings. The target counts as fixed, hence "semi"."""
    features, weights = linear
    alpha = step_size(table, state, action, alpha)
    add_to_weights(features, weights, state, action, alpha * (target - table.values[state, action]))

    # That moves the value of every state that shares a feature with S. Each counts as updated, so
    # a step size that falls does so with the updates of the shared weights.
    assign(table, state, action, weighted_sum(features, weights, state, action), target, alpha)
    for tiling in range(features.of_state.shape[1]):
        feature = as_int(features.of_state[state, tiling])
        for place in range(features.first[feature], features.first[feature + 1]):
            other = as_int(features.members[place])
            value = weighted_sum(features, weights, other, action)
            if value != table.values[other, action]:
                assign(table, other, action, value, target, alpha)
