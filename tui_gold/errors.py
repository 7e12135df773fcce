"""The one exception that means "the input is wrong" and not "the program is wrong"."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and is shown without a traceback."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    nearest = get_close_matches(word[:100].lower(), list(known), n=1)
    return f" Did you mean {nearest[0]}?" if nearest else ""
