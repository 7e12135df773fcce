"""A setting that the player turns with the arrows, or types."""

from contextlib import suppress
from typing import Any

from tui_gold.messages import InputError
from tui_gold.puzzles.allowed import Dial
from tui_gold.settings import FIELDS, as_text, parse

_FRACTIONS = (0, 0.01, 0.02, 0.05, *(tenths / 10 for tenths in range(1, 10)), 0.95, 0.99, 1)
_ROUND = [digit * 10**power for power in range(5) for digit in (1, 2, 5)]


class DialState:
    def __init__(self, dial: Dial, opening: Any) -> None:
        self.dial, self.text = dial, as_text(opening)
        # While this is false, a digit replaces the text.
        self.is_being_typed = False
        self._stops = self._stops_around(opening)

    @property
    def value(self) -> Any:
        """None while it is empty, which leaves the setting as the puzzle has it."""
        return parse({self.dial.field: self.text or None}).get(self.dial.field)

    def turn(self, way: int) -> None:
        """To the next value above (`way` is 1) or below (-1). A list of words wraps round."""
        self.is_being_typed = False
        stops = self._stops
        try:
            value = self.value
        except InputError:
            value = None
        value = stops[0] if value is None else value
        if isinstance(value, int | float) and not isinstance(value, bool):
            beyond = [stop for stop in stops[::way] if way * (stop - value) > 0]
            self.text = as_text(beyond[0] if beyond else stops[::way][-1])
        else:
            place = stops.index(value) if value in stops else 0
            self.text = as_text(stops[(place + way) % len(stops)])

    def _stops_around(self, opening: Any) -> list[Any]:
        """The values that the arrows go through. The puzzle's opening value is one of them."""
        dial, accepts = self.dial, FIELDS[self.dial.field].accepts
        if dial.values or accepts.words:
            listed = dial.values or map(accepts.read, accepts.words)
            return list(dict.fromkeys([*listed, opening]))
        if isinstance(opening, tuple | str):
            return [opening]
        is_fraction = self._takes(0.5) and not self._takes(2)
        usual = _FRACTIONS if is_fraction else [0, *_ROUND, *(-number for number in _ROUND)]
        allowed = {n for n in (*usual, *(dial.ends or ())) if self._takes(n) and dial.allows(n)}
        return sorted(allowed | {opening} - {None}) or [opening]

    def _takes(self, number: float) -> bool:
        with suppress(InputError):
            parse({self.dial.field: number})
            return True
        return False
