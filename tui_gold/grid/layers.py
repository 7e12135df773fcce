"""What a state holds besides the robot's cell: what it carries, and where the guards are.

The best move depends on all of these, so without them a state would not be Markov (Sutton and
Barto, section 3.1). Each combination is a layer, and state = layer × cells + cell, where

    layer = phase × 2 ** bits + carried

`carried` has one bit for each coin, in reading order, and then one for a key. `phase` is the number
of steps since the guards were last all at their first cells. So every episode begins in layer 0.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from tui_gold.jit import Array

Cell = tuple[int, int]


class Guard(NamedTuple):
    """A hazard that walks from `first` to `last` and back, one cell a step."""

    first: Cell
    last: Cell

    def __str__(self) -> str:
        return "{},{} {},{}".format(*self.first, *self.last)

    @property
    def length(self) -> int:
        return abs(self.last[0] - self.first[0]) + abs(self.last[1] - self.first[1])

    @property
    def period(self) -> int:
        return max(2 * self.length, 1)

    @property
    def path(self) -> tuple[Array, Array]:
        """The rows and the columns of its cells, from the first to the last."""
        return self.place(np.arange(self.length + 1))

    def place(self, phase: Any) -> tuple[Any, Any]:
        """Its row and column after this many steps."""
        along = self.length - abs(self.length - phase % self.period)
        down, across = np.sign(np.subtract(self.last, self.first)).tolist()
        return self.first[0] + down * along, self.first[1] + across * along


class Layers(NamedTuple):
    """How one map numbers its layers. Each method takes one layer, or an array of them."""

    # The cells of the coins and of the keys, as states of layer 0.
    coins: tuple[int, ...]
    keys: tuple[int, ...]
    guards: tuple[Guard, ...]

    @property
    def key_bit(self) -> int:
        return 1 << len(self.coins) if self.keys else 0

    @property
    def n_inventories(self) -> int:
        """How many different sets of things the robot can carry."""
        return 2 ** (len(self.coins) + (1 if self.keys else 0))

    @property
    def period(self) -> int:
        return math.lcm(*(guard.period for guard in self.guards))

    @property
    def total(self) -> int:
        return self.n_inventories * self.period

    def bits(self, cells: int) -> Array:
        """For each cell, the bit that entering it sets; 0 if there is nothing to pick up."""
        bits = np.zeros(cells, np.int32)
        bits[list(self.coins)] = 1 << np.arange(len(self.coins))
        bits[list(self.keys)] = self.key_bit
        return bits

    def has_key(self, layer: Any) -> Any:
        return (layer & self.key_bit) > 0

    def coins_taken(self, layer: int) -> list[int]:
        return [cell for bit, cell in enumerate(self.coins) if (layer >> bit) & 1]

    def emptied(self, layer: int) -> list[int]:
        """The cells that are now floor. One key opens every door, so the others go with it."""
        return [*self.coins_taken(layer), *(self.keys if self.has_key(layer) else ())]

    def a_step_later(self, layer: Any) -> Any:
        """The layer once the guards have moved, if nothing is picked up."""
        return (layer + self.n_inventories) % self.total

    def guards_at(self, layer: int) -> list[Cell]:
        return [guard.place(layer // self.n_inventories) for guard in self.guards]

    def seen_as(self, other: Layers, layer: Any) -> Any:
        """The layer of an edited map that is most like this one: with the same things taken."""
        phase = (layer // self.n_inventories) % other.period
        seen = phase * other.n_inventories
        for bit, cell in enumerate(self.coins):
            if cell in other.coins:
                is_taken = (layer >> bit) & 1
                seen = seen + (is_taken << other.coins.index(cell))
        return seen + self.has_key(layer) * other.key_bit
