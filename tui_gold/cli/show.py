from pathlib import Path
from typing import Annotated

from typer import Option

from tui_gold.cli.options import Glyphs, Layer, Map, with_settings
from tui_gold.messages import printable
from tui_gold.settings import Choices


@with_settings("World", "More rules", "gamma")
def command(
    choices: Choices,
    reading: Choices,
    map: Map,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write the Q-tables; - for standard output.")
    ] = None,
    figure: Annotated[
        Path | None, Option(metavar="FILE", help="Draw values and route: .png, .svg, .pdf.")
    ] = None,
    layer: Layer = 0,
    glyphs: Glyphs = None,
) -> None:
    """Print a map as it was understood, or a run's Q-table, snapshots and route.

    For a map, --csv and --figure give the exact best values.
    """
    import sys

    import numpy as np

    from tui_gold.agents import title_of
    from tui_gold.cli.boards import check_layer, print_map, print_run
    from tui_gold.cli.output import Printer
    from tui_gold.diagnosis import ending_of
    from tui_gold.dp.solver import Solution
    from tui_gold.files import check_csv, check_writable, replacing, several_outputs
    from tui_gold.mdp.policy import greedy
    from tui_gold.messages import count
    from tui_gold.render import q_table
    from tui_gold.render.rewards import describe_layer, describe_rules
    from tui_gold.runs.start import as_judged_with, make_problem, open_source

    if figure:
        check_writable(figure, (".png", ".svg", ".pdf"))
    if csv and str(csv) != "-":
        check_writable(csv, sparing=(map, figure))
        check_csv(csv, "a table that `show` wrote", q_table.CSV_START)
    world, run = open_source(map, **reading)
    run = run and as_judged_with(run, world, choices)
    problem, out = run.problem if run else make_problem(world, choices), Printer(glyphs)
    check_layer(problem, layer)

    if not (csv or figure):
        if run is None:
            print_map(out, problem)
            return
        for episode, q in (run.snapshots | {run.episodes: run.q}).items():
            out.show(f"Q-table after episode {episode:,}")
            out.lines([*q_table.draw_table(problem, q, out.look), []])
        print_run(out, run, run.warnings)
        return

    if run:
        q, route, tables = run.q, run.verdict.route, run.snapshots | {run.episodes: run.q}
        values = run.agent.values()
        values = np.where(run.log.visited & (values != run.settings.initial_q), values, np.nan)
        maker = f"{title_of(run.settings.algo)} after {count(run.episodes, 'episode')}"
    else:
        best = Solution(problem.mdp, problem.settings.gamma)
        q, route, tables, values = best.q, best.route, {0: best.q}, best.values
        maker = "exact values"

    def draw(path: Path) -> None:
        from tui_gold.render.picture import save_picture

        grid, settings = problem.grid, problem.settings
        rules = ", ".join([f"γ {settings.gamma:g}", *describe_rules(grid, settings)])
        where = f" in {describe_layer(grid, layer)}" if grid.layers.total > 1 else ""
        title = f"{printable(grid.title or grid.name)} ({rules})\n"
        title += f"{maker}{where}; route {ending_of(route, problem)}"
        save_picture(path, problem, values, greedy(q), route, title, layer)

    def write(path: Path) -> None:
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            q_table.write_csv(file, problem, tables)

    with several_outputs() as attempt:
        if figure:
            attempt(lambda: draw(figure))
        if str(csv) == "-":
            q_table.write_csv(sys.stdout, problem, tables)
        elif csv:
            attempt(lambda: write(csv))
