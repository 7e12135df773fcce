"""A puzzle's `may-change` lines: the settings and the cells that are the player's to change."""

import re
from typing import Any, NamedTuple

from tui_gold.accepts import SampleAverage
from tui_gold.grid.kinds import Kind
from tui_gold.messages import InputError, quoted
from tui_gold.settings import FIELDS, as_text, find_field, parse, public_name

_CELLS = re.compile(r"(\d{1,4}|an?|one|two|three) ([a-z]+?)s?(?: cells?)?")
_RANGE = re.compile(r"(?:from )?(\S+) to (\S+)")
_PAINTABLE = (Kind.WALL, Kind.FLOOR, Kind.HAZARD, Kind.CLIFF, Kind.GOLD, Kind.COIN, Kind.ICE)
_KINDS = {kind.name.lower(): kind for kind in _PAINTABLE} | {"bomb": Kind.HAZARD, "cell": None}


class Dial(NamedTuple):
    """A setting that may be changed: to anything, within a range, or to one of some values."""

    field: str
    ends: tuple[Any, Any] | None = None
    values: tuple[Any, ...] = ()

    def allows(self, value: Any) -> bool:
        if self.ends:
            return self.ends[0] <= value <= self.ends[1] and not isinstance(value, SampleAverage)
        return not self.values or value in self.values

    @property
    def limits(self) -> str:
        if self.ends:
            return " to ".join(map(as_text, self.ends))
        return " or ".join(map(as_text, self.values))


class Cells(NamedTuple):
    most: int
    # What they become. With None, a wall becomes floor and any other a wall.
    kind: Kind | None


def read_allowed(text: str) -> list[Dial | Cells]:
    parts = (part.strip().lower() for part in re.split(r"[,;]| and ", text))
    try:
        return [_read_one(part) for part in parts if part]
    except InputError as error:
        example = "gamma, slip 0 to 0.2, algo sarsa q-learning, 2 walls"
        raise InputError(f"{error} The form is: may-change: {example}") from error


def _read_one(text: str) -> Dial | Cells:
    if cells := _CELLS.fullmatch(text):
        if cells[2] not in _KINDS:
            raise InputError(f"{quoted(cells[2])} is none of these: {', '.join(_KINDS)}.")
        return Cells(
            int(cells[1]) if cells[1].isdecimal() else {"two": 2, "three": 3}.get(cells[1], 1),
            _KINDS[cells[2]],
        )
    name, _, rest = (text, "", "") if find_field(text) else text.partition(" ")
    parse({name: None})  # This raises for an unknown name, and offers ours.
    field = str(find_field(name))
    if field == "seed":
        raise InputError("The seed cannot be the answer: a verdict comes from many fixed seeds.")

    def value(word: str) -> Any:
        return parse({field: word})[field]

    if span := _RANGE.fullmatch(rest):
        low, high = map(value, span.groups())
        if FIELDS[field].accepts.words or not isinstance(low, int | float) or low > high:
            raise InputError(f"A range of {public_name(field)} must go from a number to a higher.")
        return Dial(field, (low, high))
    return Dial(field, values=tuple(value(word) for word in rest.split() if word != "or"))
