import itertools
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option
lazy from rich.cells import cell_len

from tui_gold.cli import INTERRUPTED
from tui_gold.cli.options import Json, Plot, Vary, with_settings
from tui_gold.interrupts import deferred_interrupts
from tui_gold.messages import count, printable
from tui_gold.settings import Choices, as_text, public_name
lazy from tui_gold.cli.output import Printer, print_json, progress_bar
lazy from tui_gold.experiments import readable
lazy from tui_gold.experiments.plan import Plan, plan_sweep, split_vary
lazy from tui_gold.experiments.readable import TextTable
lazy from tui_gold.experiments.results import SweepError, SweepResult
lazy from tui_gold.experiments.sweep import run_sweep
lazy from tui_gold.experiments.tables import flat
lazy from tui_gold.plain_text import command_line
lazy from tui_gold.runs.start import load_world


@with_settings()
def command(
    choices: Choices,
    reading: Choices,
    maps: Annotated[
        list[str], Argument(metavar="MAP...", help="Map files, bundled maps, or gym:NAME.")
    ],
    vary: Vary = None,
    plot: Plot = None,
    seeds: Annotated[int, Option(min=1, help="Runs for each case, from --seed or 1.")] = 20,
    test_episodes: Annotated[int, Option(min=1, help="For testing each run.")] = 1000,
    jobs: Annotated[int | None, Option(min=1, help="By default, one for each core.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the report and data here.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a sweep in --out.")] = False,
    json: Json = False,
) -> None:
    """An experiment: every combination of the maps and --vary values, over many seeds.

    Ctrl+C stops early and keeps the finished runs.
    """
    worlds = [load_world(name, **reading) for name in maps]
    plan = plan_sweep(worlds, split_vary(vary or []), choices, seeds, test_episodes, plot)
    # The values of each flag in the command that the report gives for repeating the sweep.
    flags: Choices = {
        "vary": vary,
        "plot": [plot],
        "seeds": [seeds],
        "test-episodes": [test_episodes],
    }
    flags |= {public_name(field): [as_text(value) or "none"] for field, value in choices.items()}
    flags |= reading | {"legend": [reading["legend"]], "out": ["repeat"]}
    words = ["tui-gold", "sweep", *maps]
    for name, values in flags.items():
        for value in values or []:
            if value is not None:
                words += [f"--{name}", as_text(value)]
    finished = itertools.count(1)

    def on_run() -> None:
        done = next(finished)
        doing = f"Run {done:,} of {plan.runs:,}" if done < plan.runs else "Drawing"
        update(doing, done / plan.runs)

    try:
        with progress_bar("Preparing") as update, deferred_interrupts() as stop:
            result = run_sweep(plan, jobs, out, command_line(words), stop, overwrite, on_run)
    except SweepError as error:
        if error.result.runs and not json:
            _print_results(plan, error.result)
        raise

    if json:
        names = ("runs", "steps", "seconds", "interrupted", "warnings", "scaling", "failures")
        totals = {name: getattr(result, name) for name in names}
        folder = printable(str(result.folder)) if result.folder else None
        print_json(totals | {"folder": folder, "summary": list(map(flat, result.summary))})
    else:
        printer = _print_results(plan, result)
        if result.folder:
            printer.show(printable(f"Report: {result.folder / 'report.md'}"))
            if result.folder != out:
                printer.show(printable(f"The earlier sweep in {out} is unchanged."))
        elif result.runs:
            printer.show("Add --out DIR for a report.")
    if result.interrupted:
        raise Exit(INTERRUPTED)
    if result.failures:
        raise Exit(1)


def _print_results(plan: Plan, result: SweepResult) -> Printer:
    printer = Printer()
    if result.summary:
        _print_table(printer, readable.results_table(result.summary, intervals=False))
        if differences := readable.differences_table(result.summary):
            printer.show("These settings were not varied, but differ between cases:")
            _print_table(printer, differences)
        for heading, text in readable.explanations(result.summary).items():
            printer.show(f"{heading}: {text}")
    printer.show(*result.scaling)
    printer.warnings(result.warnings)
    which = f", seeds {plan.seeds[0]} to {plan.seeds[-1]}"
    if result.interrupted:
        which = f" of {plan.runs:,} (interrupted)"
    printer.show(
        f"{count(result.runs, 'run')}{which}: {result.steps:,} steps in {result.seconds:.1f} s."
    )
    return printer


def _print_table(printer: Printer, table: TextTable) -> None:
    """One that is too wide for the terminal is printed in parts, each of which names the cases."""
    columns = [[*name.split(), *cells] for name, cells in (table.cases | table.values).items()]
    width = sum(max(map(cell_len, column)) + 1 for column in columns) - 1
    if width <= printer.width or len(table.values) == 1:
        printer.table(table.rows(), left=len(table.cases))
        printer.show("")
        return
    values, half = list(table.values.items()), len(table.values) // 2
    for part in (values[:half], values[half:]):
        _print_table(printer, table._replace(values=dict(part)))
