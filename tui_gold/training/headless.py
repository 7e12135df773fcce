"""Training without a screen, in chunks short enough for Ctrl+C and progress bars."""

import time
from collections.abc import Callable

from tui_gold.episodes.stop_rules import FOREVER
from tui_gold.interrupts import Abandoned
from tui_gold.jit import SMALL_JOB, Array
from tui_gold.training.stopping import StopRule
from tui_gold.training.trainer import Trainer

MOST_SNAPSHOT_BYTES = 256 * 2**20
MOST_SNAPSHOTS = 10_000


def has_room(snapshots: dict[int, Array], q: Array) -> bool:
    return len(snapshots) < min(MOST_SNAPSHOTS, max(1, MOST_SNAPSHOT_BYTES // q.nbytes))


def learn(
    trainer: Trainer,
    stop_rule: StopRule,
    *,
    carry_on: Callable[[], bool] = lambda: True,
    snapshot_every: int | None = None,
    snapshots: dict[int, Array] | None = None,
) -> tuple[str, float]:
    """Train until the stop rule says so. Returns what stopped it, and the seconds of learning.

    `carry_on` is asked many times a second; if it says no, the run counts as interrupted.
    """
    snapshots = {} if snapshots is None else snapshots
    agent, in_python = trainer.agent, _steps_worth_not_compiling(trainer)
    seconds, stopped_by, chunk = 0.0, None, 1
    while stopped_by is None:
        if agent.needs_compiling:
            left = stop_rule.first_step + in_python - trainer.steps
            if left <= 0:
                agent.compile()
        if agent.is_built_in:  # Nothing says how slow a student's rule will be.
            chunk = max(chunk, agent.quick_steps)
        if agent.needs_compiling:
            chunk = min(chunk, left)
        episodes, before = FOREVER, trainer.episodes
        if snapshot_every and has_room(snapshots, trainer.agent.q):
            episodes = snapshot_every - before % snapshot_every
        started = time.perf_counter()
        try:
            stopped_by = stop_rule.advance(chunk, episodes)
        except Abandoned:  # In the middle of a verdict.
            stopped_by = "interrupted"
        elapsed = time.perf_counter() - started
        seconds += elapsed
        if trainer.episodes == before + episodes:
            snapshots[trainer.episodes] = trainer.agent.q.copy()
        elif elapsed < 0.02:
            chunk = min(4 * chunk, 10_000_000)
        if stopped_by is None and not carry_on():
            stopped_by = "interrupted"
    return stopped_by, seconds


def _steps_worth_not_compiling(trainer: Trainer) -> int:
    """A job that looks small may be over before Numba could load. Others should start at speed."""
    settings = trainer.problem.settings
    cap = settings.steps if settings.steps is not None else 30 * (settings.episodes or SMALL_JOB)
    may_stop_soon = settings.until != "never" and trainer.problem.mdp.n_states <= 200
    # A student's rule that will not compile should fail on a short run too.
    if trainer.agent.is_built_in and (cap < SMALL_JOB or may_stop_soon):
        return SMALL_JOB // trainer.agent.step_cost
    return 0
