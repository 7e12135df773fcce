"""What users are told: the error for bad input, and numbers and their own text in words."""

import math
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    nearest = get_close_matches(word[:100].lower(), list(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""


@contextmanager
def trying_to(what: str) -> Iterator[None]:
    """Turn an OSError, such as a full disk or a locked file, into a message for the user."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {what}: {error.strerror}.") from error


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def brief(amount: float, width: int = 6) -> str:
    """A count in at most `width` characters, which must be four or more."""
    for size, suffix in ((1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if amount >= max(size * 0.9995, 10_000 if width >= 5 else 1000):
            text = f"{amount / size:.3g}"
            if len(text) >= width:
                two_digits = float(f"{amount / size:.2g}")
                text = f"{two_digits:g}"  # Formatted again, so that 120 is not 1.2e+02.
            return text + suffix
    return f"{amount:,.0f}"


def fitted(value: float, width: int, decimals: int = 2) -> str:
    """A number with as many of its decimals as fit in `width` characters."""
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "-∞" if value < 0 else "∞"
    if value == 0 and width < 4:
        return "0"
    for places in range(decimals, -1, -1):
        text = f"{value:z.{places}f}"
        if len(text) > width and places and abs(value) < 1:
            text = text.replace("0.", ".")
        if len(text) <= width:
            return text
    sign = "-" if value < 0 else ""
    for text in (brief(abs(value)), f"{abs(value) / 1000:.0f}k"):
        if len(sign + text) <= width and text != "0k":
            return sign + text
    return ("<<" if value < 0 else ">>")[:width]


def fitted_nonzero(value: float, width: int, decimals: int) -> str:
    """As `fitted`, but with more decimals for a value that would otherwise read as zero."""
    is_lost = value != 0 and round(value, decimals) == 0
    return fitted(value, width, decimals_for([value]) - 1 if is_lost else decimals)


def rounds_to(value: float, printed: str) -> bool:
    """Whether `value` rounds to `printed`. An exact half does not: people round it either way."""
    places = len(printed.partition(".")[2])
    return abs(value - float(printed)) < 0.499 * 10.0**-places


def decimals_for(values: Iterable[float]) -> int:
    """Two decimals; or more, if all of the values are so small that two would show nothing."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0)
    return min(max(2, 1 - math.floor(math.log10(largest))), 6) if largest else 2


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def printable(text: str) -> str:
    """Text without the control characters that a terminal would obey."""
    unsafe = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(" " if unicodedata.category(c) in unsafe else c for c in text)


def quoted(text: object) -> str:
    """A short, safe quotation of something a user typed."""
    shown = str(text)
    return repr(shown if len(shown) <= 40 else shown[:37] + "...")


def finite(value: float | None) -> float | None:
    """The value, or None if it is infinite or NaN, which JSON cannot hold."""
    return value if value is not None and math.isfinite(value) else None
