"""Copying a run's arrays, for checkpoints and saves."""

from copy import deepcopy

import numpy as np

from tui_gold.agents.agent import Arrays
from tui_gold.jit import Array

BLOCK_BYTES = 2**18


def copy_arrays(arrays: Arrays, spare: Arrays) -> Arrays:
    """A copy, made in `spare`'s arrays where they fit: far quicker than in fresh memory."""
    copy = {}
    for name, array in arrays.items():
        old = spare.get(name)
        if array.dtype == object:  # It holds a student's agent.
            copy[name] = deepcopy(array)
            continue
        if old is None or (old.shape, old.dtype) != (array.shape, array.dtype):
            old = np.zeros(array.shape, array.dtype)
        _copy_bytes(array.reshape(-1).view(np.uint8), old.reshape(-1).view(np.uint8))
        copy[name] = old
    return copy


def _copy_bytes(source: Array, target: Array) -> None:
    """Most of a huge table stays zero, and memory that is never written to costs nothing."""
    if len(source) < 64 * BLOCK_BYTES:
        target[:] = source
        return
    for start in range(0, len(source), BLOCK_BYTES):
        block = slice(start, start + BLOCK_BYTES)
        if source[block].max() or target[block].max():
            target[block] = source[block]
