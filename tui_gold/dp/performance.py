"""How a policy does within the time limit, exactly.

All possible episodes are followed at once: the chance of being in each state is carried forward,
step by step, until every episode has ended or the time is up.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_gold.dp.evaluation import Report
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON, MDP, SUCCESS
from tui_gold.mdp.policy import outcome_chances
from tui_gold.mdp.search import distances

# Following a chance this small any further could not change the twelfth decimal.
NEGLIGIBLE = 1e-22
# State visits after which following every possible episode is given up: about twenty seconds.
MOST_WORK = 2_000_000_000
# The same for a figure that no one asked for, and so should not wait for: about a second.
QUICK_WORK = 100_000_000


@dataclass(frozen=True)
class Performance:
    """A policy over whole episodes, with the time limit."""

    success_rate: float
    # Of the episodes that succeed; None if none does.
    mean_steps: float | None
    # Undiscounted.
    mean_return: float


class Totals(NamedTuple):
    """Sums over all possible episodes up to `step`, each weighted by its chance."""

    step: int
    success: float
    steps_to_success: float
    reward: float
    unfinished: float


def performance(
    mdp: MDP,
    probabilities: Array,
    *,
    success_only: bool = False,
    most_work: int = MOST_WORK,
    report: Report | None = None,
) -> Performance | None:
    """The policy's exact performance, or None if that would take too long to work out.

    `success_only` is quicker: it drops episodes that cannot succeed in time, and so the return.
    """
    *_, end = _follow(mdp, probabilities, success_only, most_work, report)
    if end.unfinished:
        return None
    mean_steps = end.steps_to_success / end.success if end.success else None
    return Performance(min(end.success, 1.0), mean_steps, np.nan if success_only else end.reward)


def does_as_well(
    mdp: MDP, probabilities: Array, success_rate: float, mean_steps: float, report: Report | None
) -> bool:
    """Whether the policy has at least this success rate, above 0, in at most these mean steps.

    It stops as soon as the unfinished episodes could no longer change the answer.
    """
    for step, success, steps, _, unfinished in _follow(mdp, probabilities, True, MOST_WORK, report):
        lacking = max(success_rate - success, 0.0)
        if lacking > unfinished or steps + lacking * step > mean_steps * (success + lacking):
            return False
        at_worst = (steps + unfinished * mdp.max_steps) / (success + unfinished)
        if not lacking and at_worst <= mean_steps:
            return True
    return False


def _follow(
    mdp: MDP, probabilities: Array, success_only: bool, most_work: int, report: Report | None
) -> Iterator[Totals]:
    chances = outcome_chances(mdp, probabilities)
    needs = np.zeros(mdp.n_states, np.int32)
    if success_only:
        needs = distances(mdp, chances > 0, mdp.ending == SUCCESS)[0]
    # For this step and the next: the chance of being in each state, and the states that have any.
    mass, occupied = np.zeros((2, mdp.restart + 1)), np.zeros((2, mdp.restart + 1), np.uint32)
    mass[0, mdp.starts], occupied[0, : len(mdp.starts)] = 1 / len(mdp.starts), mdp.starts
    totals = np.zeros(3)
    step, alive, work = 0, len(mdp.starts), 0
    while alive and step < mdp.max_steps and work <= most_work:
        step, alive, done = _flow(mdp, (chances, needs, mass, occupied, totals), step, alive)
        work += done
        unfinished = float(mass.sum()) if step < mdp.max_steps else 0.0
        if report:
            report(max(step / mdp.max_steps, work / most_work, 1 - unfinished))
        success, steps_to_success, reward = totals.tolist()
        yield Totals(step, success, steps_to_success, reward, unfinished)


@Kernel
def _flow(mdp: MDP, arrays: tuple[Array, ...], step: int, alive: int) -> tuple[int, int, int]:
    chances, needs, mass, occupied, totals = arrays
    restart, work = len(chances) + 1, 0
    while alive and step < mdp.max_steps and work < 200_000 + 10 * len(chances):
        now, then, arrived = step & 1, 1 - (step & 1), 0
        success = reward = 0.0
        for state in occupied[now, :alive]:
            here, mass[now, state] = mass[now, state], 0.0
            if here < NEGLIGIBLE or needs[state] > mdp.max_steps - step:
                continue
            for outcome in range(len(mdp.outcomes)):
                share, following = here * chances[state, outcome], mdp.next_state[state, outcome]
                reward += share * mdp.reward[state, outcome]
                if mdp.ending[state, outcome] == SUCCESS:
                    success += share
                if share > 0 and mdp.ending[state, outcome] == GOES_ON:
                    occupied[then, arrived] = following
                    arrived += mass[then, following] == 0 and following != restart
                    mass[then, following] += share
        if mass[then, restart] > 0:
            for start in mdp.starts:
                occupied[then, arrived] = start
                arrived += mass[then, start] == 0
                mass[then, start] += mass[then, restart] / len(mdp.starts)
            mass[then, restart] = 0.0
        step, work, alive = step + 1, work + alive, arrived
        totals[0] += success
        totals[1] += success * step
        totals[2] += reward
    return step, alive, work
