"""The rules of the world, compiled to tables. Everything that moves a robot reads these."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_gold.errors import InputError
from tui_gold.grid.grid import OFFSETS, Grid
from tui_gold.grid.kinds import BLOCKS, Kind
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.settings import Settings
from tui_gold.words import count

OFF_GRID = -1


class World(NamedTuple):
    """Tables by state and direction of travel. Slip picks the direction; see `dice.slipped`.

    Two successors lie past the last cell: `cells` is the end of the episode, and `cells + 1` is
    "one of several starts", where a cliff sends the robot.
    """

    successor: Array
    reward: Array
    ending: Array
    # The cell that the move touches, which for an exit or a cliff is not the successor.
    landing: Array
    starts: Array
    slip: float
    max_steps: int


def compile_world(grid: Grid, settings: Settings) -> World:
    if settings.wind and len(settings.wind) != grid.columns:
        raise InputError(
            f"wind has {count(len(settings.wind), 'number')}, but the map has "
            f"{count(grid.columns, 'column')}. Give one for each column."
        )
    kinds, end = grid.kinds.ravel(), grid.size
    starts = grid.states_of(Kind.START).astype(np.uint32)

    # What entering each cell does. One extra entry, at index OFF_GRID, is for falling.
    kinds = np.append(kinds, np.uint8(Kind.HAZARD))
    pays = np.array([getattr(settings, kind.rules.reward) for kind in Kind], np.float64)
    payout = pays[kinds]
    if grid.payouts is not None:
        np.copyto(payout[:end], grid.payouts.ravel(), where=~np.isnan(grid.payouts.ravel()))
    ending = np.array([kind.rules.ending for kind in Kind], np.uint8)[kinds]
    leads_to = np.arange(end + 1, dtype=np.uint32)
    leads_to[np.array([kind.rules.restarts for kind in Kind])[kinds]] = (
        starts[0] if len(starts) == 1 else end + 1
    )
    leads_to[ending != GOES_ON] = end

    moves = [_travel(grid, settings, *offset) for offset in OFFSETS]
    landing = np.stack([landed for landed, _ in moves], axis=1)
    reward = payout[landing]
    if grid.payouts is not None:  # A bump pays what the wall does, not what the floor does.
        for direction, (landed, obstacle) in enumerate(moves):
            bumped = landed == np.arange(end)
            paid = np.where(obstacle == OFF_GRID, settings.step_reward, payout[obstacle])
            reward[bumped, direction] = paid[bumped]
    world = World(
        leads_to[landing],
        reward,
        ending[landing],
        landing,
        starts,
        settings.slip,
        settings.max_steps,
    )
    unused = np.flatnonzero(~grid.standing)
    world.successor[unused], world.reward[unused], world.ending[unused] = end, 0.0, GOES_ON
    return world


def _travel(grid: Grid, settings: Settings, down: int, across: int) -> tuple[Array, Array]:
    """Where one direction takes the robot from each cell, and the last cell it tried to enter.

    It goes sideways first, then up or down by its own move and the wind together, a cell at a
    time, so that a wall stops it. Only the cell where it lands counts.
    """
    here = np.arange(grid.size, dtype=np.int32).reshape(grid.kinds.shape)
    framed = np.pad(here, 1, constant_values=OFF_GRID)
    blocks = np.append(BLOCKS[grid.kinds.ravel()], settings.edge == "block")

    def neighbours(down: int, across: int) -> Array:
        return framed[1 + down : 1 + down + grid.rows, 1 + across : 1 + across + grid.columns]

    if not any(settings.wind):
        tried = neighbours(down, across)
        return np.where(blocks[tried], here, tried).ravel(), tried.ravel()

    tried = neighbours(0, across).copy()
    here = np.where(blocks[tried], here, tried)
    drift = down - np.array(settings.wind)
    for distance in range(np.abs(drift).max()):
        for way in (-1, 1):
            moving = (drift * way > distance) & (here != OFF_GRID)
            tried[moving] = neighbours(way, 0).ravel()[here[moving]]
            here = np.where(moving & ~blocks[tried], tried, here)
    return here.ravel(), tried.ravel()


@lru_cache(maxsize=64)
def direction_chances(slip: float, epsilon: float = 0.0) -> Array:
    """The chance of each direction of travel (columns) for each intended action (rows).

    A robot that explores is just a robot on a more slippery floor.
    """
    by_turn = (1 - epsilon) * np.array([1 - slip, slip / 2, 0.0, slip / 2]) + epsilon / 4
    return np.array([np.roll(by_turn, action) for action in range(4)])
