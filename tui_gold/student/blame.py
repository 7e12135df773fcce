"""Any failure of a student's code, as a short message that names their own line."""

import linecache
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FrameType

from tui_gold.messages import InputError, printable

_LIBRARIES = (
    "<frozen ",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    str(Path(__file__).parent.parent / "_").removesuffix("_"),
)
LONGEST = 300
MAIN_GUARD = 'Put any script under `if __name__ == "__main__":`'

# A file's name, and a line in it.
Place = tuple[str, int]


class StudentError(InputError):
    """The student's code failed, and nothing else did."""


class StuckError(StudentError):
    """It was given up on, since it did not return."""


class Misfit(Exception):
    """It ran, but does not fit the shape of an agent. The argument says how, as a sentence."""


def is_students(code: CodeType) -> bool:
    return not (code.co_filename.startswith(_LIBRARIES) or "site-packages" in code.co_filename)


def innermost(stack: Iterable[tuple[FrameType, int]]) -> Place | None:
    """The last line of the student's own in a stack that starts with its outermost call."""
    places = [
        (frame.f_code.co_filename, line) for frame, line in stack if is_students(frame.f_code)
    ]
    return places[-1] if places else None


def blame(name: str, error: BaseException) -> StudentError:
    place = innermost(traceback.walk_tb(error.__traceback__))
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        place, text = (error.filename, error.lineno), f"{type(error).__name__}: {error.msg}"
        if (error.text or "").lstrip().startswith(("!", "%")):
            text += ". Only a notebook understands such a line, so remove it"
    elif isinstance(error, Misfit):
        text = str(error)
    elif isinstance(error, SystemExit):
        text = f"it calls sys.exit, which would end the whole program. {MAIN_GUARD}"
    elif isinstance(error, EOFError):
        text = "it waits for input(), which no one can answer here"
    elif isinstance(error, MemoryError):
        text = "it ran out of memory"
    else:
        text = "".join(traceback.format_exception_only(error))
    return error_at(name, place, text)


def error_at(name: str, place: Place | None, text: str) -> StudentError:
    """`name` is the file's, as the user gave it, or else the class's."""
    text = printable(text.strip()[:LONGEST]).rstrip(". ")
    if place is None:
        return StudentError(f"{printable(name)}: {text}.")
    file, line = place
    is_helper = name.endswith(".py") and file != name
    where = f"{name}, in {Path(file).name}" if is_helper else name
    source = linecache.getline(file, line).strip()[:100]
    quotation = f" The line is: {source}" if source else ""
    return StudentError(printable(f"{where}, line {line}: {text}.{quotation}"))
