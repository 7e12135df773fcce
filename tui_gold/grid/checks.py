"""Whether a map can be played. These checks are quick, and come before any table is made."""

import math

import numpy as np

from tui_gold.grid.grid import LONGEST_SIDE, Grid
from tui_gold.grid.kinds import IS_PICKED_UP, IS_SOLID, Kind
from tui_gold.grid.layers import Guard
from tui_gold.messages import InputError, count

MOST_STATES = LONGEST_SIDE**2
MOST_GUARDS = 100
# Each needs a table of chances.
MOST_KINDS_OF_ICE = 100


def check_playable(grid: Grid) -> None:
    _check_cells(grid)
    _check_states(grid)
    if not grid.later:
        return
    changed = grid.changing & (IS_PICKED_UP[grid.kinds] | IS_PICKED_UP[grid.later.kinds])
    if changed.any():
        raise InputError(
            f"The cell at {grid.cell(int(changed.argmax()))} changes to or from a coin or a key, "
            "which would number the states anew. Give it one kind, or two others."
        )
    try:
        _check_cells(grid.after_change)
    except InputError as error:
        raise InputError(f"After its cells have changed: {error}") from error


def has_something_to_win(grid: Grid) -> bool:
    pays = grid.payouts is not None and bool(np.any(grid.payouts > 0))
    return pays or len(grid.states_of(Kind.GOLD)) > 0


def _check_cells(grid: Grid) -> None:
    if not len(grid.states_of(Kind.START)):
        raise InputError("The map has no start. Add an S, or pass --start ROW,COL.")
    if not has_something_to_win(grid):
        raise InputError(
            "The map has no gold, and nothing else in it pays. Add a G, pass --gold ROW,COL, "
            "or say which symbol is the gold, as in --legend F=gold."
        )
    if grid.slips is not None and len(np.unique(grid.slips)) > MOST_KINDS_OF_ICE + 1:
        raise InputError(f"The map's ice has more than {MOST_KINDS_OF_ICE} different chances.")
    if grid.targets is not None:
        portals = grid.states_of(Kind.PORTAL)
        targets = grid.targets.take(portals).astype(np.intp)
        if (is_shut := IS_SOLID[grid.kinds.take(targets)]).any():
            portal, target = (grid.cell(states[is_shut][0]) for states in (portals, targets))
            raise InputError(
                f"The portal at {portal} leads into the {Kind(grid.kinds[target]).name.lower()} at "
                f"{target}. Give it an open cell."
            )
    if len(grid.guards) > MOST_GUARDS:
        raise InputError(f"The map has {len(grid.guards):,} guards; the limit is {MOST_GUARDS}.")
    for guard in grid.guards:
        _check_guard(grid, guard)


def _check_guard(grid: Grid, guard: Guard) -> None:
    for row, column in guard:
        if not (0 <= row < grid.rows and 0 <= column < grid.columns):
            raise InputError(
                f"The guard {guard} walks off the map, whose cells run from 0,0 to "
                f"{grid.rows - 1},{grid.columns - 1}."
            )
    if guard.first[0] != guard.last[0] and guard.first[1] != guard.last[1]:
        raise InputError(f"The guard {guard} must walk along one row, or one column.")
    rows, columns = guard.path
    if (is_solid := IS_SOLID[grid.kinds[rows, columns]]).any():
        cell = int(rows[is_solid][0]), int(columns[is_solid][0])
        what = Kind(grid.kinds[cell]).name.lower()
        raise InputError(f"The guard {guard} walks through the {what} at {cell}. Keep them apart.")
    if grid.kinds[guard.first] == Kind.START:
        raise InputError(f"The guard {guard} begins on the robot's start. Begin it elsewhere.")


def _check_states(grid: Grid) -> None:
    layers = grid.layers
    if grid.n_states <= MOST_STATES:
        return
    factors = [count(grid.size, "cell")]
    if layers.coins:
        factors.append(f"2 for each of {count(len(layers.coins), 'coin')}")
    if layers.keys:
        factors.append("2 for a key")
    if layers.guards:
        factors.append(f"{_roughly(layers.period)} steps until the guards' places repeat")
    raise InputError(
        f"The map has too many states, {_roughly(grid.n_states)}: {', times '.join(factors)}. "
        f"The limit is {MOST_STATES:,}."
    )


def _roughly(number: int) -> str:
    return f"{number:,}" if number < 10**12 else f"about 10^{math.log10(number):.0f}"
