"""What the commands and notebooks both say of a result."""

from tui_gold.accepts import SampleAverage
from tui_gold.agents.agent import Learns
from tui_gold.dp.evaluation import Route
from tui_gold.messages import count
from tui_gold.problem import Problem
from tui_gold.runs.run import Run
from tui_gold.settings import Settings, public_name
from tui_gold.verdict_words import describe, subject_of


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


def describe_rates(run: Run) -> str:
    """The rates that this run used."""
    settings = run.settings
    texts = {name: f"{name} {getattr(settings, name):g}" for name in ("alpha", "gamma", "epsilon")}
    if isinstance(settings.alpha, SampleAverage):
        texts["alpha"] = "alpha 1/n"
    elif settings.alpha_visits:
        texts["alpha"] += f" (less after {count(settings.alpha_visits, 'visit')})"
    if settings.exploration == "softmax":
        texts["epsilon"] = f"temperature {settings.temperature:g}"
    if settings.exploration == "ucb":
        texts["epsilon"] = f"ucb with confidence {settings.confidence:g}"
    if settings.kappa != Settings.kappa:
        texts["epsilon"] += f", kappa {settings.kappa:g}"
    if settings.initial_q and "initial_q" not in run.problem.choices:
        texts["epsilon"] += f", initial-q {settings.initial_q:g}"
    rates = [texts[name] for name in run.agent.rates]
    if run.agent.learns is Learns.V:
        rates.append(run.problem.policy_name)
    if run.agent.learns is not Learns.Q:
        own = (name for name in run.agent.parameters if not name.endswith("policy"))
        rates += [f"{public_name(name)} {getattr(settings, name):g}" for name in own]
    if settings.features != "table":
        rates.append(f"{settings.features} of {settings.tile_size}")
    return ", ".join(rates)
