"""Opening NumPy's files, which hold maps and Q-tables, without ever unpickling one."""

import zipfile
from pathlib import Path
from typing import IO

import numpy as np

from tui_gold.jit import Array
from tui_gold.messages import InputError, trying_to

# In bytes: twice the size of the largest map's Q-table.
LARGEST_COPIED = 2**28
_NPY_MAGIC = b"\x93NUMPY"
_ZIP_MAGIC = b"PK\x03\x04"
_PICKLE_MAGIC = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


def open_array(path: Path) -> Array | None:
    """The array in a .npy file, or None if the file is of another kind. A pickle is refused."""
    try:
        with trying_to(f"read {path}"):
            refuse_pickle(path)
            if path.suffix.lower() != ".npy" and not _starts_with(path, _NPY_MAGIC):
                return None
            # Mapped, so that a header which promises terabytes costs nothing.
            mapped = np.lib.format.open_memmap(path, mode="r")
        # Windows locks a file for as long as it is mapped, so one of a usable size is copied.
        return np.array(mapped) if mapped.nbytes <= LARGEST_COPIED else np.asarray(mapped)
    except InputError:
        raise
    except Exception as error:  # Damage can surface as almost anything.
        raise InputError(
            f"{path} is not a whole .npy array of numbers. Make one with np.save, or --save q.npy."
        ) from error


def archive_names(path: Path) -> list[str]:
    """The names of the arrays in a .npz file; none for a file of another kind."""
    if not _starts_with(path, _ZIP_MAGIC) or not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]


def looks_like_table(array: Array) -> bool:
    """Whether this has the type and shape of a Q-table: a value for each of four actions."""
    if array.ndim == 3:
        return array.dtype.kind in "fiu" and array.shape[-1] == 4
    return array.dtype.kind == "f" and array.shape[1:] == (4,)


def conversion(path: Path, array: str) -> str:
    """A line of Python that saves `array`, an expression, as plain numbers beside `path`."""
    return f"np.save({str(path.with_name(path.stem + '-numbers.npy'))!r}, np.array({array}, float))"


def refuse_pickle(path: Path) -> None:
    loading = f"np.load({str(path)!r}, allow_pickle=True)"
    if names := archive_names(path):
        with zipfile.ZipFile(path) as archive, archive.open(f"{names[0]}.npy") as file:
            is_pickle = _holds_objects(file)
        loading += f"[{names[0]!r}]"
    elif _starts_with(path, _NPY_MAGIC):
        with path.open("rb") as file:
            is_pickle = _holds_objects(file)
    else:
        is_pickle = path.suffix.lower() in (".pkl", ".pickle") or _starts_with(path, *_PICKLE_MAGIC)
    if is_pickle:
        raise InputError(
            f"{path} is a pickle, which could run code, so it is never opened. If you trust it, "
            f"turn it into plain numbers in Python: {conversion(path, loading)}. "
            "A dict must first be copied into an array, with a row for each state."
        )


def _holds_objects(file: IO[bytes]) -> bool:
    npy = np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    return bool(read_header(file)[2].hasobject)


def _starts_with(path: Path, *prefixes: bytes) -> bool:
    if not path.is_file():  # Looking into a pipe would use up what it holds.
        return False
    with path.open("rb") as file:
        return file.read(8).startswith(prefixes)
