"""What the commands and notebooks both say of a result."""

from tui_gold.diagnosis import describe, subject_of
from tui_gold.dp.evaluation import Route
from tui_gold.problem import Problem
from tui_gold.runs.run import Run


def route_name(problem: Problem, route: Route) -> str:
    """With no board to show it, a route must say which of several starts it is from."""
    if problem.is_map or len(problem.mdp.starts) == 1:
        return "route"
    return f"route from state {route.states[0]}"


def describe_verdict(run: Run) -> str:
    """What was judged and how it did, as in "Greedy route: 6 steps, the best possible"."""
    route = route_name(run.problem, run.verdict.route)
    subject = subject_of(type(run.agent)).replace("route", route)
    return f"{subject}: {describe(run.verdict, run.problem)}"


def describe_length(run: Run, *, with_time: bool) -> str:
    """How long the run was, and what stopped it."""
    took = f" in {run.seconds:.2f} s" if with_time and run.seconds else ""
    stopped = f"; stopped by: {run.stopped_by}" if run.stopped_by else ""
    return f"{run.length}{took}{stopped}"
