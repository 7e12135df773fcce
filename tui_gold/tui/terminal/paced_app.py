"""A Textual app that sends only what changed (see `Painter`), when the `Link` is ready for it.

Textual has no public hook for this, so its version is capped in pyproject.toml.
"""

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from rich.console import RenderableType
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.screen import Screen

from tui_gold.render.look import Look
from tui_gold.tui.terminal.link import Link
from tui_gold.tui.terminal.painter import RESET, Painter

IS_UNIX = sys.platform != "win32"
_KEYPAD = {
    "add": ("plus", "+"),
    "subtract": ("minus", "-"),
    "equal": ("equals_sign", "="),
    "decimal": ("full_stop", "."),
}
# The Cyrillic and Greek letters that share a key with C, Q and Z.
_SAME_KEY = {"с": "c", "й": "q", "я": "z", "ψ": "c", "ζ": "z"}
_USUAL = _KEYPAD | {f"ctrl+{other}": (f"ctrl+{latin}", None) for other, latin in _SAME_KEY.items()}


if IS_UNIX:  # The driver needs termios, which Windows lacks.
    from tui_gold.tui.terminal.driver import SturdyDriver


class PacedApp(App[None]):
    def __init__(self, look: Look, *, may_suspend: bool) -> None:
        self.look, self.painter, self.link = look, Painter(), Link()
        self.last_input = time.monotonic()
        # Set when a signal such as SIGTERM asks the app to stop.
        self.stop_asked = threading.Event()
        # Called to quit while suspended, which Textual's own exit cannot do.
        self.end_process: Callable[[], object] = self.exit
        self._may_suspend = may_suspend
        self._retry: asyncio.TimerHandle | None = None
        super().__init__(driver_class=SturdyDriver if IS_UNIX else None, ansi_color=True)

    @property
    def can_suspend(self) -> bool:
        """Whether Ctrl+Z may suspend. Under `ssh -t HOST COMMAND` no shell could resume it."""
        has_shell = IS_UNIX and not self.is_headless and os.getpgrp() != os.getsid(0)
        return self._may_suspend and has_shell

    def on_load(self) -> None:
        if self.is_headless:
            return
        loop = asyncio.get_running_loop()

        def leave_when_asked() -> None:
            self.stop_asked.wait()
            with suppress(RuntimeError):  # The app has already gone.
                loop.call_soon_threadsafe(self.exit)

        threading.Thread(target=leave_when_asked, name="signals", daemon=True).start()

    def on_ready(self) -> None:
        if IS_UNIX and not self.is_headless:
            # These replace Textual's, which interrupt the drawing and stop even without a shell.
            # With any handler of its own, the loop also wakes for the signals to stop.
            signal.signal(signal.SIGCONT, signal.SIG_DFL)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTSTP, self.suspend_to_shell)

    def suspend_to_shell(self) -> None:
        if not self.can_suspend or self._exit:
            return
        if cast(SturdyDriver, self._driver).suspend_to_shell():
            self.last_input = time.monotonic()
            self.send_frame()
        else:
            self.end_process()

    def on_unmount(self) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(RESET)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            event = as_usual(event)
        if isinstance(event, events.Key | events.MouseDown):
            self.last_input = time.monotonic()
        elif isinstance(event, events.Resize):
            self.painter.forget()
        await super().on_event(event)

    def send_frame(self) -> None:
        """Send what has changed, now or as soon as the link is ready."""
        if self._retry:
            self._retry.cancel()
        if self._driver is None or self._exit or not self._running:
            return
        for_key = time.monotonic() - self.last_input < 0.3
        if IS_UNIX and (wait := self.link.seconds_until_ready(for_key=for_key)) > 0:
            self._retry = asyncio.get_running_loop().call_later(wait, self.send_frame)
        elif frame := self.painter.difference():
            self._begin_update()
            self._driver.write(self.link.wrap(frame) if IS_UNIX else frame)
            self._end_update()
            self._driver.flush()

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if self.is_headless or self._batch_count:
            super()._display(screen, renderable)
        elif isinstance(renderable, LayoutUpdate):
            self.painter.resize(*renderable.region.size)
            for y, strips in enumerate(renderable.strips):
                self.painter.put(0, y, (part for strip in strips for part in strip), self.look)
            self.send_frame()
        elif isinstance(renderable, ChopsUpdate):
            self.painter.resize(*screen.outer_size)
            for y, left, right in renderable.spans:
                chops, ends = renderable.chops[y].items(), renderable.chop_ends[y]
                for (x, chop), end in zip(chops, ends, strict=False):
                    if chop is not None and x < right and end > left:
                        self.painter.put(x, y, chop, self.look)
            self.send_frame()


def as_usual(key: events.Key) -> events.Key:
    """Undo the kitty keyboard protocol's names. Textual's Windows driver always asks for it."""
    return events.Key(*_USUAL[key.key]) if key.key in _USUAL else key
