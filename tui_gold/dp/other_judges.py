"""Verdicts on what is not a greedy policy: a stochastic policy, or a prediction."""

import math
from dataclasses import dataclass

import numpy as np

from tui_gold.dp.evaluation import find_route, start_value
from tui_gold.dp.judge import ALLOWANCE, Judge, Verdict, success_needed
from tui_gold.dp.performance import does_as_well
from tui_gold.dp.prediction import PolicyValues
from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy


@dataclass(frozen=True)
class PolicyVerdict(Verdict):
    """Its route is that of the policy's likeliest actions."""

    value: float
    best_value: float


class PolicyJudge(Judge):
    """It is given π(a|s), and evaluates that very policy, with every chance that it leaves.

    The policy must come as near to the best as a greedy one must in a stochastic MDP.
    """

    def prepare(self) -> Judge:
        _ = self.best.in_time
        return self

    def is_optimal(self, estimate: Array) -> bool:
        if not self._is_as_successful(estimate):
            return False
        return self._is_as_valuable(start_value(self.mdp, estimate, self.gamma))

    def verdict(self, estimate: Array) -> Verdict:
        route = find_route(self.mdp, greedy(estimate), self._report)
        value = start_value(self.mdp, estimate, self.gamma)
        optimal = self._is_as_valuable(value) and self._is_as_successful(estimate)
        return PolicyVerdict(route, self.best.route, optimal, None, value, self.best.start_value)

    def _is_as_valuable(self, value: float) -> bool:
        # A softmax never quite rules an action out, so a best value of 0 needs some margin too.
        best, least = self.best.start_value, ALLOWANCE * float(np.abs(self.mdp.reward).max())
        margin = ALLOWANCE * max(abs(best), least)
        return value == best if math.isinf(best) else value >= best - margin

    def _is_as_successful(self, policy: Array) -> bool:
        needed = success_needed(self.best.in_time) if self.best.in_time else None
        return needed is None or does_as_well(self.mdp, policy, *needed, self._report)


@dataclass(frozen=True)
class PredictionVerdict(Verdict):
    """Here `optimal` means accurate, and both routes are the given policy's."""

    rms_error: float
    allowed_error: float


class PredictionJudge(Judge):
    """It is given V, and compares that with the exact values of the policy."""

    def __init__(self, exact: PolicyValues) -> None:
        super().__init__(exact.mdp, exact.gamma)
        self.exact = exact

    def prepare(self) -> Judge:
        return self

    def is_optimal(self, estimate: Array) -> bool:
        return self.exact.rms_error(estimate) <= self.exact.allowed_error

    def verdict(self, estimate: Array) -> Verdict:
        route, errors = self.exact.route, (self.exact.rms_error(estimate), self.exact.allowed_error)
        return PredictionVerdict(route, route, self.is_optimal(estimate), None, *errors)
