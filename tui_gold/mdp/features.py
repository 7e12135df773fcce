"""Binary features of states: state aggregation and tile coding (Sutton and Barto, 9.3 and 9.5.4).

A tiling cuts a lattice of states into square tiles, and each tile is one feature. So a state has
exactly one feature from each tiling. State aggregation is a single tiling, and a table is a single
tiling whose tiles are one state each.
"""

from typing import NamedTuple

import numpy as np

from tui_gold.jit import Array, as_int, inline


class Features(NamedTuple):
    # By state and tiling. The last row is the terminal state's, whose feature no other state has.
    of_state: Array
    # The active states that have feature i are members[first[i] : first[i + 1]].
    members: Array
    first: Array

    @property
    def n_features(self) -> int:
        return len(self.first) - 1

    @property
    def tilings(self) -> int:
        return int(self.of_state.shape[1])

    @property
    def largest_tile(self) -> int:
        return int(np.diff(self.first).max())

    def times(self, weights: Array) -> Array:
        """x(s)ᵀw for every state, where `weights` has a row for each feature."""
        return sum((weights[tiles] for tiles in self.of_state.T), np.zeros(()))

    def weights_like(self, table: Array) -> Array:
        """Each feature's share of the mean of its states' rows. It is exact if all are alike."""
        sizes = np.diff(self.first)
        totals = np.zeros((self.n_features, table.shape[1]))
        np.add.at(totals, np.repeat(np.arange(self.n_features), sizes), table[self.members])
        return totals / np.maximum(sizes, 1)[:, None] / self.tilings


def tile_coding(shape: tuple[int, int, int], is_active: Array, size: int, tilings: int) -> Features:
    """`shape` is the lattice's layers, rows and columns. No tile spans two layers."""
    layer, row, column = np.unravel_index(np.arange(len(is_active)), shape)
    of_state, n_features = np.empty((len(is_active) + 1, tilings), np.uint32), 0
    # Uneven offsets generalize in rounder patterns than equal ones do (figure 9.11).
    stride = next(n for n in range(3, 99, 2) if np.gcd(n, tilings) == 1)
    for tiling in range(tilings):
        down, across = (n % tilings * size // tilings for n in (tiling, stride * tiling))
        places = layer, (row + down) // size, (column + across) // size
        tiles = tuple(int(place.max()) + 1 for place in places)
        of_state[:-1, tiling] = n_features + np.ravel_multi_index(places, tiles)
        n_features += int(np.prod(tiles))
    of_state[-1] = n_features

    active = np.flatnonzero(is_active)
    features = of_state[active].ravel()
    members = active[features.argsort(kind="stable") // tilings]
    first = np.append(0, np.bincount(features, minlength=n_features + 1).cumsum())
    return Features(of_state, members.astype(np.uint32), first.astype(np.uint32))


@inline
def weighted_sum(features: Features, weights: Array, state: int, column: int) -> float:
    """x(s)ᵀw: the sum of the weights of the state's features."""
    total = 0.0
    for tiling in range(features.of_state.shape[1]):
        total += weights[features.of_state[state, tiling], column]
    return total


# Weights that diverge stop here, so that every figure stays a number.
LARGEST_WEIGHT = 1e90


@inline
def add_to_weights(
    features: Features, weights: Array, state: int, column: int, change: float
) -> None:
    """w ← w + change × x(s) / tilings, which changes x(s)ᵀw by just `change`."""
    tilings = features.of_state.shape[1]
    for tiling in range(tilings):
        feature = as_int(features.of_state[state, tiling])
        moved = weights[feature, column] + change / tilings
        weights[feature, column] = min(max(moved, -LARGEST_WEIGHT), LARGEST_WEIGHT)
