"""The verdict: is a greedy policy optimal from the starts, whichever of its ties it takes?

In a deterministic MDP the test is exact: every action that the policy may take loses no value, and
brings success one step nearer. In a stochastic one, the policy is evaluated and must come near the
optimal one in three ways: in value, in its chance of success within the time limit, and in the
steps that it takes. Value alone would not do, since far from the reward every policy that avoids
failure is worth about the same.
"""

import math
import weakref
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_gold.dp.bellman import WORST, Sweeper
from tui_gold.dp.evaluation import (
    MANY_STATES,
    Route,
    chance_of_success,
    find_route,
    most_mean_steps,
)
from tui_gold.dp.performance import Performance, Report, does_as_well, play_episodes
from tui_gold.dp.solver import Solution
from tui_gold.jit import Array, Kernel, as_int, inline
from tui_gold.mdp.mdp import MDP, SUCCESS, sample_outcome
from tui_gold.mdp.policy import epsilon_greedy_probabilities, first_of_ties, row_max
from tui_gold.mdp.search import FAR, can_lead_to, distances_after, possible_outcomes, reachable

# In a stochastic MDP, a policy may fall this far short in value and in its chance of success.
ALLOWANCE = 0.01
# And it may take this share more steps.
STEPS_ALLOWANCE = 0.05
# With more states than this, playing a few episodes first is far quicker than following them all.
FEW_STATES = 1000


class OptimalRoutes(NamedTuple):
    """What a policy must keep to in a deterministic MDP."""

    # The set of actions that lose nothing.
    actions: Array
    # By state: whether they lead to success.
    succeeds: Array


class Scratch(NamedTuple):
    """Room for `follows_routes` to work in, since the training loop may not allocate."""

    # The round of the search in which each state was last seen. The last entry counts the rounds.
    seen: Array
    frontiers: Array

    @classmethod
    def for_states(cls, n_states: int) -> Scratch:
        return cls(np.zeros(n_states + 1, np.int64), np.zeros((2, n_states), np.uint32))


def optimal_routes(best: Solution) -> OptimalRoutes:
    """Of the actions that tie in value, only those that shorten the way to success count.

    A wasted step can look free: through rounding far from the reward, or with gamma 1 and steps
    that cost nothing.
    """
    mdp, distance = best.mdp, best.distance
    after = distances_after(mdp, distance, mdp.ending == SUCCESS)
    advancing = best.optimal_actions & can_lead_to(mdp, after < distance[:, None])
    succeeds = (distance != FAR) & row_max(advancing)
    return OptimalRoutes(np.where(succeeds[:, None], advancing, best.optimal_actions), succeeds)


@inline
def follows_routes(policy: Array, routes: OptimalRoutes, mdp: MDP, scratch: Scratch) -> bool:
    """Whether every greedy route is one of `routes`, and ends in time.

    The greedy actions are those with the highest entries in `policy`, which may be Q itself.
    """
    seen, frontiers = scratch
    first_round = seen[-1] + 1
    width = found = len(mdp.starts)
    for place in range(width):
        frontiers[0, place] = mdp.starts[place]
    steps = 0
    while width:
        seen[-1] += 1
        now, then, next_width = steps & 1, 1 - (steps & 1), 0
        for place in range(width):
            state = as_int(frontiers[now, place])
            # A route longer than the states found so far must be going round in circles.
            if routes.succeeds[state] and (steps >= mdp.max_steps or steps >= found):
                return False
            best = max(policy[state])
            for action in range(len(mdp.actions)):
                if policy[state, action] < best:
                    continue
                if not routes.actions[state, action]:
                    return False
                following = mdp.next_state[state, sample_outcome(mdp, state, action, as_int(0))]
                if following < len(mdp.next_state):
                    is_new = seen[following] < first_round
                    if is_new or (routes.succeeds[following] and seen[following] < seen[-1]):
                        seen[following], frontiers[then, next_width] = seen[-1], following
                        next_width, found = next_width + 1, found + is_new
        steps, width = steps + 1, next_width
    return True


@Kernel
def _follows_routes(policy: Array, routes: OptimalRoutes, mdp: MDP, scratch: Scratch) -> bool:
    return follows_routes(policy, routes, mdp, scratch)


def is_exactly_optimal(policy: Array, routes: OptimalRoutes, mdp: MDP) -> bool:
    """The test for a deterministic MDP."""
    follows = _follows_routes.for_work(mdp.n_states // 4)
    return bool(follows(policy.view(np.uint8), routes, mdp, Scratch.for_states(mdp.n_states)))


def is_nearly_optimal(policy: Array, best: Solution) -> bool:
    """The test for a stochastic MDP."""
    exploring = best.mdp.with_exploration(best.epsilon)
    states = reachable(exploring, possible_outcomes(exploring, policy))[::-1]
    if not _is_nearly_as_valuable(exploring, policy, states, best):
        return False
    # Ties may be broken at random, as our agents do, or by `argmax`, as most programs do.
    tie_breaks = [policy]
    if np.count_nonzero(policy[states]) > len(states):
        tie_breaks.append(first_of_ties(policy))
    if not all(_is_nearly_as_successful(broken, states, best) for broken in tie_breaks):
        return False

    def comes_near(chance: float) -> bool:
        needed = chance - ALLOWANCE
        return chance_of_success(best.mdp, policy, needed, best.report) >= needed

    # The best chance is slow to work out. If success is the likeliest ending, it is 1/3 at least.
    if best.mdp.n_states > MANY_STATES and best.route.succeeds and not comes_near(1 / 3):
        return False
    return comes_near(best.chance_of_success)


def _is_nearly_as_valuable(mdp: MDP, policy: Array, states: Array, best: Solution) -> bool:
    if not np.isfinite(best.values[states]).all():
        return not np.any(policy[states] & ~best.optimal_actions[states])
    # Starting from the optimal values, the estimate only falls, so a bad policy fails early.
    values = np.where(np.isfinite(best.values), best.values, 0.0)
    sweeper = Sweeper(mdp, states, policy, best.gamma, values, WORST)
    margin = ALLOWANCE * abs(best.start_value) + best.tie_tolerance
    theta = max(margin * 1e-3 * max(1 - best.gamma, 1e-3), best.tie_tolerance)
    while sweeper.sweeps < 20_000:
        change = sweeper.sweep(min(2 + sweeper.sweeps, 64), theta)
        if sweeper.start_value < best.start_value - margin:
            return False
        if change <= theta:
            return True
        if best.report:
            best.report(sweeper.sweeps / 20_000)
    return False


def success_needed(best: Performance) -> tuple[float, float] | None:
    """The least success rate and the most mean steps that are near the best. None if any are."""
    if best.success_rate <= ALLOWANCE or best.mean_steps is None:
        return None
    return best.success_rate - ALLOWANCE, (1 + STEPS_ALLOWANCE) * best.mean_steps


def _is_nearly_as_successful(policy: Array, states: Array, best: Solution) -> bool:
    if best.in_time is None:  # Too many episodes to follow. Only the optimal actions will do.
        optimal = best.optimal_actions[states]
        return not (np.any(optimal.all(axis=1)) or np.any(policy[states] & ~optimal))
    if (needed := success_needed(best.in_time)) is None:
        return True
    probabilities = epsilon_greedy_probabilities(policy, best.epsilon)
    mdp, (success_rate, mean_steps) = best.mdp, needed
    if len(states) > FEW_STATES and _plainly_fails(mdp, probabilities, success_rate, mean_steps):
        return False
    # A few stragglers would otherwise be followed for thousands of steps, for the mean's sake.
    is_worth_solving = FEW_STATES < len(states) <= MANY_STATES
    if is_worth_solving and most_mean_steps(mdp, probabilities) <= mean_steps:
        mean_steps = mdp.max_steps
    return does_as_well(mdp, probabilities, success_rate, mean_steps, best.report)


def _plainly_fails(mdp: MDP, probabilities: Array, needed: float, most_steps: float) -> bool:
    """Whether a few episodes go so badly that a good policy's would less than once in 10¹²."""
    # At most a twentieth of a good policy's successes can take twenty times their mean.
    brief = mdp._replace(max_steps=min(math.ceil(20 * most_steps), mdp.max_steps))
    chance, episodes = 0.95 * needed, 64
    wins = round(episodes * play_episodes(brief, 0.0, probabilities, episodes, 0).success_rate)
    as_few_wins = sum(
        math.comb(episodes, won) * chance**won * (1 - chance) ** (episodes - won)
        for won in range(wins + 1)
    )
    return as_few_wins < 1e-12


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
    """It is given an agent's `estimate`, which here is the set of its greedy actions."""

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

    def prepare(self) -> Judge:
        """Solve now, so that later questions are quick, from whichever thread they come."""
        _ = self.best
        if self.mdp.is_deterministic:
            _ = self.routes, self.routes_exploring if self.epsilon else None
        return self

    def is_optimal(self, estimate: Array) -> bool:
        if self.mdp.is_deterministic:
            return is_exactly_optimal(estimate, self.routes, self.mdp)
        return is_nearly_optimal(estimate, self.best)

    def is_optimal_while_exploring(self, policy: Array) -> bool:
        if not self.epsilon:
            return False
        if self.mdp.is_deterministic:
            return is_exactly_optimal(policy, self.routes_exploring, self.mdp)
        return is_nearly_optimal(policy, self.best_exploring)

    def verdict(self, estimate: Array) -> Verdict:
        route, optimal = find_route(self.mdp, estimate, self._report), self.is_optimal(estimate)
        safer = not optimal and route.succeeds and self._is_safer(estimate, route)
        explorers_route = self.best_exploring.route if safer else None
        return Verdict(route, self.best.route, optimal, explorers_route)

    @cached_property
    def _report(self) -> Report:
        """Its solutions keep this. A strong reference back would delay freeing large tables."""
        judge = weakref.ref(self)

        def report(share: float) -> None:
            if (alive := judge()) and alive.report:
                alive.report(share)

        return report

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
