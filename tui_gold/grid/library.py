"""Finding a map by name: a file if there is one, otherwise a bundled map."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from tui_gold.grid.checks import check_playable
from tui_gold.grid.files.array_file import looks_like_table, open_array
from tui_gold.grid.files.cells import cell_text, with_spaces_shown
from tui_gold.grid.files.layout import MOST_LINES
from tui_gold.grid.files.legend import STANDARD, parse_legend, shortest
from tui_gold.grid.files.reader import read_map, read_rows
from tui_gold.grid.grid import Grid, check_size
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.jit import Array
from tui_gold.messages import InputError, did_you_mean, printable, quoted, trying_to

LARGEST_FILE = 32 * 2**20

# A wheel carries the maps inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent.parent
BUNDLED = _PACKAGE / "maps" if (_PACKAGE / "maps").is_dir() else _PACKAGE.parent / "maps"

# The bundled maps, by what they teach.
TOPICS = {
    "Start here": ("7x17", "gold-hunt", "gold-hunt-two", "minefield"),
    "State and reward": ("vault", "patrol", "coin-run", "key-and-coin"),
    "Exact values": (
        "four-by-three", "book-grid", "bridge", "discount-grid", "portals", "two-corners",
    ),
    "Risk and chance": ("near-and-far", "cliff", "windy", "frozen-lake", "frozen-lake-8x8"),
    "Models and change": ("dyna-maze", "blocking-maze", "shortcut-maze"),
    "Random policies": ("random-walk", "short-corridor"),
    "The lab's sizes": ("2x2", "4x4", "6x6", "8x8", "10x10"),
}  # fmt: skip

# A name or path, the rows themselves, or a map that is already loaded.
MapSource = str | Path | Sequence[str | Sequence[Any]] | Array | Grid
# One cell or several, each as (row, column) or "ROW,COL".
Places = Cell | str | Sequence[Cell | str] | Array | None


def bundled_names() -> list[str]:
    return [name for names in TOPICS.values() for name in names]


def bundled(name: str) -> Grid:
    """The bundled map, even if a file here has the same name."""
    return _read_file(BUNDLED / f"{name}.txt", "")


def load_map(
    source: MapSource, legend: str | None = None, start: Places = None, gold: Places = None
) -> Grid:
    if not isinstance(source, Grid | str | Path | Iterable) or not isinstance(legend, str | None):
        raise InputError('A map is a name, a path or its rows, and a legend is text: "W=wall".')
    if isinstance(source, Grid):
        grid = source
    elif not isinstance(source, str | Path):
        grid = _read_rows(source, legend or "")
    elif "\n" in str(source):
        grid = read_map(str(source), legend or "")
    else:
        grid = _read_file(_locate(Path(source)), legend or "")
    return placed(grid, start, gold)


def _read_rows(source: Iterable[Any], legend: str) -> Grid:
    if hasattr(source, "__array__"):  # A DataFrame would give its columns' names for rows.
        array = np.asarray(source)
        if array.ndim not in (1, 2):
            raise InputError(f"A map has rows and columns, but this array has shape {array.shape}.")
        check_size(len(array), array.shape[-1])
        source = array.tolist()
    if isinstance(source, Mapping | Set | bytes):
        raise InputError(
            f"A map's rows must be in a list or an array, not {type(source).__name__}."
        )
    rows = list(islice(source, MOST_LINES + 1))
    if not all(isinstance(row, str | bytes) for row in rows):
        return read_rows(rows, legend)
    # These may be the lines of a file, with its header.
    lines = with_spaces_shown(list(map(cell_text, rows)), STANDARD | parse_legend(legend))
    return read_map("\n".join(lines), legend)


def placed(grid: Grid, start: Places, gold: Places) -> Grid:
    """The map with its starts or golds replaced, checked to have one of each."""
    starts, golds = cells_in(start), cells_in(gold)
    if set(starts) & set(golds):
        raise InputError("--start and --gold name the same cell. Move one of them.")
    for kind, cells in ((Kind.START, starts), (Kind.GOLD, golds)):
        grid = grid.moved(kind, cells) if cells else grid
    check_playable(grid)
    return grid


def cells_in(places: Any) -> list[Cell]:
    if isinstance(places, np.ndarray):
        places = places.tolist()
    if not places:
        return []
    is_list = isinstance(places, tuple | list)
    several = is_list and isinstance(places[0], str | tuple | list | np.ndarray)
    cells = []
    for place in places if several else [places]:
        is_pair = isinstance(place, tuple | list | np.ndarray)
        text = ",".join(shortest(str(part)) for part in place) if is_pair else str(place)
        match = re.fullmatch(r"\(? *(-?\d{1,9})[, ]+(-?\d{1,9}) *\)?", text)
        if not match:
            raise InputError(f"A cell is ROW,COL, such as 0,3, not {quoted(text)}.")
        cells.append((int(match[1]), int(match[2])))
    return cells


def _locate(path: Path) -> Path:
    names = bundled_names()
    name = path.name.removesuffix(".txt")
    is_bundled = name in names and str(path.parent) in (".", "maps")
    try:
        # A folder of results called `cliff` should not hide the map called `cliff`.
        if path.exists() and not (path.is_dir() and is_bundled):
            return path
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open {quoted(path)}: {error}.") from error
    if is_bundled:
        return BUNDLED / f"{name}.txt"
    hint = did_you_mean(name, names)
    if re.fullmatch(r"\w+-v\d+", str(path)):
        hint = f" For Gymnasium's, write gym:{path}."
    raise InputError(
        f"There is no file or bundled map called {path}.{hint} "
        "`tui-gold maps` lists the bundled ones."
    )


def _read_file(path: Path, legend: str) -> Grid:
    if path.is_dir():
        raise InputError(f"{path} is a directory. Name a map file inside it.")
    if path.suffix.lower() == ".npz":
        raise InputError(f"{path} is a saved run, but this needs a map.")
    array = open_array(path)
    if array is not None and looks_like_table(array) and (array.ndim == 3 or not legend):
        raise InputError(
            f"{path} is a bare table, without a map. Use MAP --load {path}. "
            "If it is a map of numbers after all, say what they mean with --legend."
        )
    with trying_to(f"read {path}"):
        try:
            grid = read_map(_bytes_of(path), legend) if array is None else _read_rows(array, legend)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    return replace(grid, name=printable(path.stem))


def _bytes_of(path: Path) -> bytes:
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise InputError("The file is larger than 32 MB, the limit for a map.")
    return data
