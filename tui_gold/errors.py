"""The one exception that means "the input is wrong" and not "the program is wrong"."""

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
