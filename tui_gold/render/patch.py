"""The part of a run that fits on the screen, copied out. Its cost follows the window's size."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tui_gold.dp.route import Route
from tui_gold.episodes.log import RECENT_STEPS, Log
from tui_gold.grid.grid import ACTIONS, Cell, Grid
from tui_gold.grid.kinds import CAN_STAND, Kind
from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy, row_max
from tui_gold.training.history import latest_episodes

OFF_ROUTE = -1
# The trail fades over about this many episodes.
TRAIL_EPISODES = 12


class Window(NamedTuple):
    """`rows` by `columns` places on screen, each standing for `stride` by `stride` cells."""

    top: int
    left: int
    rows: int
    columns: int
    stride: int = 1

    @classmethod
    def whole(cls, grid: Grid) -> "Window":
        return cls(0, 0, grid.rows, grid.columns)

    def place_of(self, cell: Cell | None) -> Cell | None:
        if cell is None:
            return None
        row, column = (cell[0] - self.top) // self.stride, (cell[1] - self.left) // self.stride
        return (row, column) if 0 <= row < self.rows and 0 <= column < self.columns else None


@dataclass(frozen=True, eq=False)
class Patch:
    """Every array is by row and column of the window."""

    window: Window
    kinds: Array
    # NaN where the settings decide.
    payouts: Array
    q: Array
    values: Array
    # The set of greedy actions.
    best: Array
    visited: Array
    # From 0 to 1.
    trail: Array
    # The direction in which the route leaves each cell.
    route: Array
    # Where the greedy policy differs from the best one; None until that is known.
    wrong: Array | None
    touched: Array

    @property
    def has_own_reward(self) -> Array:
        return ~np.isnan(self.payouts)


def cut(
    grid: Grid,
    window: Window,
    q: Array | None = None,
    *,
    values: Callable[[Array], Array] | None = None,
    log: Log | None = None,
    route: Route | None = None,
    optimal_actions: Array | None = None,
    touched: Array | None = None,
    walking: bool = False,
) -> Patch:
    """All but `grid` and `window` are by state, and optional: a bare map has none of them."""
    top, left, rows, columns, stride = window
    if stride == 1:
        row, column = np.ogrid[top : top + rows, left : left + columns]
        states = row * grid.columns + column
        kinds = grid.kinds.take(states)
    else:
        kinds, states = _overview(grid, stride)

    def gathered(where: Array, weights: Array | None = None) -> Array:
        row, column = np.divmod(where.astype(np.int64), grid.columns)
        row, column = (row - top) // stride, (column - left) // stride
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        places = (row * columns + column)[inside]
        totals = np.bincount(places, None if weights is None else weights[inside], rows * columns)
        return totals.reshape(rows, columns)

    shown_q = np.zeros((rows, columns, len(ACTIONS))) if q is None else q.take(states, axis=0)
    best = greedy(shown_q)
    trail = gathered(*_recent_steps(log)) if log else np.zeros((rows, columns))
    directions = np.full((rows, columns), OFF_ROUTE)
    trail = trail / (trail.max() or 1)
    if route is not None:
        directions += np.minimum(gathered(route.states, route.outcomes + 1.0), len(ACTIONS)).astype(
            int
        )
        trail = np.where(directions != OFF_ROUTE, 1.0, trail / 3) if walking else trail
    return Patch(
        window=window,
        kinds=kinds,
        payouts=np.full(states.shape, np.nan)
        if grid.payouts is None
        else grid.payouts.take(states),
        q=shown_q,
        values=row_max(shown_q) if values is None else values(states),
        best=best,
        visited=log.visited.take(states) if log else np.full(states.shape, q is not None),
        trail=trail,
        route=directions,
        wrong=None if optimal_actions is None else row_max(best & ~optimal_actions[states]),
        touched=gathered(np.zeros(0) if touched is None else touched) > 0,
    )


def _recent_steps(log: Log) -> tuple[Array, Array]:
    """The states most recently left, newest first, and how much each still counts."""
    progress = log.progress[0]
    memory = 30 + int(
        latest_episodes(log, TRAIL_EPISODES)["steps"].sum() + progress["episode_steps"]
    )
    age = np.arange(min(int(progress["steps"]), RECENT_STEPS, 3 * memory))
    return log.trail[(progress["steps"] - 1 - age) % RECENT_STEPS], np.exp(-age / memory)


@lru_cache(maxsize=4)
def _overview(grid: Grid, stride: int) -> tuple[Array, Array]:
    """For each block of cells: the kind that stands for it, and a cell to take values from."""
    rows, columns = -(-grid.rows // stride), -(-grid.columns // stride)
    margins = ((0, rows * stride - grid.rows), (0, columns * stride - grid.columns))
    padded = np.pad(grid.kinds, margins, mode="edge").reshape(rows, stride, columns, stride)
    blocks = padded.swapaxes(1, 2).reshape(rows, columns, -1)
    kinds = np.zeros((rows, columns), np.uint8)
    for kind in set(Kind) - {Kind.FLOOR, Kind.START, Kind.GOLD}:
        kinds[2 * np.count_nonzero(blocks == kind.value, axis=2) > stride**2] = kind
    for kind in Kind.START, Kind.GOLD:  # One of these is enough to be shown.
        row, column = np.divmod(grid.states_of(kind), grid.columns)
        kinds[row // stride, column // stride] = kind
    down, across = np.divmod(CAN_STAND[blocks].argmax(axis=2), stride)
    row = np.minimum(np.arange(rows)[:, None] * stride + down, grid.rows - 1)
    column = np.minimum(np.arange(columns) * stride + across, grid.columns - 1)
    return kinds, row * grid.columns + column
