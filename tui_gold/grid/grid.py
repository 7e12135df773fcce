"""A map, and the kinds of cell in it.

Each kind is one row, which says what the cell does and how it looks. The rules, the map files, the
board, the legend, the figures and the editor all read that table.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tui_gold.jit import Array
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS
from tui_gold.messages import InputError
from tui_gold.settings import Choices

# What users call the ways in which an episode ends, in the order of the MDP's endings.
ENDING_NAMES = ("", "gold", "hazard", "timeout")
LONGEST_SIDE = 2048
TOO_LARGE = f"The map is too large: the limit is {LONGEST_SIDE} x {LONGEST_SIDE} cells."

Cell = tuple[int, int]

# FrozenLake's numbering, so that Q-tables pass between the two.
ACTIONS = ("left", "down", "right", "up")
OFFSETS = ((0, -1), (1, 0), (0, 1), (-1, 0))


class Rules(NamedTuple):
    # Whether the robot can be here between moves.
    can_stand: bool = False
    # Whether a move into it leaves the robot where it was.
    blocks: bool = False
    # Whether entering it sends the robot to a start.
    restarts: bool = False
    # What entering it does to the episode, and the setting that says what that pays.
    ending: int = GOES_ON
    reward: str = "step_reward"


class Appearance(NamedTuple):
    # Its letter in a map file.
    symbol: str
    # Three characters: for terminals with emoji, with Unicode, and with ASCII alone.
    glyphs: str
    # Its colour in small pictures, and on the board unless `render/colours.py` has one.
    rgb: tuple[int, int, int]
    # The keys that paint it in the editor. The first is its place among the brushes.
    brush: str
    # What the legend says after its name.
    meaning: str = ""


class Kind(IntEnum):
    """Saved runs store the numbers, so a number is never changed or reused."""

    rules: Rules
    appearance: Appearance

    def __new__(cls, number: int, rules: Any = None, appearance: Any = None) -> "Kind":
        kind = int.__new__(cls, number)
        kind._value_, kind.rules, kind.appearance = number, rules, appearance
        return kind

    FLOOR = (
        0,
        Rules(can_stand=True),
        Appearance("F", "", (250, 248, 242), "6,0,F,x,full_stop,backspace,delete"),
    )
    START = 1, Rules(can_stand=True), Appearance("S", "SSS", (217, 43, 43), "5,S")
    WALL = 2, Rules(blocks=True), Appearance("#", "", (138, 106, 74), "1,w,number_sign")
    CLIFF = (
        3,
        Rules(restarts=True, reward="hazard_reward"),
        Appearance("C", "▲▲A", (74, 74, 74), "3,c,C", "back to the start"),
    )
    HAZARD = (
        4,
        Rules(ending=FAILURE, reward="hazard_reward"),
        Appearance("H", "💣✱*", (0, 0, 0), "2,H", "ends the episode"),
    )
    GOLD = (
        5,
        Rules(ending=SUCCESS, reward="gold_reward"),
        Appearance("G", "💰◆$", (255, 210, 31), "4,G", "ends the episode"),
    )

    def called(self, hazard: str) -> str:
        """Its name, given the `hazard` setting."""
        return hazard if self is Kind.HAZARD else self.name.lower()

    def glyphs(self, hazard: str) -> str:
        """Its three glyphs, given the `hazard` setting."""
        return _OTHER_HAZARDS.get(self.called(hazard), self.appearance.glyphs)


_OTHER_HAZARDS = {"pond": "🌊≈~", "hole": "🌀○O"}

# Columns of the table, to be indexed by an array of kinds.
CAN_STAND = np.array([kind.rules.can_stand for kind in Kind])
BLOCKS = np.array([kind.rules.blocks for kind in Kind])
SYMBOLS = np.array([kind.appearance.symbol for kind in Kind], object)
RGB = np.array([kind.appearance.rgb for kind in Kind], np.uint8)


@dataclass(frozen=True, eq=False)
class Grid:
    kinds: Array
    # What entering each cell pays, with NaN where the settings decide; None if they always do.
    payouts: Array | None = None
    title: str = ""
    about: str = ""
    header: Choices = field(default_factory=dict)
    # What the user called it: a bundled name or a file's stem.
    name: str = "map"
    # The file's comments and prose, a line each, so that saving over it keeps them.
    comments: tuple[str, ...] = ()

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
    def standing(self) -> Array:
        """For each state, whether the robot can be there between moves."""
        return CAN_STAND[self.kinds.ravel()]

    def cell(self, state: int) -> Cell:
        return divmod(int(state), self.columns)

    def state(self, cell: Cell) -> int:
        return cell[0] * self.columns + cell[1]

    def states_of(self, kind: Kind) -> Array:
        return np.flatnonzero(self.kinds.ravel() == kind.value)

    def laid_out(self, values: Array) -> Array:
        """States' values by row and column: 0 at exits and cliffs, and NaN for walls."""
        by_cell = np.where(self.standing, values, 0.0).reshape(self.kinds.shape)
        return np.where(BLOCKS[self.kinds], np.nan, by_cell)

    def painted(self, cells: Iterable[Cell], kind: Kind) -> "Grid":
        kinds = self.kinds.copy()
        payouts = None if self.payouts is None else self.payouts.copy()
        for cell in cells:
            kinds[cell] = kind
            if payouts is not None:
                payouts[cell] = np.nan
        return replace(self, kinds=kinds, payouts=payouts)

    def moved(self, kind: Kind, cells: list[Cell]) -> "Grid":
        """The same map with `cells` as its only starts, or its only golds."""
        for row, column in cells:
            place = f"--{kind.name.lower()} {row},{column}"
            if not (0 <= row < self.rows and 0 <= column < self.columns):
                last = f"{self.rows - 1},{self.columns - 1}"
                raise InputError(f"{place} is off the map, whose cells run from 0,0 to {last}.")
            if BLOCKS[self.kinds[row, column]]:
                raise InputError(f"{place} is inside a wall. Cells are ROW,COL, counted from 0.")
        cleared = self.painted(map(self.cell, self.states_of(kind)), Kind.FLOOR)
        return cleared.painted(cells, kind)

    def same_cells(self, other: "Grid") -> bool:
        if self is other:
            return True
        mine, theirs = (np.nan if g.payouts is None else g.payouts for g in (self, other))
        same_payouts = np.all((mine == theirs) | (np.isnan(mine) & np.isnan(theirs)))
        return np.array_equal(self.kinds, other.kinds) and bool(same_payouts)

    def check_playable(self) -> None:
        if not len(self.states_of(Kind.START)):
            raise InputError("The map has no start. Add an S, or pass --start ROW,COL.")
        if not len(self.states_of(Kind.GOLD)):
            raise InputError(
                "The map has no gold. Add a G, pass --gold ROW,COL, "
                "or say which symbol is the gold, as in --legend F=gold."
            )


def check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > LONGEST_SIDE:
        raise InputError(
            f"The map is {rows:,} x {columns:,}; the limit is {LONGEST_SIDE} x {LONGEST_SIDE}."
        )
