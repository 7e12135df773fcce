"""Maps and runs, printed."""

from rich.text import Text

from tui_gold.cli.output import Printer
from tui_gold.jit import Array
from tui_gold.learning.algorithms import is_planner, title_of
from tui_gold.planning.diagnosis import describe
from tui_gold.planning.route import Route
from tui_gold.render.curve import Series, draw_curves
from tui_gold.render.framing import draw, whole_map
from tui_gold.render.patch import cut
from tui_gold.render.views import TRAIL, View
from tui_gold.runs.run import Run
from tui_gold.words import count
from tui_gold.world.problem import Problem

MOST_LINES = 60


def print_board(
    out: Printer,
    problem: Problem,
    title: str = "",
    *,
    route: Route | None = None,
    q: Array | None = None,
    view: View = TRAIL,
) -> None:
    grid = problem.grid
    framing = whole_map(grid, out.width - 2, MOST_LINES, tallest=1 if q is None else 3)
    patch = cut(grid, framing.window, q, route=route)
    out.panel(draw(framing, patch, view, out.look, problem.settings), title)


def print_heading(out: Printer, problem: Problem, *parts: str) -> None:
    out.show(Text.assemble((problem.grid.name, "bold"), *(f" · {part}" for part in parts)))
    if problem.scaling_note:
        out.show(problem.scaling_note)


def print_run(out: Printer, run: Run) -> None:
    settings, verdict = run.settings, run.verdict
    rates = f"alpha {settings.alpha:g}, gamma {settings.gamma:g}, epsilon {settings.epsilon:g}"
    print_heading(out, run.problem, title_of(settings.algo), rates, f"seed {run.seed}")
    print_board(out, run.problem, "Greedy route", route=verdict.route)
    if run.episodes:
        plans = is_planner(settings.algo)
        par = None if plans else run.reference.best.par
        best = par.mean_return if par else None
        curve = Series(run.curves.scores, run.episodes)
        lines = draw_curves([curve], min(out.width - 2, 60), 7, out.look, best=best)
        title = "Value of the start, by round" if plans else "Reward per episode"
        out.panel(lines, title + " (┄ the best)" * (best is not None))
    took = f" in {run.seconds:.2f} s" if run.seconds else ""
    stopped = f"; stopped by: {run.stopped_by}" if run.stopped_by else ""
    out.show(f"{count(run.episodes, 'episode')}, {count(run.steps, 'step')}{took}{stopped}.")
    headline = ("Optimal. ", "bold cyan") if run.optimal else ("Not optimal. ", "bold yellow")
    out.show(Text.assemble(headline, f"Greedy route: {describe(verdict, run.problem)}."))
    out.warnings(run.warnings)
