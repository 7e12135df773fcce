"""The counters and logs that the training loop keeps, as NumPy records that it can write to."""

from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Context, Transition
from tui_gold.jit import Array, inline
from tui_gold.mdp.mdp import GOES_ON, SUCCESS

PROGRESS = np.dtype(
    [
        ("steps", "i8"),
        ("episodes", "i8"),
        # The episode under way.
        ("state", "u4"),
        ("action", "u4"),
        ("age", "i8"),
        ("score", "f8"),
        # Finished episodes, indexed by how they ended.
        ("endings", "i8", 4),
        # How far epsilon and alpha have decayed.
        ("epsilon_factor", "f8"),
        ("alpha_factor", "f8"),
        # For `stable`: wins in a row with one return. For `settled`: the first episode that is
        # tracked whole. For verdicts that come at intervals: the step at which one is next due.
        ("streak", "i8"),
        ("streak_score", "f8"),
        ("tracked_from", "i8"),
        ("check_due", "i8"),
        # A bin of the curves holds 2 ** bin_shift episodes.
        ("bin_shift", "i8"),
    ]
)

VERDICT = np.dtype(
    [
        # The latest verdict on the greedy policy.
        ("verdict", "i8"),
        # Episodes: the first of its unbroken run, the one after which it was last reached, and the
        # last after which the policy was optimal.
        ("since", "i8"),
        ("judged", "i8"),
        ("last_optimal", "i8"),
        # When the map or a setting last changed. Learning is counted from there.
        ("first_episode", "i8"),
        ("first_step", "i8"),
    ]
)

EPISODE = np.dtype([("steps", "u4"), ("outcome", "u4"), ("score", "f8")])
# Columns of the bins.
SCORE, STEPS, GOLDS = range(3)

# The latest move. `step` is its number from 1, so a stale record can be told from a fresh one.
MOVE = np.dtype(
    [
        ("step", "i8"),
        ("state", "i8"),
        ("action", "i8"),
        ("direction", "i8"),
        ("explored", "i8"),
        ("outcome", "i8"),
        ("reward", "f8"),
        ("gamma", "f8"),
    ]
)

RECENT_EPISODES = 4096
RECENT_STEPS = 4096
BINS = 1024


class Records(NamedTuple):
    """All of a fixed size, however long the run."""

    progress: Array
    verdict: Array
    move: Array
    # Rings, indexed by episode or step number modulo their length.
    recent: Array
    trail: Array
    # Sums over the whole run. When the bins are full, neighbours merge.
    bins: Array
    visited: Array

    @classmethod
    def empty(cls, cells: int) -> "Records":
        return cls(
            np.zeros(1, PROGRESS),
            np.zeros(1, VERDICT),
            np.zeros(1, MOVE),
            np.zeros(RECENT_EPISODES, EPISODE),
            np.zeros(RECENT_STEPS, np.uint32),
            np.zeros((BINS, 3)),
            np.zeros(cells, np.bool_),
        )


@inline
def log_move(
    records: Records, t: Transition, context: Context, direction: int, explored: bool
) -> None:
    move = records.move[0]
    move["step"], move["state"], move["action"] = context.clock + 1, t.state, t.action
    move["direction"] = direction
    move["reward"], move["outcome"], move["explored"] = t.reward, GOES_ON, explored
    move["gamma"] = t.gamma


@inline
def log_episode(records: Records, steps: int, score: float, outcome: int) -> None:
    progress, bins = records.progress[0], records.bins
    records.move[0]["outcome"] = outcome
    episode = records.recent[progress["episodes"] & (RECENT_EPISODES - 1)]
    episode["steps"], episode["outcome"], episode["score"] = steps, outcome, score
    if progress["episodes"] >> progress["bin_shift"] == BINS:
        for row in range(BINS):
            for column in range(3):
                merged = row < BINS // 2
                bins[row, column] = (
                    bins[2 * row, column] + bins[2 * row + 1, column] if merged else 0
                )
        progress["bin_shift"] += 1
    row = progress["episodes"] >> progress["bin_shift"]
    bins[row, SCORE] += score
    bins[row, STEPS] += steps
    bins[row, GOLDS] += outcome == SUCCESS
    progress["endings"][outcome] += 1
    progress["episodes"] += 1
