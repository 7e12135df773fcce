"""Training to a goal without a screen, in chunks short enough for Ctrl+C and progress bars."""

import time
from collections.abc import Callable

from tui_gold.interrupts import Abandoned
from tui_gold.jit import SMALL_JOB, Array
from tui_gold.settings import ALGORITHMS
from tui_gold.training.goal import Goal
from tui_gold.training.trainer import FOREVER, Trainer

MOST_SNAPSHOT_BYTES = 256 * 2**20
MOST_SNAPSHOTS = 10_000


def has_room(snapshots: dict[int, Array], q: Array) -> bool:
    return len(snapshots) < min(MOST_SNAPSHOTS, max(1, MOST_SNAPSHOT_BYTES // q.nbytes))


def learn(
    trainer: Trainer,
    goal: Goal,
    *,
    carry_on: Callable[[], bool] = lambda: True,
    snapshot_every: int | None = None,
    snapshots: dict[int, Array] | None = None,
) -> tuple[str, float]:
    """Train to the goal, without a screen. Returns what stopped it, and the seconds of learning.

    `carry_on` is asked many times a second; if it says no, the run counts as interrupted.
    """
    snapshots = {} if snapshots is None else snapshots
    in_python = _steps_worth_not_compiling(trainer)
    first_chunk = (500 if in_python else 100_000) // trainer.step_cost + 1
    # Nothing says how slow a sweep, or a student's rule, will be.
    is_quick = trainer.algorithm.name in ALGORITHMS and not trainer.algorithm.sweep
    chunk = first_chunk if is_quick else 1
    seconds, stopped_by = 0.0, None
    while stopped_by is None:
        if not trainer.loop.is_compiled and trainer.steps - goal.first_step + chunk > in_python:
            trainer.compiler()()
        episodes, before = FOREVER, trainer.episodes
        if snapshot_every and has_room(snapshots, trainer.q):
            episodes = snapshot_every - before % snapshot_every
        started = time.perf_counter()
        try:
            stopped_by = goal.pursue(chunk, episodes)
        except Abandoned:  # In the middle of a verdict.
            stopped_by = "interrupted"
        elapsed = time.perf_counter() - started
        seconds += elapsed
        if trainer.episodes == before + episodes:
            snapshots[trainer.episodes] = trainer.q.copy()
        elif elapsed < 0.02 and (trainer.loop.is_compiled or trainer.algorithm.sweep):
            chunk = min(4 * chunk, 10_000_000)
        if stopped_by is None and not carry_on():
            stopped_by = "interrupted"
    return stopped_by, seconds


def _steps_worth_not_compiling(trainer: Trainer) -> int:
    """A job that looks small may be over before Numba could load. Others should start at speed."""
    settings = trainer.problem.settings
    cap = settings.steps if settings.steps is not None else 30 * (settings.episodes or SMALL_JOB)
    may_stop_soon = settings.until != "never" and trainer.problem.grid.size <= 200
    # A student's rule that will not compile should fail on a short run too.
    may_wait = settings.algo in ALGORITHMS and not trainer.loop.is_compiled
    return SMALL_JOB // trainer.step_cost if may_wait and (cap < SMALL_JOB or may_stop_soon) else 0
