"""Maps and runs, printed."""

from dataclasses import asdict
from pathlib import Path

import numpy as np
from rich.text import Text

from tui_gold.agents import title_of
from tui_gold.agents.agent import Learns
from tui_gold.cli.output import Printer, print_json
from tui_gold.dp.evaluation import Route
from tui_gold.episodes.log import History
from tui_gold.files import check_writable
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.messages import InputError, count
from tui_gold.problem import Problem
from tui_gold.render.board import draw
from tui_gold.render.curve import Chart, charts_of, draw_chart, error_chart
from tui_gold.render.framing import whole_map
from tui_gold.render.method_views import ONLY_V, POLICY
from tui_gold.render.patch import Patch
from tui_gold.render.pictured import FORMATS
from tui_gold.render.rewards import describe_layer, describe_rewards, describe_rules
from tui_gold.render.route_line import sides_touched
from tui_gold.render.views import TRAIL, VALUES
from tui_gold.runs.run import Run
from tui_gold.runs.wording import describe_length, describe_rates, describe_verdict
from tui_gold.settings import as_text, by_public_name, public_name, without

MOST_LINES = 60


def print_board(
    out: Printer,
    problem: Problem,
    title: str,
    route: Route | None = None,
    q: Array | None = None,
    values: Array | None = None,
    layer: int = 0,
) -> None:
    """The map, with a route on it; or one layer's `values`, which by default are those of `q`."""
    if not problem.is_map:
        return
    grid = problem.grid
    if q is not None and grid.layers.total > 1:
        title += f" in {describe_layer(grid, layer)}"
    framing = whole_map(grid, out.width - 2, MOST_LINES, tallest=2 if q is None else 3)
    patch = Patch(problem, framing.window, q, layer)
    if values is not None:
        patch.values = patch.earlier = values.take(patch.states)
    if route:
        patch.add_route(*sides_touched(route, problem))
    view = TRAIL if q is None else VALUES
    out.panel(draw(framing, patch, view, out.look), title)


def print_heading(out: Printer, problem: Problem, *parts: str) -> None:
    out.show(Text.assemble((problem.world.name, "bold"), *(f" · {part}" for part in parts)))
    if problem.scaling_note:
        out.show(problem.scaling_note)
    if problem.will_change:
        step = f"{problem.change_step:,}"
        out.show(f"This is before the map changes at step {step}. After: --change-at 0.")
    elif problem.has_changed and problem.change_step:
        out.show(f"This is the map since it changed, at step {problem.change_step:,}.")


def check_layer(problem: Problem, layer: int) -> None:
    if layer and layer >= (layers := problem.grid.layers.total):
        raise InputError(f"The map has {count(layers, 'layer')}, counted from 0.")


def check_figure(path: Path, problem: Problem) -> None:
    check_writable(path, FORMATS)
    if not problem.is_map:
        raise InputError(f"{problem.world.name} has no map, so there is no figure to draw.")


def print_rules(out: Printer, problem: Problem) -> None:
    if not problem.is_map:
        mdp = problem.mdp
        sizes = ((mdp.n_states, "state"), (mdp.n_actions, "action"), (len(mdp.starts), "start"))
        out.show(", ".join(count(*size) for size in sizes) + ".")
        return
    grid, settings = problem.grid, problem.settings
    rules = [describe_rewards(grid, settings), *describe_rules(grid, settings)]
    out.show(f"Rewards: {'; '.join(rules)}.")


def print_shortfall(out: Printer, run: Run) -> None:
    if run.shortfall:
        out.show(run.shortfall.in_words(run.problem.reaching if run.problem.has_gold else None))


def print_run(out: Printer, run: Run, warnings: list[str]) -> None:
    settings, verdict = run.settings, run.verdict
    print_heading(
        out, run.problem, title_of(settings.algo), describe_rates(run), f"seed {run.seed}"
    )
    if not run.agent.acts:
        title = f"Values after {count(run.steps, 'sweep')}"
        print_board(out, run.problem, title, q=run.q, values=run.agent.values())
    if run.agent.learns is Learns.Q:
        print_board(out, run.problem, "Greedy route", route=verdict.route)
    else:
        _print_estimates(out, run)
    if run.episodes:
        _print_curve(out, run)
    out.show(f"{describe_length(run, with_time=True)}.")
    style = "bold cyan" if run.optimal else "bold yellow"
    out.show(Text.assemble((f"{run.headline}. ", style), f"{describe_verdict(run)}."))
    if run.converged_at is not None and run.agent.acts:
        held = run.verdict_word if run.optimal else "the best for a robot that explores"
        out.show(f"It has been {held} since episode {run.converged_at:,}.")
    print_shortfall(out, run)
    out.warnings(warnings)


def _print_estimates(out: Printer, run: Run) -> None:
    """V and the exact values; or a policy's chances."""
    problem, is_prediction = run.problem, run.agent.learns is Learns.V
    if not problem.is_map:
        return
    framing = whole_map(problem.grid, out.width - 2, MOST_LINES, tallest=3 if is_prediction else 6)
    patch = Patch(problem, framing.window, run.agent.by_action())
    patch.add_run(run.agent, run.log, None)
    if not is_prediction:
        out.panel(draw(framing, patch, POLICY, out.look), "Each move's chance")
        return
    out.panel(draw(framing, patch, ONLY_V, out.look), "Learnt values")
    patch.values, patch.first_guess = patch.exact, np.nan
    out.panel(draw(framing, patch, ONLY_V, out.look), "True values")


def chart_of(run: Run) -> Chart:
    if run.agent.learns is Learns.V:
        return error_chart(run.agent.error_curve())
    best, samples = run.judge.best, History(run.history).samples(run.episodes)
    performance = best.performance if run.agent.acts else None
    return charts_of(type(run.agent), run.curves, samples, performance, best)[0]


def _print_curve(out: Printer, run: Run) -> None:
    chart = chart_of(run)
    if not (run.problem.is_map and run.problem.has_gold):
        chart = chart._replace(golds=None)
    title = chart.title
    if chart.best is not None and not chart.is_constant:
        title += " (┄ the best)"
    out.panel(draw_chart(chart, (min(out.width - 2, 60), 8), out.look, x_axis=True), title)


def print_map(out: Printer, problem: Problem) -> None:
    grid = problem.grid
    size = f"{count(grid.rows, 'row')} x {count(grid.columns, 'column')}"
    print_heading(out, problem, *filter(None, [grid.title]), size)
    out.show(*filter(None, [grid.about_under(problem.choices)]))
    print_board(out, problem, "")
    for kind in reversed(Kind):
        states = grid.states_of(kind)
        name = kind.called(problem.settings.hazard)
        places = ", ".join(str(grid.cell(state)) for state in states[:4])
        if len(states):
            out.show(f"{name}: {len(states):,}" + (f" at {places}" if len(states) <= 4 else ""))
    for state in grid.states_of(Kind.PORTAL)[:8].tolist():
        out.show(f"portal: {grid.cell(state)} leads to {problem.landing(state, 0)}")
    for guard in grid.guards:
        out.show(f"guard: between {guard.first} and {guard.last}")
    if grid.later:
        out.show(f"cells with two kinds: {np.count_nonzero(grid.changing):,}")
    if grid.layers.total > 1:
        out.show(f"states: {grid.n_states:,}, in {grid.layers.total:,} layers")
    choices = without(problem.choices, "seed")
    named = [f"{public_name(name)} {as_text(value) or 'none'}" for name, value in choices.items()]
    out.show(f"rewards: {describe_rewards(grid, problem.settings)}")
    out.show(f"settings: {', '.join(named) or 'the defaults'}")
    steps = problem.shortest_path
    if problem.has_gold:
        out.show(
            f"shortest path: {count(steps, 'step') if steps else 'none; no gold can be reached'}"
        )


def print_run_as_json(run: Run, warnings: list[str]) -> None:
    names = "seed episodes converged_at steps seconds stopped_by route outcome optimal"
    result = {name: getattr(run, name) for name in names.split()}
    result["shortfall"] = run.shortfall and asdict(run.shortfall)
    result["rms_error"] = run.rms_error
    result["changes"] = None if run.changes is None else run.changes.tolist()
    result["warnings"] = warnings
    result["scaling"] = run.problem.scaling_note
    result["settings"] = by_public_name(run.problem.applicable_settings)
    print_json(result)
