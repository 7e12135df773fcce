"""Why learning will or will not work, in plain words and with what to change."""

import math

import numpy as np

from tui_gold.planning.reference import Verdict
from tui_gold.planning.route import Route, find_route
from tui_gold.planning.solver import Solution
from tui_gold.words import count
from tui_gold.world.dynamics import HAZARD
from tui_gold.world.grid import Kind
from tui_gold.world.problem import Problem, scaled_for
from tui_gold.world.search import FAR

# A discounted reward smaller than this, beside the cost of the steps, is lost to rounding.
FAINTEST = 1e-13


def diagnose_world(problem: Problem, best: Solution) -> list[str]:
    """What is odd about this world. Empty if all is well."""
    if problem.shortest_path is None:
        warnings = ["No gold can be reached from the start. Clear a way to it, or move the gold."]
    else:
        checks = (_stranded_start, _too_far_for_gamma, _too_far_for_time_limit, _best_misses_gold)
        warnings = [warning for check in checks if (warning := check(problem, best))]
    if math.isinf(best.start_value):
        warnings.append(
            "The start's value is unbounded: with gamma 1, an episode that may never end has no "
            "total. Use a gamma below 1."
        )
    return warnings


def diagnose_run(problem: Problem, verdict: Verdict, stopped_by: str | None) -> list[str]:
    """What is odd about how this run ended."""
    settings = problem.settings
    if verdict.optimal:
        return []
    if verdict.safer:
        return [
            f"The detour is right for a robot that explores: {settings.algo} counts the random "
            f"moves it makes (epsilon {settings.epsilon:g}), and on the direct route they cost "
            "more. For the shortest route use --algo q-learning, or --epsilon-decay 0.99."
        ]
    if (settings.gamma, settings.step_reward, verdict.route.outcome) == (1, 0, "loop"):
        return [
            "With gamma 1 and steps that cost nothing, going in circles ties with going for the "
            "gold, so even perfect values do not show the way. Use --gamma 0.99."
        ]
    if stopped_by in ("stable", "settled"):
        return [
            f"The {stopped_by} rule fired, but on a route that is not the best: it sees only that "
            "little is changing. Use --until optimal to carry on."
        ]
    if stopped_by == "budget":
        advice = "--alpha-decay 0.999" if settings.slip else "a larger --epsilon"
        return [
            f"The step budget ran out before the {settings.until} rule was met. "
            f"Give more with --steps N --until {settings.until}, or try {advice}."
        ] * (settings.until != "never")
    return []


def ending_of(route: Route, problem: Problem) -> str:
    fell = len(route.states) == route.steps
    hazard = "falls off" if fell else f"ends in a {problem.settings.hazard}"
    endings = {"hazard": hazard, "loop": "goes in circles"}
    return endings.get(route.outcome, count(route.steps, "step"))


def describe(verdict: Verdict, problem: Problem) -> str:
    """The greedy route against the best one, in a few words."""
    route, best = verdict.route, verdict.best_route
    found = ending_of(route, problem)
    if verdict.optimal:
        if problem.settings.slip:
            return f"{found}, within 1% of the best"
        return f"{found}, {'the best possible' if best.outcome == 'gold' else 'as the best does'}"
    if best.outcome != "gold":
        return f"{found}; not yet optimal"
    if route.outcome == "gold" and (route.steps <= best.steps or problem.settings.slip):
        return f"{found}, but not yet optimal"
    return f"{found}; the best is {best.steps:,}"


def _a_hazard(problem: Problem) -> str:
    fall = " or a fall" * (problem.settings.edge == "fall")
    return f"a {problem.settings.hazard}{fall}"


def _stranded_start(problem: Problem, best: Solution) -> str | None:
    if None not in problem.gold_distances:
        return None
    cell = problem.grid.cell(problem.world.starts[problem.gold_distances.index(None)])
    return f"No gold can be reached from the start at {cell}. Clear a way, or remove that start."


def _too_far_for_gamma(problem: Problem, best: Solution) -> str | None:
    settings, distance = problem.settings, problem.farthest_gold
    if settings.gamma ** (distance - 1) >= (FAINTEST if settings.step_reward else 1e-300):
        return None
    scaled = scaled_for(max(distance, 200), settings)
    advice = f"Use --gamma {scaled['gamma']:.6g}"
    if np.any(problem.world.ending == HAZARD) and settings.hazard_reward > scaled["hazard_reward"]:
        advice += (
            f" --hazard-reward {scaled['hazard_reward']:g}: with gamma alone raised, "
            f"{_a_hazard(problem)} would beat the long walk"
        )
    return (
        f"The gold is too far for gamma {settings.gamma:g}: after {count(distance, 'step')} of "
        f"discounting, rounding hides it from a learner. {advice}."
    )


def _too_far_for_time_limit(problem: Problem, best: Solution) -> str | None:
    limit, distance = problem.settings.max_steps, problem.farthest_gold
    if distance > limit:
        return (
            f"The gold is too far for the time limit: it is {count(distance, 'step')} away, and "
            f"an episode ends after {limit:,}. Use --max-steps {4 * distance}."
        )
    # On a large map the exact chance is slow to work out, so it needs some ground for suspicion.
    is_suspect = problem.grid.size <= 20_000 or limit <= 20 * best.route.steps
    if not (problem.settings.slip and is_suspect and best.route.outcome == "gold"):
        return None
    in_time = best.in_time
    if in_time is None or in_time.success_rate > best.chance_of_gold / 2:
        return None
    return (
        f"The time limit is too short: even the best policy reaches gold within {limit:,} steps "
        f"only {in_time.success_rate:.0%} of the time. Use --max-steps {10 * limit}."
    )


def _best_misses_gold(problem: Problem, best: Solution) -> str | None:
    settings, world, outcome, where = problem.settings, problem.world, best.route.outcome, ""
    if len(world.starts) > 1 and not settings.slip:
        pairs = zip(world.starts.tolist(), problem.gold_distances, strict=True)
        start = next((s for s, distance in pairs if distance and best.rank[s] == FAR), None)
        if start is None:
            return None
        outcome = find_route(
            world._replace(starts=np.array([start], np.uint32)), best.policy
        ).outcome
        where = f" from {problem.grid.cell(start)}"
    if outcome == "gold":
        return None
    more_gold = "a larger " + _reward_of(problem, Kind.GOLD)
    if outcome == "loop":
        fix = "a negative --step-reward" if settings.step_reward >= 0 else more_gold
        return (
            f"The best policy never ends{where}: under these rewards, wandering for ever pays more "
            f"than going for the gold. Use {fix}{', or less --slip' * (settings.slip > 0)}."
        )
    # A hazard stops tempting once it costs as much as the longest walk could.
    gamma, distance = settings.gamma, problem.farthest_gold
    horizon = 1 / (1 - gamma) if gamma < 1 else distance * (4 if settings.slip else 1) + 1
    walk = min(settings.step_reward * horizon, 0) + min(settings.gold_reward, 0)
    enough, name = min(math.floor(round(walk, 6)), -1), _reward_of(problem, Kind.HAZARD)
    if settings.slip and settings.hazard_reward <= enough:
        return (
            f"Even the best policy most often ends in {_a_hazard(problem)}: under these rewards, "
            f"more care is not worth its steps. Try {name} {10 * settings.hazard_reward:g}; if "
            "that does not help, the way is too slippery, so use less --slip."
        )
    return (
        f"The best policy walks into {_a_hazard(problem)}{where}: under these rewards, ending "
        f"early costs less than the walk to the gold. Use {name} {enough} or less, or {more_gold}."
    )


def _reward_of(problem: Problem, kind: Kind) -> str:
    """The flag; unless the map gives these cells numbers of their own, which no flag changes."""
    grid, name = problem.grid, kind.name.lower()
    has_own = grid.payouts is not None and not np.isnan(grid.payouts[grid.kinds == kind]).all()
    return f"{name} number in the map" if has_own else f"--{name}-reward"
