"""Pacing frames to the connection's speed, so that they are dropped here and never queue up.

Each frame ends with a query for the cursor's position. The answer proves that the frame arrived.
Some terminals never answer, and tmux and screen answer for themselves; those get a byte budget.
"""

import math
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
# One large frame may run this far ahead of the rate limit.
LIMIT_CREDIT_SECONDS = 0.25


class Link:
    def __init__(self) -> None:
        term = os.environ.get("TERM", "")
        in_multiplexer = term.startswith(("tmux", "screen")) or {"TMUX", "STY"} & os.environ.keys()
        self._sends_queries = not in_multiplexer
        self._has_answered = False
        self._in_flight: deque[tuple[float, int]] = deque()
        self._budget_clear_at = self._limit_clear_at = 0.0
        # Bytes a second for the frames that answer no key, however fast the link is.
        self.rate_limit = math.inf

    @property
    def awaits_answer(self) -> bool:
        return bool(self._in_flight) and (self._has_answered or self._oldest_frame_age < 0.5)

    @property
    def is_idle(self) -> bool:
        """Whether all that was sent has arrived, so that a frame of animation delays nothing."""
        if self._has_answered:
            return not self._in_flight
        return self._budget_clear_at <= time.monotonic()

    def seconds_until_ready(self, *, for_key: bool) -> float:
        """How long until the next frame may be sent. A reply from the terminal may shorten it."""
        wait = self._limit_clear_at - time.monotonic() - LIMIT_CREDIT_SECONDS
        if wait > 0 and self.rate_limit < math.inf and not for_key:
            return wait
        if not self._has_answered:
            credit = KEY_CREDIT_SECONDS if for_key else 0.0
            return self._budget_clear_at - time.monotonic() - credit
        # Copied, because the input thread removes frames as their answers come.
        if sum(size for _, size in self._in_flight.copy()) < BYTES_IN_FLIGHT:
            return 0.0
        if self._oldest_frame_age < LOST_AFTER_SECONDS:
            return LOST_AFTER_SECONDS - self._oldest_frame_age
        self._in_flight.clear()
        self._has_answered = False
        return 0.0

    def wrap(self, frame: str) -> str:
        """Record a frame that is about to be sent, and return it with QUERY added if that helps."""
        now, size = time.monotonic(), len(frame.encode())
        seconds_at_limit = (size + len(QUERY)) / self.rate_limit
        self._limit_clear_at = max(self._limit_clear_at, now) + seconds_at_limit
        clear_at = max(self._budget_clear_at, now) + size / BYTES_A_SECOND
        self._budget_clear_at = now if self._has_answered else clear_at
        if not self._sends_queries or (self._in_flight and not self._has_answered):
            return frame
        self._in_flight.append((now, size))
        return frame + QUERY

    def answered(self) -> None:
        if self._in_flight:
            self._in_flight.popleft()
            self._has_answered = True

    @property
    def _oldest_frame_age(self) -> float:
        return time.monotonic() - next(iter(self._in_flight.copy()), (0.0, 0))[0]
