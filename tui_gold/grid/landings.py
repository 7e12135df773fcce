"""Where a move lands, given the walls, the doors, the edge, the wind and the portals."""

from typing import Any

import numpy as np

from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import BLOCKS, CAN_STAND, ENDINGS, Kind
from tui_gold.grid.moves import OFFSETS, ways_of
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON
from tui_gold.settings import Settings

# Where a fall off the edge lands.
OFF_GRID = -1


def landings(grid: Grid, settings: Settings, states: Array) -> Array:
    """By state and way: the cell that the move touches, or OFF_GRID.

    For an exit or a cliff, that is not the cell of the MDP's next state.
    """
    layer, cells = np.divmod(states, grid.size)
    return move(grid, settings, cells, grid.layers.has_key(layer))[0]


def move(grid: Grid, settings: Settings, cells: Array, has_key: Any) -> tuple[Array, Array]:
    """By cell and way: where the robot lands, and the last cell that it tried to enter.

    `has_key` is true or false, for all of the cells or for each.
    """
    ways, calm = ways_of(grid, settings), np.int8(0)
    wind = np.array(settings.wind, np.int8)[cells % grid.columns] if any(settings.wind) else calm
    landed = np.empty((len(cells), len(ways)), np.int32)
    tried = np.empty_like(landed)
    for k, (direction, is_double, gust) in enumerate(ways):
        here, ahead = _go(grid, settings, cells, has_key, direction, wind + gust * np.sign(wind))
        if is_double:  # It goes on, unless an exit, a cliff or a fall has stopped it.
            goes_on = (here != OFF_GRID) & CAN_STAND[grid.kinds.take(here)]
            further = _go(grid, settings, np.where(goes_on, here, 0), has_key, direction, calm)
            here, ahead = np.where(goes_on, further, (here, ahead))
        landed[:, k], tried[:, k] = here, ahead

    kinds = grid.kinds.take(cells)
    if grid.targets is not None:
        is_portal = kinds == Kind.PORTAL.value
        landed[is_portal] = tried[is_portal] = grid.targets.take(cells[is_portal])[:, None]
    if settings.exit_step:
        is_exit = ENDINGS[kinds] != GOES_ON
        landed[is_exit] = tried[is_exit] = cells[is_exit, None]
    return landed, tried


def _go(
    grid: Grid, settings: Settings, cells: Array, has_key: Any, direction: int, wind: Any
) -> tuple[Array, Array]:
    """The robot goes sideways first, then up or down by its own move and the wind together.

    It goes a cell at a time, so that a wall stops it. With no wind, a diagonal goes straight to
    the corner cell; but if the map has none there, it slides along the edge.
    """

    def blocks(cells: Array) -> Array:
        kinds = grid.kinds.take(cells)
        is_wall = BLOCKS.take(kinds)
        if Kind.DOOR in grid.present:
            is_wall |= (kinds == Kind.DOOR.value) & np.logical_not(has_key)
        return np.where(cells == OFF_GRID, settings.edge == "block", is_wall)

    def beyond(cells: Array, down: Any) -> Array:
        further = cells + down * grid.columns
        return np.where(
            (cells == OFF_GRID) | (further < 0) | (further >= grid.size), OFF_GRID, further
        )

    down, across = OFFSETS[direction]
    here = ahead = beside = cells
    if across:
        column = cells % grid.columns + across
        ahead = beside = np.where((column >= 0) & (column < grid.columns), cells + across, OFF_GRID)
        here = np.where(blocks(ahead), here, ahead)
    drift = down - wind
    for distance in range(np.abs(drift).max(initial=0)):
        is_moving = (np.abs(drift) > distance) & (here != OFF_GRID)
        ahead = np.where(is_moving, beyond(here, np.sign(drift).astype(np.int32)), ahead)
        here = np.where(is_moving & ~blocks(ahead), ahead, here)
    if down and across:
        corner = beyond(beside, down)
        is_direct = (wind == 0) & (corner != OFF_GRID)
        here = np.where(is_direct, np.where(blocks(corner), cells, corner), here)
        ahead = np.where(is_direct, corner, ahead)
    return here, ahead
