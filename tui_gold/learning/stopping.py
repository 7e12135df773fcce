"""The stop rules, which the training loop asks at the end of each episode."""

from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array, inline
from tui_gold.learning.records import Records
from tui_gold.learning.table import Table, take_episode_change
from tui_gold.planning.judge import Notepad, keeps_to
from tui_gold.world.dynamics import GOLD, World

# A rule to apply, and the loop's answer when it is met. CHECK is `optimal` with slip: too costly
# for every episode, so the loop returns now and then for Python to judge.
NEVER, STABLE, SETTLED, OPTIMAL, BEST_FOR_EXPLORER, CONVERGED, CHECK = range(7)
NAMES = ("never", "stable", "settled", "optimal", "optimal-while-exploring", "converged")


class Stop(NamedTuple):
    rule: int
    stable_episodes: int
    settled_change: float
    # The right actions, for a greedy robot and for one that explores.
    right: Array
    right_exploring: Array
    notepad: Notepad


NO_ACTIONS = np.zeros(0, np.uint8)
NO_STOP = Stop(NEVER, 0, 0.0, NO_ACTIONS, NO_ACTIONS, Notepad.for_cells(0))


@inline
def rule_met(
    stop: Stop, world: World, table: Table, records: Records, score: float, outcome: int
) -> int:
    progress = records.progress[0]
    same_score = abs(score - progress["streak_score"]) <= 1e-9 * abs(score)
    progress["streak"] = (outcome == GOLD) * (progress["streak"] * same_score + 1)
    progress["streak_score"] = score
    change = take_episode_change(table)

    if stop.rule == STABLE and progress["streak"] >= stop.stable_episodes:
        return STABLE
    tracked_whole = progress["episodes"] > progress["tracked_from"]
    if stop.rule == SETTLED and tracked_whole and change <= stop.settled_change:
        return SETTLED
    if stop.rule == CHECK and progress["steps"] >= progress["check_due"]:
        return CHECK
    if stop.rule == OPTIMAL:
        for rule in (OPTIMAL, BEST_FOR_EXPLORER):
            right = stop.right if rule == OPTIMAL else stop.right_exploring
            if keeps_to(right, table.best[:-1], world, stop.notepad):
                return rule
    return NEVER
