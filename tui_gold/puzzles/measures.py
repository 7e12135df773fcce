"""What goals are about: exact figures for a policy, and means over fixed seeds for a learner."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tui_gold.agents import method_named
from tui_gold.agents.agent import Learns
from tui_gold.dp.performance import performance
from tui_gold.jit import Array
from tui_gold.mdp.mdp import FAILURE, GOES_ON, MDP, SUCCESS, TIMEOUT, step
from tui_gold.mdp.policy import epsilon_greedy_probabilities
from tui_gold.messages import InputError
from tui_gold.problem import Problem
from tui_gold.puzzles.goals import Goal
from tui_gold.training.stopping import StopRule, learn
from tui_gold.training.trainer import Trainer, judge_for, later_judge_for

SEEDS = range(1, 41)
# Of all of the runs together, in steps of Q-learning: a few seconds.
MOST_WORK = 300_000_000
# Called often during long work. It may wait, or raise to give the work up.
Pause = Callable[..., None]


def mdp_for(goal: Goal, problem: Problem) -> MDP:
    """One in which success means what the goal asks for."""
    mdp = problem.mdp
    if goal.steps is not None:
        mdp = mdp._replace(max_steps=min(goal.steps, mdp.max_steps))
    if goal.cell is None:
        return mdp
    cells = problem.all_landings.take(np.arange(mdp.n_outcomes), axis=1, mode="wrap")
    is_there = cells == problem.grid.state(goal.cell)
    elsewhere = np.where(mdp.ending == GOES_ON, GOES_ON, FAILURE)
    return mdp._replace(
        ending=np.where(is_there, SUCCESS, elsewhere).astype(mdp.ending.dtype),
        next_state=np.where(is_there, mdp.terminal, mdp.next_state).astype(mdp.next_state.dtype),
    )


def of_policy(goal: Goal, mdp: MDP, probabilities: Array, pause: Pause) -> float:
    """Its chance of reaching the place, or its mean return. `mdp` is from `mdp_for`."""
    earns = goal.verb == "earns"
    exact = performance(mdp, probabilities, success_only=not earns, report=pause)
    if exact is None:
        raise InputError("Its episodes are too long to judge. Lower max-steps.")
    return exact.mean_return if earns else exact.success_rate


class Driven(NamedTuple):
    steps: int
    return_: float
    # GOES_ON if the moves ran out first.
    ending: int


def drive(mdp: MDP, actions: Sequence[int]) -> Driven:
    """One episode in a deterministic MDP. Any moves after its end are not made."""
    state, steps, return_, ending = int(mdp.starts[0]), 0, 0.0, GOES_ON
    while steps < len(actions) and ending == GOES_ON:
        outcome, reward, next_state = step(mdp, state, actions[steps], 0)
        steps, return_ = steps + 1, return_ + reward
        ending = int(mdp.ending[state, outcome]) or (TIMEOUT if steps >= mdp.max_steps else GOES_ON)
        state = next_state
    return Driven(steps, float(return_), ending)


def of_learners(goals: Sequence[Goal], problem: Problem, pause: Pause) -> list[float]:
    """Each goal's mean over the seeds. What it earns is while it learns; the rest is afterwards."""
    method = method_named(problem.settings.algo)
    if method.learns is Learns.V:
        raise InputError(f"{problem.settings.algo} learns no policy to judge.")
    on_policy = method.on_policy
    judge, later_judge = judge_for(problem, on_policy), later_judge_for(problem, on_policy)
    needs_judge = problem.settings.until == "optimal"
    mdps = cache(mdp_for)
    totals, work = np.zeros(len(goals)), 0

    def carry_on() -> bool:
        pause()
        if work + trainer.steps * trainer.agent.step_cost > MOST_WORK:
            raise InputError(
                f"The {len(SEEDS)} runs would take over {MOST_WORK:,} steps. Use fewer episodes."
            )
        return True

    for seed in SEEDS:
        trainer = Trainer(problem.with_seed(seed))
        trainer.agent.compile()
        if needs_judge:
            trainer.later_judge = later_judge
            trainer.judge_by(judge)
        learn(trainer, StopRule(trainer, budgeted=True), carry_on=carry_on)
        carry_on()
        work, agent = work + trainer.steps * trainer.agent.step_cost, trainer.agent
        has_changed = trainer.problem.has_changed and later_judge
        for place, goal in enumerate(goals):
            if goal.verb == "earns":
                if (earned := trainer.mean_return) is None:
                    raise InputError("It finishes no episode, so it earns nothing to judge.")
                totals[place] += earned
            elif goal.verb == "is optimal":
                totals[place] += (has_changed or judge).is_optimal(agent.estimate)
            else:
                mdp = mdps(goal, problem.changed if has_changed else problem)
                policy = epsilon_greedy_probabilities(agent.policy)
                totals[place] += of_policy(goal, mdp, policy, pause)
    return list((totals / len(SEEDS)).tolist())
