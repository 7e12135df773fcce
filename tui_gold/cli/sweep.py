from pathlib import Path
from typing import Annotated

import typer

from tui_gold.cli.options import Gold, Json, Legend, Start, Vary, with_settings
from tui_gold.settings import Choices, as_text, public_name


@with_settings()
def command(
    maps: Annotated[list[str], typer.Argument(metavar="MAP...", help="Map files or bundled maps.")],
    vary: Vary = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs for each case, from --seed or 1.")] = 20,
    test_episodes: Annotated[int, typer.Option(min=1, help="For testing each run.")] = 1000,
    jobs: Annotated[int | None, typer.Option(min=1, help="By default, one for each core.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write tables, figures and a report here.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier sweep in --out.")
    ] = False,
    json: Json = False,
    legend: Legend = None,
    start: Start = None,
    gold: Gold = None,
    *,
    choices: Choices,
) -> None:
    """An experiment: every combination of the maps and --vary values, over many seeds.

    Ctrl+C stops early and keeps the finished runs.
    """
    import shlex
    from itertools import count

    from tui_gold.cli import INTERRUPTED
    from tui_gold.cli.output import Printer, print_json
    from tui_gold.cli.progress import progress_bar
    from tui_gold.experiments.plan import plan_sweep, split_vary
    from tui_gold.experiments.sweep import run_sweep
    from tui_gold.experiments.tables import flat, readable
    from tui_gold.interrupts import deferred_interrupts
    from tui_gold.world.library import load_map

    grids = [load_map(name, legend, start, gold) for name in maps]
    plan = plan_sweep(grids, split_vary(vary or []), choices, seeds, test_episodes)
    flags = {"vary": vary, "seeds": [seeds], "test-episodes": [test_episodes]}
    flags |= {public_name(field): [value] for field, value in choices.items()}
    flags |= {"legend": [legend] if legend else [], "start": start, "gold": gold, "out": ["repeat"]}
    words = [
        w for name, values in flags.items() for v in values or [] for w in (f"--{name}", as_text(v))
    ]
    finished = count(1)

    with progress_bar("Preparing") as update, deferred_interrupts() as interrupted:

        def on_run() -> None:
            done = next(finished)
            update(
                f"Run {done:,} of {plan.runs:,}" if done < plan.runs else "Drawing",
                done / plan.runs,
            )

        result = run_sweep(
            plan,
            jobs,
            out,
            shlex.join(["tui-gold", "sweep", *maps, *words]),
            overwrite=overwrite,
            stop=interrupted,
            on_run=on_run,
        )

    if json:
        totals = {
            name: getattr(result, name) for name in ("runs", "steps", "seconds", "interrupted")
        }
        print_json(totals | {"summary": [flat(summary) for summary in result.summary]})
    else:
        printer = Printer()
        if result.summary:
            rows = readable(result.summary, intervals=False)
            printer.table(rows, left=rows[0].index("capped"))
        of = f" of {plan.runs:,} (interrupted)" * result.interrupted
        printer.show(
            f"{result.runs:,} runs{of}, seeds {plan.seeds[0]} to {plan.seeds[-1]}: "
            f"{result.steps:,} steps in {result.seconds:.1f} s.",
            "Episodes (± the 95% interval) leaves out runs that were capped.",
        )
        if result.summary:
            printer.show(f"Report: {out / 'report.md'}" if out else "Add --out DIR for a report.")
    if result.interrupted:
        raise typer.Exit(INTERRUPTED)
