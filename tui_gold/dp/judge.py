"""Whether a greedy policy is as good as the best, whichever of its tied actions it takes.

Without slip the test is exact: every move that the policy may make loses no value, and brings the
gold one step nearer. With slip, the policy is evaluated and must come near the best in three ways:
in value, in its chance of gold within the time limit, and in the steps that it takes. Value alone
would not do, since far from the gold every policy that avoids the hazards is worth about the same.
"""

import math
from typing import NamedTuple

import numpy as np

from tui_gold.dp.bellman import WORST, Sweeper
from tui_gold.dp.evaluation import chance_of_ending
from tui_gold.dp.performance import does_as_well
from tui_gold.dp.solver import Solution
from tui_gold.dp.trials import play_episodes
from tui_gold.grid.dynamics import World, direction_chances
from tui_gold.jit import Array, Kernel, inline
from tui_gold.mdp.mdp import SUCCESS
from tui_gold.mdp.policy import (
    as_flags,
    as_masks,
    epsilon_greedy_probabilities,
    first_of_ties,
    moves_under,
)
from tui_gold.mdp.random_bits import ALL_ACTIONS
from tui_gold.mdp.search import FAR, reachable

# With slip, a policy may fall this far short of the best, in value and in chance of gold.
ALLOWANCE = 0.01
# And it may take this share more steps.
STEPS_ALLOWANCE = 0.05
# With more states than this, playing a few episodes first is far quicker than following them all.
FEW_STATES = 1000
# In a mask of right actions: the best policy does not go from here to the gold.
NO_GOLD = 0b10000


class Notepad(NamedTuple):
    """Scratch space for `keeps_to`, so that the training loop can call it without allocating."""

    # The round in which each state was last seen. The last entry is the count of rounds.
    seen: Array
    frontiers: Array

    @classmethod
    def for_cells(cls, cells: int) -> "Notepad":
        return cls(np.zeros(cells + 1, np.int64), np.zeros((2, cells), np.uint32))


def right_actions(best: Solution) -> Array:
    """For a world without slip: the actions that lose nothing, as masks.

    Of actions that tie in value, only those that shorten the way to the gold count. A wasted step
    can look free: through rounding far from the gold, or with gamma 1 and steps that cost nothing.
    """
    world, rank = best.world, best.rank[:-2]
    rank_after = np.where(world.ending == SUCCESS, 0, best.rank.take(world.successor))
    towards_gold = as_masks(as_flags(best.best_actions) & (rank_after < rank[:, None]))
    return np.where((rank != FAR) & (towards_gold > 0), towards_gold, best.best_actions | NO_GOLD)


@inline
def keeps_to(right: Array, policy: Array, world: World, notepad: Notepad) -> bool:
    """Whether every route that `policy` allows takes only `right` actions, and ends in time."""
    seen, frontiers = notepad
    first_round = seen[-1] + 1
    width = found = len(world.starts)
    for place in range(width):
        frontiers[0, place] = world.starts[place]
    steps, heading_for_gold = 0, False
    while width:
        seen[-1] += 1
        now, then, next_width = steps & 1, 1 - (steps & 1), 0
        for place in range(width):
            state = frontiers[now, place]
            heading_for_gold = right[state] < NO_GOLD
            # A route longer than the states found so far must be going round in circles.
            too_long = steps >= world.max_steps or steps >= found
            if policy[state] & ~right[state] or (heading_for_gold and too_long):
                return False
            for action in range(4):
                following = world.successor[state, action]
                if policy[state] >> action & 1 and following < len(policy):
                    is_new = seen[following] < first_round
                    if is_new or (right[following] < NO_GOLD and seen[following] < seen[-1]):
                        seen[following], frontiers[then, next_width] = seen[-1], following
                        next_width, found = next_width + 1, found + is_new
        steps, width = steps + 1, next_width
    return True


@Kernel
def _keeps_to(right: Array, policy: Array, world: World, notepad: Notepad) -> bool:
    return keeps_to(right, policy, world, notepad)


def is_best(best: Solution, policy: Array, right: Array) -> bool:
    """Exactly, by `right`, without slip; otherwise within the allowance."""
    world, cells = best.world, len(policy)
    if not world.slip:
        return bool(_keeps_to.for_work(cells // 4)(right, policy, world, Notepad.for_cells(cells)))
    states = reachable(world, moves_under(world, policy, best.epsilon))[::-1]
    if not _nearly_as_valuable(best, policy, states):
        return False
    # Ties may be broken at random, as the robot does, or by `argmax`, as most programs do.
    tie_breaks = [policy]
    if np.any(first_of_ties(policy[states]) != policy[states]):
        tie_breaks.append(first_of_ties(policy))
    if not all(_nearly_as_successful(best, broken, states) for broken in tie_breaks):
        return False
    needed = best.chance_of_gold - ALLOWANCE
    return chance_of_ending(world, policy, SUCCESS, needed, best.report) >= needed


def _nearly_as_successful(best: Solution, policy: Array, states: Array) -> bool:
    world, aim = best.world, best.in_time
    if aim is None:  # Too many episodes to follow. Only the best actions themselves will do.
        has_preference = best.best_actions[states] != ALL_ACTIONS
        return bool(np.all(has_preference & (policy[states] & ~best.best_actions[states] == 0)))
    needed = aim.success_rate - ALLOWANCE
    if needed <= 0 or aim.mean_steps is None:
        return True
    most_steps = (1 + STEPS_ALLOWANCE) * aim.mean_steps
    probabilities = epsilon_greedy_probabilities(policy, best.epsilon)
    if len(states) > FEW_STATES and _plainly_fails(world, probabilities, needed, most_steps):
        return False
    return does_as_well(world, probabilities, needed, most_steps, best.report)


def _plainly_fails(world: World, probabilities: Array, needed: float, most_steps: float) -> bool:
    """Whether a few episodes go so badly that a good policy's would less than once in 10¹²."""
    # At most a twentieth of a good policy's successes can take twenty times their mean.
    brief = world._replace(max_steps=min(math.ceil(20 * most_steps), world.max_steps))
    chance, episodes = 0.95 * needed, 64
    wins = round(episodes * play_episodes(brief, 0.0, probabilities, episodes, 0).success_rate)
    as_few_wins = sum(
        math.comb(episodes, won) * chance**won * (1 - chance) ** (episodes - won)
        for won in range(wins + 1)
    )
    return as_few_wins < 1e-12


def _nearly_as_valuable(best: Solution, policy: Array, states: Array) -> bool:
    world = best.world
    if not np.isfinite(best.values[states]).all():
        return not np.any(policy[states] & (ALL_ACTIONS ^ best.best_actions[states]))
    # Starting from the best values, the estimate only falls, so a bad policy fails early.
    values = np.append(np.where(np.isfinite(best.values), best.values, 0.0), [0.0, 0.0])
    chances = direction_chances(world.slip, best.epsilon)
    sweeper = Sweeper(world, states, policy, chances, best.gamma, values, WORST)
    margin = ALLOWANCE * abs(best.start_value) + best.tie_tolerance
    enough = max(margin * 1e-3 * max(1 - best.gamma, 1e-3), best.tie_tolerance)
    while sweeper.sweeps < 20_000:
        change = sweeper.sweep(min(2 + sweeper.sweeps, 64), enough)
        if sweeper.start_value < best.start_value - margin:
            return False
        if change <= enough:
            return True
        if best.report:
            best.report(sweeper.sweeps / 20_000)
    return False
