"""A whole sweep: run it, tally it, and write it up.

Its runs share the cores. The compiled loop frees the GIL, so threads are enough.
"""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Any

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
from tui_gold.experiments.tables import RunsCsv, write_curves_csv, write_summary_csv
from tui_gold.interrupts import Abandoned
from tui_gold.messages import InputError, count, printable
from tui_gold.method_diagnosis import diagnose_task
from tui_gold.render.pictured import Picture, of_solution
from tui_gold.runs.start import begin, make_problem
from tui_gold.settings import ALGORITHMS, WORLD_FIELDS

# Worlds are checked ahead until they come to this many cells, which takes about a second.
MOST_CELLS_CHECKED = 5_000_000
# A small world takes as long to check as if it had this many.
LEAST_CELLS = 1000
Finished = tuple[Case, Measured]
# Runs handed out ahead of the oldest unfinished one, for each worker.
LOOK_AHEAD = 16
# Later cases have no learning curves.
MOST_CURVES = 200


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
    _check_cases(plan, stop)
    folder = claim(out, overwrite) if out else None
    pictures: dict[str, Picture] = {}
    result, error = _run_all(plan, jobs, folder, stop, on_run, pictures)

    if out and folder and result.runs:
        result = replace(result, folder=folder)
        try:
            _write_up(folder, plan, result, pictures, command)
            if folder != out and not result.interrupted and not error:
                replace_earlier(out, folder)
                result = replace(result, folder=out)
        except InputError as later_error:
            error = error or later_error
    elif out and folder:
        release(out, folder)
    if error:
        raise _with_finished_runs(error, result, out) from error
    return result


def _check_cases(plan: Plan, stop: Event) -> None:
    """Most mistakes show here, before anything is run or written."""
    worlds = {f: values if f in WORLD_FIELDS else values[:1] for f, values in plan.varied.items()}
    cells = 0
    for world, varied in replace(plan, varied=worlds).cases():
        if stop.is_set() or cells > MOST_CELLS_CHECKED:
            break
        make_problem(world, plan.choices | varied)
        cells += max(world.n_states, LEAST_CELLS)
    world, first = next(plan.cases())
    for algo in plan.varied.get("algo", [plan.choices.get("algo")]):
        if algo and algo not in ALGORITHMS and not stop.is_set():
            begin(world, plan.choices | first | {"algo": algo}).agent.compile()


def _run_all(
    plan: Plan,
    jobs: int | None,
    folder: Path | None,
    stop: Event,
    on_run: Callable[[], None],
    pictures: dict[str, Picture],
) -> tuple[SweepResult, InputError | None]:
    """The runs that finished, and the error that ended them if any. It fills in `pictures`."""
    rows: list[Row] = []
    summary: list[Summary] = []
    tally, failure, runs, steps, started = None, None, 0, 0, time.perf_counter()
    try:
        with ExitStack() as stack:
            kept = stack.enter_context(closing(RunsCsv(folder / RUNS))) if folder else rows
            finished = finished_runs(plan, jobs, stop, with_pictures=folder is not None)
            for case, measured in stack.enter_context(closing(finished)):
                kept.append(measured.row)
                if tally and tally.case is not case:
                    summary.append(tally.summary())
                    tally = None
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
    interrupted = runs < plan.runs
    return SweepResult(runs, steps, seconds, summary, rows, interrupted, warnings, scaling), failure


def _add_picture(pictures: dict[str, Picture], plan: Plan, case: Case, first: Measured) -> None:
    name = printable(case.problem.world.name)
    if first.picture:
        varied = [named(field, value) for field, value in case.varied.items()]
        pictures[", ".join([name, *varied] if len(plan.worlds) > 1 else varied or [name])] = (
            first.picture
        )
    elif case.problem.is_map and name not in pictures and len(pictures) < MOST_PICTURES:
        exact = case.problem.policy_values if first.row.rms_error is not None else case.judge.best
        pictures[name] = of_solution(case.problem, exact)


def _write_up(
    folder: Path, plan: Plan, result: SweepResult, pictures: dict[str, Picture], command: str
) -> None:
    from tui_gold.experiments.figures import Figures
    from tui_gold.experiments.report import write_report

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


def finished_runs(
    plan: Plan, jobs: int | None, stop: Event, *, with_pictures: bool = False
) -> Generator[Finished, None, None]:
    """Results in the plan's order, whatever order they finish in. Setting `stop` ends it early."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if plan.has_planner:  # Wall times are then compared, and runs side by side would distort them.
        cores = 1
    workers = min(jobs or cores or 1, 256)
    pending: deque[tuple[int, Case, Future[Measured]]] = deque()
    closed = Event()
    errors: list[InputError] = []
    pictured_seed = plan.seeds[0] if with_pictures and plan.has_few_cases else None

    def check(share: float = 0.0) -> bool:
        if stop.is_set() or closed.is_set():
            raise Abandoned
        return True

    def oldest() -> Iterator[Finished]:
        _, case, future = pending.popleft()
        while not future.done():
            wait([future], timeout=0.05)  # On Windows, Ctrl+C cannot end an untimed wait.
        with suppress(Abandoned):
            yield case, future.result()

    with ThreadPoolExecutor(workers) as pool:
        try:
            for number, case in enumerate(_cases(plan, check, errors)):
                for seed in plan.seeds:
                    if stop.is_set():
                        break
                    if case.is_quick:
                        while pending:
                            yield from oldest()
                        with suppress(Abandoned):
                            yield case, case.run(seed, plan.test_episodes)
                        continue
                    future = pool.submit(
                        case.run, seed, plan.test_episodes, with_picture=seed == pictured_seed
                    )
                    pending.append((number, case, future))
                    # Each case in hand holds a world's tables, so those are limited too.
                    while len(pending) > LOOK_AHEAD * workers or number - pending[0][0] > workers:
                        yield from oldest()
            while pending:
                yield from oldest()
            if errors:  # Held back until the runs of the earlier cases had finished.
                raise errors[0]
        finally:
            closed.set()


def _cases(plan: Plan, check: Callable[..., bool], errors: list[InputError]) -> Iterator[Case]:
    """The plan's cases, solved and diagnosed. They end early at a stop, or at a bad case."""
    diagnoses: dict[tuple[Any, ...], list[str]] = {}
    try:
        for number, (world, varied) in enumerate(plan.cases()):
            check()
            problem = make_problem(world, plan.choices | varied | {"seed": plan.seeds[0]})
            case = Case(problem, varied, check, plan.curves if number < MOST_CURVES else ())
            fields = (*WORLD_FIELDS, "policy", "features", "tile_size", "tilings")
            rules = (world, case.method.learns, *(getattr(problem.settings, f) for f in fields))
            if rules not in diagnoses:
                diagnoses[rules] = diagnose_task(problem, case.judge)
                if case.later_judge:
                    later = diagnose_task(problem.changed, case.later_judge)
                    diagnoses[rules] += [f"After the change: {warning}" for warning in later]
            case.warnings = diagnoses[rules]
            yield case
    except Abandoned:
        return
    except InputError as error:
        errors.append(error)
