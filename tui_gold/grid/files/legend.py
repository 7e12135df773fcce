"""What the symbols of a map mean."""

import math
import re

from tui_gold.grid.grid import SYMBOLS, Kind
from tui_gold.messages import InputError, did_you_mean, exact, quoted
from tui_gold.settings import LARGEST_REWARD

# A kind of cell, and what entering it pays (NaN: whatever the settings say).
Meaning = tuple[Kind, float]
Legend = dict[str, Meaning]

_DIGITS = r"(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
NUMBER = re.compile(rf"[-+]?{_DIGITS}")
SIGNED_NUMBER = re.compile(rf"[-+]{_DIGITS}")
# Stands for a space that is a cell, so that it is not taken for a gap between cells.
SPACE = "␣"
_KINDS = {kind.name.lower(): kind for kind in Kind}


def _plain(symbols: str, kind: Kind) -> Legend:
    return dict.fromkeys(symbols, (kind, math.nan))


STANDARD = _plain("._" + SPACE, Kind.FLOOR)
for _kind, _symbol in zip(Kind, SYMBOLS, strict=True):
    STANDARD |= _plain(_symbol + _symbol.lower(), _kind)

# In the MovingAI benchmarks, G is grass and S is swamp.
MOVING_AI = _plain(".GS", Kind.FLOOR) | _plain("@OTW", Kind.WALL)


def parse_legend(text: str) -> Legend:
    """Read `W=wall,E=gold,5=gold:5`."""
    legend: Legend = {}
    for entry in filter(None, map(str.strip, text.split(","))):
        symbol, _, meaning = (part.strip() for part in entry.rpartition("="))
        kind, colon, reward = (part.strip() for part in meaning.lower().partition(":"))
        if not symbol or kind not in _KINDS:
            raise InputError(
                f"The legend entry {quoted(entry)} must be SYMBOL=KIND or SYMBOL=KIND:REWARD, "
                f"where KIND is one of {', '.join(_KINDS)}.{did_you_mean(kind, _KINDS)}"
            )
        legend[symbol] = (_KINDS[kind], _payout(reward) if colon else math.nan)
    return {shortest(symbol): meaning for symbol, meaning in legend.items()} | legend


def shortest(symbol: str) -> str:
    """Numbers match by value, so 1.000e+00 is 1. A plus sign stays, since it marks an exit."""
    if not NUMBER.fullmatch(symbol):
        return symbol
    number = exact(float(symbol) + 0.0)
    return f"+{number}" if symbol.startswith("+") else number


def meaning_of(symbol: str, legend: Legend) -> Meaning | None:
    if meaning := legend.get(symbol) or legend.get(shortest(symbol)):
        return meaning
    if SIGNED_NUMBER.fullmatch(symbol):
        payout = _payout(symbol)
        return (exit_kind(payout), payout)
    return None


def exit_kind(payout: float) -> Kind:
    """What a signed number in a grid stands for."""
    return Kind.GOLD if payout > 0 else Kind.HAZARD


def _payout(text: str) -> float:
    try:
        payout = float(text)
    except ValueError:
        payout = math.nan
    if not abs(payout) <= LARGEST_REWARD:
        raise InputError(f"The reward {quoted(text)} must be a number within a billion of zero.")
    return payout
