"""Saving, loading and checking a Q-table, with a row per state and a column per action."""

import csv
import io
import json
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import numpy as np

from tui_gold.accepts import MOVES
from tui_gold.files import replacing
from tui_gold.grid.files.array_file import archive_names, conversion, looks_like_table, open_array
from tui_gold.grid.moves import NAMES, names_of
from tui_gold.jit import Array
from tui_gold.messages import InputError, count, quoted, trying_to

_LONGEST_LINE = 2**20
# Other words for each direction.
_SPELLINGS = (
    "l west w ←", "d south s ↓", "r east e →", "u north n ↑",
    "southwest sw ↙", "southeast se ↘", "northeast ne ↗", "northwest nw ↖", "wait",
)  # fmt: skip
_ACTION_BY_WORD = {
    word: name
    for name, others in zip(NAMES, _SPELLINGS, strict=True)
    for word in (name.replace("-", ""), *others.split())
}
_USUAL = names_of(4)
# Columns that say which state a row is for. pandas leaves its index without a name.
_LABELS = ("", "unnamed: 0", "index", "state", "episode", "row", "column", "col", "kind", "layer")

# A line's number, and its cells.
Record = tuple[int, list[str]]
Shape = tuple[int, int]
# The actions that a table's columns are named after; None if they are not.
Actions = list[str] | None
# The order of a table's columns: "up,right,down,left", or a sequence of those four words.
ActionOrder = str | Sequence[str] | None
TableSource = str | Path | Array | None


def action_named(name: str) -> str | None:
    """The action that a column's name stands for: Up, U, north, q_up or Q(up)."""
    word = re.sub(r"^(q|action)[\W_]+|\)$", "", name.strip().lower())
    return _ACTION_BY_WORD.get(re.sub(r"[-_ ]", "", word))


def read_text_table(path: Path, shape: Shape, sides: Shape | None) -> tuple[Array, Actions]:
    """The latest table in the file, and the actions that its columns name, if they do."""
    with trying_to(f"read {path}"):
        try:
            with closing(_read_records(path)) as records:
                names, rest = _take_header(records, shape[1])
                columns = _latest_table(names, rest, shape[0])
            return _arrange_table(names, columns, shape, sides)
        except (InputError, csv.Error) as error:
            raise InputError(f"{path}: {error}") from error


def starts_like_table(path: Path) -> bool:
    """Whether a text file names the actions, or begins with four columns of real numbers."""
    try:
        with closing(_read_records(path)) as records:
            names, rest = _take_header(records, len(_USUAL))
            rows = [cells[-4:] for _, cells in islice(rest, 1000) if len(cells) in (4, 5)]
    except OSError, InputError, csv.Error:
        return False
    numbers = [_parse_number(cell) for cell in chain.from_iterable(rows)]
    has_fractions = None not in numbers and any(number and number % 1 for number in numbers)
    return has_fractions or set(map(action_named, names)) >= set(_USUAL)


def _read_records(path: Path) -> Generator[Record]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        text = io.TextIOWrapper(file, encoding, errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
            if "\0" in line or len(line) == _LONGEST_LINE:
                raise InputError("This is not a table of numbers. Give a .npy or CSV file.")
            separator = next((sign for sign in ";\t," if sign in line), None)
            cells = next(csv.reader([line], delimiter=separator)) if separator else line.split()
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells


def _parse_number(cell: str) -> float | None:
    try:
        return float(cell.replace("−", "-").replace(",", "."))
    except ValueError:
        return None


def _take_header(records: Iterator[Record], actions: int) -> tuple[list[str], Iterator[Record]]:
    """The column names (empty if there is no header line), and the records that follow them."""
    above: list[str] = []
    for number, cells in islice(records, 100):
        numbers_the_actions = cells[-actions:] == list(map(str, range(actions)))
        if numbers_the_actions and (len(cells) == actions or _parse_number(cells[0]) is None):
            above = cells  # pandas numbers the columns that have no names.
        elif cells[0].startswith("#") or _parse_number(cells[-1]) is None:
            # np.savetxt writes its header as a comment.
            above = [cells[0].lstrip("# "), *cells[1:]] if cells[0] != "#" else cells[1:]
        else:
            if len(above) == actions == len(cells) - 1:
                above = ["", *above]
            if len(above) != len(cells) and len(set(map(action_named, above)) - {None}) > 2:
                raise InputError(f"Line {number} does not have a cell under each column's name.")
            names = [name.lower() for name in above] if len(above) == len(cells) else []
            return names, chain([(number, cells)], records)
    raise InputError("There is no table of numbers in it. Give a .npy or CSV file.")


def _latest_table(names: list[str], records: Iterator[Record], states: int) -> Array:
    """The rows of the last episode in the file, or all rows if it has no episode column."""
    rows: list[list[float | None]] = []
    latest = -np.inf
    episode_at = names.index("episode") if "episode" in names else None
    for number, cells in records:
        if cells[0].startswith("#"):
            continue
        width = len(names) or len(rows[0] if rows else cells)
        if len(cells) != width:
            raise InputError(f"Line {number} has {count(len(cells), 'cell')}, not {width}.")
        if "kind" in names:
            cells[names.index("kind")] = "0"
        row = list(map(_parse_number, cells))
        if None in row:
            raise InputError(f"Line {number}: {quoted(cells[row.index(None)])} is not a number.")
        episode = 0.0 if episode_at is None else row[episode_at] or 0.0
        if episode > latest:
            rows, latest = [], episode
        if episode == latest:
            rows.append(row)
        if len(rows) > max(states, 10_000):
            raise InputError(f"It has more rows than there are states here, which is {states:,}.")
    return np.array(rows, np.float64).reshape(-1, len(rows[0]) if rows else len(names))


def _arrange_table(
    names: list[str], table: Array, shape: Shape, sides: Shape | None
) -> tuple[Array, Actions]:
    """The action values sorted by state, without label columns, and the actions named, if any."""
    states = np.arange(len(table))
    if not names and table.shape[1] == shape[1] + 1 and np.array_equal(table[:, 0], states):
        return table[:, 1:], None
    labels = {name: table[:, index] for index, name in enumerate(names) if name in _LABELS}
    if len(table) == shape[0]:
        table = table[np.argsort(_row_states(labels, len(table), sides))]
    if not names:
        return table, None
    kept = [index for index, name in enumerate(names) if name not in _LABELS]
    named = {action: index for index in kept if (action := action_named(names[index]))}
    ours = _names_for(shape[1])
    is_by_chance = len(named) == 1 and all(len(names[index]) == 1 for index in kept)  # a,b,c,d
    if not named or not ours or is_by_chance:
        return table[:, kept], None
    if missing := ", ".join(action for action in ours if action not in named):
        raise InputError(f"Its columns are named after actions, but none is named {missing}.")
    if len(named) > len(ours):
        raise InputError(
            f"It has {len(named)} actions, but here there are {len(ours)}. Set --moves."
        )
    return table[:, list(named.values())], list(named)


def _names_for(actions: int) -> tuple[str, ...]:
    """The names of that many actions; empty if no `moves` setting has that many."""
    return names_of(actions) if str(actions) in MOVES.words else ()


def _row_states(labels: dict[str, Array], states: int, sides: tuple[int, int] | None) -> Array:
    rows, columns = labels.get("row"), labels.get("column", labels.get("col"))
    indexes = [labels[name] for name in ("state", "index", "") if name in labels]
    named = indexes[0] if indexes else np.arange(states)
    if sides and rows is not None and columns is not None:
        found = np.ptp(rows) + 1, np.ptp(columns) + 1
        if found != sides:
            raise InputError(
                f"It is for a map of {found[0]:g} x {found[1]:g}, "
                f"but this map is {sides[0]} x {sides[1]}."
            )
        named = (rows - rows.min()) * sides[1] + columns - columns.min()
    if not np.array_equal(np.sort(named - named.min()), np.arange(states)):
        raise InputError(f"Its rows must name each of the {states:,} states once.")
    return named


def save_table(path: Path, q: Array) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        np.save(file, np.asarray(q, np.float64))


def load_table(
    path: Path, shape: Shape, sides: Shape | None = None, action_order: ActionOrder = None
) -> Array:
    """A table of `shape` from .npy or CSV. `sides` are the map's rows and columns, if known."""
    stored = open_array(path)
    if stored is None:
        if names := archive_names(path):
            raise InputError(_explain_archive(path, names))
        stored, named_order = read_text_table(path, shape, sides)
        if (
            named_order
            and action_order is not None
            and _parse_order(action_order, shape[1]) != named_order
        ):
            raise InputError(
                f"{path} names its own columns: {','.join(named_order)}. Leave out --action-order."
            )
        action_order = named_order or action_order
    return checked_table(stored, shape, str(path), sides, action_order)


def checked_table(
    table: object, shape: Shape, name: str, sides: Shape | None, action_order: ActionOrder
) -> Array:
    """A copy of `table` with a row for each state, and its columns in our order."""
    try:
        q = np.asarray(table)
    except ValueError as error:
        raise InputError(f"{name} must have as many numbers in every row.") from error
    if q.shape != shape and not (sides and q.shape == (*sides, shape[1])):
        raise InputError(
            f"{name} has shape {q.shape}, but a table here has shape {shape}: a row for each "
            f"state and a column for each action.{_explain_shape(q.shape, shape, sides)}"
        )
    if q.dtype.kind not in "fiu" or not np.all(np.abs(q, dtype=np.float64) < 1e100):
        raise InputError(f"{name} must hold only finite, real numbers.")
    q = q.reshape(shape)
    # A DataFrame names its columns, as a CSV file does.
    named = [action_named(str(column)) for column in getattr(table, "columns", ())]
    if action_order is None and named and set(named) == set(_names_for(shape[1])):
        action_order = list(filter(None, named))
    if action_order is not None:
        theirs = _parse_order(action_order, shape[1])
        q = q[:, [theirs.index(action) for action in _names_for(shape[1])]]
    return np.array(q, np.float64, order="C")


def what_table_file_is(path: Path) -> str | None:
    """For a table or a pickle given in place of a run, a message that says what to do with it."""
    try:
        stored = open_array(path)
    except InputError as error:
        return None if error.__cause__ else str(error)  # Only the error for a pickle has no cause.
    if names := archive_names(path):
        return None if "about" in names else _explain_archive(path, names)
    is_table = starts_like_table(path) if stored is None else looks_like_table(stored)
    if is_table:
        return f"{path} is a bare table, without a map. Use `tui-gold evaluate MAP --load {path}`."
    return None


def _explain_archive(path: Path, names: list[str]) -> str:
    if "about" in names:
        return f"{path} is a saved run, not a bare table. Name it in place of the map."
    name = next((name for name in names if name.lower().startswith("q")), names[0])
    line = conversion(path, f"np.load({str(path)!r})[{name!r}]")
    return f"{path} is an archive of arrays. Take its table out for --load, in Python: {line}."


def _parse_order(order: str | Sequence[str], n_actions: int) -> list[str]:
    words = re.findall(r"[^\s,;]+", order) if isinstance(order, str) else np.ravel(order).tolist()
    actions = [action_named(str(word)) or "" for word in words]
    *others, last = ours = _names_for(n_actions)
    if sorted(actions) != sorted(ours):
        raise InputError(
            f"action-order must name each of {', '.join(others)} and {last} once, as in "
            f"{','.join(reversed(ours))}, not {quoted(order)}."
        )
    return actions


def _explain_shape(found: tuple[int, ...], shape: Shape, sides: Shape | None) -> str:
    states, actions = shape
    if found == (actions, states):
        return " This one is transposed: use q.T."
    if sides and found == (*sides[::-1], actions):
        return (
            f" The map is {sides[0]} x {sides[1]}, so this one is transposed, as q[x, y] is. "
            "If it is for this map, use q.transpose(1, 0, 2)."
        )
    if sides and found == (actions, *sides):
        return " This one has the actions first: use np.moveaxis(q, 0, -1)."
    if found in (sides, (states,), (states, 1)):
        return " This one has one number for each state, as state values or a policy do."
    return ""
