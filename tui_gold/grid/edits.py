"""What the editor can do to a map. Each edit returns a new map, or raises if that is unplayable."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_gold.grid.checks import check_playable, has_something_to_win
from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import COIN_REWARD, ICE_SLIP, Kind
from tui_gold.grid.layers import Cell, Guard
from tui_gold.messages import InputError

MUD_REWARD = -9.0
_DETAILS = {Kind.COIN: {"payouts": COIN_REWARD}, Kind.ICE: {"slips": ICE_SLIP}}

# Given the map and some cells.
Edit = Callable[[Grid, list[Cell]], Grid]


def paint(grid: Grid, cells: list[Cell], kind: Kind) -> Grid:
    """Painting floor over floor removes any guard that walks there."""
    painted = grid.painted(cells, kind, **_DETAILS.get(kind, {}))
    if kind is Kind.FLOOR:
        bare = {cell for cell in cells if grid.kinds[cell] == Kind.FLOOR}
        kept = (g for g in grid.guards if bare.isdisjoint(zip(*g.path, strict=True)))
        painted = replace(painted, guards=tuple(kept))
    return _checked(painted)


def paint_mud(grid: Grid, cells: list[Cell]) -> Grid:
    return _checked(grid.painted(cells, Kind.FLOOR, payouts=MUD_REWARD))


def add_portal(grid: Grid, cells: list[Cell]) -> Grid:
    portal, target = cells
    return _checked(grid.painted([portal], Kind.PORTAL, targets=grid.state(target)))


def add_guard(grid: Grid, cells: list[Cell]) -> Grid:
    guards = dict.fromkeys([*grid.guards, Guard(*cells)])  # Each only once, in order.
    return _checked(replace(grid, guards=tuple(guards)))


def make_changing(grid: Grid, cells: list[Cell]) -> Grid:
    """At `change-at`, a wall among the cells will open, and any other will become a wall."""
    walls = [cell for cell in cells if grid.kinds[cell] == Kind.WALL]
    others = [cell for cell in cells if grid.kinds[cell] != Kind.WALL]
    later = (grid.later or grid).painted(walls, Kind.FLOOR).painted(others, Kind.WALL)
    return _checked(grid.becoming(later))


def _checked(grid: Grid) -> Grid:
    if not np.any(grid.kinds == Kind.START.value):
        raise InputError("That is the only start. Paint another start first.")
    if not has_something_to_win(grid):
        raise InputError("That is the only gold. Paint another gold first.")
    check_playable(grid)
    return grid
