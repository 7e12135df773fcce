"""Means and 95% intervals, gathered one run at a time so that no run need be kept."""

import math
from collections.abc import Sequence

import numpy as np

from tui_gold.experiments.results import Band, Estimate
from tui_gold.jit import Array
from tui_gold.training.history import MOST_KEPT

# The edges of a learning curve's bins: one bin per episode at first, then edges 2% apart.
EDGES = np.unique(np.append(np.arange(100), np.geomspace(100, MOST_KEPT, 466).round()).astype(int))


def binned(by_episode: Array) -> Array:
    """The mean of the per-episode values in each bin of EDGES that the run completed."""
    edges = EDGES[: np.searchsorted(EDGES, len(by_episode), side="right")]
    if len(edges) < 2:
        return np.zeros(0)
    return np.add.reduceat(by_episode[: edges[-1]], edges[:-1]) / np.diff(edges)


class Means:
    """Welford's running mean and variance, for several quantities at once. NaNs are skipped."""

    def __init__(self, size: int) -> None:
        self.count, self.mean, self._squares = np.zeros((3, size))

    def add(self, values: Array) -> None:
        present = np.flatnonzero(~np.isnan(values))
        self.count[present] += 1
        deviation = values[present] - self.mean[present]
        self.mean[present] += deviation / self.count[present]
        self._squares[present] += deviation * (values[present] - self.mean[present])

    def margins(self) -> Array:
        """The half-width of each 95% Student's t interval; NaN with fewer than two values."""
        from scipy.special import stdtrit

        freedom = np.where(self.count > 1, self.count - 1, np.nan)
        return stdtrit(freedom, 0.975) * np.sqrt(self._squares / freedom / (freedom + 1))


def band(curves: Means, runs: int) -> Band | None:
    """The mean curve and its interval, up to the shortest run: later means would be biased."""
    shown = curves.count == runs
    if not shown.any():
        return None
    mean, margin = curves.mean[shown], np.nan_to_num(curves.margins()[shown])
    return Band(((EDGES[:-1] + EDGES[1:] + 1) / 2)[shown], mean, mean - margin, mean + margin)


def quartiles(values: Sequence[int | None]) -> Estimate:
    """The median, with the lower and upper quartiles as its interval."""
    if not values:
        return Estimate()
    return Estimate(*np.percentile(np.array(values, np.float64), [50, 25, 75]).tolist())


def share(successes: int, trials: int) -> Estimate:
    """The proportion of successes with Wilson's 95% interval, which is valid even at 0 and 1."""
    z = 1.959964  # scipy.stats has this interval, but takes half a second to import.
    centre = (successes + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    mean = successes / trials
    low, high = max(centre - margin, 0.0), min(centre + margin, 1.0)
    return Estimate(mean, min(low, mean), max(high, mean))
