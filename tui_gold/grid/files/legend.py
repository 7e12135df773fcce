"""What the symbols of a map mean."""

import math
import re
from typing import NamedTuple

from tui_gold.accepts import FRACTION, LARGEST_REWARD
from tui_gold.grid.kinds import COIN_REWARD, ICE_SLIP, Kind
from tui_gold.messages import InputError, did_you_mean, exact, quoted


class Meaning(NamedTuple):
    kind: Kind
    # What it pays, and for ice its chance of a slip. NaN leaves that to the settings.
    payout: float = math.nan
    slip: float = math.nan
    # For a portal: the symbol of the cell that it leads to.
    target: str = ""
    # What it becomes at `change-at`.
    later: Meaning | None = None


Legend = dict[str, Meaning]

_DIGITS = r"(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?"
NUMBER = re.compile(rf"[-+]?{_DIGITS}")
SIGNED_NUMBER = re.compile(rf"[-+]{_DIGITS}")
# Stands for a space that is a cell, so that it is not taken for a gap between cells.
SPACE = "␣"
_KINDS = {kind.name.lower(): kind for kind in Kind}


def _plain(symbols: str, kind: Kind) -> Legend:
    return dict.fromkeys(symbols, Meaning(kind))


STANDARD = _plain("._" + SPACE, Kind.FLOOR)
LETTERS = {kind.appearance.symbol: kind for kind in Kind if not kind.appearance.needs_legend}
for _symbol, _kind in LETTERS.items():
    STANDARD |= _plain(_symbol + _symbol.lower(), _kind)

# In the MovingAI benchmarks, G is grass and S is swamp.
MOVING_AI = _plain(".GS", Kind.FLOOR) | _plain("@OTW", Kind.WALL)


def parse_legend(text: str) -> Legend:
    """Read `W=wall,E=gold,5=gold:5,A=portal:a:10,a=wall>floor`."""
    legend: Legend = {}
    if place := re.search(r"(?i)portal *: *\(?\d+ *, *\d+\)?(?= *([,:]|$))", text):
        raise InputError(
            f"{quoted(place[0])} names a place. Mark the target with a symbol: A=portal:a,a=floor."
        )
    # Between two entries, a space or a semicolon does as well as a comma.
    text = re.sub(r"(= *[A-Za-z][^\s,;=]*)[ ;]+(?=[^\s,;=:>]+ *=)", r"\1,", text)
    for entry in filter(None, map(str.strip, text.split(","))):
        symbol, _, meanings = (part.strip() for part in entry.rpartition("="))
        try:
            legend[symbol] = _parse_meanings(meanings if symbol else "")
        except InputError as error:
            raise InputError(f"The legend entry {quoted(entry)} {error}") from error
    return {shortest(symbol): meaning for symbol, meaning in legend.items()} | legend


def _parse_meanings(text: str) -> Meaning:
    first, *later = re.split(r"(?<!:)-?>|→", text)
    if len(later) > 1:
        raise InputError("has more than two kinds. A cell changes once, as in a=wall>floor.")
    return _parse_meaning(first)._replace(later=_parse_meaning(later[0]) if later else None)


def _parse_meaning(text: str) -> Meaning:
    """KIND or KIND:REWARD. Before the reward, ice has its chance and a portal its target."""
    name, *parts = (part.strip() for part in text.split(":"))
    if (kind := _KINDS.get(name.lower())) is None:
        hints = {
            "mud": " Mud is floor with a reward, as in M=floor:-9.",
            "guard": " A guard is a line of the header, as in guard: 2,1 2,7.",
        }
        raise InputError(
            f"must be SYMBOL=KIND or SYMBOL=KIND:REWARD, where KIND is one of {', '.join(_KINDS)}."
            f"{hints.get(name.lower()) or did_you_mean(name, _KINDS)}"
        )
    meaning = Meaning(kind, COIN_REWARD if kind is Kind.COIN else math.nan)
    if kind is Kind.ICE:
        meaning = meaning._replace(slip=_slip(parts.pop(0)) if parts else ICE_SLIP)
    if kind is Kind.PORTAL:
        if not parts or not parts[0]:
            raise InputError("gives the portal no target. Name a symbol: A=portal:a,a=floor.")
        meaning = meaning._replace(target=parts.pop(0))
    if len(parts) > 1:
        raise InputError(f"has too many parts. The last that a {name.lower()} takes is its reward.")
    try:
        return meaning._replace(payout=_payout(parts[0])) if parts else meaning
    except InputError as error:
        raise InputError(f"has a bad reward. {error}") from error


def _slip(text: str) -> float:
    try:
        return float(FRACTION.read(text))
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"must give ice a chance from 0 to 1, not {quoted(text)}.") from error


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
        return Meaning(exit_kind(payout), payout)
    return None


def exit_kind(payout: float) -> Kind:
    """What a signed number in a grid stands for."""
    return Kind.GOLD if payout > 0 else Kind.HAZARD


def _payout(text: str) -> float:
    try:
        payout = float(text.replace("−", "-"))
    except ValueError:
        payout = math.nan
    if not abs(payout) <= LARGEST_REWARD:
        raise InputError(f"The reward {quoted(text)} must be a number within a billion of zero.")
    return payout
