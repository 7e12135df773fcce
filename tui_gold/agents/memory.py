"""What an algorithm remembers besides its table: traces, a model, a queue.

An algorithm describes its memory as a NamedTuple of `Slot`s, nested if it likes. From that one
description the memory is allocated, copied, saved, and checked when it is loaded.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tui_gold.jit import Array


class Slot(NamedTuple):
    """One array, which starts as zeros."""

    shape: int | tuple[int, ...]
    # Set for whole numbers: all lie from 0 to below this, so they are safe to use as indices.
    below: int | None = None

    def allocate(self) -> Array:
        return np.zeros(self.shape, np.float64 if self.below is None else np.uint32)


class NoMemory(NamedTuple):
    pass


def named_parts(memory: Any, prefix: str = "memory") -> Iterator[tuple[str, Any]]:
    """Each slot or array, under a name such as `memory.model.reward`."""
    if isinstance(memory, Slot | np.ndarray):
        yield prefix, memory
    else:
        for name, part in memory._asdict().items():
            yield from named_parts(part, f"{prefix}.{name}")


def build(layout: Any, fill: Callable[[str, Slot], Array], prefix: str = "memory") -> Any:
    """The same NamedTuple, with an array in place of each slot."""
    if isinstance(layout, Slot):
        return fill(prefix, layout)
    parts = layout._asdict().items()
    return type(layout)(*(build(part, fill, f"{prefix}.{name}") for name, part in parts))
