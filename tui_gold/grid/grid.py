"""A map: its cells, its guards, and what its file said about it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_gold.grid.kinds import BLOCKS, CAN_STAND, Kind
from tui_gold.grid.layers import Cell, Guard, Layers
from tui_gold.jit import Array
from tui_gold.messages import InputError
from tui_gold.settings import MAP_FIELDS, Choices, Settings

# What users call the ways in which an episode ends, in the order of the MDP's endings.
ENDING_NAMES = ("", "gold", "hazard", "timeout")
LONGEST_SIDE = 2048
TOO_LARGE = f"The map is too large: the limit is {LONGEST_SIDE} x {LONGEST_SIDE} cells."
# The arrays of a `Grid` that give some cells a number.
DETAILS = ("payouts", "slips", "targets")
# Put before a map's `about` once that may no longer be true.
OUTDATED = "Before any changes: "


class PuzzleLine(NamedTuple):
    number: int
    key: str
    text: str


@dataclass(frozen=True, eq=False)
class Grid:
    kinds: Array
    # What entering each cell pays, with NaN where the settings decide; None if they always do.
    # For a portal, it is what leaving pays.
    payouts: Array | None = None
    title: str = ""
    about: str = ""
    header: Choices = field(default_factory=dict)
    # What the user called it: a bundled name or a file's stem.
    name: str = "map"
    # The file's comments and prose, a line each, so that saving over it keeps them.
    comments: tuple[str, ...] = ()
    # Laid out as the payouts are: ice's chance of a slip, and the state that a portal leads to.
    slips: Array | None = None
    targets: Array | None = None
    guards: tuple[Guard, ...] = ()
    # The cells as they are from `change-at` on; None if no cell has two kinds.
    later: Grid | None = None
    # The lines of its header that make it a puzzle.
    puzzle: tuple[PuzzleLine, ...] = ()

    @property
    def rows(self) -> int:
        return int(self.kinds.shape[0])

    @property
    def columns(self) -> int:
        return int(self.kinds.shape[1])

    @property
    def size(self) -> int:
        return int(self.kinds.size)

    @cached_property
    def layers(self) -> Layers:
        coins, keys = (tuple(self.states_of(kind).tolist()) for kind in (Kind.COIN, Kind.KEY))
        return Layers(coins, keys, self.guards)

    @property
    def n_states(self) -> int:
        return self.layers.total * self.size

    @cached_property
    def present(self) -> list[Kind]:
        """The kinds that the map has."""
        return [kind for kind in Kind if np.any(self.kinds == kind.value)]

    @property
    def standing(self) -> Array:
        """For each cell, whether it is of a kind that the robot stays on between moves."""
        return CAN_STAND[self.kinds.ravel()]

    @cached_property
    def after_change(self) -> Grid:
        return replace(self, **self.later.arrays, later=None) if self.later else self

    @cached_property
    def changing(self) -> Array:
        """By row and column: whether the cell has two kinds."""
        return self._differences(self.later or self)

    @property
    def arrays(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("kinds", *DETAILS)}

    @property
    def n_bytes(self) -> int:
        own = sum(array.nbytes for array in self.arrays.values() if array is not None)
        return int(own) + (self.later.n_bytes if self.later else 0)

    def cell(self, state: int) -> Cell:
        return divmod(int(state) % self.size, self.columns)

    def layer(self, state: int) -> int:
        return int(state) // self.size

    def state(self, cell: Cell, layer: int = 0) -> int:
        return layer * self.size + cell[0] * self.columns + cell[1]

    def states_of(self, kind: Kind) -> Array:
        """Those of layer 0."""
        return np.flatnonzero(self.kinds.ravel() == kind.value)

    def painted(self, cells: Iterable[Cell], kind: Kind, **details: float) -> Grid:
        """`details` are by the names in DETAILS. The cells are of this kind after a change too."""
        cells = list(cells)
        where = tuple(np.array(cells, np.intp).reshape(-1, 2).T)
        arrays: dict[str, Any] = {"kinds": self.kinds.copy()}
        arrays["kinds"][where] = kind
        for name in DETAILS:
            if (old := getattr(self, name)) is not None or name in details:
                new = np.full(self.kinds.shape, np.nan) if old is None else old.copy()
                new[where] = details.get(name, np.nan)
                arrays[name] = unless_blank(new)
        painted: Grid = replace(self, **arrays)
        if self.later:
            return painted.becoming(self.later.painted(cells, kind, **details))
        return painted

    def becoming(self, later: Grid) -> Grid:
        """The same map, whose cells change to those of `later`."""
        differs = self._differences(later).any()
        return replace(self, later=Grid(**later.arrays) if differs else None)

    def check_cell(self, cell: Cell, option: str = "", *, may_be_wall: bool = False) -> None:
        """Raise if a cell that a user named is off the map or a wall. `option` is its flag."""
        place = f"{option}{cell[0]},{cell[1]}"
        if not (0 <= cell[0] < self.rows and 0 <= cell[1] < self.columns):
            last = f"{self.rows - 1},{self.columns - 1}"
            raise InputError(f"{place} is off the map, whose cells run from 0,0 to {last}.")
        if BLOCKS[self.kinds[cell]] and not may_be_wall:
            raise InputError(f"{place} is inside a wall. Cells are ROW,COL, counted from 0.")

    def moved(self, kind: Kind, cells: list[Cell]) -> Grid:
        """The same map with `cells` as its only starts, or its only golds."""
        for cell in cells:
            self.check_cell(cell, f"--{kind.name.lower()} ")
        own = np.union1d(self.states_of(kind), self.after_change.states_of(kind))
        moved = self.painted(map(self.cell, own), Kind.FLOOR).painted(cells, kind)
        return self if moved.same_cells(self) else moved.with_outdated_about()

    def with_outdated_about(self) -> Grid:
        if not self.about:
            return self
        return replace(self, about=OUTDATED + self.about.removeprefix(OUTDATED))

    def about_under(self, choices: Choices) -> str:
        """Its `about`, marked as outdated if `choices` give it other rules than its header does."""
        defaults = vars(Settings())
        own, chosen = defaults | self.header, defaults | choices
        is_changed = any(own[name] != chosen[name] for name in MAP_FIELDS)
        return self.with_outdated_about().about if is_changed else self.about

    def same_cells(self, other: Grid) -> bool:
        if self is other:
            return True
        if self.kinds.shape != other.kinds.shape or self.guards != other.guards:
            return False
        pairs = {(self, other), (self.later or self, other.later or other)}
        return not any(mine._differences(theirs).any() for mine, theirs in pairs)

    def _differences(self, other: Grid) -> Array:
        differs = self.kinds != other.kinds
        for name in DETAILS:
            arrays = getattr(self, name), getattr(other, name)
            mine, theirs = (np.nan if array is None else array for array in arrays)
            differs |= (mine != theirs) & ~(np.isnan(mine) & np.isnan(theirs))
        return differs


def unless_blank(details: Array) -> Any:
    """The array, or None if it is all NaN."""
    return None if np.isnan(details).all() else details


def check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > LONGEST_SIDE:
        raise InputError(
            f"The map is {rows:,} x {columns:,}; the limit is {LONGEST_SIDE} x {LONGEST_SIDE}."
        )
