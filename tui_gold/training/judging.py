"""When a learner's policy is judged against the exact best, and the judging that Python does."""

from tui_gold.dp.judge import Notepad
from tui_gold.dp.reference import Reference
from tui_gold.episodes.log import Records
from tui_gold.episodes.stop_rules import (
    BEST_FOR_EXPLORER,
    NEVER,
    NO_ACTIONS,
    NO_JUDGE,
    OPTIMAL,
    Judge,
    converged_at,
    note_verdict,
)
from tui_gold.jit import Array
from tui_gold.problem import Problem

# Judging a policy from more starts than this takes longer than the episode that came before.
FEW_STARTS = 16
# With slip, a verdict on a map with more cells than this is long enough to be felt in the game.
LARGE_MAP = 10_000


def judge_for(problem: Problem, reference: Reference | None) -> Judge:
    """After every episode where that is cheap, or where the run is waiting for the verdict."""
    world, is_awaited = problem.world, problem.settings.until == "optimal"
    if world.slip or (len(world.starts) > FEW_STARTS and not is_awaited):
        return NO_JUDGE._replace(at_intervals=True)
    if reference is None:
        return NO_JUDGE
    right_exploring = reference.right_exploring if reference.epsilon else NO_ACTIONS
    return Judge(False, reference.right, right_exploring, Notepad.for_cells(problem.grid.size))


def judge_now(
    problem: Problem, reference: Reference | None, policy: Array, records: Records
) -> None:
    """One of the verdicts that come at intervals. They grow further apart, to stay cheap."""
    progress, cells = records.progress[0], problem.grid.size
    first_step = int(records.verdict[0]["first_step"])
    steps, verdict = int(progress["steps"]) - first_step, NEVER
    is_awaited = problem.settings.until == "optimal"
    is_eager = is_awaited and cells <= LARGE_MAP
    # The first verdict costs about a thousand steps for each cell, and should be a small share.
    first_due = cells * (1 if is_eager else 2000 if is_awaited else 10_000)
    if reference and steps >= first_due:
        if reference.is_optimal(policy):
            verdict = OPTIMAL
        elif reference.is_best_for_explorer(policy):
            verdict = BEST_FOR_EXPLORER
    note_verdict(records, verdict)
    growth = 0.05 if is_eager else 0.1
    if is_eager and verdict != NEVER:
        growth = 0.02  # Look closely at whether it holds.
    progress["check_due"] = first_step + max(steps + cells, int(steps * (1 + growth)), first_due)


def still_converged_at(reference: Reference, policy: Array, records: Records) -> int | None:
    """`converged_at`, unless the steps since the latest verdict have undone it."""
    since, latest, progress = converged_at(records), records.verdict[0], records.progress[0]
    if since is None or (latest["judged"] == progress["episodes"] and not progress["age"]):
        return since
    if latest["verdict"] == OPTIMAL:
        return since if reference.is_optimal(policy) else None
    if latest["verdict"] == BEST_FOR_EXPLORER:
        return since if reference.is_best_for_explorer(policy) else None
    return since
