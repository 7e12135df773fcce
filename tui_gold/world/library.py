"""Finding a map by name: a file if there is one, otherwise a bundled map."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from tui_gold.errors import InputError, did_you_mean
from tui_gold.words import printable, quoted
from tui_gold.world.grid import Cell, Grid, Kind
from tui_gold.world.reader import read_map

LARGEST_FILE = 32 * 2**20

# A wheel carries the maps inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent.parent
BUNDLED = _PACKAGE / "maps" if (_PACKAGE / "maps").is_dir() else _PACKAGE.parent / "maps"

# A name or path, the rows themselves, or a map that is already loaded.
MapSource = str | Path | Sequence[str] | Grid
# One cell or several, each as (row, column) or "ROW,COL".
Places = Cell | str | Sequence[Cell | str] | None


def bundled_names() -> list[str]:
    """The main map first, then the named ones, then the lab's by size."""

    def order(name: str) -> tuple[bool, bool, int, str]:
        return name != "7x17", name[0].isdigit(), len(name) * name[0].isdigit(), name

    return sorted((path.stem for path in BUNDLED.glob("*.txt")), key=order)


def bundled(name: str) -> Grid:
    """The bundled map, even if a file here has the same name."""
    return _read_file(BUNDLED / f"{name}.txt", "")


def bundled_maps() -> list[Grid]:
    return [bundled(name) for name in bundled_names()]


def load_map(
    source: MapSource, legend: str | None = None, start: Places = None, gold: Places = None
) -> Grid:
    if not isinstance(source, Grid | str | Path | Iterable) or not isinstance(legend, str | None):
        raise InputError('A map is a name, a path or its rows, and a legend is text: "W=wall".')
    if isinstance(source, Grid):
        grid = source
    elif not isinstance(source, str | Path):
        grid = read_map("\n".join(map(_as_line, source)), legend or "")
    elif "\n" in str(source):
        grid = read_map(str(source), legend or "")
    else:
        grid = _read_file(_locate(Path(source)), legend or "")
    return placed(grid, start, gold)


def _as_line(row: object) -> str:
    """A row may be text or a list of cells. FrozenLake's `desc` has cells of bytes."""
    if isinstance(row, bytes):
        return row.decode(errors="replace")
    is_cells = isinstance(row, Iterable) and not isinstance(row, str)
    return ",".join(map(_as_line, row)) if is_cells else str(row)  # type: ignore[call-overload]


def placed(grid: Grid, start: Places, gold: Places) -> Grid:
    """The map with its starts or golds replaced, checked to have one of each."""
    starts, golds = _cells(start), _cells(gold)
    if set(starts) & set(golds):
        raise InputError("--start and --gold name the same cell. Move one of them.")
    for kind, cells in ((Kind.START, starts), (Kind.GOLD, golds)):
        grid = grid.moved(kind, cells) if cells else grid
    grid.check_playable()
    return grid


def _cells(places: Places) -> list[Cell]:
    if not places:
        return []
    several = not isinstance(places, str) and isinstance(places[0], str | tuple | list)
    cells = []
    for place in places if several else [places]:
        text = ",".join(map(str, place)) if isinstance(place, tuple | list) else str(place)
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
    raise InputError(
        f"There is no file or bundled map called {path}.{did_you_mean(name, names)} "
        "`tui-gold maps` lists the bundled ones."
    )


def _read_file(path: Path, legend: str) -> Grid:
    if path.is_dir():
        raise InputError(f"{path} is a directory. Name a map file inside it.")
    if path.suffix.lower() == ".npz":
        raise InputError(f"{path} is a saved run, but this needs a map.")
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
        if len(data) > LARGEST_FILE:
            raise InputError("The file is larger than 32 MB, the limit for a map.")
        return replace(read_map(data, legend), name=printable(path.stem))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
