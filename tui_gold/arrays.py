"""Ways round NumPy's costs: for one number at a time, and for huge tables."""

from typing import cast

import numpy as np

from tui_gold.jit import Array


def viewed[R](parts: R) -> R:
    """A NamedTuple with memoryviews for its arrays. Python indexes those far faster."""
    if isinstance(parts, tuple) and hasattr(parts, "_make"):
        return parts._make(map(viewed, parts))
    return cast(R, parts.data if isinstance(parts, np.ndarray) else parts)


def blocks_of(length: int) -> list[slice]:
    """For work on a huge table, whose intermediate results then stay small and in the cache."""
    return [slice(start, start + 2**14) for start in range(0, length, 2**14)]


def looked_up(table: Array, places: Array) -> Array:
    """`table.take(places)`, which would first widen all of the places to 64 bits."""
    found = np.empty(places.shape, table.dtype)
    for block in blocks_of(len(places)):
        found[block] = table.take(places[block])
    return found
