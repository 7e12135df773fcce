"""A learner on a problem: owns the arrays that the training loop works on."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tui_gold.agents import built_in
from tui_gold.agents.agent import Algorithm
from tui_gold.agents.memory import Slot, build, named_parts
from tui_gold.agents.rule_file import blame, load_rule
from tui_gold.dp.bellman import look_ahead
from tui_gold.dp.judge import Judge
from tui_gold.dp.undiscounted import find_limits
from tui_gold.episodes.log import NONE, RECENT_EPISODES, Log, log_episode
from tui_gold.episodes.loop import Rates, decayed, first_state, training_loop
from tui_gold.episodes.stop_rules import (
    CHECK,
    CONVERGED,
    NEVER,
    NO_STOP,
    OPTIMAL,
    Stop,
    converged_at,
    held_verdict,
    note_verdict,
)
from tui_gold.episodes.table import CHANGED, Table
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.mdp.policy import greedy
from tui_gold.mdp.random_bits import key_for, random_bits
from tui_gold.problem import Problem
from tui_gold.settings import ALGORITHMS
from tui_gold.training.history import History, latest_episodes
from tui_gold.training.judging import episode_check, judge_now
from tui_gold.training.state import State, blank_state, changed_state, copy_state

FOREVER = 2**62

# How to run the loop, given how many steps are asked of it: compiled, or as plain Python.
Runner = Callable[[Kernel[..., int], int], Callable[..., int]]


def find_algorithm(name: str) -> Algorithm:
    """This runs the file, if `name` is one. Pass it only names that a user gave directly."""
    return built_in(name) if name in ALGORITHMS else load_rule(name)


class Trainer:
    def __init__(
        self,
        problem: Problem,
        state: State | None = None,
        history: History | None = None,
        algorithm: Algorithm | None = None,
    ) -> None:
        """Takes `state` over without copying it."""
        self.history = history or History()
        # Told the number of the first of some newly finished episodes, from 0, and their log.
        self.on_episodes: Callable[[int, Array], None] | None = None
        self.runner: Runner = Kernel.for_work
        # Whether its table was loaded with no word on which column is which action.
        self.is_order_assumed = False
        self.problem = problem
        self._judge: Judge | None = None
        self._adopt(problem, state or blank_state(problem), algorithm)

    @property
    def q(self) -> Array:
        return self.table.q[:-1]

    @property
    def policy(self) -> Array:
        return self.table.best[:-1]

    @property
    def steps(self) -> int:
        return int(self.progress["steps"])

    @property
    def episodes(self) -> int:
        return int(self.progress["episodes"])

    @property
    def converged_at(self) -> int | None:
        return converged_at(self.log)

    @property
    def alpha(self) -> float:
        """As far as it has decayed."""
        rates = self.rates
        return float(decayed(rates.alpha, self.progress["alpha_factor"], rates.alpha_min))

    @property
    def epsilon(self) -> float:
        """As far as it has decayed."""
        rates = self.rates
        return float(decayed(rates.epsilon, self.progress["epsilon_factor"], rates.epsilon_min))

    @property
    def position(self) -> int:
        """The state that the next step will leave from."""
        if self.progress["state"] != NONE:
            return int(self.progress["state"])
        with np.errstate(over="ignore"):
            return int(first_state(self.problem.mdp, random_bits(self.rates.key, self.steps)))

    def state(self) -> State:
        """The live arrays. Copy them to keep them."""
        table = self.table
        state = {"q": table.q, "best": table.best, "updates": table.updates, "counts": table.counts}
        if len(table.visits):
            state["visits"] = table.visits
        if len(table.before):
            state |= {"changed": table.changed, "before": table.before}
        return state | self.log._asdict() | dict(named_parts(self.memory))

    def copy(self) -> "Trainer":
        state, history = copy_state(self.state(), {}), History(self.history.episodes)
        return Trainer(self.problem, state, history, self.algorithm)

    def restore(self, problem: Problem, algorithm: Algorithm, state: State) -> None:
        """Go back to an earlier copy of `state()`."""
        self._adopt(problem, copy_state(state, self.state()), algorithm)
        self.history.rewind(self.episodes)

    def change(self, problem: Problem, algorithm: Algorithm) -> None:
        """Carry on with an edited map of the same size, or new settings, keeping what is learnt."""
        self._adopt(problem, changed_state(self.state(), self.problem, problem), algorithm)

    def judge_by(self, judge: Judge) -> None:
        """Give it the exact answers. Without them, the `optimal` rule is never met."""
        if judge is not self._judge and not self.algorithm.sweep:
            self._judge, self._check = judge, episode_check(self.problem, judge)
            self.table.best_changed[0] = 1

    def steer(self, action: int) -> None:
        """Make `action` the robot's next."""
        self.progress["action"] = action

    def advance(
        self,
        steps: int = FOREVER,
        episodes: int = FOREVER,
        *,
        stop: Stop = NO_STOP,
        watched: bool = False,
    ) -> int:
        """Learn for this many more steps or episodes. Returns the stop rule met, or NEVER."""
        last_step, last_episode = self.steps + steps, self.episodes + episodes
        met = NEVER
        while met == NEVER and self.steps < last_step and (first := self.episodes) < last_episode:
            # Someone wants every episode, so come back before the ring of recent ones wraps.
            collecting = self.on_episodes or not self.history.is_full
            pause = min(last_episode, first + RECENT_EPISODES) if collecting else last_episode
            if self.algorithm.sweep:
                met = self._sweep(stop)
            else:
                met = self._learn(self._arguments(stop, watched), last_step, pause)
            if collecting and self.episodes > first:
                finished = latest_episodes(self.log, self.episodes - first)
                self.history.add(finished)
                if self.on_episodes:
                    self.on_episodes(first, finished)
            if met == CHECK:
                judge_now(self.problem, self._judge, self.policy, self.log)
                met = int(held_verdict(self.log)) if stop.rule == OPTIMAL else NEVER
        return met

    def compiler(self) -> Callable[[], None]:
        """A job that compiles the loop. It touches no array, so another thread may do it."""
        loop, arguments, algorithm = self.loop, self._arguments(NO_STOP, False), self.algorithm

        def compile_loop() -> None:
            try:
                if not algorithm.sweep:
                    loop.compile(*arguments, 0, 0)
            except Exception as error:
                if algorithm.name in ALGORITHMS:
                    raise
                raise blame(algorithm.name, error) from error

        return compile_loop

    def _arguments(self, stop: Stop, watched: bool) -> tuple[Any, ...]:
        table = self.table._replace(watched=True) if watched else self.table
        return self.problem.mdp, table, self.memory, self.log, self.rates, stop, self._check

    def _learn(self, arguments: tuple[Any, ...], last_step: int, last_episode: int) -> int:
        try:
            run = self.runner(self.loop, (last_step - self.steps) * self.step_cost)
            return int(run(*arguments, last_step, last_episode))
        except Exception as error:
            if self.algorithm.name in ALGORITHMS:
                raise
            raise blame(self.algorithm.name, error) from error

    def _sweep(self, stop: Stop) -> int:
        assert self.algorithm.sweep
        mdp, values, progress = self.problem.mdp, self.memory.values, self.progress
        self.q[:] = look_ahead(mdp, values[:-2], self.rates.gamma)
        swept = self.algorithm.sweep(self.memory, self.q, self._finite)
        self.policy[:] = greedy(self.q)
        self.log.visited[:] = True
        progress["steps"] += 1
        progress["episode_steps"] += 1
        if swept.round_over:
            log_episode(self.log, progress["episode_steps"], values[mdp.starts].mean(), GOES_ON)
            progress["episode_steps"] = 0
        note_verdict(self.log, CONVERGED if swept.converged else NEVER)
        move = self.log.last_step[0]
        move["number"], move["reward"], move["ending"] = self.steps, swept.change, swept.round_over
        return CONVERGED if swept.converged and stop.rule != NEVER else NEVER

    def _adopt(self, problem: Problem, state: State, algorithm: Algorithm | None) -> None:
        settings, cells, q = problem.settings, problem.grid.size, state["q"]
        self.algorithm = algorithm or find_algorithm(settings.algo)
        if problem is not self.problem:
            self._judge = None
        self.problem, self._check = problem, episode_check(problem, self._judge)
        self.log = Log.among(state)
        self.progress = self.log.progress[0]

        tracked = 4 * cells if settings.until == "settled" else 0
        if not tracked or "before" not in state:
            state["changed"], state["before"] = (
                np.zeros(tracked, np.uint32),
                np.full(tracked, np.nan),
            )
            state["counts"][CHANGED] = 0
            if tracked:
                self.progress["tracked_from"] = self.episodes + (self.progress["episode_steps"] > 0)
        if not settings.alpha_visits or "visits" not in state:
            state["visits"] = np.zeros((cells if settings.alpha_visits else 0, 4), np.int64)
        view = q.view()
        view.flags.writeable = False
        self.table = Table(
            q,
            view,
            state["best"] if "best" in state else greedy(q),
            np.ones(1, np.int64),
            state["visits"],
            settings.alpha_visits,
            tracked > 0,
            state["updates"],
            state["changed"],
            state["before"],
            state["counts"],
        )

        def kept_or_new(name: str, slot: Slot) -> Array:
            return state[name] if remembers else slot.allocate()

        # A setting such as n-step can resize the memory. The moves it held are then forgotten.
        layout = self.algorithm.memory(cells, settings)
        remembers = all(
            name in state and state[name].size == np.prod(slot.shape)
            for name, slot in named_parts(layout)
        )
        self.memory = build(layout, kept_or_new)
        if self.algorithm.prepare and not remembers:
            self.algorithm.prepare(self.memory, q)

        self.loop = training_loop(self.algorithm, settings.exploration == "softmax")
        self.rates = Rates(
            key_for(settings.seed), *(getattr(settings, f) for f in Rates._fields[1:])
        )
        if self.algorithm.sweep:
            self._finite = find_limits(problem.mdp, settings.gamma).unbounded == 0
        self.step_cost = self.algorithm.cost(settings)
