"""Saving, loading and checking a Q-table, with a row per state and a column per action."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tui_gold.errors import InputError
from tui_gold.files import replacing
from tui_gold.grid.files.array_file import archive_names, conversion, looks_like_table, open_array
from tui_gold.grid.grid import ACTIONS
from tui_gold.jit import Array
from tui_gold.runs.table_text import Shape, action_named, read_text_table, starts_like_table
from tui_gold.words import quoted

# The order of a table's columns: "up,right,down,left", or a sequence of those four words.
ActionOrder = str | Sequence[str] | None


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
        if named_order and action_order is not None and _parse_order(action_order) != named_order:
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
    if action_order is None and set(named) == set(ACTIONS):
        action_order = list(filter(None, named))
    if action_order is not None:
        q = q[:, list(map(_parse_order(action_order).index, ACTIONS))]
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


def _parse_order(order: str | Sequence[str]) -> list[str]:
    words = re.findall(r"[^\s,;]+", order) if isinstance(order, str) else np.ravel(order).tolist()
    actions = [action_named(str(word)) or "" for word in words]
    if sorted(actions) != sorted(ACTIONS):
        raise InputError(
            "action-order must name each of left, down, right and up once, as in "
            f"up,right,down,left, not {quoted(order)}."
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
