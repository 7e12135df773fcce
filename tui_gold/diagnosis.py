"""Why learning will or will not work, in plain words. Advice is tried before it is given."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_gold.defaults import horizon_for, scaled_to
from tui_gold.dp.evaluation import MANY_STATES, chance_of_success, find_route
from tui_gold.dp.judge import Verdict
from tui_gold.dp.other_judges import PolicyVerdict, PredictionVerdict
from tui_gold.dp.performance import sample_endings
from tui_gold.dp.solver import Solution
from tui_gold.grid.kinds import Kind
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS
from tui_gold.mdp.search import FAR, possible_outcomes, reachable
from tui_gold.messages import InputError, count
from tui_gold.problem import Problem
from tui_gold.settings import Choices, Settings, as_options, parse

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
    scaled = _round_horizon(horizon_for(max(distance, 200), problem), settings)
    remedies = [Remedy({"gamma": scaled["gamma"]})]
    if np.any(problem.mdp.ending == FAILURE) and settings.hazard_reward > scaled["hazard_reward"]:
        cause = f"With gamma alone raised, {_a_hazard(problem)} would beat the long walk."
        remedies.append(Remedy(scaled, cause))
    why = f"after {count(distance, 'step')} of discounting, rounding hides it from a learner"
    if not settings.gamma:
        why = "only the next reward counts"
    return Oddity(f"The gold is too far for gamma {settings.gamma:g}: {why}.", remedies)


def too_far_for_time_limit(problem: Problem, best: Solution) -> Oddity | None:
    limit, distance = problem.settings.max_steps, problem.farthest_gold
    longer = max(4 * distance, 10 * limit) if distance <= limit else 4 * distance
    remedies = [Remedy({"max_steps": min(longer * factor, 10**9)}) for factor in (1, 10, 100)]
    if distance > limit:
        return Oddity(
            f"The {problem.goal} is too far for the time limit: it is "
            f"{count(distance, 'step')} away, and an episode ends after {limit:,}.",
            remedies,
        )
    if best.route.succeeds and best.route.steps > limit and not problem.is_stochastic:
        return Oddity(
            f"The time limit is too short: the best route takes {count(best.route.steps, 'step')}, "
            f"and an episode ends after {limit:,}.",
            remedies,
        )
    # On a large map the exact chance is slow to work out, so it needs some ground for suspicion.
    is_suspect = problem.mdp.n_states <= MANY_STATES or limit <= 20 * best.route.steps
    if not (problem.is_stochastic and is_suspect and best.route.succeeds):
        return None
    if (rate := _success_rate_if_halved(best)) is None:
        return None
    how_often = f"reaches {problem.reaching} within {limit:,} steps"
    if rate > 0.005:
        how_often += f" only {rate:.0%} of the time"
    else:
        how_often = f"hardly ever {how_often}"
    return Oddity(f"The time limit is too short: even the best policy {how_often}.", remedies)


def _success_rate_if_halved(best: Solution) -> float | None:
    """The chance of success within the time limit, if that is at most half the chance without."""
    if best.mdp.n_states > MANY_STATES:  # A sample is far quicker, where it leaves no doubt.
        counts = sample_endings(best.mdp, best.probabilities, 2048, best.report)
        if not counts[SUCCESS]:
            return 0.0
        if counts[SUCCESS] >= max(112, 7 * counts[GOES_ON]):
            return None
    if best.in_time is None or (rate := best.in_time.success_rate) > 0.5:
        return None
    chance = chance_of_success(best.mdp, best.policy, 2 * rate, best.report)
    return rate if chance >= 2 * rate else None


def best_misses_gold(problem: Problem, best: Solution) -> Oddity | None:
    settings, mdp, ending, where = problem.settings, problem.mdp, best.route.ending, ""
    if len(mdp.starts) > 1 and not problem.is_stochastic:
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
    elif problem.is_stochastic:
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
    if problem.is_stochastic and settings.step_reward < 0 and settings.gamma < 1:
        longer = max(horizon_for(distance, problem), horizon)
        changes += [_round_horizon(factor * longer, settings) for factor in (5, 50)]
    return [*changes, {"hazard_reward": enough}, more_gold]


def _round_horizon(steps: float, settings: Settings) -> Choices:
    """The next of 10, 20, 50, 100 and so on, whose gamma is short to type."""
    horizons = (first * 10**power for power in range(1, 30) for first in (1, 2, 5))
    return scaled_to(next(horizon for horizon in horizons if horizon >= steps), settings)


def _a_hazard(problem: Problem) -> str:
    dangers = {
        problem.settings.hazard: Kind.HAZARD in problem.grid.present,
        "guard": bool(problem.grid.guards),
        "fall": problem.settings.edge == "fall",
    }
    return " or ".join(f"a {name}" for name, is_there in dangers.items() if is_there)


Check = Callable[[Problem, Solution], Oddity | None]

# Trying advice means solving again, several times over. On larger maps none is given.
LARGEST_TRIED = 300_000
_KIND_PAID_BY = {"hazard_reward": Kind.HAZARD, "gold_reward": Kind.GOLD}


def diagnose_world(problem: Problem, best: Solution) -> list[str]:
    """What is odd about this world. Empty if all is well."""
    warnings = []
    if problem.settings.change_at is not None and problem.change_step is None:
        warnings.append("change-at does nothing here: no cell has two kinds, as a=wall>floor has.")
    if problem.has_gold and problem.shortest_path is None:
        warnings.append(_why_unreachable(problem))
    elif problem.has_gold and not problem.is_map:
        if oddity := too_far_for_time_limit(problem, best):
            warnings.append(
                oddity.what + _tried_advice(problem, best, too_far_for_time_limit, oddity)
            )
    elif problem.has_gold:
        if None in problem.gold_distances:
            cell = problem.grid.cell(problem.mdp.starts[problem.gold_distances.index(None)])
            warnings.append(
                f"No gold can be reached from the start at {cell}. "
                "Clear a way, or remove that start."
            )
        for check in (too_far_for_gamma, too_far_for_time_limit, best_misses_gold):
            if oddity := check(problem, best):
                warnings.append(oddity.what + _tried_advice(problem, best, check, oddity))
    if math.isinf(best.start_value):
        warnings.append(
            "The start's value is unbounded: with gamma 1, an episode that may never end has no "
            "total. Use a gamma below 1."
        )
    return warnings


def _why_unreachable(problem: Problem) -> str:
    if not problem.is_map:
        return "No episode can reach the goal."
    grid, mdp, text = problem.grid, problem.mdp, "No gold can be reached from the start"
    if grid.later and problem.changed.shortest_path:
        when = (
            f"at step {problem.change_step:,}" if problem.will_change else "which takes change-at"
        )
        return f"{text} until the map changes, {when}."
    states = reachable(mdp, possible_outcomes(mdp))
    if Kind.DOOR in grid.present and not np.any(grid.layers.has_key(states // grid.size)):
        return f"{text}. There is a door, but no key that the robot can get to."
    met = set(np.unique(grid.kinds.take(states % grid.size)).tolist())
    if Kind.PORTAL in met:
        return f"{text}. Any move from a portal is a jump, so no way leads across one."
    if grid.guards and replace(problem, world=replace(grid, guards=())).shortest_path:
        return f"{text}: there is no way past the guards."
    return f"{text}. Clear a way, or move the gold."


def _tried_advice(problem: Problem, best: Solution, check: Check, oddity: Oddity) -> str:
    """The first remedy that cures this oddity, and does not turn the robot from the gold."""
    if problem.mdp.n_states > LARGEST_TRIED:
        return ""
    checks = {check}
    if problem.is_map and not best_misses_gold(problem, best):
        checks.add(best_misses_gold)
    for changes, cause in oddity.remedies:
        if changes.keys() & {"gamma", *_KIND_PAID_BY}:  # Naming one ends the scaling of both.
            changes = problem.scaled_defaults | changes
        try:
            # As they will be typed, so that what is tried is what is advised.
            changes = parse({name: f"{value:.9g}" for name, value in changes.items()})
            changed = _with_changes(problem, changes)
        except InputError:
            continue
        solution = Solution(changed.mdp, changed.settings.gamma, report=best.report)
        if not any(again(changed, solution) for again in checks):
            advice = f"Use {_in_words(problem, changes)}."
            return f" {cause} {advice}" if cause else f" {advice}"
    return ""


def _with_changes(problem: Problem, changes: Choices) -> Problem:
    settings = replace(problem.settings, **changes)
    changed = replace(problem, choices=problem.choices | changes, settings=settings)
    for name in changes:
        if _has_own_numbers(problem, name):
            grid, kind = changed.grid, _KIND_PAID_BY[name]
            changed = replace(
                changed, world=grid.painted(map(grid.cell, grid.states_of(kind)), kind)
            )
    changed.check()
    return changed


def _has_own_numbers(problem: Problem, name: str) -> bool:
    """Whether the map itself says what the cells of this reward pay. No flag changes that."""
    if name not in _KIND_PAID_BY or (payouts := problem.grid.payouts) is None:
        return False
    return not np.isnan(payouts[problem.grid.kinds == _KIND_PAID_BY[name]]).all()


def _in_words(problem: Problem, changes: Choices) -> str:
    own = [name for name in changes if _has_own_numbers(problem, name)]
    parts = [f"{changes[n]:+g} for every {_KIND_PAID_BY[n].name.lower()} in the map" for n in own]
    flags = as_options({name: value for name, value in changes.items() if name not in own})
    return " and ".join(filter(None, [flags, *parts]))


def diagnose_run(problem: Problem, verdict: Verdict, stopped_by: str | None) -> list[str]:
    """Why the route that this run ended on is not the best."""
    settings = problem.settings
    if verdict.optimal or isinstance(verdict, PolicyVerdict | PredictionVerdict):
        return []
    if verdict.explorers_route:
        counts = f"{settings.algo} counts the random moves it makes (epsilon {settings.epsilon:g})"
        if problem.is_stochastic:
            return [
                f"This policy is right for a robot that explores: {counts}. To learn the best "
                "policy for one that does not, use --algo q-learning."
            ]
        which, steps = "The detour", ""
        if verdict.explorers_route.steps != verdict.route.steps:
            which = "A detour"
            steps = f" The best one takes {count(verdict.explorers_route.steps, 'step')}."
        return [
            f"{which} is right for a robot that explores: {counts}, and on the direct route they "
            f"cost more.{steps} For the shortest route use --algo q-learning."
        ]
    if (settings.gamma, settings.step_reward) == (1, 0) and verdict.route.ending != FAILURE:
        return [
            "With gamma 1 and steps that cost nothing, a detour or a circle ties with the shortest "
            "route, so even perfect values do not show the way. Use --gamma 0.99."
        ]
    has_time = max(verdict.best_route.steps, problem.farthest_gold) <= settings.max_steps
    if stopped_by == "converged" and verdict.best_route.succeeds and has_time:
        return [
            "The values have converged, but they tie, or all but tie, between heading for the gold "
            "and not, so they do not show the way. `solve` breaks such ties towards the gold."
        ]
    if stopped_by in ("stable", "settled"):
        return [
            f"The {stopped_by} rule fired, but on a route that is not the best: it sees only that "
            "little is changing. Use --until optimal to carry on."
        ]
    return []
