"""Calling a student's code so that it cannot hang the program, end it, or write over its screen.

The code runs on a thread of its own, which the caller watches, and leaves behind if it is stuck.
"""

import ctypes
import io
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from types import FrameType
from typing import ClassVar, TextIO

from tui_gold.student.blame import MAIN_GUARD, StuckError, blame, error_at, innermost, is_students

# For one call of a method, or for the top level of a file. Imports are not counted.
PATIENCE_SECONDS = 3.0
LOOK_SECONDS = 0.05
# The standard streams and the global random generators are the whole process's.
_one_at_a_time = threading.Lock()


class Prints(io.TextIOBase):
    """Takes the place of both standard output and standard error."""

    encoding = "utf-8"
    # The game sets this, since it has the terminal to itself.
    are_hidden: ClassVar[bool] = False

    def __init__(self) -> None:
        self.echo: TextIO | None = None
        self.characters = 0
        self._tail = ""

    def write(self, text: str) -> int:
        self.characters += len(text)
        self._tail = (self._tail + text)[-1000:]
        if self.echo and not self.are_hidden:
            self.echo.write(text)
        return len(text)

    def take_latest_line(self) -> str:
        """The last line printed since this was last asked."""
        tail, self._tail = self._tail, ""
        return tail.strip().rpartition("\n")[2]


# There is just one, since a logger that the student sets up keeps hold of it.
PRINTS = Prints()


class Stuck(BaseException):
    """Raised in the student's thread to end it. `except Exception` does not catch it."""


def guarded[T](
    name: str, work: Callable[[], T], echo: TextIO | None = None, patience: float = PATIENCE_SECONDS
) -> T:
    """Do `work`, which calls the code named `name`. Any failure becomes a `StudentError`.

    What it prints goes to `echo`, if that is given.
    """
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    with _one_at_a_time, _streams_replaced(echo):
        thread = threading.Thread(target=run, name="student", daemon=True)
        thread.start()
        try:
            _wait_for(thread, name, patience)
        finally:
            _end(thread)
    if error := result.exception():
        raise blame(name, error) from error
    return result.result()


@contextmanager
def _streams_replaced(echo: TextIO | None) -> Iterator[None]:
    streams = sys.stdin, sys.stdout, sys.stderr
    PRINTS.echo = echo
    sys.stdin, sys.stdout, sys.stderr = io.StringIO(), PRINTS, PRINTS
    try:
        yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
        PRINTS.echo = None


def _wait_for(thread: threading.Thread, name: str, patience: float) -> None:
    """It counts its looks, not the clock's time, which also passes while a program is suspended."""
    call: FrameType | None = None
    looks = 0
    while looks * LOOK_SECONDS < patience:
        thread.join(LOOK_SECONDS)
        frame = sys._current_frames().get(thread.ident or 0)
        if frame is None or not thread.is_alive():
            return
        stack = list(traceback.walk_stack(frame))[::-1]
        outermost = next((each for each, _ in stack if is_students(each.f_code)), None)
        if outermost is None or outermost is not call:
            call, looks = outermost, 0
        elif not any(each.f_code.co_filename.startswith("<frozen importlib") for each, _ in stack):
            looks += 1
    assert call
    if call.f_code.co_name == "<module>":
        text = f"its top level was still running after {patience:g} s: a training script, or an "
        raise error_at(
            name, (call.f_code.co_filename, call.f_lineno), f"{text}endless loop. {MAIN_GUARD}"
        )
    text = f"stuck in {call.f_code.co_name} for {patience:g} s, perhaps in an endless loop"
    raise StuckError(str(error_at(name, innermost(stack), text)))


def _end(thread: threading.Thread) -> None:
    """A bare `except` can swallow `Stuck`, so it is raised again and again, for a moment."""
    for _ in range(100):
        if not thread.is_alive():
            return
        identity = ctypes.c_ulong(thread.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(Stuck))
        thread.join(0.002)
