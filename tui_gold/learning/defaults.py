"""The defaults that depend on both the algorithm and the map."""

from tui_gold.learning.rule import Algorithm
from tui_gold.settings import MOST_VISITS, Choices
from tui_gold.world.problem import Problem


def learning_defaults(problem: Problem, algorithm: Algorithm | None) -> Choices:
    """`algorithm` is None for a rule in a file that has not been loaded."""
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
