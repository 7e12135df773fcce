"""A case's means and 95% intervals, gathered one run at a time so that no run need be kept."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from tui_gold.experiments.case import EDGES, Case, Measured
from tui_gold.experiments.results import CAPS, COUNTS, MEASURES, Band, Estimate, Summary
from tui_gold.jit import Array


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


class Tally:
    def __init__(self, case: Case) -> None:
        self.case = case
        self._capped = self._optimal = self._held = 0
        self._stopped_by: Counter[str] = Counter()
        self._means = Means(len(MEASURES))
        self._episodes_to_converge: list[int | None] = []
        self._returns, self._steps = Means(len(EDGES) - 1), Means(len(EDGES) - 1)

    def add(self, measured: Measured) -> None:
        row = measured.row
        self._stopped_by[row.stopped_by] += 1
        if row.capped:
            self._capped += 1
        if row.optimal:
            self._optimal += 1
        if row.converged_at is not None:
            self._held += 1
        if row.stopped_by not in CAPS:
            until_optimal = self.case.problem.settings.until == "optimal"
            self._episodes_to_converge.append(row.converged_at if until_optimal else row.episodes)
        values = [None if row.capped and m in COUNTS else getattr(row, m) for m in MEASURES]
        self._means.add(np.array(values, np.float64))
        self._returns.add(measured.returns)
        self._steps.add(measured.steps)

    def summary(self) -> Summary:
        problem, runs = self.case.problem, self._stopped_by.total()
        return Summary(
            problem.grid.name,
            self.case.varied,
            runs,
            converged=runs - sum(self._stopped_by[cap] for cap in CAPS),
            capped=self._capped,
            optimal=share(self._optimal, runs),
            **self._estimates(),
            median_episodes=quartiles(self._episodes_to_converge),
            held=self._held,
            stopped_by=dict(self._stopped_by),
            settings=problem.settings,
            warnings=self.case.warnings,
            scaling=problem.scaling_note,
            curve=band(self._returns, runs),
            steps_curve=band(self._steps, runs),
        )

    def _estimates(self) -> dict[str, Estimate]:
        estimates, means = {}, self._means
        parts = means.count.tolist(), means.mean.tolist(), means.margins().tolist()
        for name, count, mean, margin in zip(MEASURES, *parts, strict=True):
            least = -math.inf if name == "final_return" else 0.0
            most = 1.0 if name.endswith("rate") else math.inf
            interval = (max(mean - margin, least), min(mean + margin, most)) if count > 1 else ()
            estimates[name] = Estimate(mean, *interval) if count else Estimate()
        return estimates
