"""The part of a run that fits on the screen, copied out. Its cost follows the window's size."""

import math
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Agent, Learns
from tui_gold.episodes.log import RECENT_STEPS, Log, latest_episodes
from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import CAN_STAND, IS_PICKED_UP, Kind
from tui_gold.grid.layers import Cell
from tui_gold.jit import Array
from tui_gold.mdp.policy import greedy, row_max
from tui_gold.problem import Problem
from tui_gold.render.rewards import is_mud, own_rewards, top_reward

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
    def whole(cls, grid: Grid, stride: int = 1) -> Window:
        return cls(0, 0, math.ceil(grid.rows / stride), math.ceil(grid.columns / stride), stride)

    def place_of(self, cell: Cell | None) -> Cell | None:
        if cell is None:
            return None
        row, column = (cell[0] - self.top) // self.stride, (cell[1] - self.left) // self.stride
        return (row, column) if 0 <= row < self.rows and 0 <= column < self.columns else None


class Patch:
    """Each of its arrays is by row and column of the window."""

    def __init__(
        self, problem: Problem, window: Window, q: Array | None = None, layer: int = 0
    ) -> None:
        """One layer of the map, with a table if one is given. The methods below add the rest."""
        grid, settings = problem.grid, problem.settings
        self.window = window
        self._grid = grid
        self.hazard = settings.hazard
        self.moves = settings.moves
        self.wind = settings.wind[window.left : window.left + window.columns]
        # The top of the colour scale for values.
        self.top_value = top_reward(grid, settings)
        top, left, rows, columns, stride = window
        if stride == 1:
            row, column = np.ogrid[top : top + rows, left : left + columns]
            self._cells = row * grid.columns + column
            self._kinds = grid.kinds.take(self._cells)
        else:
            self._kinds, self._cells = _overview(grid, stride)
        self._take_layer(layer)
        shape = self.states.shape
        self.is_mud = is_mud(self.kinds, self.payouts, settings)
        self.will_change = grid.changing.take(self._cells) if grid.later else np.full(shape, False)
        self.portal_letters, self.target_letters = _portal_letters(grid, self._cells)
        self.is_patrolled = np.full(shape, False)
        for guard in grid.guards:
            path = np.ravel_multi_index(guard.path, grid.kinds.shape)
            self.is_patrolled |= self.histogram(path) > 0

        self.q = np.zeros((*shape, self.moves)) if q is None else q.take(self.states, axis=0)
        self.values, self.best = row_max(self.q), greedy(self.q)
        # The cells that the last update reached besides its own, as by traces or planning.
        self.touched = np.full(shape, False)
        # For a method that does not learn Q, `q` holds the policy's probabilities.
        self.learns = Learns.Q
        # For a prediction: the true values, and how far from them counts as right.
        self.exact = self.values
        self.allowed_error = 0.0
        # The cells that have a value to show. One that equals `first_guess` has not been learnt.
        self.known = self.is_open & (q is not None)
        self.first_guess = np.nan
        # The visits to each cell since the step `counted_from`.
        self.visits = np.zeros(shape, np.int64)
        self.counted_from = 0
        # The trail's depth, from 0 to 1.
        self.trail = np.zeros(shape)
        # A bit for each side of the cell that the route touches.
        self.route = np.zeros(shape, np.int64)
        # Where the greedy policy differs from the best one; None until that is known.
        self.wrong: Array | None = None
        self.optimal = np.ones_like(self.best)
        # The cells that the backup on show reads, and the values that it reads there.
        self.is_successor = np.full(shape, False)
        self.earlier = self.values

    def _take_layer(self, layer: int) -> None:
        """Set what the layer decides of the map: what is left, and where the guards are."""
        grid, layers, cells = self._grid, self._grid.layers, self._cells
        self.states = cells + layer * grid.size
        is_emptied = np.isin(cells, layers.emptied(layer))
        self.kinds = np.where(is_emptied, np.uint8(Kind.FLOOR), self._kinds)
        # NaN where the settings decide.
        payouts = np.nan if grid.payouts is None else grid.payouts.take(cells)
        self.payouts = np.where(is_emptied, np.nan, payouts)
        self.has_own_reward = ~np.isnan(self.payouts)
        self.coins_differ = len(own_rewards(grid).get(Kind.COIN, ())) > 1
        # The cells that show a view, and not a thing.
        is_locked = (self.kinds == Kind.DOOR.value) & (not layers.has_key(layer))
        self.is_open = CAN_STAND[self.kinds] & ~IS_PICKED_UP[self.kinds] & ~is_locked
        # Each guard's cell a step ago, and now.
        before = layers.guards_at(layer - layers.n_inventories)
        self.guards = list(zip(before, layers.guards_at(layer), strict=True))

    def add_run(self, agent: Agent, log: Log, touched: Array | None) -> None:
        self.values = self.earlier = agent.values(self.states)
        self.first_guess = agent.settings.initial_q
        self.learns = agent.learns
        if agent.learns is Learns.V:
            exact = agent.problem.policy_values
            self.exact = exact.values.take(self.states)
            self.allowed_error = exact.allowed_error
            # A policy may be far from earning the gold's reward.
            self.top_value = float(exact.values[exact.states].max())
        # With features, a cell has a value before the robot has been there.
        is_everywhere = (
            not agent.acts or agent.learns is Learns.V or agent.settings.features != "table"
        )
        self.known = self.is_open & (log.visited.take(self.states) | is_everywhere)
        self.visits = log.visit_counts.take(self.states)
        self.counted_from = int(log.progress[0]["counted_from"])
        trail = self.histogram(*_recent_steps(log))
        self.trail = trail / (trail.max() or 1)
        if touched is not None:
            is_in_layer = touched // self._grid.size == self._grid.layer(self.states.flat[0])
            self.touched = self.histogram(touched[is_in_layer]) > 0

    def add_sweep(self, swept: Agent, last: int) -> None:
        """Take the values up to state `last` from an agent that is one sweep further on."""
        is_done = self.states <= last
        self.values = np.where(is_done, swept.values(self.states), self.values)
        self.q = np.where(is_done[..., None], swept.q.take(self.states, axis=0), self.q)
        self.best = greedy(self.q)

    def add_backup(self, successors: list[int]) -> None:
        self.is_successor = np.isin(self.states, successors)

    def add_route(self, states: Array, sides: Array, *, walking: bool = False) -> None:
        self.route = self.histogram(states, sides).astype(np.int64)
        if walking:
            self.trail = np.where(self.route > 0, 1.0, self.trail / 3)

    def add_mistakes(self, optimal_actions: Array) -> None:
        self.optimal = optimal_actions[self.states]
        self.wrong = row_max(self.best & ~self.optimal)

    def histogram(self, states: Array, weights: Array | None = None) -> Array:
        """For each place, the total weight of those of `states` that lie in it, in any layer."""
        top, left, rows, columns, stride = self.window
        row, column = np.divmod(states.astype(np.int64) % self._grid.size, self._grid.columns)
        row, column = (row - top) // stride, (column - left) // stride
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        places = (row * columns + column)[inside]
        totals = np.bincount(places, None if weights is None else weights[inside], rows * columns)
        return totals.reshape(rows, columns)


def _recent_steps(log: Log) -> tuple[Array, Array]:
    """The states most recently left, newest first, and how much each still counts."""
    progress = log.progress[0]
    steps = latest_episodes(log, TRAIL_EPISODES)["steps"].sum() + progress["episode_steps"]
    memory = 30 + int(steps)
    age = np.arange(min(int(progress["steps"]), RECENT_STEPS, 3 * memory))
    return log.trail[(progress["steps"] - 1 - age) % RECENT_STEPS], np.exp(-age / memory)


def _portal_letters(grid: Grid, cells: Array) -> tuple[Array, Array]:
    """A capital for each portal among the cells, and the same letter in small for its target."""
    if grid.targets is None:
        return np.full(cells.shape, ""), np.full(cells.shape, "")
    targets, rank = _targets(grid)

    def letters_for(states: Array, alphabet: str) -> Array:
        letters = np.full(cells.shape, "")
        is_target = np.isin(states, targets)
        numbers = rank[targets.searchsorted(states[is_target])]
        letters[is_target] = np.array(list(alphabet))[numbers % len(alphabet)]
        return letters

    leads_to = grid.targets.take(cells)
    return letters_for(leads_to, ascii_uppercase), letters_for(cells, ascii_lowercase)


@lru_cache(maxsize=4)
def _targets(grid: Grid) -> tuple[Array, Array]:
    """The portals' targets, sorted; and the place of each in the order of the portals."""
    targets, first = np.unique(
        grid.arrays["targets"].take(grid.states_of(Kind.PORTAL)), return_index=True
    )
    return targets, first.argsort().argsort()


@lru_cache(maxsize=4)
def _overview(grid: Grid, stride: int) -> tuple[Array, Array]:
    """For each block of cells: the kind that stands for it, and a cell to take values from."""
    _, _, rows, columns, _ = Window.whole(grid, stride)
    margins = ((0, rows * stride - grid.rows), (0, columns * stride - grid.columns))
    padded = np.pad(grid.kinds, margins, mode="edge").reshape(rows, stride, columns, stride)
    blocks = padded.swapaxes(1, 2).reshape(rows, columns, -1)
    kinds = np.zeros((rows, columns), np.uint8)
    for kind in set(grid.present) - {Kind.FLOOR, Kind.START, Kind.GOLD}:
        kinds[2 * np.count_nonzero(blocks == kind.value, axis=2) > stride**2] = kind
    for kind in Kind.START, Kind.GOLD:  # One of these is enough to be shown.
        row, column = np.divmod(grid.states_of(kind), grid.columns)
        kinds[row // stride, column // stride] = kind
    down, across = np.divmod(CAN_STAND[blocks].argmax(axis=2), stride)
    row = np.minimum(np.arange(rows)[:, None] * stride + down, grid.rows - 1)
    column = np.minimum(np.arange(columns) * stride + across, grid.columns - 1)
    return kinds, row * grid.columns + column
