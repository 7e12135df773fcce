"""What a figure of a map shows: values, arrows and a route, for each kind of result."""

from typing import NamedTuple

import numpy as np

from tui_gold.agents import title_of
from tui_gold.agents.agent import Learns
from tui_gold.dp.evaluation import Route, find_route, policy_values
from tui_gold.dp.prediction import PolicyValues
from tui_gold.dp.solver import Solution
from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy
from tui_gold.messages import count, printable
from tui_gold.problem import Problem
from tui_gold.render.rewards import describe_layer, describe_rules
from tui_gold.runs.run import Run
from tui_gold.verdict_words import describe, ending_of

FORMATS = (".png", ".svg", ".pdf")


class Picture(NamedTuple):
    problem: Problem
    # By state, and NaN where there is none.
    values: Array
    # By state and action: the length of its arrow, from 0 to 1.
    arrows: Array
    route: Route | None
    # Whose values they are, and what came of them.
    maker: str
    result: str
    layer: int = 0

    @property
    def world(self) -> str:
        grid, settings = self.problem.grid, self.problem.settings
        rules = ", ".join([f"γ {settings.gamma:g}", *describe_rules(grid, settings)])
        return f"{printable(grid.title or grid.name)} ({rules})"

    @property
    def caption(self) -> str:
        grid = self.problem.grid
        where = f" in {describe_layer(grid, self.layer)}" if grid.layers.total > 1 else ""
        return "; ".join(filter(None, [self.maker + where, self.result]))


def starts_anywhere(problem: Problem) -> bool:
    starts = len(problem.mdp.starts)
    return starts > 1 and starts == np.count_nonzero(problem.mdp.is_active)


def of_solution(problem: Problem, exact: Solution | PolicyValues, layer: int = 0) -> Picture:
    arrows = _greedy_but_for_rounding(exact.q)
    if isinstance(exact, PolicyValues):
        maker = f"exact values of the {problem.policy_name}"
        return Picture(problem, exact.values, arrows, None, maker, "greedy arrows", layer)
    return _with_route(problem, exact.values, arrows, exact.route, "exact values", layer)


def of_run(run: Run, layer: int = 0) -> Picture:
    problem, agent = run.problem, run.agent
    mdp, gamma = problem.mdp, run.settings.gamma
    title = title_of(run.settings.algo)
    values = agent.values().copy()
    if not agent.acts:
        arrows = _greedy_but_for_rounding(agent.q)
        maker = f"{title} after {count(run.steps, 'sweep')}"
        return _with_route(problem, values, arrows, find_route(mdp, arrows), maker, layer)
    maker = f"{title} after {count(run.episodes, 'episode')}"
    if agent.learns is Learns.POLICY:
        values = policy_values(mdp, run.probabilities, gamma)
        result = f"true values; {describe(run.verdict, problem).partition(';')[0]}"
        arrows = run.probabilities / run.probabilities.max(axis=1, keepdims=True)
        route = run.verdict.route if run.verdict.route.succeeds else None
        return Picture(problem, values, arrows, route, maker, result, layer)
    has_estimate = run.log.visited | (run.settings.features != "table")
    is_learnt = has_estimate & (values != run.settings.initial_q)
    values = np.where(is_learnt, values, np.nan)
    if agent.learns is Learns.V:
        arrows = agent.policy & ~agent.policy.all(axis=1, keepdims=True)
        return Picture(
            problem, values, arrows, None, maker, f"RMS error {run.rms_error:.3g}", layer
        )
    return _with_route(problem, values, agent.policy, run.verdict.route, maker, layer)


def _with_route(
    problem: Problem, values: Array, arrows: Array, route: Route, maker: str, layer: int
) -> Picture:
    if starts_anywhere(problem):  # One route would stand for none of the others.
        return Picture(problem, values, arrows, None, maker, "", layer)
    result = f"route {ending_of(route, problem)}" if problem.has_gold else ""
    return Picture(problem, values, arrows, route, maker, result, layer)


def _greedy_but_for_rounding(q: Array) -> Array:
    """Moves that tie in the book must tie here, however their sums were rounded."""
    size = np.abs(q).max(axis=1, where=np.isfinite(q), initial=0.0)
    return greedy(q, tolerance=1e-12 * size)
