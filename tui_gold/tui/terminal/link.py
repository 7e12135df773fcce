"""When the next frame may be sent, so that frames are dropped here and never queue on the way.

Each frame ends with a question, "where is the cursor?". The answer proves that the frame arrived.
Some terminals never answer, and tmux and screen answer for themselves; those get a byte budget.
"""

import os
import time
from collections import deque

QUERY = "\x1b[6n"
BYTES_A_SECOND = 14_000
# A frame that answers a key may run this far ahead of the budget.
KEY_CREDIT_SECONDS = 0.3
# Small frames need not wait for each other, or a distant link would stutter.
BYTES_IN_FLIGHT = 1000
LOST_AFTER_SECONDS = 10.0


class Link:
    def __init__(self) -> None:
        term = os.environ.get("TERM", "")
        self._asks = not (
            term.startswith(("tmux", "screen")) or {"TMUX", "STY"} & os.environ.keys()
        )
        self._has_answered = False
        self._in_flight: deque[tuple[float, int]] = deque()
        self._budget_clear_at = 0.0

    @property
    def awaits_answer(self) -> bool:
        return bool(self._in_flight) and (self._has_answered or self._waited < 0.5)

    def seconds_until_ready(self, *, for_key: bool) -> float:
        """An answer can make it ready sooner."""
        if not self._has_answered:
            return self._budget_clear_at - time.monotonic() - KEY_CREDIT_SECONDS * for_key
        in_flight = list(self._in_flight)
        if not in_flight or sum(size for _, size in in_flight) < BYTES_IN_FLIGHT:
            return 0.0
        if self._waited < LOST_AFTER_SECONDS:
            return LOST_AFTER_SECONDS - self._waited
        self._in_flight.clear()
        self._has_answered = False
        return 0.0

    def wrap(self, frame: str) -> str:
        """Account for a frame that is about to be sent, and add the question if it helps."""
        now, size = time.monotonic(), len(frame.encode())
        self._budget_clear_at = (
            now if self._has_answered else max(self._budget_clear_at, now) + size / BYTES_A_SECOND
        )
        if not self._asks or (self._in_flight and not self._has_answered):
            return frame
        self._in_flight.append((now, size))
        return frame + QUERY

    def answered(self) -> None:
        if self._in_flight:
            self._in_flight.popleft()
            self._has_answered = True

    @property
    def _waited(self) -> float:
        return time.monotonic() - next(iter(self._in_flight.copy()), (0.0, 0))[0]
