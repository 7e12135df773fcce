"""The exact best values and policy."""

import math
import time
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tui_gold.dp.bellman import Sweeper, look_ahead
from tui_gold.dp.evaluation import Performance, Report, chance_of_ending, policy_values
from tui_gold.dp.performance import QUICK_WORK, performance
from tui_gold.dp.route import Route, find_route
from tui_gold.dp.undiscounted import Limits, find_limits, no_limits
from tui_gold.grid.dynamics import World, direction_chances
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON, SUCCESS
from tui_gold.mdp.policy import (
    actions_avoiding,
    as_flags,
    as_masks,
    epsilon_greedy_probabilities,
    first_of_ties,
    greedy,
    moves_under,
    row_max,
)
from tui_gold.mdp.search import FAR, distances, possible_moves

ROUNDING = float(np.finfo(np.float64).eps)
# The error allowed with slip on a large map, relative to the largest reward. Small maps get less.
TOLERANCE = 5e-9
# Sweeps before policy iteration takes over, which is slower per round but needs few rounds.
PATIENCE = 2000


@dataclass(frozen=True, eq=False)
class Solution:
    world: World
    gamma: float
    # Above 0, this is the best policy for a robot that explores with this chance.
    epsilon: float
    # By state; 0 for walls and exits, and infinite where the return is unbounded.
    values: Array
    q: Array
    # The most that one more sweep would have changed a value.
    residual: float
    # The actions that are as good as the best, and the one of them that heads for the gold.
    best_actions: Array
    policy: Array
    # Steps to the gold by best actions alone.
    rank: Array
    tie_tolerance: float
    seconds: float
    # Told how far along the longer of the figures below are.
    report: Report | None

    @property
    def probabilities(self) -> Array:
        return epsilon_greedy_probabilities(self.policy, self.epsilon)

    @cached_property
    def start_value(self) -> float:
        return float(self.values[self.world.starts].mean())

    @cached_property
    def route(self) -> Route:
        return find_route(self.world, self.policy, self.report)

    @cached_property
    def chance_of_gold(self) -> float:
        """With no time limit."""
        return chance_of_ending(self.world, self.policy, SUCCESS, report=self.report)

    @cached_property
    def error_bound(self) -> float:
        """No value is further than this from the truth: the residual, once for each step ahead."""
        finite = np.isfinite(self.values)
        slack = self.residual + 4 * ROUNDING * np.abs(self.values[finite]).max(initial=0.0)
        if self.gamma < 1:
            return float(slack / (1 - self.gamma))
        if not (self.world.slip or self.epsilon):
            return float(slack * len(self.values))
        usable = moves_under(self.world, self.policy, self.epsilon)
        can_end = distances(self.world, usable, self.world.ending != GOES_ON)[0][:-2] != FAR
        clock = self.world._replace(reward=np.repeat(can_end, 4).reshape(-1, 4) * 1.0)
        steps = policy_values(clock, self.probabilities, 1.0)
        return float(slack * steps[finite].max(initial=1.0))

    @cached_property
    def par(self) -> Performance | None:
        """What an episode comes to under this policy: the lines that learning curves head for."""
        route, world = self.route, self.world
        if world.slip or len(world.starts) > 1 or route.steps > world.max_steps:
            if len(self.policy) > 5000:
                return None
            return performance(world, self.probabilities, most_work=QUICK_WORK, report=self.report)
        wins = route.outcome == "gold"
        ends = route.outcome != "loop"
        return (
            Performance(float(wins), route.steps if wins else None, route.reward) if ends else None
        )

    @cached_property
    def in_time(self) -> Performance | None:
        """The chance of gold within the time limit, and the steps that it takes."""
        return performance(self.world, self.probabilities, gold_only=True, report=self.report)


def solve(
    world: World, gamma: float, epsilon: float = 0.0, report: Report | None = None
) -> Solution:
    chances = direction_chances(world.slip, epsilon)
    started = time.perf_counter()
    limits = find_limits(world, chances) if gamma == 1 else no_limits(world)
    states = _nearest_first(world)
    states = states[limits.unbounded[states] == 0]
    sweeper = Sweeper(
        world, states, limits.allowed, chances, gamma, _first_guess(world, gamma, states, limits)
    )
    scale = float(max(world.reward.max(), -world.reward.min())) or 1.0
    tolerance = scale * (TOLERANCE if len(states) > 20_000 else TOLERANCE / 1000)
    enough = tolerance * max(1 - gamma, 1e-4) if world.slip or epsilon else 0.0

    first_change = residual = sweeper.sweep(1, enough)
    while sweeper.sweeps < 3 * PATIENCE:
        if residual <= enough or residual <= 8 * ROUNDING * np.abs(sweeper.values).max():
            break
        if sweeper.sweeps > PATIENCE:
            _jump_to_policy_values(world, sweeper, limits, chances, gamma, epsilon)
        if report:
            aim = max(enough, ROUNDING * scale)
            report(max(0.0, math.log(first_change / residual) / math.log(first_change / aim + 2)))
        residual = sweeper.sweep(min(4 + sweeper.sweeps, 50, 8 + 20_000_000 // len(states)), enough)

    values = sweeper.values
    q = _q_values(world, values, limits, chances, gamma)
    tie_tolerance = 4 * residual + 1e-12 * max(scale, float(np.abs(values).max()))
    if world.slip or epsilon:
        tie_tolerance += tolerance / 100
    best_actions = greedy(q, tie_tolerance) & limits.allowed
    policy, rank = _head_for_gold(world, best_actions, gamma)
    values = np.where(possible_moves(world)[:, 0], values[:-2] + limits.unbounded[:-2], 0.0)
    return Solution(
        world,
        gamma,
        epsilon,
        values,
        q,
        residual,
        best_actions,
        policy,
        rank,
        tie_tolerance,
        time.perf_counter() - started,
        report,
    )


def _nearest_first(world: World) -> Array:
    """Every cell where the robot can stand: by distance to gold, or failing that, to any exit."""
    possible = possible_moves(world)
    order, waiting = [], possible[:, 0].copy()
    for finishing in (world.ending == SUCCESS, world.ending != GOES_ON):
        if waiting.any():
            order.append(distances(world, possible & waiting[:, None], finishing)[1])
            waiting[order[-1]] = False
    return np.concatenate([*order, np.flatnonzero(waiting)])


def _first_guess(world: World, gamma: float, states: Array, limits: Limits) -> Array:
    """The value of never arriving. From below, good news spreads a whole route in each sweep."""
    values = np.zeros(len(world.successor) + 2)
    if gamma < 1:
        plain = world.ending.take(states, axis=0) == GOES_ON
        best_step = row_max(np.where(plain, world.reward.take(states, axis=0), -np.inf))
        values[states] = best_step[np.isfinite(best_step)].min(initial=0.0) / (1 - gamma)
    else:
        values[states] = min(world.reward.min(), 0.0) * (len(states) + 1)
        values[limits.free] = 0.0
    return values


def _q_values(world: World, values: Array, limits: Limits, chances: Array, gamma: float) -> Array:
    """Q-values from finite `values`, made infinite where an action can lead to such a state."""
    q = look_ahead(world, values, chances, gamma)
    for infinity in (-np.inf, np.inf):
        if np.any(reached := limits.unbounded == infinity):
            q[~as_flags(actions_avoiding(reached[world.successor], chances))] = infinity
    return q


def _head_for_gold(world: World, best_actions: Array, gamma: float) -> tuple[Array, Array]:
    """Break ties towards the gold. Far from it, or with gamma 1, walking in circles ties too."""
    chances = direction_chances(world.slip)
    finishing = world.ending == SUCCESS
    if gamma == 1:
        finishing |= (world.ending != GOES_ON) & (world.reward > 0)
    rank, _ = distances(world, moves_under(world, best_actions), finishing)
    rank_after = np.where(finishing, 0, rank.take(world.successor))
    advancing = best_actions & ~actions_avoiding(rank_after < rank[:-2, None], chances)
    candidates = as_flags(np.where(advancing > 0, advancing, best_actions))
    cost = np.where((world.ending != GOES_ON) & ~finishing, 2.0 * FAR, rank_after)
    expected_cost = np.einsum("sd,ad->sa", cost, chances) if world.slip else cost
    merit = np.where(candidates, -expected_cost, -np.inf)
    return first_of_ties(as_masks(merit == row_max(merit)[:, None])), rank


def _jump_to_policy_values(
    world: World, sweeper: Sweeper, limits: Limits, chances: Array, gamma: float, epsilon: float
) -> None:
    """One round of policy iteration, for worlds where a robot takes very long to get anywhere."""
    values = sweeper.values
    q = _q_values(world, values, limits, chances, gamma)
    policy, _ = _head_for_gold(world, greedy(q, 1e-13 * float(np.abs(values).max())), gamma)
    probabilities = epsilon_greedy_probabilities(policy, epsilon)
    exact = np.append(policy_values(world, probabilities, gamma), [0.0, 0.0])
    values = np.where(np.isfinite(exact) & (limits.unbounded == 0), exact, values)
    sweeper.values = np.where(limits.free, np.maximum(values, 0.0), values)
