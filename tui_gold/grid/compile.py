"""The rules of a grid, compiled to an MDP.

A state is a cell, and an action is a direction to try. An outcome is the direction in which the
robot really goes, so slip is nothing but the chance of each outcome.
"""

import numpy as np

from tui_gold.grid.grid import BLOCKS, OFFSETS, Grid, Kind
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON, MDP, make_mdp
from tui_gold.messages import InputError, count
from tui_gold.settings import Settings

# Where a fall off the edge lands.
OFF_GRID = -1
_OWN_PRICE = [k for k in Kind if k.rules.can_stand and k.rules.reward != "step_reward"]


def compile_grid(grid: Grid, settings: Settings) -> MDP:
    if settings.wind and len(settings.wind) != grid.columns:
        raise InputError(
            f"wind has {count(len(settings.wind), 'number')}, but the map has "
            f"{count(grid.columns, 'column')}. Give one for each column."
        )
    starts, terminal, restart = grid.states_of(Kind.START), grid.size, grid.size + 1

    # What entering each cell does. One extra entry, at index OFF_GRID, makes a fall a hazard.
    kinds = np.append(grid.kinds, np.uint8(Kind.HAZARD))
    pays = np.array([getattr(settings, kind.rules.reward) for kind in Kind], np.float64)[kinds]
    if grid.payouts is not None:
        np.copyto(pays[:OFF_GRID], grid.payouts.ravel(), where=~np.isnan(grid.payouts.ravel()))
    ends = np.array([kind.rules.ending for kind in Kind], np.uint8)[kinds]
    leads_to = np.arange(grid.size + 1, dtype=np.uint32)
    restarts = np.array([kind.rules.restarts for kind in Kind])[kinds]
    leads_to[restarts] = starts[0] if len(starts) == 1 else restart
    leads_to[ends != GOES_ON] = terminal

    cells = np.arange(grid.size, dtype=np.int32)
    landed, tried = _move(grid, settings, cells)
    next_state, reward, ending = (table.take(landed) for table in (leads_to, pays, ends))
    if grid.payouts is not None or _OWN_PRICE:  # A bump pays what the wall does, not the floor.
        bumped = landed == cells[:, None]
        obstacle = tried[bumped]
        reward[bumped] = np.where(obstacle == OFF_GRID, settings.step_reward, pays[obstacle])
    unused = np.flatnonzero(~grid.standing)
    next_state[unused], reward[unused], ending[unused] = terminal, 0.0, GOES_ON

    # Straight on, to one side, back, to the other side.
    by_turn = [1 - settings.slip, settings.slip / 2, 0.0, settings.slip / 2]
    chance = np.array([[by_turn[-action:] + by_turn[:-action] for action in range(len(OFFSETS))]])
    tables = next_state, reward, ending, chance, np.zeros(grid.size, np.uint32)
    return make_mdp(*tables, grid.standing, starts, settings.max_steps)


def landings(grid: Grid, settings: Settings, cells: Array) -> Array:
    """The cell that each direction touches from each of `cells`, or OFF_GRID.

    For an exit or a cliff, that is not the MDP's next state.
    """
    return _move(grid, settings, cells)[0]


def _move(grid: Grid, settings: Settings, cells: Array) -> tuple[Array, Array]:
    """By cell and direction: where the robot lands, and the last cell that it tried to enter.

    It goes sideways first, then up or down by its own move and the wind together, a cell at a
    time, so that a wall stops it. Only the cell where it lands counts.
    """

    def blocks(cells: Array) -> Array:
        is_wall = BLOCKS.take(grid.kinds.take(cells))
        return np.where(cells == OFF_GRID, settings.edge == "block", is_wall)

    column = cells % grid.columns
    wind = np.array(settings.wind, np.int8)[column] if any(settings.wind) else np.int8(0)
    landed, tried = np.empty((2, len(cells), len(OFFSETS)), np.int32)
    for direction, (down, across) in enumerate(OFFSETS):
        here = ahead = cells
        if across:
            is_inside = (column + across >= 0) & (column + across < grid.columns)
            ahead = np.where(is_inside, cells + across, OFF_GRID)
            here = np.where(blocks(ahead), here, ahead)
        drift = down - wind
        for distance in range(np.abs(drift).max(initial=0)):
            is_moving = (np.abs(drift) > distance) & (here != OFF_GRID)
            beyond = here + np.sign(drift).astype(np.int32) * grid.columns
            beyond[(beyond < 0) | (beyond >= grid.size)] = OFF_GRID
            ahead = np.where(is_moving, beyond, ahead)
            here = np.where(is_moving & ~blocks(ahead), ahead, here)
        landed[:, direction], tried[:, direction] = here, ahead
    return landed, tried
