"""Turning Ctrl+C into a request to stop, so that work can end at a point where nothing is lost."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NoReturn

# Ctrl+C, `kill`, a dropped connection, and Windows's Ctrl+Break.
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
STOP_SIGNALS = tuple(getattr(signal, name) for name in _NAMES if hasattr(signal, name))


@contextmanager
def deferred_interrupts(signals: tuple[int, ...] = STOP_SIGNALS) -> Iterator[threading.Event]:
    """Within this block the signals only set the event, however many of them come.

    A signal that is ignored, as under nohup, or that has another handler, is left as it is.
    """
    asked = threading.Event()
    old_handlers: dict[int, Any] = {}

    def on_signal(*_: object) -> None:
        # A second signal may arrive while `set` holds the event's lock.
        for number in old_handlers:
            signal.signal(number, lambda *_: None)
        asked.set()

    if threading.current_thread() is threading.main_thread():
        for number in signals:
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                old_handlers[number] = signal.signal(number, on_signal)
    try:
        yield asked
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)


def report_unless_ctrl_c(error: sys.UnraisableHookArgs) -> None:
    """Python prints a traceback for a Ctrl+C that happens to land in a finalizer."""
    if not isinstance(error.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(error)


class Abandoned(Exception):
    """Raised from a progress callback, to give up a long computation that is no longer wanted."""


class Interrupted(KeyboardInterrupt):
    """Ctrl+C in a Python call. It stops the caller as usual; `result` is the work so far."""

    # Kept for `tui_gold.recover()`, since in a notebook nothing catches the exception.
    latest_result: ClassVar[Any] = None
    result: Any


def raise_interrupted(result: object) -> NoReturn:
    interrupted = Interrupted("The work so far is kept: tui_gold.recover() returns it.")
    interrupted.result = Interrupted.latest_result = result
    raise interrupted
