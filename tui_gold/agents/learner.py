"""What the methods that learn from experience share: a table, exploration, and the loop.

The one-step TD methods (Sutton and Barto, chapter 6) differ only in their target:
Q(S, A) ← Q(S, A) + α [target − Q(S, A)]. The term in brackets is the TD error, and α the step size.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from tui_gold.agents.agent import Agent, Arrays, Explanation, Spec, Update
from tui_gold.agents.exploration import behaviour_policy, epsilon_greedy, softmax
from tui_gold.episodes.log import Log
from tui_gold.episodes.loop import Act, Learn, Rates, TimeStep, training_loop
from tui_gold.episodes.stop_rules import NO_RULE, EpisodeCheck, Stop
from tui_gold.episodes.table import CHANGED, POLICY_CHANGED, UPDATE, UPDATES, Table, move_towards
from tui_gold.jit import Array, Kernel, inline
from tui_gold.mdp.policy import greedy, packed
from tui_gold.mdp.random_bits import random_fraction
from tui_gold.problem import Problem
from tui_gold.settings import LARGEST_REWARD, MOST_VISITS, Choices

# Of one step, for the screen.
MOST_UPDATES_KEPT = 1024


class Learner(Agent):
    # The method's update rule, which the loop calls after each step.
    learn: ClassVar["staticmethod[[Table, Any, TimeStep], None]"]
    # Whether it chooses A′ before it learns, and then takes that very action.
    chooses_next_action: ClassVar[bool] = False
    # Whether its target is just R + γ × a value, so that the screen may print it so.
    has_one_step_target: ClassVar[bool] = False
    why_no_update: ClassVar[str] = "No update on this step."
    error_name: ClassVar[str] = "TD error δ"

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        arrays, specs = self.arrays, self.specs(problem)
        for name, first in (("visits", 0), ("before", np.nan)):
            if spec := specs.get(name):
                shape, dtype, _ = spec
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
            actions=self.mdp.actions,
            read_only=read_only,
            greedy=arrays["greedy"],
            visits=arrays.get("visits", np.zeros((0, 0), np.int64)),
            alpha_visits=self.settings.alpha_visits,
            watched=len(before) > 0,
            updates=arrays["updates"],
            changed=changed,
            before=before,
            counts=arrays["counts"],
        )
        self._rates = Rates.of(self.settings)
        self._checked_by: EpisodeCheck | None = None

    @classmethod
    def specs(cls, problem: Problem) -> dict[str, Spec]:
        specs, mdp = super().specs(problem), problem.mdp
        if problem.settings.alpha_visits:
            specs["visits"] = Spec((mdp.n_states, mdp.n_actions), np.int64)
        if problem.settings.until == "settled":
            pairs = mdp.n_states * mdp.n_actions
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
        if prizes := problem.all_the_prizes:
            defaults["initial_q"] = min(prizes, LARGEST_REWARD)
        alpha = (defaults | problem.choices).get("alpha", settings.alpha)
        is_noisy = cls.on_policy or not problem.mdp.is_deterministic
        is_constant = alpha and "alpha_decay" not in problem.choices
        if is_noisy and is_constant and settings.until == "optimal":
            # A reward is backed up by about one state for each 1 / alpha visits.
            visits = 3 * max(problem.farthest_gold, 10) / alpha
            defaults["alpha_visits"] = round(min(visits, MOST_VISITS))
        return defaults

    @property
    def act(self) -> Act:
        """How it chooses an action in the loop. `action_probabilities` must agree with this."""
        return softmax if self.settings.exploration == "softmax" else epsilon_greedy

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
        loop = self._loop.in_python
        if may_compile or self._loop.is_compiled:
            steps = stop.last_step - int(log.progress[0]["steps"])
            loop = self._loop.for_work(steps * self.step_cost)
        table = self.table._replace(watched=True) if watched else self.table
        return int(loop(self.mdp, table, self.memory, log, self._rates, stop, check))

    def explain(self, log: Log) -> Explanation:
        rule = f"Q ← Q + α ({self.formula} − Q)"
        last, count = log.last_step[0], int(self.table.counts[UPDATES])
        if not log.has_last_step:
            return Explanation(rule)
        if not count:
            return Explanation(rule, remark=self.why_no_update)
        update = Update(*self.table.updates[0].tolist())
        is_of_this_step = (update.state, update.action) == (last["state"], last["action"])
        if self.has_one_step_target and is_of_this_step:
            update = update._replace(reward_and_gamma=last[["reward", "gamma"]].tolist())
        states = self.table.updates["state"][:count].copy() if self.updates_other_states else None
        return Explanation(rule, update, count, states, error_name=self.error_name)

    @property
    def quick_steps(self) -> int:
        return (20 if self.needs_compiling else 400_000) // self.step_cost + 1

    @property
    def needs_compiling(self) -> bool:
        return not self._loop.is_compiled

    def compile(self) -> None:
        if self.needs_compiling:
            log, check = Log.blank(0), EpisodeCheck()
            self._loop.compile(self.mdp, self.table, self.memory, log, self._rates, NO_RULE, check)

    @cached_property
    def _loop(self) -> Kernel[..., int]:
        method, shape = type(self), (self.mdp.n_actions, self.mdp.n_outcomes)
        name = method.__module__.rpartition(".")[2] if self.is_built_in else ""
        return training_loop(self.act, method.learn, self.chooses_next_action, *shape, name)


class Transition(NamedTuple):
    """What a target is a function of. Students' rules get this too, so its names are public."""

    state: int
    action: int
    reward: float
    next_state: int
    # The action that will be taken next, if the method `chooses_next_action`.
    next_action: int
    # The Q-values of the next state: all zero if it is terminal.
    next_q: Array
    # Whether it is. A time-out is not `done`, so it bootstraps.
    done: bool
    gamma: float
    epsilon: float
    # Above 0 if the agent explores by softmax and not by epsilon.
    temperature: float
    # From 0 to 1, for a rule that needs chance. Unlike `random`, it repeats with the seed.
    luck: float


Target = Callable[[Transition], float]


def one_step(target: Target) -> Learn:
    """The update rule that moves Q(S, A) towards this target."""

    @inline
    def learn(q: Table, memory: Any, t: TimeStep) -> None:
        transition = Transition(
            t.state, t.action, t.reward, t.next_state, t.next_action, q.read_only[t.next_state],
            t.done, t.gamma, t.epsilon, t.temperature, random_fraction(t.bits),
        )  # fmt: skip
        move_towards(q, t.state, t.action, target(transition), t.alpha)

    return learn
