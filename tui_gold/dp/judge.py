"""Verdicts on greedy policies. The MDP is solved when first needed, and only once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_gold.dp.bellman import Sweeper
from tui_gold.dp.evaluation import Report
from tui_gold.dp.optimality import (
    OptimalRoutes,
    is_exactly_optimal,
    is_nearly_optimal,
    optimal_routes,
)
from tui_gold.dp.route import Route, find_route
from tui_gold.dp.solver import Solution
from tui_gold.jit import Array
from tui_gold.mdp.mdp import MDP
from tui_gold.mdp.policy import first_of_ties


@dataclass(frozen=True)
class Verdict:
    route: Route
    best_route: Route
    optimal: bool
    # Only for a safer route: the route of the best ε-greedy policy.
    explorers_route: Route | None

    @property
    def safer(self) -> bool:
        """Whether the route is not the best, but is better than it for an agent that explores."""
        return self.explorers_route is not None


class Judge:
    def __init__(self, mdp: MDP, gamma: float, epsilon: float = 0.0) -> None:
        """`epsilon` is above 0 for an on-policy learner, whose values count its own exploring."""
        self.mdp, self.gamma, self.epsilon = mdp, gamma, epsilon
        # Called often during any long piece of work. It may raise, to give that work up.
        self.report: Report | None = None

    @cached_property
    def best(self) -> Solution:
        return Solution(self.mdp, self.gamma, report=self._report)

    @cached_property
    def best_exploring(self) -> Solution:
        return Solution(self.mdp, self.gamma, self.epsilon, self._report)

    @cached_property
    def routes(self) -> OptimalRoutes:
        return optimal_routes(self.best)

    @cached_property
    def routes_exploring(self) -> OptimalRoutes:
        """No action counts where an agent that explores would do best to give up."""
        actions, succeeds = optimal_routes(self.best_exploring)
        return OptimalRoutes(actions & succeeds[:, None], succeeds)

    def prepare(self) -> "Judge":
        """Solve now, so that later questions are quick, from whichever thread they come."""
        _ = self.best
        if self.mdp.is_deterministic:
            _ = self.routes, self.routes_exploring if self.epsilon else None
        return self

    def is_optimal(self, policy: Array) -> bool:
        if self.mdp.is_deterministic:
            return is_exactly_optimal(policy, self.routes, self.mdp)
        return is_nearly_optimal(policy, self.best)

    def is_optimal_while_exploring(self, policy: Array) -> bool:
        if not self.epsilon:
            return False
        if self.mdp.is_deterministic:
            return is_exactly_optimal(policy, self.routes_exploring, self.mdp)
        return is_nearly_optimal(policy, self.best_exploring)

    def verdict(self, policy: Array) -> Verdict:
        route, optimal = find_route(self.mdp, policy, self._report), self.is_optimal(policy)
        safer = not optimal and route.succeeds and self._is_safer(policy, route)
        explorers_route = self.best_exploring.route if safer else None
        return Verdict(route, self.best.route, optimal, explorers_route)

    def _report(self, share: float) -> None:
        if self.report:
            self.report(share)

    def _is_safer(self, policy: Array, route: Route) -> bool:
        if not (self.epsilon and self.mdp.is_deterministic):
            return self.is_optimal_while_exploring(policy)
        direct = self._value_while_exploring(self.best.policy, self.best.route)
        detour = self._value_while_exploring(first_of_ties(policy), route)
        return route.steps > self.best.route.steps and detour > direct

    def _value_while_exploring(self, policy: Array, route: Route) -> float:
        """The value of keeping to `route`, for an agent that recovers well when it strays."""
        exploring = self.best_exploring
        mixed = exploring.policy.copy()
        mixed[route.states] = policy[route.states]
        finite = np.isfinite(exploring.values)
        states = np.flatnonzero(self.mdp.is_active & finite)
        mdp, values = self.mdp.with_exploration(self.epsilon), np.where(finite, exploring.values, 0)
        nearest_first = states[np.argsort(exploring.distance[states])]
        sweeper = Sweeper(mdp, nearest_first, mixed, self.gamma, values)
        sweeper.sweep(1000, exploring.tie_tolerance)
        return sweeper.start_value
