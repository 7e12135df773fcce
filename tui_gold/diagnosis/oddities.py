"""What can be odd about a world, why, and what might cure it. `diagnosis` tries the cures."""

import math
from typing import NamedTuple

import numpy as np

from tui_gold.dp.route import find_route
from tui_gold.dp.solver import Solution
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS
from tui_gold.mdp.search import FAR
from tui_gold.problem import Problem, horizon_for, scaled_to
from tui_gold.settings import Choices, Settings
from tui_gold.words import count

# A discounted reward smaller than this, beside the cost of the steps, is lost to rounding.
FAINTEST = 1e-13


class Remedy(NamedTuple):
    changes: Choices
    # Why the world is odd, if this turns out to be the cure.
    cause: str = ""


class Oddity(NamedTuple):
    what: str
    # The likeliest first.
    remedies: list[Remedy]


def too_far_for_gamma(problem: Problem, best: Solution) -> Oddity | None:
    settings, distance = problem.settings, problem.farthest_gold
    if settings.gamma ** (distance - 1) >= (FAINTEST if settings.step_reward else 1e-300):
        return None
    scaled = _round_horizon(horizon_for(max(distance, 200), settings), settings)
    remedies = [Remedy({"gamma": scaled["gamma"]})]
    if np.any(problem.mdp.ending == FAILURE) and settings.hazard_reward > scaled["hazard_reward"]:
        cause = f"With gamma alone raised, {_a_hazard(problem)} would beat the long walk."
        remedies.append(Remedy(scaled, cause))
    return Oddity(
        f"The gold is too far for gamma {settings.gamma:g}: after {count(distance, 'step')} of "
        "discounting, rounding hides it from a learner.",
        remedies,
    )


def too_far_for_time_limit(problem: Problem, best: Solution) -> Oddity | None:
    limit, distance = problem.settings.max_steps, problem.farthest_gold
    longer = max(4 * distance, 10 * limit) if distance <= limit else 4 * distance
    remedies = [Remedy({"max_steps": min(longer * factor, 10**9)}) for factor in (1, 10, 100)]
    if distance > limit:
        return Oddity(
            f"The gold is too far for the time limit: it is {count(distance, 'step')} away, and "
            f"an episode ends after {limit:,}.",
            remedies,
        )
    # On a large map the exact chance is slow to work out, so it needs some ground for suspicion.
    is_suspect = problem.grid.size <= 20_000 or limit <= 20 * best.route.steps
    if not (problem.settings.slip and is_suspect and best.route.succeeds):
        return None
    if best.in_time is None or best.in_time.success_rate > best.chance_of_success / 2:
        return None
    return Oddity(
        f"The time limit is too short: even the best policy reaches gold within {limit:,} steps "
        f"only {best.in_time.success_rate:.0%} of the time.",
        remedies,
    )


def best_misses_gold(problem: Problem, best: Solution) -> Oddity | None:
    settings, mdp, ending, where = problem.settings, problem.mdp, best.route.ending, ""
    if len(mdp.starts) > 1 and not settings.slip:
        pairs = zip(mdp.starts.tolist(), problem.gold_distances, strict=True)
        start = next((s for s, distance in pairs if distance and best.distance[s] == FAR), None)
        if start is None:
            return None
        from_there = mdp._replace(starts=np.array([start], np.uint32))
        ending = find_route(from_there, best.policy).ending
        where = f" from {problem.grid.cell(start)}"
    if ending == SUCCESS:
        return None
    if ending == GOES_ON:
        what = f"The best policy never ends{where}."
        cause = "Under these rewards, wandering for ever pays more than going for the gold."
    elif settings.slip:
        what = f"Even the best policy most often ends in {_a_hazard(problem)}."
        cause = "Under these rewards, the gold is not worth the care that it takes."
    else:
        what = f"The best policy walks into {_a_hazard(problem)}{where}."
        cause = "Under these rewards, ending early costs less than the walk to the gold."
    remedies = [Remedy(changes, cause) for changes in _better_rewards(problem, ending)]
    if settings.slip:
        slips = (float(f"{settings.slip / divisor:.1g}") for divisor in (2, 5, 20))
        remedies += [Remedy({"slip": slip}, "The way is too slippery.") for slip in slips]
    return Oddity(what, remedies)


def _better_rewards(problem: Problem, ending: int) -> list[Choices]:
    settings, distance = problem.settings, problem.farthest_gold
    more_gold = {"gold_reward": 100 * max(abs(settings.gold_reward), abs(settings.step_reward), 1)}
    if ending == GOES_ON:
        if settings.step_reward < 0:
            return [more_gold]
        return [{"step_reward": -0.01}, {"step_reward": -0.01} | more_gold]
    # A hazard stops tempting once it costs as much as the longest walk could.
    horizon = 1 / (1 - settings.gamma) if settings.gamma < 1 else 4 * distance
    walk = min(settings.step_reward * horizon, 0) + min(settings.gold_reward, 0)
    enough = min(math.floor(round(walk, 6)), -1)
    changes: list[Choices] = []
    if settings.slip and settings.step_reward < 0 and settings.gamma < 1:
        longer = max(horizon_for(distance, settings), horizon)
        changes += [_round_horizon(factor * longer, settings) for factor in (5, 50)]
    return [*changes, {"hazard_reward": enough}, more_gold]


def _round_horizon(steps: float, settings: Settings) -> Choices:
    """The next of 10, 20, 50, 100 and so on, whose gamma is short to type."""
    horizons = (first * 10**power for power in range(1, 30) for first in (1, 2, 5))
    return scaled_to(next(horizon for horizon in horizons if horizon >= steps), settings)


def _a_hazard(problem: Problem) -> str:
    hazard = f"a {problem.settings.hazard}"
    return f"{hazard} or a fall" if problem.settings.edge == "fall" else hazard
