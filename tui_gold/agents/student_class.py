"""A student's class, made to show the same face as every other agent.

The class acts and learns by itself. What the trainer and the screen see is a copy of its table,
taken whenever it pauses. Only a flag or a Python call leads here.
"""

import copy
from functools import cache, cached_property, partial
from pathlib import Path
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, cast

import numpy as np

from tui_gold.accepts import SampleAverage
from tui_gold.agents import student_loop
from tui_gold.agents.agent import Arrays, Comparison, Explanation, Method, Update
from tui_gold.agents.references import agrees, update_by
from tui_gold.agents.student_trial import Tried
from tui_gold.agents.unloaded import UnloadedClass, UnloadedPolicy
from tui_gold.arrays import viewed
from tui_gold.episodes.log import NONE, Log, for_python
from tui_gold.episodes.loop import Rates, TimeStep, alpha_and_epsilon, decay, log_step
from tui_gold.episodes.stop_rules import SETTLED, EpisodeCheck, Stop, rule_met
from tui_gold.episodes.table import POLICY_CHANGED, UPDATES, assign, is_greedy
from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy, packed
from tui_gold.mdp.random_bits import key_for
from tui_gold.messages import InputError, printable
from tui_gold.problem import Problem
from tui_gold.settings import Choices
from tui_gold.student.blame import Misfit
from tui_gold.student.guard import PRINTS, guarded
from tui_gold.student.instance import RATES, Arguments, Instance
from tui_gold.student.probes import Probe
from tui_gold.student.table import GreedyRows

# With neither a table nor `predict`, the commonest of this many samples is the greedy action.
VOTES = 15
THREAD_SECONDS = 0.001


class Held(NamedTuple):
    """The student's object, with all that it was made from."""

    instance: Instance
    recipe: tuple[type, Arguments, int]


class StudentClass(UnloadedClass):
    tried: ClassVar[Tried]

    def __init__(self, problem: Problem, kept: Arrays) -> None:
        super().__init__(problem, kept)
        # One `Held`, once it is made. As an array, it is copied along with the rest of the run.
        self.arrays["object"] = kept.get("object", np.empty(1, object))
        self._rates, self._is_ready = Rates.of(self.settings), False
        self._comparison: Comparison | None = None
        if "q" not in kept:
            guarded(self.tried.name, self._begin, self.tried.echo)

    @classmethod
    def defaults_for(cls, problem: Problem) -> Choices:
        """Its first values and its step size are its own affair."""
        return {}

    @classmethod
    def check(cls, problem: Problem) -> None:
        super().check(problem)
        settings = problem.settings
        refused = {
            f"exploration {settings.exploration}": settings.exploration != "epsilon-greedy",
            "alpha 1/n": isinstance(settings.alpha, SampleAverage),
            "alpha-visits": settings.alpha_visits,
            "alpha-decay": settings.alpha_decay < 1 and not cls.tried.rate_names["alpha"],
            "epsilon-decay": settings.epsilon_decay < 1 and not cls.tried.rate_names["epsilon"],
            "initial-q": settings.initial_q and not cls.has_values,
            "until settled": settings.until == "settled" and not cls.has_values,
        }
        if setting := next((name for name, is_set in refused.items() if is_set), None):
            raise InputError(f"{cls.title} acts and learns by itself, so it cannot use {setting}.")

    @property
    def most_steps(self) -> int:
        return max(200_000, 2000 * self.mdp.n_states)

    @cached_property
    def step_cost(self) -> int:
        return 400

    @property
    def quick_steps(self) -> int:
        return 1000

    @property
    def needs_compiling(self) -> bool:
        return False

    def advance(
        self, log: Log, stop: Stop, check: EpisodeCheck, *, watched: bool, may_compile: bool
    ) -> int:
        with for_python(log) as quick_log:
            work = partial(self._advance, quick_log, stop, check, watched)
            return guarded(self.tried.name, work, self.tried.echo)

    def explain(self, log: Log) -> Explanation:
        if not self.has_values:
            printed = self._comparison.printed if self._comparison else ""
            remark = f"It printed: {printed}" if printed else "Name a table self.q to see it."
            return Explanation("It learns in its own way.", remark=remark)
        explanation = super().explain(log)
        if not (log.has_last_step and self._comparison):
            return Explanation(explanation.rule)
        changed = self.table.updates["state"][: explanation.updates].copy()
        return explanation._replace(comparison=self._comparison, states=changed)

    @property
    def _instance(self) -> Instance:
        return self.arrays["object"][0].instance

    @cached_property
    def _world(self) -> student_loop.QuickWorld:
        return student_loop.QuickWorld(self.problem)

    def _begin(self) -> None:
        self._make_instance(0)
        if self.settings.initial_q:
            self._hand_over_table()
        self._take_table()

    def _make_instance(self, steps: int) -> None:
        """Unless it has one already that was made just as this would be."""
        settings, holder = self.settings, cast(Any, self.arrays["object"])
        rates = settings.alpha, settings.gamma, settings.epsilon
        arguments = Arguments(self.mdp.n_states, self.mdp.n_actions, *rates)
        recipe = (type(self), arguments, settings.seed)
        if holder[0] is None or holder[0].recipe != recipe:
            seed = key_for(settings.seed, -1 - steps) % 2**31
            holder[0] = Held(Instance(self.tried.get_class(), arguments, seed), recipe)

    def _hand_over_table(self) -> None:
        with self._instance.drawing():
            self._instance.take_over(self.q)

    def _advance(self, log: Log, stop: Stop, check: EpisodeCheck, watched: bool) -> int:
        progress = log.progress[0]
        if not self._is_ready:
            self._make_instance(progress["steps"])
            self._hand_over_table()
            self._is_ready = True
        instance, mdp = self._instance, self._world.mdp
        table = self.table._replace(counts=viewed(self.table.counts))
        table.counts[POLICY_CHANGED] = 1
        # A verdict after each episode reads only the rows that it needs, from the class itself.
        tracks_changes = stop.rule == SETTLED or len(table.before) > 0
        rows = GreedyRows(instance.table) if instance.table and not tracks_changes else None
        judged = table if rows is None else table._replace(values=cast(Array, rows))
        decays = min(self._rates.alpha_decay, self._rates.epsilon_decay) < 1
        check = viewed(check)

        def after_episode(return_: float, ending: int) -> int:
            if tracks_changes:
                self._take_changes()
            elif rows is not None and not check.at_intervals and rows.have_changed():
                table.counts[POLICY_CHANGED] = 1
            met = rule_met(stop, check, mdp, judged, log, return_, ending)
            if decays:
                decay(progress, self._rates)
                self._set_rates(progress)
            return met

        watch = partial(self._watch, log) if watched else None
        hooks = student_loop.Hooks(watch, after_episode)
        with instance.drawing():
            self._set_rates(progress)
            met = student_loop.advance(instance, self._world, log, self._rates, stop, hooks)
            self._follow_rates(progress)
        if tracks_changes:
            self._take_changes()
        self._take_table()
        return met

    def _set_rates(self, progress: Any) -> None:
        """Those that a setting decays; or that had decayed, before this object was made."""
        for rate, value in zip(RATES, alpha_and_epsilon(self._rates, progress), strict=True):
            is_ours = getattr(self.settings, f"{rate}_decay") < 1
            for name in self.tried.rate_names[rate]:
                if is_ours or getattr(self._instance.agent, name) == getattr(self.settings, rate):
                    setattr(self._instance.agent, name, value)

    def _follow_rates(self, progress: Any) -> None:
        """If it decays a rate by itself, the screen and the tests must use what that has become."""
        for rate in RATES:
            given, names = getattr(self.settings, rate), self.tried.rate_names[rate]
            if given and names and getattr(self.settings, f"{rate}_decay") == 1:
                lowest = min(float(getattr(self._instance.agent, name)) for name in names)
                progress[f"{rate}_factor"] = min(max(lowest / given, 0.0), 1.0)

    def _watch(self, log: Log, time: int, outcome: int, step: tuple[Any, ...]) -> None:
        """Have it learn, and note each change beside the reference's."""
        probe, instance, progress = Probe(*step), self._instance, log.progress[0]
        table = self.table
        if instance.table:
            self._take_changes()  # `sample` may have added a row.
        self._follow_rates(progress)
        alpha, epsilon = alpha_and_epsilon(self._rates, progress)
        rates = instance.arguments._replace(alpha=alpha, epsilon=epsilon)
        # A SARSA that takes five arguments picks A′ for itself, so any may be the right one.
        actions = range(rates.n_actions) if probe.next_action == NONE else [probe.next_action]
        probes = (probe._replace(next_action=action) for action in actions)
        possible = [update_by(self.tried.reference, self.q, each, rates) for each in probes]
        time_step = TimeStep(
            probe.obs, probe.action, probe.reward, probe.next_obs, probe.next_action, probe.done,
            is_last=probe.done, time=time, bits=0, alpha=alpha, gamma=rates.gamma, epsilon=epsilon,
            temperature=0.0,
        )  # fmt: skip
        log_step(log, table, time_step, outcome)
        log.last_step[0]["explored"] = not is_greedy(table, probe.obs, probe.action)

        instance.learn(probe)
        if instance.table:
            self._take_changes()
        new = self.q.item(probe.obs, probe.action)
        reference = min(possible, key=lambda update: abs(update.new - new))
        updates = [Update(*each[:6]) for each in table.updates[: table.counts[UPDATES]].tolist()]
        others = [each for each in updates if each[:2] != reference[:2]]
        printed = printable(PRINTS.take_latest_line())
        title, is_right = self.tried.reference.title, agrees(new, reference.new)
        self._comparison = Comparison(title, reference, new, is_right, others, printed)

    def _take_changes(self) -> None:
        """Copy its table an entry at a time, so that each change is noted."""
        q, table = self._own_table(), self.table._replace(watched=True)
        for state, action in np.argwhere(q != self.q).tolist():
            assign(table, state, action, q[state, action], np.nan, np.nan)

    def _take_table(self) -> None:
        started = perf_counter()
        self.q[:] = self._own_table()
        self.table.greedy[:-1] = packed(greedy(self.q))
        self.pause_seconds = THREAD_SECONDS + perf_counter() - started

    def _own_table(self) -> Array:
        if table := self._instance.table:
            if not np.isfinite(q := table.read()).all():
                raise Misfit("its table now holds infinity or NaN")
            return q
        # A copy is asked, since asking may use up random numbers that the run would have had.
        twin, q = copy.deepcopy(self._instance), np.zeros_like(self.q)
        for name in self.tried.rate_names["epsilon"]:
            setattr(twin.agent, name, 0.0)
        with twin.drawing():
            for state in np.flatnonzero(self.mdp.is_active).tolist():
                q[state, twin.best_action(state, VOTES)] = 1.0
        return q


class StudentPolicy(StudentClass, UnloadedPolicy):
    """A class with no table."""

    kind = UnloadedPolicy.kind


@cache
def method_of(tried: Tried) -> Method:
    reference = tried.reference
    attributes = {
        "tried": tried,
        "title": printable(Path(tried.name).stem if tried.name.endswith(".py") else tried.name),
        "summary": "Your own agent",
        "formula": reference.formula,
        "on_policy": reference.on_policy,
        "notes": tried.notes,
        "can_replay": tried.can_be_copied,
        "is_loaded": True,
    }
    return type("Student", (StudentClass if tried.has_table else StudentPolicy,), attributes)
