"""Accumulating the runs of one case (a map and its settings) into a `Summary`, one at a time."""

import math
from collections import Counter

import numpy as np

from tui_gold.experiments.case import Case, Measured
from tui_gold.experiments.results import CAPS, COUNTS, MEASURES, Estimate, Summary
from tui_gold.experiments.statistics import EDGES, Means, band, quartiles, share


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
