"""Compiling training loops in the background, while the game goes on in plain Python."""

import gc
import threading
import time
from collections.abc import Callable

from tui_gold.training.trainer import Trainer
from tui_gold.tui.live.shares import Share


class Compiler:
    def __init__(self, share: Share, on_error: Callable[[BaseException], None]) -> None:
        self._share, self._on_error = share, on_error
        self.is_busy = False

    def ask(self, trainer: Trainer) -> None:
        """Begin on the trainer's loop if possible. Callers ask for as long as they need it.

        Compiling cannot be paused, so a share is kept to by waiting between one loop and the next.
        """
        if trainer.agent.needs_compiling and not self.is_busy and not self._share.seconds_to_wait:
            self.is_busy, job = True, trainer.agent.compile
            threading.Thread(target=self._compile, args=[job], name="compiler", daemon=True).start()

    def _compile(self, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:
            self._on_error(error)
        # Numba leaves so many objects that each full collection would drop several frames.
        gc.freeze()
        self._share.charge(time.thread_time())
        self.is_busy = False
