"""Running a plan on several cores. The compiled loop frees the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from threading import Event
from typing import Any

from tui_gold.diagnosis.world import diagnose_world
from tui_gold.errors import InputError
from tui_gold.experiments.case import Case, Measured
from tui_gold.experiments.plan import Plan
from tui_gold.interrupts import Abandoned
from tui_gold.runs.start import make_problem
from tui_gold.settings import WORLD_FIELDS

Finished = tuple[Case, Measured]
# Runs handed out ahead of the oldest unfinished one, for each worker.
LOOK_AHEAD = 16
# Later cases have no learning curves.
MOST_CURVES = 200


def finished_runs(plan: Plan, jobs: int | None, stop: Event) -> Generator[Finished, None, None]:
    """Results in the plan's order, whatever order they finish in. Setting `stop` ends it early."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min(jobs or cores or 1, 256)
    pending: deque[tuple[int, Case, Future[Measured]]] = deque()
    closed = Event()
    errors: list[InputError] = []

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
                    pending.append((number, case, pool.submit(case.run, seed, plan.test_episodes)))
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
        for number, (grid, varied) in enumerate(plan.cases()):
            check()
            problem = make_problem(grid, plan.choices | varied | {"seed": plan.seeds[0]})
            case = Case(problem, varied, check, with_curves=number < MOST_CURVES)
            world = (grid, *(getattr(problem.settings, field) for field in WORLD_FIELDS))
            if world not in diagnoses:
                diagnoses[world] = diagnose_world(problem, case.judge.best)
            case.warnings = diagnoses[world]
            yield case
    except Abandoned:
        return
    except InputError as error:
        errors.append(error)
