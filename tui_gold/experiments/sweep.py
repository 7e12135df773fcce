"""A whole sweep: check it, run it, tally it, and write it up."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from threading import Event

from tui_gold.agents import loaded
from tui_gold.experiments.case import Case, Measured, Tally
from tui_gold.experiments.folder import (
    CURVES_CSV,
    REPORT,
    RUNS,
    SUMMARY,
    claim,
    release,
    replace_earlier,
)
from tui_gold.experiments.plan import MOST_PICTURES, Plan
from tui_gold.experiments.readable import named, with_their_cases
from tui_gold.experiments.results import Row, Summary, SweepError, SweepResult
from tui_gold.experiments.scheduling import finished_runs
from tui_gold.experiments.tables import (
    RunsCsv,
    as_records,
    flat,
    flat_row,
    write_curves_csv,
    write_summary_csv,
)
from tui_gold.messages import InputError, count, printable
from tui_gold.render.pictured import Picture, of_solution
from tui_gold.runs.start import begin, make_problem
from tui_gold.settings import ALGORITHMS, WORLD_FIELDS
from tui_gold.student.blame import StudentError
lazy from tui_gold.experiments.figures import Figures
lazy from tui_gold.experiments.report import write_report

# Worlds are checked ahead until they come to this many cells, which takes about a second.
MOST_CELLS_CHECKED = 5_000_000
# A small world takes as long to check as if it had this many.
LEAST_CELLS = 1000


def run_sweep(
    plan: Plan,
    jobs: int | None,
    out: Path | None,
    command: str,
    stop: Event,
    overwrite: bool = False,
    on_run: Callable[[], None] = lambda: None,
) -> SweepResult:
    """Setting `stop` ends it early. Then, or after an error, the finished runs are written up."""
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be at least 1.")
    plan, failures = _with_code_loaded(plan, stop)
    _check_cases(plan, stop)
    folder = claim(out, overwrite) if out else None
    pictures: dict[str, Picture] = {}
    result, error = _run_all(plan, jobs, folder, stop, on_run, pictures, failures)

    if out and folder and result.summary:
        result = replace(result, folder=folder)
        try:
            _write_up(folder, plan, result, pictures, command)
            if folder != out and not (result.interrupted or error or result.failures):
                replace_earlier(out, folder)
                result = replace(result, folder=out)
        except InputError as later_error:
            error = error or later_error
    elif out and folder:
        release(out, folder)
    if result.failures and not (error or result.summary or result.interrupted):
        error = InputError(" ".join(result.failures))
    if error:
        raise _with_finished_runs(error, result, out) from error
    return result


def _with_code_loaded(plan: Plan, stop: Event) -> tuple[Plan, list[str]]:
    """The plan without any student's code that fails at once, and those failures."""
    world, first = next(plan.cases())

    def load(algo: str) -> str:
        if algo not in ALGORITHMS and not stop.is_set():
            algo = loaded(algo)
            begin(world, plan.choices | first | {"algo": algo}).agent.compile()
        return algo

    if "algo" in plan.choices:
        return replace(plan, choices=plan.choices | {"algo": load(plan.choices["algo"])}), []
    working, failures = [], []
    for algo in plan.varied.get("algo", []):
        try:
            working.append(load(algo))
        except StudentError as error:
            failures.append(str(error))
    if failures and not working:
        raise InputError(" ".join(failures))
    return replace(plan, varied=plan.varied | {"algo": working}) if working else plan, failures


def _check_cases(plan: Plan, stop: Event) -> None:
    """Most mistakes show here, before anything is run or written."""
    worlds = {f: values if f in WORLD_FIELDS else values[:1] for f, values in plan.varied.items()}
    cells = 0
    for world, varied in replace(plan, varied=worlds).cases():
        if stop.is_set() or cells > MOST_CELLS_CHECKED:
            break
        make_problem(world, plan.choices | varied)
        cells += max(world.n_states, LEAST_CELLS)


def _run_all(
    plan: Plan,
    jobs: int | None,
    folder: Path | None,
    stop: Event,
    on_run: Callable[[], None],
    pictures: dict[str, Picture],
    failures: list[str],
) -> tuple[SweepResult, InputError | None]:
    """The runs that finished, and the error that ended them if any. It fills in `pictures`.

    `failures` are those of students' code so far. A case in which that fails has no summary.
    """
    rows: list[Row] = []
    summary: list[Summary] = []
    tally = failure = None
    runs = steps = left_out = 0
    started = time.perf_counter()
    try:
        with ExitStack() as stack:
            kept = stack.enter_context(closing(RunsCsv(folder / RUNS))) if folder else rows
            finished = finished_runs(plan, jobs, stop, with_pictures=folder is not None)
            for case, measured in stack.enter_context(closing(finished)):
                if tally and tally.case is not case:
                    summary.append(tally.summary())
                    tally = None
                if isinstance(measured, StudentError):
                    # The runs that happened to get through would be no fair sample.
                    failures, tally = [*failures, str(measured)], None
                    left_out += len(plan.seeds) - plan.seeds.index(case.failed_seed)
                    continue
                kept.append(measured.row)
                if folder and not tally:
                    _add_picture(pictures, plan, case, measured)
                tally = tally or Tally(case)
                tally.add(measured)
                runs, steps = runs + 1, steps + measured.row.steps
                on_run()
    except InputError as error:
        failure = error
    seconds = time.perf_counter() - started
    if tally:
        summary.append(tally.summary())
    warnings = with_their_cases(summary, lambda case: case.warnings)
    scaling = with_their_cases(summary, lambda case: [case.scaling] if case.scaling else [])
    failures = list(dict.fromkeys(failures))
    warnings += [f"Left out, since it failed: {text}" for text in failures]
    interrupted = runs + left_out < plan.runs
    records = as_records(summary, flat), as_records(rows, flat_row)
    result = SweepResult(runs, steps, seconds, *records, interrupted, warnings, scaling, plan)
    return replace(result, failures=failures), failure


def _add_picture(pictures: dict[str, Picture], plan: Plan, case: Case, first: Measured) -> None:
    name = printable(case.problem.world.name)
    if first.picture:
        varied = [named(field, value) for field, value in case.varied.items()]
        title = [name, *varied] if len(plan.worlds) > 1 or not varied else varied
        pictures[", ".join(title)] = first.picture
    elif case.problem.is_map and name not in pictures and len(pictures) < MOST_PICTURES:
        exact = case.problem.policy_values if first.row.rms_error is not None else case.judge.best
        pictures[name] = of_solution(case.problem, exact)


def _write_up(
    folder: Path, plan: Plan, result: SweepResult, pictures: dict[str, Picture], command: str
) -> None:
    figures = Figures(plan, result.summary, pictures)
    write_summary_csv(folder / SUMMARY, result.summary)
    if figures.curves:
        write_curves_csv(folder / CURVES_CSV, result.summary, figures.curves)
    write_report(folder / REPORT, plan, result, figures.captions(), command)
    figures.save(folder)


def _with_finished_runs(error: InputError, result: SweepResult, out: Path | None) -> SweepError:
    message = str(error)
    if result.folder:
        message += f" The {count(result.runs, 'finished run')} can be found in {result.folder}."
        if result.folder != out:
            message += f" The earlier sweep in {out} is unchanged."
    failure = SweepError(message)
    failure.result = result
    return failure
