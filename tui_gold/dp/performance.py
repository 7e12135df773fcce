"""How a policy does within the time limit, exactly.

All possible episodes are followed at once: the chance of being in each cell is carried forward,
step by step, until every robot has finished or the time is up.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tui_gold.dp.evaluation import Performance, Report
from tui_gold.grid.dynamics import World
from tui_gold.jit import Array, Kernel
from tui_gold.mdp.mdp import GOES_ON, SUCCESS
from tui_gold.mdp.policy import travel_under
from tui_gold.mdp.search import distances

# Following a chance this small any further could not change the twelfth decimal.
NEGLIGIBLE = 1e-22
# Cell visits after which following every possible episode is given up: about twenty seconds.
MOST_WORK = 2_000_000_000
# The same for a figure that no one asked for, and so should not wait for: about a second.
QUICK_WORK = 100_000_000


class SoFar(NamedTuple):
    """Sums over all possible episodes up to `step`, each weighted by its chance."""

    step: int
    gold: float
    steps_to_gold: float
    reward: float
    unfinished: float


def performance(
    world: World,
    probabilities: Array,
    *,
    gold_only: bool = False,
    most_work: int = MOST_WORK,
    report: Report | None = None,
) -> Performance | None:
    """None if it would take too long.

    `gold_only` is quicker: it drops robots that cannot reach gold in time, and so the return.
    """
    *_, end = _follow(world, probabilities, gold_only, most_work, report)
    if end.unfinished:
        return None
    mean_steps = end.steps_to_gold / end.gold if end.gold else None
    return Performance(min(end.gold, 1.0), mean_steps, np.nan if gold_only else end.reward)


def does_as_well(
    world: World, probabilities: Array, success: float, mean_steps: float, report: Report | None
) -> bool:
    """Whether the policy has at least this success rate, above 0, in at most these mean steps.

    It stops as soon as the unfinished episodes could no longer change the answer.
    """
    for step, gold, steps, _, unfinished in _follow(world, probabilities, True, MOST_WORK, report):
        lacking = max(success - gold, 0.0)
        if lacking > unfinished or steps + lacking * step > mean_steps * (gold + lacking):
            return False
        at_worst = (steps + unfinished * world.max_steps) / (gold + unfinished)
        if not lacking and at_worst <= mean_steps:
            return True
    return False


def _follow(
    world: World, probabilities: Array, gold_only: bool, most_work: int, report: Report | None
) -> Iterator[SoFar]:
    cells, travel = len(probabilities), travel_under(world, probabilities)
    needs = np.zeros(cells + 2, np.int32)
    if gold_only:
        needs = distances(world, travel > 0, world.ending == SUCCESS)[0]
    chance, occupied = np.zeros((2, cells + 2)), np.zeros((2, cells + 2), np.uint32)
    chance[0, world.starts], occupied[0, : len(world.starts)] = 1 / len(world.starts), world.starts
    totals = np.zeros(3)
    step, alive, work = 0, len(world.starts), 0
    while alive and step < world.max_steps and work <= most_work:
        step, alive, done = _flow(world, travel, needs, chance, occupied, totals, step, alive)
        work += done
        unfinished = float(chance.sum()) if step < world.max_steps else 0.0
        if report:
            report(max(step / world.max_steps, work / most_work, 1 - unfinished))
        gold, steps_to_gold, reward = totals.tolist()
        yield SoFar(step, gold, steps_to_gold, reward, unfinished)


@Kernel
def _flow(
    world: World,
    travel: Array,
    needs: Array,
    chance: Array,
    occupied: Array,
    totals: Array,
    step: int,
    alive: int,
) -> tuple[int, int, int]:
    respawn, work = len(travel) + 1, 0
    while alive and step < world.max_steps and work < 200_000 + 10 * len(travel):
        now, then, arrived = step & 1, 1 - (step & 1), 0
        gold = reward = 0.0
        for state in occupied[now, :alive]:
            here, chance[now, state] = chance[now, state], 0.0
            if here < NEGLIGIBLE or needs[state] > world.max_steps - step:
                continue
            for direction in range(4):
                share = here * travel[state, direction]
                reward += share * world.reward[state, direction]
                gold += share * (world.ending[state, direction] == SUCCESS)
                following = world.successor[state, direction]
                if share > 0 and world.ending[state, direction] == GOES_ON:
                    occupied[then, arrived] = following
                    arrived += chance[then, following] == 0 and following != respawn
                    chance[then, following] += share
        if chance[then, respawn] > 0:
            for start in world.starts:
                occupied[then, arrived] = start
                arrived += chance[then, start] == 0
                chance[then, start] += chance[then, respawn] / len(world.starts)
            chance[then, respawn] = 0.0
        step, work, alive = step + 1, work + alive, arrived
        totals[0] += gold
        totals[1] += gold * step
        totals[2] += reward
    return step, alive, work
