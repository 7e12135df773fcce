"""A run's counters and logs, which the compiled loop writes to, and its history of episodes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from tui_gold.arrays import viewed
from tui_gold.jit import Array, inline
from tui_gold.mdp.mdp import SUCCESS

# In place of a state or an action that is not chosen yet.
NONE = 2**32 - 1

PROGRESS = np.dtype(
    [
        ("steps", "i8"),
        ("episodes", "i8"),
        # The episode under way: the state, the action if it is chosen, and the totals so far.
        ("state", "u4"),
        ("action", "u4"),
        ("episode_steps", "i8"),
        ("episode_return", "f8"),
        # Finished episodes, indexed by how they ended.
        ("endings", "i8", 4),
        # How far epsilon and alpha have decayed.
        ("epsilon_factor", "f8"),
        ("alpha_factor", "f8"),
        # For the `stable` rule: successes in a row that had the same return.
        ("streak", "i8"),
        ("streak_return", "f8"),
        # For the `settled` rule: the first episode whose changes were all tracked.
        ("tracked_from", "i8"),
        # For verdicts that come at intervals: the step at which the next is due.
        ("check_due", "i8"),
        # A bin of the curves holds 2 ** bin_shift episodes.
        ("bin_shift", "i8"),
        # The step from which visits were counted. Saved runs of format 1 have no counts.
        ("counted_from", "i8"),
    ]
)

# The latest verdict on the greedy policy; the episodes after which it was first and last given,
# and the last after which the policy was optimal; and when the map or a setting last changed.
_VERDICT = ("verdict", "since", "judged", "last_optimal", "first_episode", "first_step")
VERDICT = np.dtype([(name, "i8") for name in _VERDICT])

# Kept only while someone watches. `number` counts from 1.
_WHOLE = ("number", "state", "action", "outcome", "explored", "ending")
LAST_STEP = np.dtype([*((name, "i8") for name in _WHOLE), ("reward", "f8"), ("gamma", "f8")])

EPISODE = np.dtype([("steps", "u4"), ("ending", "u4"), ("return", "f8")])

RECENT_EPISODES = 4096
RECENT_STEPS = 4096
BINS = 1024
# The columns of the bins.
RETURNS, STEPS, SUCCESSES = range(3)
MOST_KEPT = 1_000_000


class Log(NamedTuple):
    """What a run has done so far. Its size is fixed, however long the run."""

    progress: Array
    verdict: Array
    last_step: Array
    # The latest episodes and states, indexed by episode or step number modulo their length.
    recent: Array
    trail: Array
    # Sums over the whole run. When the bins are full, neighbours merge.
    bins: Array
    # By state: whether the agent has a value for it, and the steps that it has taken from there.
    visited: Array
    visit_counts: Array

    @property
    def has_last_step(self) -> bool:
        """Whether `last_step` is of the run's latest step."""
        return bool(0 < self.last_step[0]["number"] == self.progress[0]["steps"])

    @classmethod
    def blank(cls, n_states: int) -> Log:
        progress = np.zeros(1, PROGRESS)
        progress["state"] = progress["action"] = NONE
        progress["alpha_factor"] = progress["epsilon_factor"] = 1.0
        return cls(
            progress,
            np.zeros(1, VERDICT),
            np.zeros(1, LAST_STEP),
            np.zeros(RECENT_EPISODES, EPISODE),
            np.zeros(RECENT_STEPS, np.uint32),
            np.zeros((BINS, 3)),
            np.zeros(n_states, np.bool_),
            np.zeros(n_states, np.int64),
        )

    @classmethod
    def among(cls, arrays: dict[str, Array]) -> Log:
        """The log whose parts are in `arrays`, under their names."""
        return cls(*(arrays[name] for name in cls._fields))


@inline
def log_visit(log: Log, time: int, state: int) -> None:
    log.trail[time & (RECENT_STEPS - 1)], log.visited[state] = state, True
    log.visit_counts[state] += 1


def log_visits(log: Log, first_time: int, states: Array) -> None:
    """`log_visit` for many steps in a row, for plain Python."""
    times = np.arange(first_time, first_time + len(states))[-RECENT_STEPS:]
    log.trail[times & (RECENT_STEPS - 1)], log.visited[states] = states[-RECENT_STEPS:], True
    np.add.at(log.visit_counts, states, 1)


@inline
def log_episode(log: Log, steps: int, return_: float, ending: int) -> None:
    progress, bins = log.progress[0], log.bins
    log.last_step[0]["ending"] = ending
    episode = log.recent[progress["episodes"] & (RECENT_EPISODES - 1)]
    episode["steps"], episode["ending"], episode["return"] = steps, ending, return_
    if progress["episodes"] >> progress["bin_shift"] == BINS:
        for row in range(BINS // 2):
            for column in range(3):
                bins[row, column] = bins[2 * row, column] + bins[2 * row + 1, column]
        for row in range(BINS // 2, BINS):
            bins[row, RETURNS] = bins[row, STEPS] = bins[row, SUCCESSES] = 0.0
        progress["bin_shift"] += 1
    row = progress["episodes"] >> progress["bin_shift"]
    bins[row, RETURNS] += return_
    bins[row, STEPS] += steps
    bins[row, SUCCESSES] += ending == SUCCESS
    progress["endings"][ending] += 1
    progress["episodes"] += 1


class History:
    """The episodes one by one. It only grows or is cut short, so rewinding needs no copy of it."""

    def __init__(self, episodes: Array | None = None) -> None:
        self._buffer = np.zeros(0, EPISODE) if episodes is None else episodes.copy()
        self.kept = len(self._buffer)

    @property
    def episodes(self) -> Array:
        return self._buffer[: self.kept]

    @property
    def is_full(self) -> bool:
        return self.kept >= MOST_KEPT

    def samples(self, episodes: int) -> Array:
        """A few hundred of a run's episodes, evenly spaced; or none, if it has outgrown this."""
        stride = 2 ** (self.kept // 512).bit_length()
        return self.episodes[::stride].copy() if episodes <= self.kept else self.episodes[:0].copy()

    def add(self, episodes: Array) -> None:
        episodes = episodes[: MOST_KEPT - self.kept]
        end = self.kept + len(episodes)
        if end > len(self._buffer):
            grown = np.empty(min(4 * end, MOST_KEPT), EPISODE)
            _raw(grown)[: self.kept] = _raw(self.episodes)
            self._buffer = grown
        _raw(self._buffer)[self.kept : end] = _raw(episodes)
        self.kept = end

    def rewind(self, episodes: int) -> None:
        self.kept = min(self.kept, episodes)


def _raw(episodes: Array) -> Array:
    """Each record as one 16-byte number. NumPy copies those far faster than records."""
    return episodes.view(np.complex128)


def latest_episodes(log: Log, most: int) -> Array:
    """Up to `most` of the latest episodes, oldest first."""
    total = int(log.progress["episodes"][0])
    places = np.arange(total - min(most, total, RECENT_EPISODES), total)
    return _raw(log.recent).take(places & (RECENT_EPISODES - 1)).view(EPISODE)


class Curves(NamedTuple):
    """Means over equal stretches of the whole run."""

    episodes: int
    # Users see these names: the returns, the lengths, and the share of successes.
    scores: Array
    steps: Array
    golds: Array


def curves(log: Log) -> Curves:
    progress = log.progress[0]
    episodes, width = int(progress["episodes"]), 1 << int(progress["bin_shift"])
    sizes = np.minimum(episodes - np.arange(0, episodes, width), width)
    return Curves(episodes, *(log.bins[: len(sizes)].T / sizes))


def running_totals(log: Log) -> tuple[Array, Array, Array]:
    """The episodes, the reward and the steps so far, at the end of each of the curves' bins."""
    progress = log.progress[0]
    episodes, width = int(progress["episodes"]), 1 << int(progress["bin_shift"])
    ends = np.minimum(np.arange(width, episodes + width, width), episodes)
    rewards, steps, _ = log.bins[: len(ends)].cumsum(axis=0).T
    return ends, rewards, steps


@contextmanager
def for_python(log: Log) -> Iterator[Log]:
    """The same log with dicts for its records, which Python uses several times faster."""
    records: dict[str, Any] = {
        name: [as_dict(getattr(log, name))] for name in ("progress", "verdict", "last_step")
    }
    try:
        yield log._replace(**records, bins=viewed(log.bins))
    finally:
        for name, (record,) in records.items():
            getattr(log, name)[0] = tuple(record.values())


def as_dict(record: Array) -> dict[str, Any]:
    return {name: record[name][0].tolist() for name in record.dtype.names or ()}
