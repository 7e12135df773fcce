"""Reading the value of a setting, as people type it."""

import operator
import re
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

LARGEST_REWARD = 1e9


class Accepts(NamedTuple):
    # Turns what a user gave into the value, or raises ValueError.
    read: Callable[[Any], Any]
    in_words: str
    words: tuple[str, ...] = ()


def _within(value: Any, low: float, high: float) -> Any:
    if not low <= value <= high:
        raise ValueError
    return value


def number(low: float, high: float) -> Accepts:
    def read(value: Any) -> float:
        """As people type them: 2/3, 10%, 0,5. A comma before three digits is ambiguous."""
        if isinstance(value, str):
            text = re.sub(r"^([-+]?0),|,(?!\d{3}$)", r"\1.", value.strip().replace("−", "-"))
            numerator, slash, denominator = re.sub(r"%$", "/100", text).partition("/")
            value = float(numerator) / float(denominator) if slash else numerator
        return _within(float(value), low, high)

    return Accepts(read, f"a number from {low:,.10g} to {high:,.10g}")


def whole_number(low: int, high: int) -> Accepts:
    def read(value: Any) -> int:
        """As people type them: 1e6, 10,000."""
        if isinstance(value, str):
            text = value.strip()
            text = text.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", text) else text
            value = int(text) if text.isdecimal() else float(text)
        is_whole_float = isinstance(value, float) and value.is_integer()
        return _within(int(value) if is_whole_float else operator.index(value), low, high)

    return Accepts(read, f"a whole number from {low:,} to {high:,}")


class OwnCode(str):
    """A student's method, under the name of its file, class or function."""

    # The class or function, if that was given and not a file.
    code: Any = None
    # The method that it has been loaded as, or a stand-in for that.
    method: Any = None

    @classmethod
    def of(cls, code: Any, name: str) -> OwnCode:
        own = cls(name)
        own.code = code
        return own


def _read_word(value: Any, words: tuple[str, ...]) -> str:
    word = str(value).strip().lower().replace("_", "-")
    if word not in words:
        raise ValueError
    return word


def one_of(*words: str, or_own_code: bool = False) -> Accepts:
    def read(value: Any) -> str:
        if or_own_code and isinstance(value, OwnCode):
            return value
        if or_own_code and isinstance(value, type | FunctionType):
            name = value.__name__.strip("<>")
            return OwnCode.of(value, f"own {name}" if name in words else name)
        if or_own_code and str(value).endswith(".py"):
            return str(value)
        return _read_word(value, words)

    return Accepts(read, f"one of {', '.join(words)}", words)


def _read_wind(value: Any) -> tuple[int, ...]:
    if isinstance(value, str):
        value = [] if value.strip().lower() == "none" else re.findall(r"[^\s,;\[\]]+", value)
    return tuple(map(whole_number(-20, 20).read, value))


class SampleAverage(float):
    """The step size 1/n (Sutton and Barto, section 2.4). As a number it is its first value, 1."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SampleAverage)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash("1/n")

    def __repr__(self) -> str:
        return "1/n"

    def __format__(self, _: str) -> str:
        return "1/n"


class PolicyTable(str):
    """A policy given as a table, under its file's name. `table` is None until it is read."""

    table: Any = None


def _read_step_size(value: Any) -> float:
    is_average = str(value).replace(" ", "").lower() == "1/n"
    return SampleAverage(1) if is_average else float(FRACTION.read(value))


def _read_policy(value: Any) -> str:
    if isinstance(value, PolicyTable):
        return value
    if not isinstance(value, str | Path):
        given = PolicyTable("table")
        given.table = value
        return given
    is_file = Path(value).suffix.lower() in (".npy", ".csv", ".txt", ".tsv", ".npz")
    return PolicyTable(value) if is_file else _read_word(value, POLICY.words)


def _read_chances(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        value = [] if value.strip().lower() == "none" else re.findall(r"[^\s,;+\[\]]+", value)
    chances = tuple(map(number(1e-9, 1).read, value))
    if chances:
        _within(sum(chances), 0.999, 1.001)
    return chances


def _read_moves(value: Any) -> int:
    return int(_read_word(whole_number(2, 9).read(value), MOVES.words))


def _read_slip_to(value: Any) -> str:
    words = re.findall(r"[^\s,;+\[\]\"']+", value) if isinstance(value, str) else value
    named = {_read_word(word, SLIP_TO.words) for word in words or [""]}
    return ",".join(word for word in SLIP_TO.words if word in named)


def _read_yes_or_no(value: Any) -> bool:
    yes, no = ("yes", "true", "1"), ("no", "false", "0")
    return _read_word(value, yes + no) in yes


def _read_step(value: Any) -> int | None:
    return None if str(value).strip().lower() in ("none", "never") else int(CAP.read(value))


FRACTION = number(0, 1)
REWARD = number(-LARGEST_REWARD, LARGEST_REWARD)
CAP = whole_number(0, 10**15)
WIND = Accepts(_read_wind, "a whole number from -20 to 20 for each column")
MOVES = Accepts(_read_moves, "2, 4, 8 or 9", ("2", "4", "8", "9"))
SLIP_TO = Accepts(
    _read_slip_to,
    "sides, others, back, double or stay, or a list such as back,double",
    ("sides", "others", "back", "double", "stay"),
)
STEP_SIZE = Accepts(_read_step_size, f"{FRACTION.in_words}, or 1/n")
POLICY = Accepts(_read_policy, "random, optimal, or a table's .npy or .csv", ("random", "optimal"))
CHANCES = Accepts(_read_chances, "a chance above 0 for each action, adding up to 1")
YES_OR_NO = Accepts(_read_yes_or_no, "yes or no", ("no", "yes"))
STEP = Accepts(_read_step, f"none, or {CAP.in_words}")
