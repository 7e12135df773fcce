"""What there is to say about a finished run, beyond whether its policy is optimal."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.defaults import with_defaults
from tui_gold.dp.evaluation import find_route, start_value
from tui_gold.dp.judge import Judge
from tui_gold.dp.performance import QUICK_WORK, performance
from tui_gold.episodes.log import Log
from tui_gold.episodes.stop_rules import OPTIMAL
from tui_gold.grid.moves import names_of
from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy
from tui_gold.messages import count, finite
from tui_gold.problem import Problem
from tui_gold.settings import STOP_GROUP, Choices, Settings, as_options, without
from tui_gold.training.stopping import StopRule, learn
from tui_gold.training.trainer import Trainer

# On larger maps, these figures would take longer than a short run does.
LARGEST_COMPARED = 20_000
TRIAL_STEPS = 20_000_000
ACTIONS = names_of(4)


@dataclass(frozen=True)
class Shortfall:
    """A learnt policy beside the best one, exactly, within the time limit."""

    success_rate: float
    mean_steps: float | None
    # The expected discounted return, which is what the best policy is best at. None if unbounded.
    value: float | None
    best_success_rate: float
    best_mean_steps: float | None
    best_value: float | None

    def __str__(self) -> str:
        return self.in_words("gold")

    def in_words(self, goal: str | None) -> str:
        """`goal` is None where there is none to reach."""

        def doing(success_rate: float, mean_steps: float | None) -> str:
            steps = f", in {mean_steps:,.1f} steps" if mean_steps and success_rate >= 0.0005 else ""
            return f"{success_rate:.1%} of the time{steps}"

        value, best = (
            "unbounded" if v is None else f"{v:z,.4g}" for v in (self.value, self.best_value)
        )
        worth = f"Its value, the expected discounted return, is {value}; the best is {best}."
        if goal is None:
            return worth
        return (
            f"It reaches {goal} {doing(self.success_rate, self.mean_steps)}; "
            f"the best policy, {doing(self.best_success_rate, self.best_mean_steps)}. {worth}"
        )


def find_shortfall(judge: Judge, probabilities: Array) -> Shortfall | None:
    if len(probabilities) > LARGEST_COMPARED:
        return None
    best = judge.best.in_time
    own = performance(judge.mdp, probabilities, success_only=True, most_work=QUICK_WORK)
    if own is None or best is None:
        return None
    value = finite(start_value(judge.mdp, probabilities, judge.gamma))
    best_value = finite(judge.best.start_value)
    own_figures = own.success_rate, own.mean_steps, value
    return Shortfall(*own_figures, best.success_rate, best.mean_steps, best_value)


def passing_through(log: Log, is_optimal: bool) -> list[str]:
    """For a run whose verdict has not held, though its policy is optimal or once was."""
    latest = log.verdict[0]
    if is_optimal:
        since = f" (since episode {latest['since']:,})" if latest["verdict"] == OPTIMAL else ""
        return [
            f"The policy is optimal for now{since}, but has not been seen to stay so: it may only "
            "be passing through the optimum."
        ]
    if latest["last_optimal"]:
        return [
            f"The policy passed through the optimum, last at episode {latest['last_optimal']:,}, "
            "but did not stay there."
        ]
    return []


def out_of_budget(problem: Problem) -> str:
    settings = problem.settings
    text = f"The step budget ran out before the {settings.until} rule was met."
    if method_named(settings.algo).is_a_class:
        text += " A class gets a small one. For more: --until optimal --steps N."
        if problem.is_stochastic and settings.alpha_decay == 1:
            text += " Under a constant alpha, its values never quite settle."
    elif (learns := method_named(settings.algo).learns) is Learns.V:
        text += " States that the policy seldom gets to, or long returns, are slow to learn."
    elif learns is Learns.POLICY:
        text += " A policy gradient can settle on a worse route. Try another seed, or alpha."
    elif problem.is_stochastic and (weakness := method_named(settings.algo).weakness):
        text += f" {settings.algo} {weakness}."
    return text


def advice_for_no_gold(problem: Problem, steps: int) -> str:
    """Tries Q-learning, first with the run's own settings and then with the usual ones."""
    text = f"In {count(steps, 'step')}, the robot never found the {problem.goal}."
    settings, named = problem.settings, without(problem.choices, *STOP_GROUP)
    usual = {name: getattr(Settings, name) for name in ("alpha", "epsilon", "initial_q")}
    trials: list[Choices] = [{"algo": "q-learning"}]
    trials.append(trials[0] | {name: usual[name] for name in usual if name in named})
    for trial in trials:
        changes = {name: value for name, value in trial.items() if getattr(settings, name) != value}
        is_worth_trying = changes and problem.mdp.n_states <= LARGEST_COMPARED
        if is_worth_trying and _finds_gold(problem, named | changes):
            return f"{text} With {as_options(changes)} it does."
    return text


def _finds_gold(problem: Problem, choices: Choices) -> bool:
    capped = choices | {"until": "optimal", "steps": TRIAL_STEPS}
    defaults_for = method_named("q-learning").defaults_for
    trainer = Trainer(with_defaults(problem.world, capped, defaults_for))
    learn(trainer, StopRule(trainer, budgeted=True))
    return find_route(trainer.problem.mdp, trainer.agent.policy).succeeds


def better_action_order(judge: Judge, table: Array) -> str | None:
    """For a loaded table that would do better if its columns were read in another order."""
    exact = judge.best.q
    usable = np.isfinite(exact).all(axis=1)
    # How well each of the table's columns agrees with each action's exact advantage.
    agreement = _preferences(table[usable]).T @ _preferences(exact[usable])
    ours = tuple(range(len(ACTIONS)))
    order = max(permutations(ours), key=lambda order: agreement[ours, order].sum())
    if order == ours:
        return None
    as_read, reordered = (judge.verdict(greedy(q)) for q in (table, table[:, np.argsort(order)]))
    if reordered.optimal and not as_read.optimal:
        result = "it is optimal"
    elif reordered.route.succeeds and not as_read.route.succeeds:
        result = "its route reaches the gold"
    else:
        return None
    return (
        f"The loaded table fits another order of actions than ours ({','.join(ACTIONS)}). "
        f"With --action-order {','.join(ACTIONS[action] for action in order)} {result}."
    )


def _preferences(q: Array) -> Array:
    """Each row about its mean, at one scale, so that the rewards it was learnt under drop out."""
    centred = q - q.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.abs(centred).max(axis=1, keepdims=True), 1e-300)
