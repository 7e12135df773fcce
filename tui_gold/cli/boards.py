"""Maps and runs, printed."""

from rich.text import Text

from tui_gold.agents import title_of
from tui_gold.cli.output import Printer
from tui_gold.diagnosis.world import describe
from tui_gold.dp.route import Route
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.render.curve import Series, draw_curves
from tui_gold.render.framing import draw, whole_map
from tui_gold.render.patch import Patch
from tui_gold.render.views import TRAIL, VALUES
from tui_gold.runs.run import Run
from tui_gold.settings import Settings
from tui_gold.words import count

MOST_LINES = 60


def print_board(
    out: Printer, problem: Problem, title: str, route: Route | None = None, q: Array | None = None
) -> None:
    """The map, with a route on it, or with the values of `q`."""
    grid = problem.grid
    framing = whole_map(grid, out.width - 2, MOST_LINES, tallest=1 if q is None else 3)
    patch = Patch(grid, framing.window, q)
    if route:
        patch.add_route(route)
    out.panel(
        draw(framing, patch, TRAIL if q is None else VALUES, out.look, problem.settings, {}), title
    )


def print_heading(out: Printer, problem: Problem, *parts: str) -> None:
    out.show(Text.assemble((problem.grid.name, "bold"), *(f" · {part}" for part in parts)))
    if problem.scaling_note:
        out.show(problem.scaling_note)


def print_run(out: Printer, run: Run, warnings: list[str]) -> None:
    settings, verdict = run.settings, run.verdict
    print_heading(out, run.problem, title_of(settings.algo), _rates(run), f"seed {run.seed}")
    print_board(out, run.problem, "Greedy route", route=verdict.route)
    if run.episodes:
        _print_curve(out, run)
    took = f" in {run.seconds:.2f} s" if run.seconds else ""
    stopped = f"; stopped by: {run.stopped_by}" if run.stopped_by else ""
    out.show(f"{count(run.episodes, 'episode')}, {count(run.steps, 'step')}{took}{stopped}.")
    out.show(Text.assemble(_headline(run), f"Greedy route: {describe(verdict, run.problem)}."))
    if run.converged_at is not None and run.agent.acts:
        held = "optimal" if run.optimal else "the best for a robot that explores"
        out.show(f"It has been {held} since episode {run.converged_at:,}.")
    if run.shortfall:
        out.show(str(run.shortfall))
    out.warnings(warnings)


def _print_curve(out: Printer, run: Run) -> None:
    title, best, golds = f"{run.agent.curve_titles[0]}, by round", None, None
    if run.agent.acts:
        title, golds = run.agent.curve_titles[0], run.curves.golds
        if performance := run.judge.best.performance:
            title, best = f"{title} (┄ the best)", performance.mean_return
    curve, width = Series(run.curves.scores, run.episodes), min(out.width - 2, 60)
    out.panel(draw_curves([curve], (width, 8), out.look, best, golds=golds), title)


def _rates(run: Run) -> str:
    """The rates that this run used."""
    settings = run.settings
    texts = {name: f"{name} {getattr(settings, name):g}" for name in ("alpha", "gamma", "epsilon")}
    if settings.alpha_visits:
        texts["alpha"] += f" (less after {count(settings.alpha_visits, 'visit')})"
    if settings.exploration == "softmax":
        texts["epsilon"] = f"temperature {settings.temperature:g}"
    if settings.kappa != Settings.kappa:
        texts["epsilon"] += f", kappa {settings.kappa:g}"
    return ", ".join(texts[name] for name in run.agent.rates)


def _headline(run: Run) -> tuple[str, str]:
    if not run.optimal:
        return "Not optimal. ", "bold yellow"
    if run.is_unproven:
        return "Optimal for now. ", "bold cyan"
    return "Optimal. ", "bold cyan"
