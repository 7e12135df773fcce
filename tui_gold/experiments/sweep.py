"""A whole sweep: run it, tally it, and write it up."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from threading import Event

from tui_gold.errors import InputError
from tui_gold.experiments import tables
from tui_gold.experiments.plan import Plan
from tui_gold.experiments.results import Row, Summary, SweepResult
from tui_gold.experiments.statistics import Tally
from tui_gold.experiments.workers import finished_runs
from tui_gold.files import check_writable
from tui_gold.runs.start import begin, pose
from tui_gold.settings import ALGORITHMS

FIGURES = ("episodes.png", "success_rate.png", "mean_steps.png", "learning_curves.png")
FILES = ("runs.csv", "summary.csv", "report.md", *FIGURES)
MOST_CURVES = 200


def run_sweep(
    plan: Plan,
    jobs: int | None,
    out: Path | None,
    command: str,
    *,
    overwrite: bool = False,
    stop: Event | None = None,
    on_run: Callable[[], None] = lambda: None,
) -> SweepResult:
    """Setting `stop` ends it early; the finished runs are written up all the same."""
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be at least 1.")
    for grid, varied in islice(plan.cases(), 50):  # Most mistakes show before anything is written.
        pose(grid, plan.choices | varied)
    for algo in plan.varied.get("algo", [plan.choices.get("algo")]):
        if algo and algo not in ALGORITHMS:
            begin(plan.grids[0], plan.choices | {"algo": algo}).compiler()()
    if out:
        _claim(out, overwrite)

    rows: list[Row] = []
    summary: list[Summary] = []
    tally, runs, steps, started = None, 0, 0, time.perf_counter()
    with ExitStack() as stack:
        keep = stack.enter_context(tables.runs_csv(out / "runs.csv", plan)) if out else rows.append
        for row, curve in stack.enter_context(closing(finished_runs(plan, jobs, stop or Event()))):
            if tally and (tally.map, tally.varied) != (row.map, row.varied):
                summary.append(tally.summary(with_curve=len(summary) < MOST_CURVES))
                tally = None
            tally = tally or Tally(row)
            tally.add(row, curve)
            keep(row)
            runs, steps = runs + 1, steps + row.steps
            on_run()
    seconds = time.perf_counter() - started
    if tally:
        summary.append(tally.summary(with_curve=len(summary) < MOST_CURVES))

    result = SweepResult(runs, steps, seconds, summary, rows, interrupted=runs < plan.runs)
    if out and summary:
        from tui_gold.experiments.figures import save_figures
        from tui_gold.experiments.report import write_report

        tables.write_summary_csv(out / "summary.csv", summary)
        save_figures([out / name for name in FIGURES], plan, summary)
        write_report(out / "report.md", plan, result, FIGURES, command)
    return result


def _claim(out: Path, overwrite: bool) -> None:
    if not overwrite and any(
        path.is_file() and path.stat().st_size for path in (out / name for name in FILES)
    ):
        raise InputError(f"{out} already holds a sweep. Choose another --out, or add --overwrite.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {out}: {error.strerror}.") from error
    for name in FILES:
        check_writable(out / name)
    for name in FILES:
        (out / name).unlink(missing_ok=True)
