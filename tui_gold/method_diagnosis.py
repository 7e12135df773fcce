"""What stands in a method's way besides the world: its features, or weights that diverge."""

import numpy as np

from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.diagnosis import diagnose_world
from tui_gold.dp.judge import Judge
from tui_gold.dp.other_judges import PredictionJudge
from tui_gold.dp.representable import can_represent
from tui_gold.jit import Array
from tui_gold.problem import Problem

# Estimates overshoot, but not by this many times what any return could be.
DIVERGED = 1000


def diagnose_task(problem: Problem, judge: Judge, *, is_solved: bool = False) -> list[str]:
    """What is odd about this world, or these features, for the problem's method."""
    is_prediction = isinstance(judge, PredictionJudge)
    warnings = [] if is_prediction else diagnose_world(problem, judge.best)
    if problem.settings.features == "table" or is_solved:
        return warnings
    advice = "Use a smaller --tile-size, or --features table."
    if is_prediction:
        exact = problem.policy_values
        if (least := exact.least_error(problem.features)) > exact.allowed_error:
            warnings.append(
                "These features cannot represent the true values: no weights have an RMS error "
                f"below {least:.3g}. {advice}"
            )
    elif can_represent(judge.best, problem.features) is False:
        exactly = " exactly" if problem.is_stochastic else ""
        warnings.append(
            f"These features cannot represent the best policy{exactly}: states that look alike "
            f"need different moves. {advice}"
        )
    return warnings


def diagnose_weights(problem: Problem, table: Array, steps: int) -> list[str]:
    settings, method = problem.settings, method_named(problem.settings.algo)
    if settings.features == "table" and not method.table_can_diverge:
        return []
    horizon = min(1 / (1 - settings.gamma), steps) if settings.gamma < 1 else steps
    if method.learns is Learns.V:  # A far closer bound, where gamma is 1.
        horizon = problem.policy_values.horizon
    possible = float(np.abs(problem.mdp.reward).max()) * max(horizon, 1) + abs(settings.initial_q)
    if float(np.abs(table).max()) <= DIVERGED * max(possible, 1.0):
        return []
    if settings.features == "table":
        return [
            "The values have diverged, far past any return. An accumulating trace multiplies the "
            "step size. Use a smaller alpha, or a smaller lambda."
        ]
    return [
        "The weights have diverged, far past any return. Features, bootstrapping and learning "
        "off-policy can do that together. Use sarsa, a smaller alpha, or --features table."
    ]
