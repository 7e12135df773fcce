"""An agent on a problem: its log and history, and when its policy is judged against the best."""

from collections.abc import Callable

import numpy as np

from tui_gold.agents import method_named
from tui_gold.agents.agent import Arrays, Learns, Method
from tui_gold.agents.copying import copy_arrays
from tui_gold.dp.judge import Judge, Scratch
from tui_gold.dp.other_judges import PolicyJudge, PredictionJudge
from tui_gold.episodes import stop_rules
from tui_gold.episodes.log import RECENT_EPISODES, History, Log, latest_episodes, running_totals
from tui_gold.episodes.loop import Rates, alpha_and_epsilon, current_state
from tui_gold.episodes.stop_rules import FOREVER, NEVER, OPTIMAL, EpisodeCheck, Stop
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.training.carry_over import adjusted, carried_table

# Judging a policy from more starts than this takes longer than the episode that came before.
FEW_STARTS = 16
# In a stochastic MDP, a verdict on more states than this is slow enough to be felt in the game.
LARGE_MAP = 10_000


class Trainer:
    def __init__(
        self,
        problem: Problem,
        method: Method | None = None,
        arrays: Arrays | None = None,
        history: History | None = None,
    ) -> None:
        """`method` defaults to the one that the settings name. `arrays` are not copied."""
        self.history = history or History()
        # Told the number of the first of some newly finished episodes, from 0, and their records.
        self.on_episodes: Callable[[int, Array], None] | None = None
        # If not, it runs as plain Python until another thread has compiled the agent's loop.
        self.may_compile = True
        # Whether its table was loaded with no word on which column is which action.
        self.is_order_assumed = False
        self.problem = problem
        self.judge: Judge | None = None
        # It takes over when the map changes by itself.
        self.later_judge: Judge | None = None
        self._set_up(problem, method or method_named(problem.settings.algo), arrays or {})

    @classmethod
    def from_table(cls, problem: Problem, q: Array) -> Trainer:
        """A new run that begins with these Q-values."""
        log = Log.blank(problem.world.n_states)
        log.visited[:] = q.any(axis=1)
        # Adding zero turns -0.0 into 0.0. The extra row is the terminal state's.
        return cls(problem, arrays={"q": np.pad(q + 0.0, ((0, 1), (0, 0))), **log._asdict()})

    @classmethod
    def taking_over(cls, q: Array, old: Problem, new: Problem) -> Trainer:
        """A new run on `new` that begins with the Q-values learnt under `old`."""
        return cls.from_table(new.at_step(0), carried_table(q, old, new))

    @property
    def method(self) -> Method:
        return type(self.agent)

    @property
    def arrays(self) -> Arrays:
        """All that the run needs in order to go on. They are live, so copy them to keep them."""
        return self.agent.arrays | self.log._asdict()

    @property
    def steps(self) -> int:
        return int(self.progress["steps"])

    @property
    def episodes(self) -> int:
        return int(self.progress["episodes"])

    @property
    def mean_return(self) -> float | None:
        """Over all of its episodes so far. A planner has none."""
        if not (self.agent.acts and self.episodes):
            return None
        return float(running_totals(self.log)[1][-1]) / self.episodes

    @property
    def alpha_and_epsilon(self) -> tuple[float, float]:
        """The step size and the exploration rate of this episode, after their decay."""
        return alpha_and_epsilon(self._rates, self.progress)

    @property
    def position(self) -> int:
        """The state that the next step will leave."""
        return int(current_state(self.problem.mdp, self._rates, self.progress))

    def copy(self) -> Trainer:
        arrays, history = copy_arrays(self.arrays, {}), History(self.history.episodes)
        return Trainer(self.problem, self.method, arrays, history)

    def restore(self, problem: Problem, method: Method, arrays: Arrays) -> None:
        """Go back to an earlier copy of `arrays`."""
        self._set_up(problem, method, copy_arrays(arrays, self.arrays))
        self.history.rewind(self.episodes)

    def change(self, problem: Problem, method: Method) -> None:
        """Carry on with an edited map of the same size, or new settings, keeping what is learnt."""
        problem = problem.at_step(self.steps)
        self._set_up(problem, method, adjusted(self.arrays, self.problem, problem))

    def judge_by(self, judge: Judge | None) -> None:
        """Give it the exact answers. Without them, the `optimal` rule is never met."""
        if judge is not self.judge:
            self.judge, self._check = judge, episode_check(self.problem, judge)

    def steer(self, action: int) -> None:
        """Make `action` the agent's next."""
        self.progress["action"] = action

    def advance(
        self,
        steps: int = FOREVER,
        episodes: int = FOREVER,
        *,
        stop: Stop = stop_rules.NO_RULE,
        watched: bool = False,
    ) -> int:
        """Learn for this many more steps or episodes. Returns the stop rule met, or NEVER."""
        last_step, last_episode = self.steps + steps, self.episodes + episodes
        met = NEVER
        while met == NEVER and self.steps < last_step and (first := self.episodes) < last_episode:
            # While every episode is wanted, come back before the log of recent ones wraps round.
            collecting = self.on_episodes or not self.history.is_full
            pause = min(last_episode, first + RECENT_EPISODES) if collecting else last_episode
            until, change = stop._replace(last_step=last_step, last_episode=pause), None
            if self.problem.will_change and (change := self.problem.change_step):
                # A run that stopped by its rule now would never meet the change.
                until = until._replace(rule=NEVER, last_step=min(last_step, change))
            met = self.agent.advance(
                self.log, until, self._check, watched=watched, may_compile=self.may_compile
            )
            if collecting and self.episodes > first:
                finished = latest_episodes(self.log, self.episodes - first)
                self.history.add(finished)
                if self.on_episodes:
                    self.on_episodes(first, finished)
            if met == stop_rules.VERDICT_DUE:
                held = judge_now(self.problem, self.judge, self.agent.estimate, self.log)
                met = held if until.rule == OPTIMAL else NEVER
            if self.steps == change:
                self.change(self.problem, self.method)
                self.judge_by(self.later_judge)
        return met

    def _set_up(self, problem: Problem, method: Method, arrays: Arrays) -> None:
        if problem is not self.problem:
            self.judge = None
        self.problem, self._check = problem, episode_check(problem, self.judge)
        self.agent = method(problem, arrays)
        self.log = Log.among(arrays) if arrays else Log.blank(problem.mdp.n_states)
        self.progress = self.log.progress[0]
        self._rates = Rates.of(problem.settings)


def judge_for(problem: Problem, on_policy: bool) -> Judge:
    settings, learns = problem.settings, method_named(problem.settings.algo).learns
    if learns is Learns.V:
        return PredictionJudge(problem.policy_values)
    if learns is Learns.POLICY:
        return PolicyJudge(problem.mdp, settings.gamma)
    # An agent whose exploring decays, or goes by softmax, has no one best policy to be held to.
    is_steady = settings.exploration == "epsilon-greedy" and settings.epsilon_decay == 1
    return Judge(problem.mdp, settings.gamma, settings.epsilon if on_policy and is_steady else 0.0)


def later_judge_for(problem: Problem, on_policy: bool) -> Judge | None:
    return judge_for(problem.changed, on_policy) if problem.will_change else None


def episode_check(problem: Problem, judge: Judge | None) -> EpisodeCheck:
    """The loop judges every episode where that is cheap, or where the run waits for it."""
    mdp, is_awaited = problem.mdp, problem.settings.until == "optimal"
    is_exact = mdp.is_deterministic and method_named(problem.settings.algo).learns is Learns.Q
    if not is_exact or (len(mdp.starts) > FEW_STARTS and not is_awaited):
        return EpisodeCheck(at_intervals=True)
    if judge is None:
        return EpisodeCheck()
    exploring = judge.routes_exploring if judge.epsilon else stop_rules.NO_ROUTES
    return EpisodeCheck(False, judge.routes, exploring, Scratch.for_states(mdp.n_states))


def judge_now(problem: Problem, judge: Judge | None, estimate: Array, log: Log) -> int:
    """Give a verdict, and set the next further off. Returns the verdict that has held, or NEVER."""
    progress, n_states = log.progress[0], problem.mdp.n_states
    first_step = int(log.verdict[0]["first_step"])
    steps, verdict = int(progress["steps"]) - first_step, NEVER
    is_awaited = problem.settings.until == "optimal"
    is_eager = is_awaited and n_states <= LARGE_MAP
    # The first verdict costs about a thousand steps for each state, and should be a small share.
    first_due = n_states if is_eager else n_states * (2000 if is_awaited else 10_000)
    if judge and steps >= first_due:
        if judge.is_optimal(estimate):
            verdict = OPTIMAL
        elif judge.is_optimal_while_exploring(estimate):
            verdict = stop_rules.OPTIMAL_WHILE_EXPLORING
    stop_rules.note_verdict(log, verdict)
    growth = 0.05 if is_eager else 0.1
    if is_eager and verdict != NEVER:
        growth = 0.02  # Look closely at whether it holds.
    progress["check_due"] = first_step + max(steps + n_states, int(steps * (1 + growth)), first_due)
    return int(stop_rules.held_verdict(log))


def still_converged_at(judge: Judge, estimate: Array, log: Log) -> int | None:
    """`converged_at`, unless the steps since the latest verdict have undone it."""
    since, latest, progress = stop_rules.converged_at(log), log.verdict[0], log.progress[0]
    is_fresh = latest["judged"] == progress["episodes"] and not progress["episode_steps"]
    if since is None or is_fresh:
        return since
    if latest["verdict"] == OPTIMAL:
        return since if judge.is_optimal(estimate) else None
    if latest["verdict"] == stop_rules.OPTIMAL_WHILE_EXPLORING:
        return since if judge.is_optimal_while_exploring(estimate) else None
    return since
