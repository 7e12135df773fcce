"""A bare Q-table as a .npy file."""

from pathlib import Path

import numpy as np

from tui_gold.errors import InputError
from tui_gold.files import replacing
from tui_gold.jit import Array


def save_table(path: Path, q: Array) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.save(file, np.asarray(q, np.float64))


def load_table(path: Path, shape: tuple[int, int]) -> Array:
    try:
        # Mapped, so that a header which promises terabytes costs nothing.
        stored = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:
        raise InputError(
            f"{path} is not a whole .npy table of numbers. Make one with --save q.npy."
        ) from error
    return checked_table(stored, shape, str(path))


def checked_table(q: Array, shape: tuple[int, int], name: str) -> Array:
    if q.shape != shape:
        raise InputError(
            f"{name} has shape {q.shape}, but a table here has shape {shape}: "
            "a row for each state and a column for each action."
        )
    if q.dtype.kind not in "fiu" or not np.all(np.abs(q, dtype=np.float64) < 1e100):
        raise InputError(f"{name} must hold only finite, real numbers.")
    return np.array(q, np.float64, order="C")
