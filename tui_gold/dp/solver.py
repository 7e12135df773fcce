"""The optimal values v* and q*, and an optimal policy.

The method is value iteration in place (Sutton and Barto, sections 4.4 and 4.5). States are swept
nearest to success first, from a first guess that is too low, so a deterministic MDP is solved in a
few sweeps. Where thousands of sweeps are not enough, rounds of policy iteration are mixed in. The
last sweep's change bounds the error. Ties between actions are broken towards success.
"""

import math
import time
from collections import deque
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_gold.arrays import blocks_of
from tui_gold.dp.bellman import Sweeper, look_ahead
from tui_gold.dp.evaluation import Route, chance_of_success, find_route, policy_values
from tui_gold.dp.performance import QUICK_WORK, Performance, Report, performance
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON, MDP, SUCCESS
from tui_gold.mdp.policy import epsilon_greedy_probabilities, expected, greedy, row_max, row_sum
from tui_gold.mdp.search import (
    FAR,
    can_lead_to,
    can_reach,
    distances,
    distances_after,
    possible_outcomes,
)

ROUNDING = float(np.finfo(np.float64).eps)
# The error allowed in a large stochastic MDP, relative to the largest reward. Small ones get less.
TOLERANCE = 5e-9
# Sweeps before policy iteration takes over, which is slower per round but needs few rounds.
# As many again are allowed, if they look like being enough.
PATIENCE = 2000
HUGE_MDP = 1_500_000


class Endless(NamedTuple):
    """Where episodes may never end. With gamma 1 their returns may be infinite.

    Searches find these states, so that no sweep meets an infinity.
    """

    # Each state's optimal value if that is infinite, and otherwise 0.
    unbounded: Array
    # The set of actions worth considering.
    allowed: Array
    # Where an agent can go on for ever without paying, and so is sure of a return of 0 or more.
    is_free: Array


class Solution:
    def __init__(
        self, mdp: MDP, gamma: float, epsilon: float = 0.0, report: Report | None = None
    ) -> None:
        """Solve the MDP. With `epsilon` above 0, find the best of its ε-greedy policies."""
        started = time.perf_counter()
        self.mdp, self.gamma, self.epsilon, self.report = mdp, gamma, epsilon, report
        # On a huge MDP each stage is long, and a report is the caller's chance to give up.
        report = report or (lambda share_done: None)
        exploring = mdp.with_exploration(epsilon)
        endless = find_endless(exploring, gamma)
        # The residual is the most that one more sweep would have changed a value.
        v, self.residual, self.tie_tolerance = _value_iteration(exploring, gamma, endless, report)
        report(1.0)
        # 0 for a state that is not active, and infinite where the return is unbounded.
        self.values = np.where(mdp.is_active, v + endless.unbounded, 0.0)
        self.optimal_actions = greedy(self.q, self.tie_tolerance) & endless.allowed
        if mdp.n_states > HUGE_MDP:
            del self.q  # It is the largest table, and the game never asks for it again.
        report(1.0)
        # The one of those that is taken, and the steps to success by optimal actions alone.
        self.policy, self.distance = _head_for_success(mdp, self.optimal_actions, gamma)
        self.seconds = time.perf_counter() - started

    @cached_property
    def q(self) -> Array:
        return action_values(self.mdp.with_exploration(self.epsilon), self.values, self.gamma)

    @property
    def probabilities(self) -> Array:
        return epsilon_greedy_probabilities(self.policy, self.epsilon)

    @cached_property
    def start_value(self) -> float:
        return float(self.values[self.mdp.starts].mean())

    @cached_property
    def route(self) -> Route:
        return find_route(self.mdp, self.policy, self.report)

    @cached_property
    def chance_of_success(self) -> float:
        """With no time limit."""
        return chance_of_success(self.mdp, self.policy, report=self.report)

    @cached_property
    def in_time(self) -> Performance | None:
        """The chance of success within the time limit, and the steps that it takes."""
        return performance(self.mdp, self.probabilities, success_only=True, report=self.report)

    @cached_property
    def performance(self) -> Performance | None:
        """What learning curves head for, the return included. None where it would be slow."""
        route, mdp = self.route, self.mdp
        is_endless = route.ending == GOES_ON or route.steps > mdp.max_steps
        if not mdp.is_deterministic or len(mdp.starts) > 1 or is_endless:
            if mdp.n_states > 5000:
                return None
            return performance(mdp, self.probabilities, most_work=QUICK_WORK, report=self.report)
        steps = route.steps if route.succeeds else None
        return Performance(float(route.succeeds), steps, route.reward)

    @cached_property
    def error_bound(self) -> float:
        """No value is further than this from the truth: the residual, once for each step ahead."""
        finite, mdp = np.isfinite(self.values), self.mdp
        slack = self.residual + 4 * ROUNDING * np.abs(self.values[finite]).max(initial=0.0)
        if self.gamma < 1:
            return float(slack / (1 - self.gamma))
        if mdp.is_deterministic and not self.epsilon:
            return float(slack * mdp.n_states)
        usable = possible_outcomes(mdp, self.probabilities > 0)
        can_end = can_reach(mdp, usable, mdp.ending != GOES_ON)
        counting_steps = mdp._replace(reward=np.outer(can_end, np.ones(mdp.n_outcomes)))
        steps = policy_values(counting_steps, self.probabilities, 1.0)
        return float(slack * steps[finite].max(initial=1.0))


def find_endless(mdp: MDP, gamma: float) -> Endless:
    unbounded, nowhere = np.zeros(mdp.n_states), np.zeros(mdp.n_states, np.bool_)
    all_actions = np.ones((mdp.n_states, mdp.n_actions), np.bool_)
    if gamma < 1:
        return Endless(unbounded, all_actions, nowhere)
    possible = possible_outcomes(mdp)
    goes_on = possible & (mdp.ending == GOES_ON)
    goes_for_ever, staying = _can_go_on_for_ever(mdp, goes_on & (mdp.reward >= 0))
    enters_endless = mdp.at_next_state(goes_for_ever, False, np.all)

    # Either every step gains, or no gain can be repeated, as with a coin. `Problem` checks that.
    if np.any(goes_on) and np.all(mdp.reward[goes_on] > 0):
        unbounded[can_reach(mdp, possible, enters_endless)] = np.inf
        return Endless(unbounded, np.where(goes_for_ever[:, None], staying, all_actions), nowhere)

    # A state is safe if some policy is certain to reach an ending or a free state from it.
    is_safe = mdp.is_active
    while True:
        careful = ~can_lead_to(mdp, ~mdp.at_next_state(is_safe, True, np.all))
        still_safe = can_reach(mdp, possible_outcomes(mdp, careful), ~goes_on | enters_endless)
        if np.array_equal(still_safe, is_safe):
            break
        is_safe = still_safe
    unbounded[~is_safe] = -np.inf
    return Endless(unbounded, np.where(is_safe[:, None], careful, all_actions), goes_for_ever)


def _can_go_on_for_ever(mdp: MDP, harmless: Array) -> tuple[Array, Array]:
    """The states from which `harmless` outcomes alone can go on for ever, and by what actions."""
    goes_for_ever = row_max(harmless)
    while True:
        staying = ~can_lead_to(mdp, ~(harmless & mdp.at_next_state(goes_for_ever, False, np.all)))
        if np.array_equal(row_max(staying), goes_for_ever):
            return goes_for_ever, staying
        goes_for_ever = row_max(staying)


def _value_iteration(
    mdp: MDP, gamma: float, endless: Endless, report: Report
) -> tuple[Array, float, float]:
    """Returns the finite values, the residual, and how near two Q-values must be to tie."""
    states = _nearest_first(mdp)
    states = states[endless.unbounded[states] == 0]
    report(0.0)
    first_guess = _first_guess(mdp, gamma, states, endless)
    report(0.0)
    sweeper = Sweeper(mdp, states, endless.allowed, gamma, first_guess)
    del first_guess
    report(0.0)
    scale = float(max(mdp.reward.max(), -mdp.reward.min())) or 1.0
    tolerance = scale * (TOLERANCE if len(states) > 20_000 else TOLERANCE / 1000)
    if mdp.is_deterministic:
        tolerance = 0.0
    theta = tolerance * max(1 - gamma, 1e-4)

    aim = max(theta, ROUNDING * scale)
    first_change = residual = sweeper.sweep(1, theta)
    # The latest counts of sweeps, each with its residual. One alone may rise by chance.
    recent = deque([(sweeper.sweeps, residual)], maxlen=10)
    while sweeper.sweeps < 3 * PATIENCE:
        if residual <= theta or residual <= 8 * ROUNDING * sweeper.largest_value:
            break
        if sweeper.sweeps > PATIENCE and _sweeps_needed(recent[0], recent[-1], aim) > 2 * PATIENCE:
            sweeper.values = _policy_iteration_round(mdp, sweeper.values, endless, gamma)
            recent = deque([recent[-1]], maxlen=10)
        report(max(0.0, math.log(first_change / residual) / math.log(first_change / aim + 2)))
        residual = sweeper.sweep(min(4 + sweeper.sweeps, 50, 8 + 20_000_000 // len(states)), theta)
        recent.append((sweeper.sweeps, residual))
    rounding = 1e-12 * max(scale, sweeper.largest_value)
    return sweeper.values, residual, 4 * residual + rounding + tolerance / 100


def _sweeps_needed(earlier: tuple[int, float], latest: tuple[int, float], aim: float) -> float:
    """The sweeps in all by which the residual will reach `aim`, if it falls as it just has."""
    (sweeps_then, residual_then), (sweeps, residual) = earlier, latest
    if residual >= residual_then:
        return math.inf
    rate = math.log(residual_then / residual) / (sweeps - sweeps_then)
    return sweeps + math.log(residual / aim) / rate


def _nearest_first(mdp: MDP) -> Array:
    """The active states, by their distance to success or, failing that, to any ending."""
    possible = possible_outcomes(mdp)
    order, waiting = [], mdp.is_active.copy()
    for finishing in (mdp.ending == SUCCESS, mdp.ending != GOES_ON):
        if waiting.any():
            order.append(distances(mdp, possible & waiting[:, None], finishing)[1])
            waiting[order[-1]] = False
    return np.concatenate([*order, np.flatnonzero(waiting)])


def _first_guess(mdp: MDP, gamma: float, states: Array, endless: Endless) -> Array:
    """The value of never arriving. From below, a whole route's values are found in each sweep."""
    values = np.zeros(mdp.n_states)
    if gamma < 1:
        best_step = np.empty(mdp.n_states)
        for block in blocks_of(mdp.n_states):
            goes_on = mdp.ending[block] == GOES_ON
            best_step[block] = row_max(np.where(goes_on, mdp.reward[block], -np.inf))
        best_step = best_step[states]
        values[states] = best_step[np.isfinite(best_step)].min(initial=0.0) / (1 - gamma)
    else:
        values[states] = min(mdp.reward.min(), 0.0) * (len(states) + 1)
        values[endless.is_free] = 0.0
    return values


def action_values(mdp: MDP, values: Array, gamma: float) -> Array:
    """The Q-values. One is infinite if its action can lead to a state whose value is."""
    q = look_ahead(mdp, np.where(np.isfinite(values), values, 0.0), gamma)
    for infinity in (-np.inf, np.inf):
        if np.any(is_infinite := values == infinity):
            q[can_lead_to(mdp, mdp.at_next_state(is_infinite, False, np.any))] = infinity
    return q


def _head_for_success(mdp: MDP, actions: Array, gamma: float) -> tuple[Array, Array]:
    """Break the ties among `actions`. Returns the policy, and each state's distance by them.

    Far from any reward, or with gamma 1, going round in circles ties with the best route.
    """
    finishing = mdp.ending == SUCCESS
    if gamma == 1:
        finishing |= (mdp.ending != GOES_ON) & (mdp.reward > 0)
    distance, _ = distances(mdp, possible_outcomes(mdp, actions), finishing)
    after = distances_after(mdp, distance, finishing)
    advancing = actions & can_lead_to(mdp, after < distance[:, None])
    candidates = advancing | (actions & ~row_max(advancing)[:, None])
    tied = np.flatnonzero(row_sum(candidates) > 1)
    chosen = candidates.argmax(axis=1)
    for states in (tied[block] for block in blocks_of(len(tied))):
        fails = (mdp.ending[states] != GOES_ON) & ~finishing[states]
        cost = expected(mdp, np.where(fails, 2.0 * FAR, after[states]), states)
        chosen[states] = np.where(candidates[states], cost, np.inf).argmin(axis=1)
    return np.eye(mdp.n_actions, dtype=np.bool_).take(chosen, axis=0), distance


def _policy_iteration_round(mdp: MDP, values: Array, endless: Endless, gamma: float) -> Array:
    """The exact values of the greedy policy, for MDPs in which episodes are very long."""
    q = action_values(mdp, values + endless.unbounded, gamma)
    policy, _ = _head_for_success(mdp, greedy(q, 1e-13 * float(np.abs(values).max())), gamma)
    exact = policy_values(mdp, epsilon_greedy_probabilities(policy), gamma)
    values = np.where(np.isfinite(exact) & (endless.unbounded == 0), exact, values)
    return np.where(endless.is_free, np.maximum(values, 0.0), values)
