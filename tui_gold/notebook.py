"""Runs, solutions and sweeps in a notebook: their figures, and a few lines of HTML."""

import base64
from collections.abc import Callable
from functools import partial
from html import escape

import numpy as np

from tui_gold.agents import title_of
from tui_gold.agents.agent import Learns
from tui_gold.episodes.log import running_totals
from tui_gold.experiments import readable
from tui_gold.experiments.figures import STYLE, Figures
from tui_gold.experiments.results import SweepResult
from tui_gold.experiments.series import COLOURS
from tui_gold.figure_style import ShownFigure, saved_figure
from tui_gold.messages import InputError, count, printable, quoted
from tui_gold.render import pictured
from tui_gold.render.picture import draw_picture
from tui_gold.runs.results import SolveResult
from tui_gold.runs.run import Run
from tui_gold.runs.wording import describe_length, describe_rates, describe_verdict

Result = Run | SolveResult | SweepResult
MOST_ROWS = 40


def plot(result: Result, what: str | None) -> ShownFigure:
    figures = _figures_of(result)
    if not figures:
        raise InputError("There is nothing to plot: no run has finished.")
    if what is not None and what not in figures:
        raise InputError(f"This can plot {', '.join(figures)}, but not {quoted(what)}.")
    return figures[what or next(iter(figures))]()


def as_html(result: Result) -> str:
    figures = list(_figures_of(result).items())
    if isinstance(result, SweepResult):
        lines = _sweep_lines(result)
        figures = figures[:1]
    elif isinstance(result, Run):
        lines = _run_lines(result)
    else:
        lines = _solution_lines(result)
    heading, *rest = (escape(printable(line)) for line in lines)
    parts = [f"<p><b>{heading}</b><br>{'<br>'.join(rest)}</p>"]
    if isinstance(result, SweepResult) and result.summary:
        parts.append(_table(readable.results_table(result.summary, intervals=True).rows()))
    for name, draw in figures:
        image = base64.b64encode(draw()._repr_png_()).decode()
        parts.append(f'<p><img alt="{name}" src="data:image/png;base64,{image}"></p>')
    parts += [f"<p><i>Note:</i> {escape(printable(text))}</p>" for text in result.warnings]
    # The classes keep MathJax away from a dollar sign in a user's text.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _figures_of(result: Result) -> dict[str, Callable[[], ShownFigure]]:
    """By name, with the most informative first."""
    if isinstance(result, SweepResult):
        figures = Figures(result.plan, result.summary, {})
        files = list(figures.captions())
        if len(result.summary) == 1 or not any(case.converged for case in result.summary):
            files.reverse()  # This puts the learning curves first.
        return {file.removesuffix(".png"): partial(figures.draw, file) for file in files}
    if isinstance(result, SolveResult):
        if not result.problem.is_map:
            return {"values": partial(_values_by_state, result)}
        return {
            "values": lambda: draw_picture(pictured.of_solution(result.problem, result.solution))
        }
    curve = {"curve": partial(_curve, result)} if result.episodes else {}
    if result.problem.is_map:
        return {"values": lambda: draw_picture(pictured.of_run(result)), **curve}
    return {**curve, "values": partial(_values_by_state, result)}


def _values_by_state(result: Run | SolveResult) -> ShownFigure:
    with saved_figure(None, (7.5, 3.2), STYLE) as figure:
        axes = figure.add_subplot(title=result.problem.world.name, xlabel="state", ylabel="value")
        axes.plot(result.values, ".", color=COLOURS[0])
    return figure


def _curve(run: Run) -> ShownFigure:
    """Its error, if it has one; or else its returns, which a long run has only as means."""
    with saved_figure(None, (7.5, 3.2), STYLE) as figure:
        axes = figure.add_subplot(xlabel=run.agent.episode_name)
        if errors := run.agent.error_curve():
            axes.plot(*errors, color=COLOURS[0])
            axes.set_ylabel("RMS error" if run.agent.learns is Learns.V else "largest change of V")
            return figure
        ends, rewards, _ = running_totals(run.log)
        axes.plot(ends, run.curves.scores, ".", color=COLOURS[0], alpha=0.3, markersize=3)
        width = max(len(ends) // 20, 1)
        episodes, rewards = np.append(0, ends), np.append(0, rewards)
        means = (rewards[width:] - rewards[:-width]) / (episodes[width:] - episodes[:-width])
        axes.plot(episodes[width:], means, color=COLOURS[0])
        axes.set_ylabel(f"return, and its mean\nover {count(int(episodes[width]), 'episode')}")
    return figure


def _run_lines(run: Run) -> list[str]:
    title, rates = title_of(run.settings.algo), describe_rates(run)
    return [
        f"{run.problem.world.name} · {title} · {rates} · seed {run.seed}",
        f"{describe_length(run, with_time=False)}.",
        f"{run.headline}. {describe_verdict(run)}.",
    ]


def _solution_lines(best: SolveResult) -> list[str]:
    problem, starts = best.problem, len(best.problem.mdp.starts)
    whose = "start" if starts == 1 else "starts, on average"
    lines = [
        f"{problem.world.name} · exact values · gamma {problem.settings.gamma:g}",
        f"Value of the {whose}: {best.start_value:z.6g}.",
    ]
    if best.success_rate is not None and problem.has_gold:
        share = f"{best.success_rate:.1%} of episodes"
        lines.append(f"It reaches {problem.reaching} within the time limit in {share}.")
    return lines


def _sweep_lines(result: SweepResult) -> list[str]:
    names = ", ".join(world.name for world in result.plan.worlds)
    runs = count(result.runs, "run") + (" (interrupted)" if result.interrupted else "")
    return [
        names,
        f"{runs}. Each number is a mean over seeds, ± its 95% interval.",
        *result.scaling,
    ]


def _table(rows: list[list[str]]) -> str:
    def line(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(printable(cell))}</{tag}>' for cell in cells)}</tr>"

    headings, *body = rows
    lines = "".join(line(cells, "td") for cells in body[:MOST_ROWS])
    more = f"<p>And {len(body) - MOST_ROWS:,} more in summary.</p>" if body[MOST_ROWS:] else ""
    return f"<table>{line(headings, 'th')}{lines}</table>{more}"
