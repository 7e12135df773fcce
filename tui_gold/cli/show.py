import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from tui_gold.cli.options import Figure, Glyphs, Layer, Map, with_settings
from tui_gold.settings import Choices
lazy from tui_gold.agents.agent import Learns
lazy from tui_gold.cli.boards import check_layer, print_map, print_run
lazy from tui_gold.cli.output import Printer
lazy from tui_gold.dp.solver import Solution
lazy from tui_gold.files import check_csv, check_writable, replacing, several_outputs
lazy from tui_gold.render import pictured, q_table
lazy from tui_gold.render.picture import draw_picture
lazy from tui_gold.runs.start import as_judged_with, make_problem, open_source


@with_settings("World", "More rules", "gamma")
def command(
    choices: Choices,
    reading: Choices,
    map: Map,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the Q-tables; - for standard output.")
    ] = None,
    figure: Figure = None,
    layer: Layer = 0,
    glyphs: Glyphs = None,
) -> None:
    """Print a map as it was understood, or a run's Q-table, snapshots and route.

    For a map, --csv and --figure give the exact best values.
    """
    if figure:
        check_writable(figure, pictured.FORMATS)
    if csv and str(csv) != "-":
        check_writable(csv, sparing=(map, figure))
        check_csv(csv, "a table that `show` wrote", q_table.CSV_START)
    world, run = open_source(map, **reading)
    run = run and as_judged_with(run, world, choices)
    problem = run.problem if run else make_problem(world, choices)
    check_layer(problem, layer)
    tables = run.snapshots | {run.episodes: run.q} if run else {}
    learns = run.agent.learns if run else Learns.Q

    if not (csv or figure):
        out = Printer(glyphs)
        if run is None:
            print_map(out, problem)
            return
        for episode, q in tables.items():
            out.show(f"{q_table.NAMES[learns]} after episode {episode:,}")
            out.lines([*q_table.draw_table(problem, q, out.look, learns), []])
        print_run(out, run, run.warnings)
        return

    if run:
        picture = partial(pictured.of_run, run, layer)
    else:
        best = Solution(problem.mdp, problem.settings.gamma)
        tables = {0: best.q}
        picture = partial(pictured.of_solution, problem, best, layer)

    def write(path: Path) -> None:
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            q_table.write_csv(file, problem, tables, learns)

    with several_outputs() as attempt:
        if figure:
            attempt(lambda: draw_picture(picture(), figure))
        if str(csv) == "-":
            q_table.write_csv(sys.stdout, problem, tables, learns)
        elif csv:
            attempt(lambda: write(csv))
