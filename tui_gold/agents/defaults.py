"""The defaults that depend on both the algorithm and the map."""

from tui_gold.agents import built_in
from tui_gold.agents.agent import Algorithm
from tui_gold.problem import Problem
from tui_gold.settings import ALGORITHMS, MOST_VISITS, Choices


def own_defaults(problem: Problem, algorithm: Algorithm | None = None) -> Choices:
    """A student's rule is not loaded here. If it is not given, it is taken to be on-policy."""
    if problem.settings.algo in ALGORITHMS:
        algorithm = built_in(problem.settings.algo)
    if algorithm and algorithm.sweep:
        return {}
    settings, defaults = problem.settings, {}
    if algorithm:
        defaults = {**algorithm.defaults, **algorithm.defaults_for(problem)}
    alpha = problem.choices.get("alpha", defaults.get("alpha", settings.alpha))
    is_noisy = settings.slip or not algorithm or algorithm.on_policy
    # Under a constant step size, noisy targets shake the table for ever, and no verdict would
    # hold. A run under any other stop rule keeps the constant alpha of the book's experiments.
    if is_noisy and alpha and settings.until == "optimal" and "alpha_decay" not in problem.choices:
        # News of the gold travels back by about one cell for each 1 / alpha visits.
        visits = 3 * max(problem.farthest_gold, 10) / alpha
        defaults["alpha_visits"] = round(min(visits, MOST_VISITS))
    return defaults
