"""What a given policy is worth, and how it ends, with no time limit. No episode is sampled."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from tui_gold.dp.bellman import WORST, Sweeper
from tui_gold.grid.dynamics import World, direction_chances
from tui_gold.jit import Array
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS
from tui_gold.mdp.policy import moves_under, travel_under
from tui_gold.mdp.search import FAR, distances, possible_moves, reachable

# Told how far along a long job is, from 0 to 1.
Report = Callable[[float], object]

# Updates of a cell's value after which an estimate is left as it stands.
MOST_BACKUPS = 100_000_000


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
    """SUCCESS, FAILURE, or GOES_ON if most episodes would never end."""
    estimates = [_rising_estimates(world, policy, ending, report) for ending in (SUCCESS, FAILURE)]
    gold = hazard = 0.0
    for latest_gold, latest_hazard in zip_longest(*estimates):
        gold, hazard = latest_gold or gold, latest_hazard or hazard
        if max(gold, hazard) > 0.5:
            break
    return (SUCCESS, FAILURE, GOES_ON)[int(np.argmax([gold, hazard, 1 - gold - hazard]))]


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
    most_sweeps = max(3000, MOST_BACKUPS // max(len(states), 1))
    change = 1.0
    while sweeper.sweeps < most_sweeps and change > 1e-9:
        change = sweeper.sweep(32, 1e-9)
        if report:
            report(sweeper.sweeps / most_sweeps)
        yield sweeper.start_value
