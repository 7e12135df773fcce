"""How good a given policy is, exactly: no episode is sampled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from tui_gold.jit import Array, Kernel
from tui_gold.planning.policy import moves_under, travel_under
from tui_gold.planning.sweeps import WORST, Sweeper
from tui_gold.world.dynamics import GOES_ON, GOLD, HAZARD, World, direction_chances
from tui_gold.world.search import FAR, distances, possible_moves, reachable

# Told how far along a long job is, from 0 to 1.
Report = Callable[[float], object]

# Following a chance this small any further could not change the twelfth decimal.
NEGLIGIBLE = 1e-22
# Cell visits after which following every possible episode is given up: about twenty seconds.
MOST_WORK = 2_000_000_000
# The same for a figure that no one asked for, and so should not wait for: about a second.
QUICK_WORK = 100_000_000


@dataclass(frozen=True)
class Performance:
    """A policy over whole episodes, with the time limit."""

    success_rate: float
    # Of the episodes that reach gold; None if none does.
    mean_steps: float | None
    # Undiscounted.
    mean_return: float


def policy_values(
    world: World, probabilities: Array, gamma: float, *, from_starts: bool = False
) -> Array:
    """Each state's expected discounted return, with no time limit, by one sparse solve.

    `from_starts` spares the states that the policy cannot get to.
    """
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import spsolve

    cells, possible = len(probabilities), possible_moves(world)
    travel = travel_under(world, probabilities) * possible
    values, unknown = np.zeros(cells + 2), np.append(possible[:, 0], [False, True])
    usable = travel > 0
    if from_starts:
        unknown[:cells] = False
        unknown[reachable(world, usable)] = True
    if gamma == 1:
        endless = distances(world, usable, world.ending != GOES_ON)[0] == FAR
        for sign in (-1, 1):
            paid_for_ever = endless[:cells, None] & (np.sign(world.reward) == sign)
            # An endless state that can pay, but then never again, is finite all the same.
            can_rest = distances(world, usable, paid_for_ever)[0] == FAR
            settles = distances(world, usable, can_rest[world.successor])[0] != FAR
            values[distances(world, usable, paid_for_ever & ~settles[:cells, None])[0] != FAR] = (
                sign * np.inf
            )
        resting = endless & (distances(world, usable, world.reward != 0)[0] == FAR)
        unknown &= (values == 0) & ~resting

    sources = np.append(np.repeat(np.arange(cells), 4), np.full(len(world.starts), cells + 1))
    weights = np.append(gamma * travel, np.full(len(world.starts), 1 / len(world.starts)))
    step = csr_array(
        (weights, (sources, np.append(world.successor, world.starts))), (cells + 2,) * 2
    )
    step.eliminate_zeros()
    expected = np.append((travel * world.reward).sum(axis=1), [0.0, 0.0])
    if unknown.any():
        system = eye_array(int(unknown.sum())) - step[unknown][:, unknown]
        values[unknown] = spsolve(system.tocsc(), expected[unknown])
    return values[:cells]


def chance_of_ending(
    world: World, policy: Array, ending: int, enough: float = 1.0, report: Report | None = None
) -> float:
    """With no time limit, under the least helpful of tied actions. Stops early at `enough`."""
    for chance in _rising_estimates(world, policy, ending, report):
        if chance >= enough:
            break
    return chance


def likeliest_ending(world: World, policy: Array, report: Report | None = None) -> int:
    """GOLD, HAZARD, or GOES_ON if most episodes would never end."""
    estimates = [_rising_estimates(world, policy, ending, report) for ending in (GOLD, HAZARD)]
    gold = hazard = 0.0
    for latest_gold, latest_hazard in zip_longest(*estimates):
        gold, hazard = latest_gold or gold, latest_hazard or hazard
        if max(gold, hazard) > 0.5:
            break
    return (GOLD, HAZARD, GOES_ON)[int(np.argmax([gold, hazard, 1 - gold - hazard]))]


def _rising_estimates(
    world: World, policy: Array, ending: int, report: Report | None
) -> Iterator[float]:
    """Ever closer to the chance of that ending, from below."""
    usable, finishing = moves_under(world, policy), world.ending == ending
    on_the_way = np.zeros(len(policy), np.bool_)
    on_the_way[reachable(world, usable)] = True
    _, states = distances(world, usable & on_the_way[:, None], finishing)
    sweeper = Sweeper(
        world._replace(reward=finishing.astype(np.float64)),
        states,
        policy,
        direction_chances(world.slip),
        1.0,
        np.zeros(len(policy) + 2),
        WORST,
    )
    most_sweeps = max(3000, MOST_WORK // 20 // max(len(states), 1))
    change = 1.0
    while sweeper.sweeps < most_sweeps and change > 1e-9:
        change = sweeper.sweep(32, 1e-9)
        if report:
            report(sweeper.sweeps / most_sweeps)
        yield sweeper.start_value


def performance(
    world: World,
    probabilities: Array,
    *,
    gold_only: bool = False,
    most_work: int = MOST_WORK,
    report: Report | None = None,
) -> Performance | None:
    """Follow the chance of being in each cell, step by step. None if that would take too long.

    `gold_only` is quicker: it drops robots that cannot reach gold in time, and so the return.
    """
    cells, travel = len(probabilities), travel_under(world, probabilities)
    needs = np.zeros(cells + 2, np.int32)
    if gold_only:
        needs = distances(world, travel > 0, world.ending == GOLD)[0]
    chance, occupied = np.zeros((2, cells + 2)), np.zeros((2, cells + 2), np.uint32)
    chance[0, world.starts], occupied[0, : len(world.starts)] = 1 / len(world.starts), world.starts
    totals = np.zeros(3)
    step, alive, work = 0, len(world.starts), 0
    while alive and step < world.max_steps:
        if work > most_work:
            return None
        step, alive, done = _flow(world, travel, needs, chance, occupied, totals, step, alive)
        work += done
        if report:
            report(max(step / world.max_steps, work / most_work, 1 - chance.sum()))
    gold, steps_to_gold, reward = totals.tolist()
    mean_steps = steps_to_gold / gold if gold else None
    return Performance(min(gold, 1.0), mean_steps, np.nan if gold_only else reward)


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
    while alive and step < world.max_steps and work < 2_000_000:
        now, then, arrived = step & 1, 1 - (step & 1), 0
        gold = reward = 0.0
        for state in occupied[now, :alive]:
            here, chance[now, state] = chance[now, state], 0.0
            if here < NEGLIGIBLE or needs[state] > world.max_steps - step:
                continue
            for direction in range(4):
                share = here * travel[state, direction]
                reward += share * world.reward[state, direction]
                gold += share * (world.ending[state, direction] == GOLD)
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
