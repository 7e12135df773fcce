"""Handing a sweep's runs to the cores. The compiled loop frees the GIL, so threads are enough."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Any

from tui_gold.experiments.case import Case, Measured
from tui_gold.experiments.plan import Plan
from tui_gold.interrupts import Abandoned
from tui_gold.machine import cores
from tui_gold.messages import InputError
from tui_gold.method_diagnosis import diagnose_task
from tui_gold.runs.start import make_problem
from tui_gold.settings import WORLD_FIELDS
from tui_gold.student.blame import StudentError

Finished = tuple[Case, Measured | StudentError]
# Runs handed out ahead of the oldest unfinished one, for each worker.
LOOK_AHEAD = 16
# Later cases have no learning curves.
MOST_CURVES = 200


def finished_runs(
    plan: Plan, jobs: int | None, stop: Event, *, with_pictures: bool = False
) -> Generator[Finished]:
    """Results in the plan's order, whatever order they finish in. Setting `stop` ends it early."""
    # With a planner, wall times are compared, and runs side by side would distort them.
    workers = min(jobs or (1 if plan.has_planner else cores()), 256)
    pending: deque[tuple[int, Case, int, Future[Measured | StudentError]]] = deque()
    closed = Event()
    errors: list[InputError] = []
    pictured_seed = plan.seeds[0] if with_pictures and plan.has_few_cases else None

    def check(share: float = 0.0) -> bool:
        if stop.is_set() or closed.is_set():
            raise Abandoned
        return True

    def oldest() -> Iterator[Finished]:
        _, case, seed, future = pending.popleft()
        while not future.done():
            wait([future], timeout=0.05)  # On Windows, Ctrl+C cannot end an untimed wait.
        with suppress(Abandoned):
            yield from _unless_failed(case, seed, future.result())

    with ThreadPoolExecutor(workers) as pool:
        try:
            for number, case in enumerate(_cases(plan, check, errors)):
                for seed in plan.seeds:
                    if stop.is_set() or case.failed_seed is not None:
                        break
                    run = partial(_run, case, seed, plan.test_episodes, seed == pictured_seed)
                    # Plain Python gains nothing from threads.
                    if case.is_quick or case.method.is_a_class:
                        while pending:
                            yield from oldest()
                        with suppress(Abandoned):
                            yield from _unless_failed(case, seed, run())
                        continue
                    pending.append((number, case, seed, pool.submit(run)))
                    # Each case in hand holds a world's tables, so those are limited too.
                    while len(pending) > LOOK_AHEAD * workers or number - pending[0][0] > workers:
                        yield from oldest()
            while pending:
                yield from oldest()
            if errors:  # Held back until the runs of the earlier cases had finished.
                raise errors[0]
        finally:
            closed.set()


def _run(case: Case, seed: int, test_episodes: int, with_picture: bool) -> Measured | StudentError:
    try:
        return case.run(seed, test_episodes, with_picture=with_picture)
    except StudentError as error:
        return error


def _unless_failed(case: Case, seed: int, outcome: Measured | StudentError) -> Iterator[Finished]:
    """A case ends at its first failure, however many later runs were already under way."""
    if case.failed_seed is None:
        case.failed_seed = seed if isinstance(outcome, StudentError) else None
        yield case, outcome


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
            case.warnings = [*diagnoses[rules], *case.method.notes]
            yield case
    except Abandoned:
        return
    except InputError as error:
        errors.append(error)
