from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tui_gold.cli.options import Glyphs, Gold, Legend, Map, Start, with_settings
from tui_gold.settings import Choices, as_text, public_name

if TYPE_CHECKING:
    from tui_gold.cli.output import Printer
    from tui_gold.world.problem import Problem


@with_settings("World", "gamma")
def command(
    map: Map,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the Q-tables; - for standard output.")
    ] = None,
    figure: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw values and route: .png, .svg, .pdf.")
    ] = None,
    glyphs: Glyphs = None,
    legend: Legend = None,
    start: Start = None,
    gold: Gold = None,
    *,
    choices: Choices,
) -> None:
    """Print a map as it was understood, or a run's Q-table, snapshots and route.

    For a map, --csv and --figure give the exact best values.
    """
    import sys
    from dataclasses import replace

    import numpy as np

    from tui_gold.cli.boards import print_run
    from tui_gold.cli.output import Printer
    from tui_gold.files import check_writable, replacing
    from tui_gold.learning.algorithms import title_of
    from tui_gold.planning.diagnosis import ending_of
    from tui_gold.planning.policy import greedy, row_max
    from tui_gold.planning.solver import solve
    from tui_gold.render import q_table
    from tui_gold.runs.start import open_source, pose

    if figure:
        check_writable(figure, (".png", ".svg", ".pdf"))
    if csv and str(csv) != "-":
        check_writable(csv, sparing=(map, figure))
    grid, run = open_source(map, legend, start, gold)
    problem, out = pose(grid, choices, run), Printer(glyphs)
    if run and (choices or grid is not run.problem.grid):
        run = replace(run, problem=problem)

    if not (csv or figure):
        if run is None:
            _print_map(out, problem)
            return
        for episode, q in (run.snapshots | {run.episodes: run.q}).items():
            out.show(f"Q-table after episode {episode:,}")
            out.lines([*q_table.draw_table(grid, q, out.look), []])
        print_run(out, run)
        return

    if run:
        q, known, route = run.q, run.records.visited & grid.standing, run.verdict.route
        tables = run.snapshots | {run.episodes: q}
        maker = f"{title_of(run.settings.algo)} after {run.episodes:,} episodes"
    else:
        best = solve(problem.world, problem.settings.gamma)
        q, known, route, tables, maker = (
            best.q,
            grid.standing,
            best.route,
            {0: best.q},
            "exact values",
        )
    if figure:
        from tui_gold.render.picture import save_picture

        title = f"{grid.title or grid.name}: {maker}; route {ending_of(route, problem)}"
        values = np.where(known, row_max(q), np.nan)
        save_picture(figure, grid, values, greedy(q), route, title, problem.settings.hazard)
    if str(csv) == "-":
        q_table.write_csv(sys.stdout, grid, tables)
    elif csv:
        with replacing(csv) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            q_table.write_csv(file, grid, tables)


def _print_map(out: "Printer", problem: "Problem") -> None:
    from tui_gold.cli.boards import print_board, print_heading
    from tui_gold.words import count
    from tui_gold.world.grid import Kind

    grid = problem.grid
    size = f"{count(grid.rows, 'row')} x {count(grid.columns, 'column')}"
    print_heading(out, problem, *filter(None, [grid.title]), size)
    out.show(*filter(None, [grid.about]))
    print_board(out, problem)
    for kind in reversed(Kind):
        states = grid.states_of(kind)
        name = problem.settings.hazard if kind == Kind.HAZARD else kind.name.lower()
        places = ", ".join(str(grid.cell(state)) for state in states[:4])
        if len(states):
            out.show(f"{name}: {len(states):,}" + f" at {places}" * (len(states) <= 4))
    named = (f"{public_name(f)} {as_text(v)}" for f, v in problem.choices.items() if f != "seed")
    out.show(f"settings: {', '.join(named) or 'the defaults'}")
    steps = problem.shortest_path
    out.show(f"shortest path: {count(steps, 'step') if steps else 'none; no gold can be reached'}")
