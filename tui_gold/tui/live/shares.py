"""Limits on processor time, so that a class can share one machine."""

import math
import time
from dataclasses import dataclass, field

# Time that was not used can be spent later, up to this much, so that a short job never waits.
CREDIT_SECONDS = 0.15


class Stopwatch:
    """The processor time of the thread that made it."""

    def __init__(self) -> None:
        self._last = time.thread_time()

    def lap(self) -> float:
        earlier, self._last = self._last, time.thread_time()
        return self._last - earlier


class Share:
    """A fraction of a core. Work is charged once it is done, and the next piece waits for it."""

    def __init__(self, fraction: float = 1.0, within: "Share | None" = None) -> None:
        self.is_limited = fraction < 1
        self._fraction, self._within, self._paid_at = fraction, within, -math.inf

    def charge(self, seconds: float) -> None:
        if self.is_limited:
            with_full_credit = time.monotonic() - CREDIT_SECONDS / self._fraction
            self._paid_at = max(self._paid_at, with_full_credit) + seconds / self._fraction
        if self._within:
            self._within.charge(seconds)

    @property
    def seconds_to_wait(self) -> float:
        return max(self._paid_at - time.monotonic(), 0.0)


@dataclass(frozen=True)
class Shares:
    """One visitor's. By default nothing is limited."""

    learning: Share = field(default_factory=Share)
    analysis: Share = field(default_factory=Share)
    drawing: Share = field(default_factory=Share)
    compiling: Share = field(default_factory=Share)

    @classmethod
    def of_kiosk(cls) -> "Shares":
        # Analysis gets what learning leaves of a twentieth, so that it never holds up a key.
        twentieth = Share(0.05)
        return cls(Share(0.03, within=twentieth), twentieth, Share(0.18), Share(0.05))
