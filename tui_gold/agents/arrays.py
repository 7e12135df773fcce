"""An agent keeps all that it has learnt in named arrays, so that it can be saved and rewound.

A method describes its memory as a NamedTuple, nested if it likes, of plain parameters and of
`floats`, `integers` and `flags`. From that, the arrays are allocated, and checked when loaded.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tui_gold.jit import Array

Arrays = dict[str, Array]


class Spec(NamedTuple):
    """The description of one array, which starts as zeros."""

    shape: tuple[int, ...]
    dtype: type
    # Says of each entry whether it is a possible one.
    allows: Callable[[Array], Array] = np.isfinite


# These return `Any`, since they stand in a memory's description where its arrays will be.
def floats(*shape: int) -> Any:
    return Spec(shape, np.float64)


def integers(*shape: int, below: int | tuple[int, ...]) -> Any:
    """Whole numbers that are safe to use as indices. `below` may give a limit for each column."""
    return Spec(shape, np.uint32, lambda array: array < below)


def flags(*shape: int) -> Any:
    return Spec(shape, np.bool_)


def specs_in(memory: Any, name: str = "memory") -> dict[str, Spec]:
    """The arrays in a description, under names such as `memory.model.reward`."""
    if isinstance(memory, Spec):
        return {name: memory}
    specs: dict[str, Spec] = {}
    for field in getattr(memory, "_fields", ()):
        specs |= specs_in(getattr(memory, field), f"{name}.{field}")
    return specs


def filled_in(memory: Any, arrays: Arrays, name: str = "memory") -> Any:
    """The same NamedTuple, with each array in place of its description."""
    if isinstance(memory, Spec):
        return arrays[name]
    if not hasattr(memory, "_fields"):
        return memory
    parts = memory._asdict().items()
    return type(memory)(*(filled_in(part, arrays, f"{name}.{field}") for field, part in parts))


def copy_arrays(arrays: Arrays, spare: Arrays) -> Arrays:
    """A copy, made in `spare`'s arrays where they fit: far quicker than in fresh memory."""
    copy = {}
    for name, array in arrays.items():
        old = spare.get(name)
        if old is None or (old.shape, old.dtype) != (array.shape, array.dtype):
            old = np.empty_like(array)
        np.copyto(old.view(np.uint8), array.view(np.uint8))
        copy[name] = old
    return copy
