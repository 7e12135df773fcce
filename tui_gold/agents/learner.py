"""What the methods that learn from experience share: a table, exploration, and the loop."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tui_gold.accepts import LARGEST_REWARD, SampleAverage
from tui_gold.agents.agent import Agent, Arrays, Explanation, Learns, Spec, Update
from tui_gold.agents.exploration import (
    FEW_ACTIONS,
    behaviour_policy,
    by_policy,
    epsilon_greedy,
    epsilon_greedy_of_few,
    softmax,
    ucb,
)
from tui_gold.arrays import viewed
from tui_gold.episodes.log import Log, for_python
from tui_gold.episodes.loop import Act, Learn, Rates, TimeStep, training_loop
from tui_gold.episodes.stop_rules import NO_RULE, EpisodeCheck, Stop
from tui_gold.episodes.table import CHANGED, POLICY_CHANGED, SAMPLE_AVERAGE, UPDATE, UPDATES, Table
from tui_gold.jit import Array, Kernel, indices
from tui_gold.mdp.policy import greedy, packed
from tui_gold.problem import Problem
from tui_gold.settings import MOST_VISITS, Choices, Settings

# Of one step, for the screen.
MOST_UPDATES_KEPT = 1024


class Learner(Agent):
    # The method's update rule, which the loop calls after each step.
    learn: ClassVar[staticmethod[[Table, Any, TimeStep], None]]
    # Whether it chooses A′ before it learns, and then takes that very action.
    chooses_next_action: ClassVar[bool] = False
    # Whether its target is just R + γ × a value, so that the screen may print it so.
    has_one_step_target: ClassVar[bool] = False
    why_no_update: ClassVar[str] = "No update on this step."
    error_name: ClassVar[str] = "TD error δ"

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        arrays, specs = self.arrays, self.specs(problem)
        for name, first in (("visits", 0), ("tries", 0), ("before", np.nan)):
            if spec := specs.get(name):
                shape, dtype = spec.shape, spec.dtype
                arrays[name] = kept[name] if name in kept else np.full(shape, first, dtype)
        if "greedy" in kept:
            arrays["greedy"] = kept["greedy"]
        else:  # In a new table all actions tie, so one row stands for every state.
            q = arrays["q"]
            rows = packed(greedy(q if "q" in kept else q[:1]))
            arrays["greedy"] = rows.repeat(len(q) // len(rows), axis=0)
        arrays["updates"] = kept.get("updates", np.zeros(MOST_UPDATES_KEPT, UPDATE))
        arrays["counts"] = kept.get("counts", np.zeros(3, np.int64))

        before = arrays.get("before", np.zeros(0))
        changed, listed = np.zeros(len(before), np.uint32), np.flatnonzero(~np.isnan(before))
        changed[: len(listed)], arrays["counts"][CHANGED] = listed, len(listed)
        read_only = arrays["q"].view()
        read_only.flags.writeable = False
        self.table = Table(
            values=arrays["q"],
            actions=indices(self.n_columns(self.mdp)),
            read_only=read_only,
            greedy=arrays["greedy"],
            visits=arrays.get("visits", np.zeros((0, 0), np.int64)),
            alpha_visits=_alpha_visits(self.settings),
            policy=self.policy_table(),
            tries=arrays.get("tries", np.zeros((0, 0))),
            confidence=self.settings.confidence,
            watched=len(before) > 0,
            updates=arrays["updates"],
            changed=changed,
            before=before,
            counts=arrays["counts"],
        )
        self._rates = Rates.of(self.settings)
        if self.learns is not Learns.Q:  # Its policy is all the exploring that it does.
            self._rates = self._rates._replace(epsilon=0.0, temperature=0.0)
        self._checked_by: EpisodeCheck | None = None

    def policy_table(self) -> Array:
        """π(a|s), if it acts by such a table and not by its values."""
        return np.zeros((0, self.mdp.n_actions))

    @classmethod
    def rule(cls, settings: Settings) -> Learn:
        """The update rule to use under these settings."""
        return cls.learn

    @classmethod
    def specs(cls, problem: Problem) -> dict[str, Spec]:
        specs, mdp = super().specs(problem), problem.mdp
        if _alpha_visits(problem.settings):
            shape = (mdp.n_states, cls.n_columns(mdp))
            specs["visits"] = Spec(shape, np.int64, lambda visits: visits >= 0)
        if problem.settings.exploration == "ucb" and cls.learns is Learns.Q:
            shape = (mdp.n_states + 1, mdp.n_actions)
            specs["tries"] = Spec(shape, np.float64, lambda tries: tries >= 0)
        if problem.settings.until == "settled":
            pairs = mdp.n_states * cls.n_columns(mdp)
            specs["before"] = Spec((pairs,), np.float64, lambda before: ~np.isinf(before))
        return specs

    @classmethod
    def defaults_for(cls, problem: Problem) -> Choices:
        """Under a constant step size, noisy targets shake Q for ever, and no verdict would hold.

        So there the step size falls, but only for a run that waits for the verdict. Any other keeps
        the constant alpha of the book's experiments.

        Coins lift values above 0, so a table of zeros would keep to the first ones found. There the
        initial values are optimistic (section 2.6).
        """
        settings, defaults = problem.settings, super().defaults_for(problem)
        if cls.learns is Learns.Q and (prizes := problem.all_the_prizes):
            defaults["initial_q"] = min(prizes, LARGEST_REWARD)
        alpha = (defaults | problem.choices).get("alpha", settings.alpha)
        is_noisy = cls.on_policy or not problem.mdp.is_deterministic
        is_constant = alpha and "alpha_decay" not in problem.choices and alpha != SampleAverage()
        if is_noisy and is_constant and settings.until == "optimal":
            # A reward is backed up by about one step for each 1 / alpha visits.
            is_prediction = cls.learns is Learns.V
            steps = problem.policy_values.horizon if is_prediction else problem.farthest_gold
            visits = 3 * max(steps, 10) / alpha
            defaults["alpha_visits"] = round(min(visits, MOST_VISITS))
        return defaults

    @property
    def act(self) -> Act:
        """How it chooses an action in the loop. `action_probabilities` must agree with this."""
        if self.learns is not Learns.Q:
            return by_policy
        usual = epsilon_greedy_of_few if self.mdp.n_actions <= FEW_ACTIONS else epsilon_greedy
        return {"softmax": softmax, "ucb": ucb}.get(self.settings.exploration, usual)

    @property
    def packed_policy(self) -> Array:
        return self.table.greedy[:-1]

    def action_probabilities(self, epsilon: float) -> Array:
        return behaviour_policy(self.q, self.settings, epsilon)

    def advance(
        self, log: Log, stop: Stop, check: EpisodeCheck, *, watched: bool, may_compile: bool
    ) -> int:
        if check is not self._checked_by:  # The verdict may differ, though the policy does not.
            self._checked_by, self.table.counts[POLICY_CHANGED] = check, 1
        loop, table = self._loop, self.table._replace(watched=True) if watched else self.table
        work = (stop.last_step - int(log.progress[0]["steps"])) * self.step_cost
        if loop.is_compiled or (may_compile and loop.is_worth_compiling(work)):
            return int(loop(self.mdp, table, self.memory, log, self._rates, stop, check))
        table = table._replace(greedy=viewed(table.greedy), counts=viewed(table.counts))
        with for_python(log) as quick_log:
            parts = viewed(self.mdp), table, self.memory, quick_log
            return int(loop.in_python(*parts, self._rates, stop, viewed(check)))

    def explain(self, log: Log) -> Explanation:
        name = self.learns.name
        rule = f"{name} ← {name} + α ({self.formula} − {name})"
        last, count = log.last_step[0], int(self.table.counts[UPDATES])
        if not log.has_last_step:
            return Explanation(rule)
        if not count:
            return Explanation(rule, remark=self.why_no_update)
        update = Update(*self.table.updates[0].tolist()[:6])
        is_of_this_action = self.learns is Learns.V or update.action == last["action"]
        is_of_this_step = update.state == last["state"] and is_of_this_action
        if self.has_one_step_target and is_of_this_step:
            update = update._replace(reward_and_gamma=last[["reward", "gamma"]].tolist())
        has_spread = self.updates_other_states or self.settings.features != "table"
        states = self.table.updates["state"][:count].copy() if has_spread else None
        return Explanation(rule, update, count, states, error_name=self.error_name)

    @property
    def quick_steps(self) -> int:
        return (200 if self.needs_compiling else 400_000) // self.step_cost + 1

    @property
    def needs_compiling(self) -> bool:
        return not self._loop.is_compiled

    @property
    def was_never_compiled(self) -> bool:
        return self.needs_compiling and not self._loop.is_on_disk

    def compile(self) -> None:
        if self.needs_compiling:
            log, check = Log.blank(0), EpisodeCheck()
            self._loop.compile(self.mdp, self.table, self.memory, log, self._rates, NO_RULE, check)

    @property
    def cache_name(self) -> str:
        """Its compiled loop is kept on disk under this name, unless it is empty."""
        return type(self).__module__.rpartition(".")[2]

    @cached_property
    def _loop(self) -> Kernel[..., int]:
        mdp, settings = self.mdp, self.settings
        shape = (mdp.n_actions, mdp.n_outcomes, self.n_columns(mdp))
        name = self.cache_name
        if name and settings.features != "table":
            name += "_with_features"
        act, learn = self.act, self.rule(settings)
        return training_loop(act, learn, self.chooses_next_action, act is ucb, shape, name)


def _alpha_visits(settings: Settings) -> int:
    return SAMPLE_AVERAGE if isinstance(settings.alpha, SampleAverage) else settings.alpha_visits
