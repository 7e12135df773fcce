"""How far through its latest step a robot is drawn. The run itself never waits for this."""

import time

from tui_gold.tui.live.frames import LaneFrame

PHASE_SECONDS = 1 / 30
# Steps that come faster than this are shown only where they end.
QUICKEST_STEP = 0.17


class Animation:
    def __init__(self) -> None:
        self._moment: tuple[int, int, int | None] | None = None
        self._changed_at = self._seconds = 0.0

    def follow(self, lane: LaneFrame, *, may_start: bool) -> None:
        """Begin if the robot has taken just one step since the last frame, at a walking pace."""
        if lane.moment == self._moment:
            return
        run, steps, walked = lane.moment
        now = time.monotonic()
        before = (run, steps - 1, None) if walked is None else (run, steps, walked - 1)
        is_slow = now - self._changed_at >= QUICKEST_STEP
        starts = may_start and is_slow and self._moment == before
        self._moment, self._changed_at = lane.moment, now
        self._seconds = lane.step.seconds if lane.step and starts else 0.0

    def finish(self) -> None:
        self._seconds = 0.0

    def phase(self) -> float:
        """From 0 to 1. It is a frame ahead of the clock, so that a key shows at once."""
        elapsed = time.monotonic() - self._changed_at + PHASE_SECONDS
        return min(elapsed / self._seconds, 1.0) if self._seconds else 1.0
