"""Means and 95% intervals, gathered one run at a time so that no run need be kept."""

import math
from collections.abc import Sequence

import numpy as np

from tui_gold.experiments.results import Band, Estimate
from tui_gold.jit import Array
from tui_gold.training.history import MOST_KEPT

# Learning curves have a point per episode at first, then points 2% apart.
EDGES = np.unique(np.append(np.arange(100), np.geomspace(100, MOST_KEPT, 466).round()).astype(int))


def binned(by_episode: Array) -> Array:
    """The means between the edges, as far as the run went."""
    edges = EDGES[: np.searchsorted(EDGES, len(by_episode), side="right")]
    if len(edges) < 2:
        return np.zeros(0)
    return np.add.reduceat(by_episode[: edges[-1]], edges[:-1]) / np.diff(edges)


class Means:
    """Welford's running mean and variance, for several quantities at once. NaN is "absent"."""

    def __init__(self, size: int) -> None:
        self.count, self.mean, self._squares = np.zeros((3, size))

    def add(self, values: Array) -> None:
        present = np.flatnonzero(~np.isnan(values))
        self.count[present] += 1
        gap = values[present] - self.mean[present]
        self.mean[present] += gap / self.count[present]
        self._squares[present] += gap * (values[present] - self.mean[present])

    def margins(self) -> Array:
        """Half of each Student's t interval; NaN with fewer than two values."""
        from scipy.special import stdtrit

        freedom = np.where(self.count > 1, self.count - 1, np.nan)
        return stdtrit(freedom, 0.975) * np.sqrt(self._squares / freedom / (freedom + 1))


def band(curves: Means, runs: int) -> Band | None:
    """It ends with the shortest run: past that it would be a mean of the slow ones alone."""
    shown = curves.count == runs
    if not shown.any():
        return None
    mean, margin = curves.mean[shown], np.nan_to_num(curves.margins()[shown])
    return Band(((EDGES[:-1] + EDGES[1:] + 1) / 2)[shown], mean, mean - margin, mean + margin)


def quartiles(values: Sequence[int | None]) -> Estimate:
    """The median, between the lower and the upper quartile."""
    if not values:
        return Estimate()
    return Estimate(*np.percentile(np.array(values, np.float64), [50, 25, 75]).tolist())


def share(successes: int, trials: int) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    z = 1.959964
    centre = (successes + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    mean = successes / trials
    return Estimate(
        mean, min(max(centre - margin, 0.0), mean), max(min(centre + margin, 1.0), mean)
    )
