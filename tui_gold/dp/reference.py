"""The exact answers for one problem, each worked out when first needed and then shared."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_gold.dp.bellman import Sweeper
from tui_gold.dp.evaluation import Report
from tui_gold.dp.judge import NO_GOLD, is_best, right_actions
from tui_gold.dp.route import Route, find_route
from tui_gold.dp.solver import Solution, solve
from tui_gold.grid.dynamics import World, direction_chances
from tui_gold.jit import Array
from tui_gold.mdp.policy import first_of_ties
from tui_gold.mdp.search import possible_moves


@dataclass(frozen=True)
class Verdict:
    route: Route
    best_route: Route
    optimal: bool
    # Only for a safer route: the route of the very best policy for a robot that keeps exploring.
    explorers_route: Route | None

    @property
    def safer(self) -> bool:
        """Not the best route, but better than it for a robot that keeps exploring."""
        return self.explorers_route is not None


class Reference:
    def __init__(self, world: World, gamma: float, epsilon: float = 0.0) -> None:
        """`epsilon` is above 0 for a learner whose values count its own exploring."""
        self.world, self.gamma, self.epsilon = world, gamma, epsilon
        # Called often during any long piece of work. It may raise, to give that work up.
        self.report: Report | None = None

    @cached_property
    def best(self) -> Solution:
        return solve(self.world, self.gamma, report=self._report)

    @cached_property
    def best_exploring(self) -> Solution:
        return solve(self.world, self.gamma, self.epsilon, self._report)

    @cached_property
    def right(self) -> Array:
        return self.best.best_actions if self.world.slip else right_actions(self.best)

    @cached_property
    def right_exploring(self) -> Array:
        """No action is right where an exploring robot would do best to give up on the gold."""
        if not self.epsilon or self.world.slip:
            return np.zeros(len(self.world.successor), np.uint8)
        right = right_actions(self.best_exploring)
        return np.where(right < NO_GOLD, right, np.uint8(0))

    def prepare(self) -> "Reference":
        """Solve now, so that later questions are quick, from whichever thread they come."""
        _ = self.right, self.right_exploring
        return self

    def is_optimal(self, policy: Array) -> bool:
        return is_best(self.best, policy, self.right)

    def is_best_for_explorer(self, policy: Array) -> bool:
        return self.epsilon > 0 and is_best(self.best_exploring, policy, self.right_exploring)

    def verdict(self, policy: Array) -> Verdict:
        route, optimal = find_route(self.world, policy, self._report), self.is_optimal(policy)
        safer = not optimal and route.outcome == "gold" and self._is_safer(policy, route)
        explorers_route = self.best_exploring.route if safer else None
        return Verdict(route, self.best.route, optimal, explorers_route)

    def _report(self, share: float) -> None:
        if self.report:
            self.report(share)

    def _is_safer(self, policy: Array, route: Route) -> bool:
        if not self.epsilon:
            return False
        if self.world.slip:
            return self.is_best_for_explorer(policy)
        direct = self._worth_to_explorer(self.best.policy, self.best.route)
        detour = self._worth_to_explorer(first_of_ties(policy), route)
        return route.steps > self.best.route.steps and detour > direct

    def _worth_to_explorer(self, policy: Array, route: Route) -> float:
        """The value of keeping to `route`, for a robot that recovers well when it strays."""
        exploring = self.best_exploring
        mixed = exploring.policy.copy()
        mixed[route.states[:-1]] = policy[route.states[:-1]]
        finite = np.isfinite(exploring.values)
        states = np.flatnonzero(possible_moves(self.world)[:, 0] & finite)
        sweeper = Sweeper(
            self.world,
            states[np.argsort(exploring.rank[states])],
            mixed,
            direction_chances(0.0, self.epsilon),
            self.gamma,
            np.append(np.where(finite, exploring.values, 0.0), [0.0, 0.0]),
        )
        sweeper.sweep(1000, exploring.tie_tolerance)
        return sweeper.start_value
