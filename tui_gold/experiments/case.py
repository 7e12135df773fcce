"""One case of a sweep: what is measured in each run, and the means, gathered a run at a time."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.dp.performance import Performance, play_episodes
from tui_gold.episodes.log import MOST_KEPT, latest_episodes
from tui_gold.experiments.curves import CURVES, measure, places
from tui_gold.experiments.results import (
    CAPS,
    COUNTS,
    FINAL_EPISODES,
    MEASURES,
    Band,
    Estimate,
    Row,
    Summary,
    has_training_return,
)
from tui_gold.jit import Array
from tui_gold.mdp.policy import epsilon_greedy_probabilities
from tui_gold.method_diagnosis import diagnose_weights
from tui_gold.problem import Problem
from tui_gold.render.pictured import Picture, of_run
from tui_gold.runs.run import Run
from tui_gold.settings import Choices
from tui_gold.training.stopping import StopRule, learn
from tui_gold.training.trainer import Trainer, judge_for, later_judge_for, still_converged_at

# A run that met its rule is carried on, for the curves only, to twice its episodes or to this many.
SHORTEST_CURVE = 100
# But for no more than the work of this many steps of Q-learning: a long run has a long curve.
MOST_EXTRA_STEPS = 100_000
QUICK_SECONDS = 0.001


class Measured(NamedTuple):
    row: Row
    # By name, at the case's `places`.
    curves: dict[str, Array]
    picture: Picture | None
    warnings: list[str]


class Case:
    """One map and its settings, solved once. Several threads may run its seeds at once."""

    def __init__(
        self, problem: Problem, varied: Choices, check: Callable[..., bool], curves: Sequence[str]
    ) -> None:
        """`check` is called often during all of the work. It raises to give that work up."""
        self.problem, self.varied, self._check = problem, varied, check
        self.method = method_named(problem.settings.algo)
        self.judge = judge_for(problem, self.method.on_policy)
        self.later_judge = later_judge_for(problem, self.method.on_policy)
        for judge in filter(None, [self.judge, self.later_judge]):
            judge.report = check
            judge.prepare()
        self.warnings: list[str] = []
        # The seed with which a student's code failed, if it has.
        self.failed_seed: int | None = None
        # Whether its latest run was so short that threads would only queue for the interpreter.
        self.is_quick = False
        # The curves end with the shortest run, so no later run need be carried on beyond it.
        self._curve_length = MOST_KEPT if curves and self.method.acts else 0
        applicable = (name for name in curves if CURVES[name].applies_to(self.method))
        self.places = {name: places(name, problem.settings) for name in applicable}

    def run(self, seed: int, test_episodes: int, *, with_picture: bool = False) -> Measured:
        self._check()
        started, problem = time.thread_time(), self.problem.with_seed(seed)
        trainer = Trainer(problem, method=self.method)
        trainer.agent.compile()
        stop_rule = StopRule(trainer, budgeted=True)
        trainer.judge_by(self.judge)
        trainer.later_judge = self.later_judge
        stopped_by, seconds = learn(trainer, stop_rule, carry_on=self._check)
        # The map may have changed on the way.
        agent, problem, judge = trainer.agent, trainer.problem, trainer.judge or self.judge

        def test(policy: Array) -> Performance:
            usual = problem.settings.step_reward
            return play_episodes(problem.mdp, usual, policy, test_episodes, seed, self._check)

        estimate, is_prediction = agent.estimate, agent.learns is Learns.V
        exploring = test(agent.action_probabilities(trainer.alpha_and_epsilon[1]))
        # A prediction has no policy but the one that it was given.
        greedy = exploring if is_prediction else test(epsilon_greedy_probabilities(agent.policy))
        final_return: float | None = exploring.mean_return
        if has_training_return(problem.settings):
            returns = latest_episodes(trainer.log, FINAL_EPISODES)["return"]
            final_return = float(returns.mean()) if len(returns) else None
        has_chosen_length = problem.settings.until == "never" and stopped_by != "budget"
        row = Row(
            map=problem.world.name,
            varied=self.varied,
            seed=seed,
            episodes=trainer.episodes,
            steps=trainer.steps,
            stopped_by=stopped_by,
            optimal=judge.is_optimal(estimate),
            greedy_success_rate=greedy.success_rate,
            greedy_mean_steps=greedy.mean_steps,
            exploring_success_rate=exploring.success_rate,
            exploring_mean_steps=exploring.mean_steps,
            final_return=final_return,
            converged_at=still_converged_at(judge, estimate, trainer.log),
            capped=stopped_by in CAPS and not has_chosen_length,
            seconds=seconds,
            mean_return=trainer.mean_return,
            rms_error=problem.policy_values.rms_error(estimate) if is_prediction else None,
        )
        picture, warnings = None, diagnose_weights(problem, agent.q, trainer.steps)
        if with_picture and problem.is_map:
            picture = of_run(Run.of(trainer, stop_rule, stopped_by, known_judge=judge))
        if stopped_by not in CAPS:
            self._carry_on(trainer)
        self._curve_length = length = min(self._curve_length, trainer.history.kept)
        curves = {name: measure(name, trainer, length, at) for name, at in self.places.items()}
        self.is_quick = time.thread_time() - started < QUICK_SECONDS and seconds < QUICK_SECONDS / 3
        return Measured(row, curves, picture, warnings)

    def _carry_on(self, trainer: Trainer) -> None:
        wanted = min(max(2 * trainer.episodes, SHORTEST_CURVE), self._curve_length)
        if wanted <= trainer.episodes:
            return
        if not trainer.problem.mdp.is_deterministic or trainer.agent.learns is not Learns.Q:
            trainer.judge_by(None)  # Such verdicts are slow, and the curves need none.
        trainer.advance(MOST_EXTRA_STEPS // trainer.agent.step_cost, wanted - trainer.episodes)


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
        freedom = np.where(self.count > 1, self.count - 1, np.nan)
        return stdtrit(freedom, 0.975) * np.sqrt(self._squares / freedom / (freedom + 1))


def band(curves: Means, at: Array, runs: int) -> Band | None:
    """The mean curve and its interval, up to the shortest run: later means would be biased."""
    shown = curves.count == runs
    if not shown.any():
        return None
    mean, margin = curves.mean[shown], np.nan_to_num(curves.margins()[shown])
    return Band(at[shown], mean, mean - margin, mean + margin)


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
        self._warned: Counter[str] = Counter()
        self._means = Means(len(MEASURES))
        self._episodes_to_converge: list[int | None] = []
        self._curves = {name: Means(len(at)) for name, at in case.places.items()}

    def add(self, measured: Measured) -> None:
        row = measured.row
        self._stopped_by[row.stopped_by] += 1
        self._warned.update(measured.warnings)
        self._capped += int(row.capped)
        self._optimal += int(row.optimal)
        self._held += int(row.converged_at is not None)
        if row.stopped_by not in CAPS:
            until_optimal = self.case.problem.settings.until == "optimal"
            self._episodes_to_converge.append(row.converged_at if until_optimal else row.episodes)
        values = [None if row.capped and m in COUNTS else getattr(row, m) for m in MEASURES]
        self._means.add(np.array(values, np.float64))
        for name, curve in measured.curves.items():
            self._curves[name].add(curve)

    def summary(self) -> Summary:
        problem, runs = self.case.problem, self._stopped_by.total()
        of_runs = [f"{text} (In {n:,} of {runs:,} runs.)" for text, n in self._warned.items()]
        bands = {n: band(means, self.case.places[n], runs) for n, means in self._curves.items()}
        return Summary(
            problem.world.name,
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
            is_map=problem.is_map,
            has_gold=problem.has_gold,
            warnings=self.case.warnings + of_runs,
            scaling=problem.scaling_note,
            curves={name: each for name, each in bands.items() if each},
        )

    def _estimates(self) -> dict[str, Estimate]:
        estimates, means = {}, self._means
        parts = means.count.tolist(), means.mean.tolist(), means.margins().tolist()
        for name, count, mean, margin in zip(MEASURES, *parts, strict=True):
            if name.endswith("rate") and not self.case.problem.has_gold:
                count = 0  # There is nothing to succeed at.
            least = -math.inf if name.endswith("return") else 0.0
            most = 1.0 if name.endswith("rate") else math.inf
            interval = (max(mean - margin, least), min(mean + margin, most)) if count > 1 else ()
            estimates[name] = Estimate(mean, *interval) if count else Estimate()
        return estimates
