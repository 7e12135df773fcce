"""Means and 95% intervals, gathered one run at a time so that no run need be kept."""

import math

import numpy as np

from tui_gold.experiments.results import COUNTS, SCORES, Band, Estimate, Row, Summary
from tui_gold.jit import Array
from tui_gold.learning.history import MOST_KEPT

# Learning curves have a point per episode at first, then points 2% apart.
EDGES = np.unique(np.append(np.arange(100), np.geomspace(100, MOST_KEPT, 466).round()).astype(int))


def binned_curve(returns: Array) -> Array:
    """Mean returns between the edges, as far as the run went."""
    edges = EDGES[: np.searchsorted(EDGES, len(returns), side="right")]
    if len(edges) < 2:
        return np.zeros(0)
    return np.add.reduceat(returns[: edges[-1]], edges[:-1]) / np.diff(edges)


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


def share(successes: int, trials: int) -> Estimate:
    """Wilson's interval, which stays honest at 0% and 100%."""
    z = 1.959964
    centre = (successes + z * z / 2) / (trials + z * z)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    mean = successes / trials
    return Estimate(
        mean, min(max(centre - margin, 0.0), mean), max(min(centre + margin, 1.0), mean)
    )


class Tally:
    """The runs of one case."""

    def __init__(self, first: Row) -> None:
        self.map, self.varied = first.map, first.varied
        self._runs = self._capped = self._optimal = 0
        self._means, self._curve = Means(len(COUNTS + SCORES)), Means(len(EDGES) - 1)

    def add(self, row: Row, curve: Array) -> None:
        self._runs += 1
        self._capped += row.capped
        self._optimal += row.optimal
        counts = [None if row.capped else getattr(row, name) for name in COUNTS]
        self._means.add(np.array(counts + [getattr(row, name) for name in SCORES], np.float64))
        self._curve.add(curve)

    def summary(self, with_curve: bool) -> Summary:
        estimates = {}
        parts = (
            self._means.count.tolist(),
            self._means.mean.tolist(),
            self._means.margins().tolist(),
        )
        for name, count, mean, margin in zip(COUNTS + SCORES, *parts, strict=True):
            least = -math.inf if name == "final_return" else 0.0
            most = 1.0 if name.endswith("rate") else math.inf
            interval = (max(mean - margin, least), min(mean + margin, most)) if count > 1 else ()
            estimates[name] = Estimate(mean, *interval) if count else Estimate()
        return Summary(
            self.map,
            self.varied,
            self._runs,
            self._runs - self._capped,
            self._capped,
            share(self._optimal, self._runs),
            **estimates,
            curve=self._band() if with_curve else None,
        )

    def _band(self) -> Band:
        """It ends where half of the runs have stopped: past that it would show only slow ones."""
        shown = self._curve.count >= self._runs / 2
        mean, margin = self._curve.mean[shown], np.nan_to_num(self._curve.margins()[shown])
        return Band(((EDGES[:-1] + EDGES[1:] + 1) / 2)[shown], mean, mean - margin, mean + margin)
