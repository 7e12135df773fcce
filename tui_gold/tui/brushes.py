"""The editor's brushes: one for each kind of cell, and a few more."""

from functools import partial
from typing import NamedTuple

from tui_gold.grid import edits
from tui_gold.grid.kinds import Kind


class Brush(NamedTuple):
    name: str
    # Textual's names for the keys that choose it. The first is the one shown.
    keys: str
    edit: edits.Edit
    # What it is drawn as, if it is a kind of cell.
    kind: Kind | None = None
    # If it takes two cells, what to ask for once the first is given.
    second_cell: str = ""


def _for_kind(kind: Kind) -> Brush:
    name, keys = kind.name.lower(), kind.appearance.brush
    if kind is Kind.PORTAL:
        return Brush(name, keys, edits.add_portal, kind, "the cell that it leads to")
    return Brush(name, keys, partial(edits.paint, kind=kind), kind)


BRUSH_FOR = {kind: _for_kind(kind) for kind in Kind}
CHANGE = Brush("change", "Z", edits.make_changing)
BRUSHES = sorted(
    [
        *BRUSH_FOR.values(),
        Brush("mud", "M", edits.paint_mud),
        Brush("guard", "U", edits.add_guard, second_cell="the other end of its walk"),
        CHANGE,
    ],
    key=lambda brush: brush.keys,
)
