"""A run's episodes: the first million one by one, and all of them as curves."""

from typing import NamedTuple

import numpy as np

from tui_gold.episodes.log import EPISODE, RECENT_EPISODES, Log
from tui_gold.jit import Array

MOST_KEPT = 1_000_000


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
