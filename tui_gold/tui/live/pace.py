"""How many steps a second the game takes."""

import math

SPEEDS = (1, 2, 4, 10, 30, 100, 300, 1000, 10_000, 100_000, 1_000_000)
WALKING = 4
# Left alone, the game walks for this long, and then speeds up ever more steeply.
STROLL_SECONDS = 5.0
# A map that was left to itself for less than this has only been looked at.
GLANCE_SECONDS = 20.0


class Pace:
    def __init__(self, ceiling: float = math.inf) -> None:
        """`ceiling` is as fast as it will get by itself."""
        self.ceiling = ceiling
        self.is_automatic = True
        self.is_turbo = False
        self._chosen: float = WALKING
        self._seconds = self._owed = 0.0

    @property
    def speed(self) -> float:
        """Infinite in turbo."""
        if self.is_turbo:
            return math.inf
        if not self.is_automatic:
            return self._chosen
        growth = (max(self._seconds - STROLL_SECONDS, 0) / 5.5) ** 1.6
        return min(WALKING * math.exp(growth) if growth < 14 else math.inf, self.ceiling)

    @property
    def is_glance(self) -> bool:
        """Whether the map has so far only been looked at."""
        return self.is_automatic and self._seconds < GLANCE_SECONDS

    def choose(self, speed: float) -> None:
        self.is_automatic, self.is_turbo, self._owed = False, math.isinf(speed), 0.0
        self._chosen = self._chosen if self.is_turbo else speed

    def start_over(self) -> None:
        """If it goes by itself, back to walking pace."""
        if self.is_automatic:
            self._seconds = self._owed = 0.0

    def end_turbo(self) -> None:
        self.is_turbo = False

    def faster(self) -> None:
        self.choose(next((speed for speed in SPEEDS if speed > self.speed), math.inf))

    def slower(self) -> None:
        self.choose(next((speed for speed in SPEEDS[::-1] if speed < self.speed), SPEEDS[0]))

    def toggle_turbo(self) -> None:
        self.choose(self._chosen if math.isinf(self.speed) else math.inf)

    def steps_due(self, elapsed: float, most: int) -> int:
        """How many steps to take now. Any that could not be taken in time are not made up for."""
        self._seconds += elapsed
        if math.isinf(speed := self.speed):
            return most
        self._owed = min(self._owed + speed * elapsed, max(speed / 10, 1.5))
        due = max(min(int(self._owed), most), 0)
        self._owed -= due
        return due

    def linger(self, seconds: float) -> None:
        self._owed = -seconds * self.speed

    @property
    def seconds_to_next(self) -> float:
        if self._owed >= 1 or math.isinf(self.speed):
            return 0.0
        return max((1 - self._owed) / self.speed, 0.01)
