"""A route or a verdict in a few words, as every interface says it."""

import math

from tui_gold.agents.agent import Learns, Method
from tui_gold.dp.evaluation import Route
from tui_gold.dp.judge import Verdict
from tui_gold.dp.other_judges import PolicyVerdict, PredictionVerdict
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.messages import count
from tui_gold.problem import Problem


def ending_of(route: Route, problem: Problem) -> str:
    if route.succeeds:
        return count(route.steps, "step") + ("" if route.is_certain else " with luck")
    if route.ending == GOES_ON:
        return "goes in circles"
    if not problem.is_map:
        return "ends short of the goal"
    cause = cause_of_failure(problem, problem.landing(route.states[-1], route.outcomes[-1]))
    return {"fall": "falls off", "guard": "meets a guard"}.get(cause, f"ends in a {cause}")


def cause_of_failure(problem: Problem, landing: Cell | None) -> str:
    """What ended an episode badly in that cell: "fall", "guard", or the hazard's name."""
    if landing is None:
        return "fall"
    return problem.settings.hazard if problem.grid.kinds[landing] == Kind.HAZARD else "guard"


def subject_of(method: Method) -> str:
    """What `describe` is about, for a verdict on this method."""
    return {Learns.V: "RMS error", Learns.POLICY: "Policy"}.get(method.learns, "Greedy route")


def describe(verdict: Verdict, problem: Problem) -> str:
    """The greedy route against the best one, in a few words; or whatever else was judged."""
    if isinstance(verdict, PredictionVerdict):
        side = "within" if verdict.optimal else "over"
        return f"{verdict.rms_error:.3g}, {side} the {verdict.allowed_error:.2g} allowed"
    if isinstance(verdict, PolicyVerdict):
        worth, best_worth = (f"{value:z.4g}" for value in (verdict.value, verdict.best_value))
        if verdict.value == -math.inf:
            return f"hardly ever ends; the best is worth {best_worth}"
        against = ", within 1% of the best" if verdict.optimal else f"; the best is {best_worth}"
        return f"worth {worth}{against}"
    route, best, has_luck = verdict.route, verdict.best_route, problem.is_stochastic
    found = ending_of(route, problem)
    if verdict.optimal:
        if has_luck:
            return f"{found}, within 1% of the best"
        return f"{found}, {'the best possible' if best.succeeds else 'as the best does'}"
    if route.succeeds and route.steps > (limit := problem.settings.max_steps):
        return f"{found}, but an episode ends after {limit:,}"
    if not best.succeeds or (has_luck and not route.succeeds):
        return f"{found}; not yet optimal"
    if route.succeeds and (route.steps <= best.steps or has_luck):
        return f"{found}, but not yet optimal"
    return f"{found}; the best takes {best.steps:,}"
