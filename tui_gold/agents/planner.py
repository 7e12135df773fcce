"""What the methods of dynamic programming share (Sutton and Barto, chapter 4).

A planner is given the MDP, and takes no actions in it. Its step is one sweep through the states,
and its episode is one round of sweeps, whose return is logged as the value of the start.
"""

from abc import abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import ALL, Agent, Arrays, Explanation, Spec, States, filled_in, specs_in
from tui_gold.agents.exploration import behaviour_policy
from tui_gold.agents.samples import describe_samples, is_due, points, record
from tui_gold.dp.bellman import look_ahead
from tui_gold.dp.solver import find_endless
from tui_gold.episodes.log import Log, log_episode
from tui_gold.episodes.stop_rules import CONVERGED, NEVER, EpisodeCheck, Stop, note_verdict
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.mdp.policy import packed
from tui_gold.problem import Problem

LAST_SWEEP = np.dtype([("number", "i8"), ("change", "f8"), ("ends_round", "?")])


class Sweep(NamedTuple):
    # The book's Δ: the most that any value changed.
    change: float
    ends_round: bool
    has_converged: bool


class Planner(Agent):
    """Its memory must have `values`, which is V. After a sweep, `q` looks one step ahead from V."""

    curve_titles = ("Value of the start", "Sweeps per round")
    episode_name = "round"
    rates = ("gamma",)
    acts = False

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        self.arrays["last_sweep"] = kept.get("last_sweep", np.zeros(1, LAST_SWEEP))
        for name, spec in specs_in(describe_samples(), "changes").items():
            self.arrays[name] = kept.get(name, np.zeros(spec.shape, spec.dtype))
        self._changes = filled_in(describe_samples(), self.arrays, "changes")
        self._packed_policy: Array | None = None
        # A table that it was handed may be a learner's, or of another world.
        self._has_looked_ahead = False

    @classmethod
    def specs(cls, problem: Problem) -> dict[str, Spec]:
        return super().specs(problem) | specs_in(describe_samples(), "changes")

    def error_curve(self) -> tuple[Array, Array]:
        return points(self._changes)

    @abstractmethod
    def sweep(self) -> Sweep:
        """Update V from `q`, which holds Σ p(s′, r | s, a) [r + γ V(s′)] for each s and a."""

    def look_ahead(self) -> None:
        self.q[:] = look_ahead(self.mdp, self.memory.values, self.settings.gamma)
        self._has_looked_ahead, self._packed_policy = True, None

    def replace_values(self, new: Array) -> float:
        """V ← `new`. Returns the largest change, leaving out values that are unbounded."""
        change = np.abs(new - self.memory.values).max(where=self.is_bounded, initial=0.0)
        self.memory.values[:] = new
        return float(change)

    def is_only_rounding(self, change: float) -> bool:
        return bool(change <= 1e-14 * np.abs(self.memory.values).max())

    @cached_property
    def is_bounded(self) -> Array:
        """By state. With gamma 1, some values may grow or fall for ever."""
        return find_endless(self.mdp, self.settings.gamma).unbounded == 0

    def values(self, states: States = ALL) -> Array:
        return self.memory.values[states]

    @property
    def packed_policy(self) -> Array:
        if self._packed_policy is None:
            self._packed_policy = packed(self.policy)
        return self._packed_policy

    def action_probabilities(self, epsilon: float) -> Array:
        return behaviour_policy(self.q, self.settings, epsilon)

    def advance(
        self, log: Log, stop: Stop, check: EpisodeCheck, *, watched: bool, may_compile: bool
    ) -> int:
        """One sweep. Under any stop rule, a planner stops once it has converged."""
        if not self._has_looked_ahead:
            self.look_ahead()
        change, ends_round, has_converged = self.sweep()
        self.look_ahead()  # So that the greedy policy is that of the new values, as in figure 4.1.
        log.visited[:] = True
        if is_due(self._changes):
            record(self._changes, change)
        progress = log.progress[0]
        progress["steps"] += 1
        progress["episode_steps"] += 1
        if ends_round:
            start_value = self.values(self.mdp.starts).mean()
            log_episode(log, progress["episode_steps"], start_value, GOES_ON)
            progress["episode_steps"] = 0
        note_verdict(log, CONVERGED if has_converged else NEVER)
        self.arrays["last_sweep"][0] = (progress["steps"], change, ends_round)
        return CONVERGED if has_converged and stop.rule != NEVER else NEVER

    def explain(self, log: Log) -> Explanation:
        number, change, ends_round = self.arrays["last_sweep"][0].tolist()
        rule = f"V(s) ← {self.formula}"
        if not number:
            return Explanation(rule, headline="No sweep yet: n makes one.")
        headline = f"Sweep {number:,}: the largest change was {change:.3g}"
        return Explanation(rule, headline=headline, remark=self.remark_on_sweep(ends_round))

    def remark_on_sweep(self, ends_round: bool) -> str:
        return ""

    @property
    def most_steps(self) -> int:
        return 100_000

    @property
    def quick_steps(self) -> int:
        return min(20_000 // self.mdp.n_states + 1, 20)
