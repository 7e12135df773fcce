"""Reaching a verdict on another thread, while the player watches the robot."""

import threading
import time

from tui_gold.interrupts import Abandoned
from tui_gold.messages import InputError
from tui_gold.puzzles.puzzle import Answer, Puzzle
from tui_gold.puzzles.verdict import PuzzleVerdict, Reason, judge
from tui_gold.tui.live.background import LONGEST_CHARGE, Share, Stopwatch


class Judging(threading.Thread):
    def __init__(self, puzzle: Puzzle, answer: Answer, share: Share) -> None:
        super().__init__(name="judge", daemon=True)
        self._puzzle, self._answer, self._share = puzzle, answer, share
        self.verdict: PuzzleVerdict | None = None
        self.is_wanted = True
        self.start()

    def run(self) -> None:
        self._stopwatch = Stopwatch()
        try:
            self._pause()
            self.verdict = judge(self._puzzle, self._answer, self._pause)
        except InputError as error:
            self.verdict = PuzzleVerdict([Reason(False, str(error))])
        except Abandoned:
            return

    def _pause(self, *_: float) -> None:
        """Keep to a kiosk's share, and give up if the player has moved on."""
        self._share.charge(min(self._stopwatch.lap(), LONGEST_CHARGE))
        while self.is_wanted and (wait := self._share.seconds_to_wait):
            time.sleep(min(wait, 0.1))
        if not self.is_wanted:
            raise Abandoned
