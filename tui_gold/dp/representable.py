"""Whether any weights make an optimal policy greedy, where states share features.

It is a mixed-integer linear program. A binary variable for each optimal action says that the
policy takes it. Every state that the policy comes to must take one, and the weights must put that
action ahead of all of the state's others.
"""

import numpy as np
lazy from scipy.optimize import Bounds, LinearConstraint, milp
lazy from scipy.sparse import lil_array

from tui_gold.dp.judge import optimal_routes
from tui_gold.dp.solver import Solution
from tui_gold.mdp.features import Features
from tui_gold.mdp.search import possible_outcomes, reachable

# With more states on optimal routes, or after this long, the question is left open.
MOST_STATES, MOST_SECONDS = 500, 2.0
# For each weight, where an action must be ahead by 1.
LARGEST_WEIGHT = 1000


def can_represent(best: Solution, features: Features) -> bool | None:
    mdp = best.mdp
    optimal = optimal_routes(best).actions if mdp.is_deterministic else best.optimal_actions
    states = reachable(mdp, possible_outcomes(mdp, optimal)).tolist()
    if len(states) > MOST_STATES:
        return None
    pairs = [(s, a) for s in states for a in np.flatnonzero(optimal[s]).tolist()]
    takes = {state: [i for i, (s, _) in enumerate(pairs) if s == state] for state in states}
    used, numbers = np.unique(features.of_state[states], return_inverse=True)
    first_weight = len(pairs) + numbers.reshape(len(states), -1) * mdp.n_actions
    weights_of = dict(zip(states, first_weight, strict=True))
    large = 2 * LARGEST_WEIGHT * features.tilings + 1

    # Each is some variables with their factors, and the least that the sum may be.
    rows = [(dict.fromkeys(takes[start], 1), 1) for start in mdp.starts.tolist()]
    for i, (state, action) in enumerate(pairs):
        leads_to = mdp.next_state[state, mdp.chance[mdp.terrain[state], action] > 0].tolist()
        rows += [
            (dict.fromkeys(takes[s], 1) | {i: -1}, 0)
            for s in set(leads_to) & takes.keys() - {state}
        ]
        for other in set(range(mdp.n_actions)) - {action}:
            ahead = dict.fromkeys((weights_of[state] + action).tolist(), 1)
            behind = dict.fromkeys((weights_of[state] + other).tolist(), -1)
            rows.append((ahead | behind | {i: -large}, 1 - large))

    matrix = lil_array((len(rows), len(pairs) + len(used) * mdp.n_actions))
    for number, (factors, _) in enumerate(rows):
        matrix[number, list(factors)] = list(factors.values())
    is_choice = np.arange(matrix.shape[1]) < len(pairs)
    result = milp(
        np.zeros(len(is_choice)),
        constraints=LinearConstraint(matrix.tocsr(), [least for _, least in rows]),
        integrality=is_choice,
        bounds=Bounds(
            np.where(is_choice, 0, -LARGEST_WEIGHT), np.where(is_choice, 1, LARGEST_WEIGHT)
        ),
        options={"time_limit": MOST_SECONDS},
    )
    return {0: True, 2: False}.get(result.status)
