"""Starting the game on a terminal, and what happens when it ends."""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from rich.console import Console

from tui_gold.interrupts import deferred_interrupts
from tui_gold.machine import give_back_freed_arrays
from tui_gold.messages import InputError, printable
from tui_gold.tui.live.precompile import precompiler
from tui_gold.tui.options import Options
lazy from tui_gold.render.look import detect
lazy from tui_gold.tui.app import GoldApp


def launch(options: Options, begin: Callable[[GoldApp], object]) -> None:
    """`begin` opens the first screen. This never returns: it ends the process."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise InputError(
            "The game needs a terminal that can draw a screen. Over SSH, connect with `ssh -t`. "
            "To learn without a screen, use `tui-gold train MAP`."
        )
    # Textual reads this when `GoldApp` is first used. Its 60 would hold a key's frame for 17 ms.
    os.environ.setdefault("TEXTUAL_FPS", "200")
    if guard := sys.modules.get("tui_gold.student.guard"):  # Only if a student's code is loaded.
        guard.Prints.are_hidden = True
    # Threads hand over the interpreter promptly, so a key never waits for the learner or compiler.
    sys.setswitchinterval(0.0005)
    give_back_freed_arrays()
    depth = Console().color_system
    look = detect("standard" if depth == "windows" else depth, options.glyphs, options.theme)
    app = GoldApp(look, options, begin)
    gc.freeze()
    gc.set_threshold(50_000)
    app.end_process = lambda: _end(app)
    # From here until the process ends, a signal can only ask the game to stop.
    with deferred_interrupts() as app.stop_asked:
        try:
            app.run()
        except BaseException:
            app.put_away()
            raise
        _end(app)


def _end(app: GoldApp) -> NoReturn:
    precompiler.stop()
    app.put_away()
    leaving = app.leaving
    # Textual captures the usual streams for as long as it runs.
    stream = sys.__stderr__ if leaving.has_failed else sys.__stdout__
    with suppress(OSError):  # The terminal may be gone.
        for line in leaving.farewell:
            print(printable(line), file=stream, flush=True)
    # A compiler thread may still be at work, and nothing is left that needs tidying up.
    os._exit(app.return_code or (2 if leaving.has_failed else 0))
