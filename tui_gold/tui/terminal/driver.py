"""Textual's Unix driver, changed to survive invalid input and a terminal that is closed."""

import os
import re
import select
import signal
import time
from codecs import getincrementaldecoder
from contextlib import suppress
from threading import Event
from typing import Any, Protocol

from textual import events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver

from tui_gold.tui.terminal.link import Link
from tui_gold.tui.terminal.painter import RESET, Painter

_KITTY_KEYS_ON = re.compile(r"\x1b\[>\d+u")
# Turns off the kitty keyboard protocol and the application keypad. The terminal then sends the
# characters on the keypad's keys, and the usual Ctrl+C whatever the keyboard's layout.
_PLAIN_KEYS = "\x1b[>0u\x1b>"


class DrivenApp(Protocol):
    """What the driver needs of its app."""

    painter: Painter
    link: Link
    stop_asked: Event

    def send_frame(self) -> None: ...
    def exit(self) -> None: ...


class Output:
    """Standard output that ignores errors, which would kill Textual's writer thread and hang it."""

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        with suppress(OSError):
            while data:
                data = data[os.write(1, data) :]

    def flush(self) -> None:
        pass


class SturdyDriver(LinuxDriver):
    _app: DrivenApp  # type: ignore[assignment]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._file = Output()  # type: ignore[assignment]
        self._has_vanished = False

    def start_application_mode(self) -> None:
        self._app.painter.forget()
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def write(self, data: str) -> None:
        super().write(_PLAIN_KEYS if _KITTY_KEYS_ON.fullmatch(data) else data)

    def suspend_to_shell(self) -> bool:
        """Stop until `fg`, then resume. Returns False if told to quit or the terminal has gone."""
        self.write(RESET)
        self.suspend_application_mode()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        try:
            while True:  # After `bg` there is no terminal to draw on, so it stops again.
                os.killpg(0, signal.SIGTSTP)  # The whole job, as the terminal itself would.
                # Any thread may get the signal that `kill` sent. Give its handler time to run.
                time.sleep(0.05)
                if self._app.stop_asked.is_set():
                    return False
                if os.tcgetpgrp(self.fileno) == os.getpgrp():
                    break
        except OSError:  # The terminal has gone.
            return False
        finally:
            signal.signal(signal.SIGTSTP, handler)
        self.resume_application_mode()
        return True

    def disable_input(self) -> None:
        # Wait for replies to the link's queries, or they would be typed into the user's shell.
        link, deadline = self._app.link, time.monotonic() + 0.6
        while link.awaits_answer and not self._has_vanished and time.monotonic() < deadline:
            time.sleep(0.005)
        super().disable_input()

    def run_input_thread(self) -> None:
        parser, decode = XTermParser(), getincrementaldecoder("utf-8")("ignore").decode
        while not self.exit_event.is_set():
            messages = []
            if select.select([self.fileno], [], [], 0.05)[0]:
                data = b""
                with suppress(OSError):
                    data = os.read(self.fileno, 4096)
                if not data:
                    self._has_vanished = True
                    self._loop.call_soon_threadsafe(self._app.exit)
                    return
                try:
                    messages = list(parser.feed(text)) if (text := decode(data)) else []
                except Exception:  # Garbage that looks like the start of an escape sequence.
                    parser = XTermParser()
            for message in [*messages, *parser.tick()]:
                if isinstance(message, events.CursorPosition):
                    self._app.link.answered()
                    self._loop.call_soon_threadsafe(self._app.send_frame)
                else:
                    self.process_message(message)
