"""A Textual app whose frames go through the painter and the link.

Textual has no public hook for this, so its version is capped in pyproject.toml.
"""

import asyncio
import signal
import sys
import time
from typing import Any

from rich.console import RenderableType
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.driver import Driver
from textual.screen import Screen

from tui_gold.render.look import Look
from tui_gold.tui.terminal.link import Link
from tui_gold.tui.terminal.painter import RESET, Painter

IS_UNIX = sys.platform != "win32"


class PacedApp(App[None]):
    def __init__(self, look: Look) -> None:
        self.look, self.painter, self.link = look, Painter(), Link()
        self.last_input = time.monotonic()
        self._retry: asyncio.TimerHandle | None = None
        super().__init__(driver_class=_driver_class(), ansi_color=True)

    def on_load(self) -> None:
        if IS_UNIX and not self.is_headless:
            # Left alone, these would end the process without a chance to keep the run.
            for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, self.leave_at_once)

    def on_unmount(self) -> None:
        if self._driver and not self.is_headless:
            self._driver.write(RESET)

    def leave_at_once(self) -> None:
        """No one is there to be asked anything."""
        self.exit()

    async def on_event(self, event: events.Event) -> None:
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
                for (x, chop), end in zip(
                    renderable.chops[y].items(), renderable.chop_ends[y], strict=False
                ):
                    if chop is not None and x < right and end > left:
                        self.painter.put(x, y, chop, self.look)
            self.send_frame()


def _driver_class() -> type[Driver] | None:
    if not IS_UNIX:
        return None
    from tui_gold.tui.terminal.driver import SturdyDriver

    return SturdyDriver
