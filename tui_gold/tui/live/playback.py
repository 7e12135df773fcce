"""How the lanes move in time: paused, learning at some pace, or walking their routes."""

import math
import time
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import Protocol

from tui_gold.tui.live.background import Compiler
from tui_gold.tui.live.commands import repeating
from tui_gold.tui.live.lane import WALKING_SPEED, Lane

SPEEDS = (1, 2, 4, 10, 30, 100, 300, 1000, 10_000, 100_000, 1_000_000)
# Left alone, the game walks for this long, and then speeds up ever more steeply.
SLOW_START_SECONDS = 5.0
# A map that was left to itself for less than this has only been looked at.
GLANCE_SECONDS = 20.0
CHUNK_SECONDS = 0.005
# Faster than this, single steps cannot be followed, so they are neither recorded nor dwelt on.
WATCHABLE_SPEED = 100
# Plain Python keeps up with this speed. Beyond it, the loop is worth compiling.
COMPILE_ABOVE = 500
# The most that turbo does meanwhile.
WHILE_COMPILING = 15_000
# With no stop rule to hurry towards, the pace rises no further by itself.
ENDLESS_RUN_SPEED = 1000
# An episode that needs more work than this is finished in the background.
EPISODE_SECONDS = 0.3


class Pace:
    def __init__(self, ceiling: float = math.inf) -> None:
        """`ceiling` is as fast as it will get by itself."""
        self.ceiling = ceiling
        self.is_automatic = True
        self.is_turbo = False
        self._chosen: float = WALKING_SPEED
        self._seconds = self._owed = 0.0
        # How many times sooner than usual it speeds up by itself.
        self.acceleration = 1.0

    @property
    def speed(self) -> float:
        """Infinite in turbo."""
        if self.is_turbo:
            return math.inf
        if not self.is_automatic:
            return self._chosen
        growth = (max(self._seconds - SLOW_START_SECONDS, 0) / 5.5) ** 1.6
        return min(WALKING_SPEED * math.exp(growth) if growth < 14 else math.inf, self.ceiling)

    @property
    def is_glance(self) -> bool:
        """Whether the map has so far only been looked at."""
        return self.is_automatic and self._seconds < GLANCE_SECONDS

    def choose(self, speed: float) -> None:
        self.is_automatic = False
        self.is_turbo = math.isinf(speed)
        self._owed = 0.0
        if not self.is_turbo:
            self._chosen = speed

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
        self._seconds += elapsed * self.acceleration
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


class Mode(Enum):
    PAUSED = auto()
    LEARNING = auto()
    WALKING = auto()


class Worker(Protocol):
    """What the game needs of the thread that runs it."""

    compiler: Compiler

    def keep_responsive(self) -> float:
        """Long work calls this often. Returns the seconds that the thread has worked so far."""

    def stop_solving(self) -> None:
        """Before an edit. A huge map has no room to be solved while the next one is compiled."""


class Playback:
    """Owns the mode and the pace. Its commands are the player's keys for moving in time."""

    def __init__(self, lanes: list[Lane], worker: Worker, *, paused: bool) -> None:
        self.lanes, self._worker = lanes, worker
        endless = all(lane.trainer.problem.choices.get("until") == "never" for lane in lanes)
        self._pace = Pace(ENDLESS_RUN_SPEED if endless else math.inf)
        self._last_tick = self._next_stride = 0.0
        self._set_mode(Mode.PAUSED if paused else Mode.LEARNING)
        # The work, in steps of Q-learning, that fits in one chunk.
        self._chunk = 1
        self._resting_until = 0.0
        # Whether time spent learning is the player's work. After the tour, not until a key.
        self._counts_as_effort = True

    @property
    def speed(self) -> float:
        return math.inf if self._finishing else self._pace.speed

    @property
    def is_too_fast(self) -> bool:
        return self.mode is Mode.LEARNING and self.speed > WATCHABLE_SPEED

    @property
    def seconds_to_tick(self) -> float | None:
        """The time until `tick` next has something to do. None if paused."""
        now = time.perf_counter()
        if self.mode is Mode.LEARNING:
            next_step = 0.0 if self._finishing else self._pace.seconds_to_next
            return max(next_step, self._resting_until - now)
        return self._next_stride - now if self.mode is Mode.WALKING else None

    def tick(self) -> bool:
        """Do the few milliseconds of learning or walking that are due. Returns whether any were."""
        now = time.perf_counter()
        if self.mode is Mode.WALKING and now >= self._next_stride:
            seconds = [lane.walk_on() for lane in self.lanes if lane.is_walking]
            self._next_stride = now + min(seconds, default=1 / WALKING_SPEED)
            return True
        return self.mode is Mode.LEARNING and now >= self._resting_until and self._learn_chunk(now)

    def pause(self) -> None:
        was_too_fast = self.is_too_fast
        self._set_mode(Mode.PAUSED)
        for lane in self.lanes:
            if was_too_fast and not lane.is_walking:
                lane.come_to_rest()

    @repeating
    def toggle_pause(self) -> None:
        if self.mode is Mode.PAUSED:
            self._set_mode(Mode.WALKING if self._all_walking else Mode.LEARNING)
        else:
            self.pause()

    def stop_walking(self) -> None:
        self.pause()
        for lane in self.lanes:
            lane.end_walk()

    @repeating
    def toggle_walk(self) -> None:
        if self._all_walking:
            self._resume()
            return
        self.pause()
        for lane in self.lanes:
            lane.begin_walk()
        self._set_mode(Mode.WALKING)

    @repeating
    def step(self) -> None:
        self.pause()
        for lane in self.lanes:
            self._take(lane, 1)
        self._count_key()

    @repeating
    def finish_episode(self) -> None:
        """A very long one goes on in the background, where space can interrupt it."""
        if self._finishing:
            return
        self.pause()
        self._count_key()
        began = now = self._worker.keep_responsive()
        unfinished = []
        for lane in self.lanes:
            trainer, episode = lane.trainer, lane.trainer.episodes
            while trainer.episodes == episode and now < began + EPISODE_SECONDS:
                self._take(lane, trainer.agent.quick_steps)
                now = self._worker.keep_responsive()
            if trainer.episodes == episode:
                unfinished.append(lane)
        if now > began + EPISODE_SECONDS / 3:
            self._worker.compiler.ask(self.lanes[0].trainer.agent)
        if unfinished:
            self._set_mode(Mode.LEARNING, finishing=unfinished)

    @repeating
    def change_speed(self, change: Callable[[Pace], None]) -> None:
        """Any speed key also resumes learning."""
        if self.mode is Mode.WALKING and self._pace.is_automatic:
            self._pace.choose(WALKING_SPEED)  # Go on from the pace it was last seen at.
        elif self.mode is not Mode.LEARNING and change is Pace.toggle_turbo:
            self._pace.end_turbo()
        change(self._pace)
        self._counts_as_effort = True
        self._resume()

    @property
    def _all_walking(self) -> bool:
        return all(lane.is_walking for lane in self.lanes)

    def _set_mode(self, mode: Mode, finishing: Sequence[Lane] = ()) -> None:
        """Lanes that are `finishing` learn at full speed, and pause when their episodes end."""
        self.mode = mode
        self._finishing = list(finishing)
        self._last_tick = time.perf_counter()
        self._next_stride = self._last_tick + 1 / WALKING_SPEED

    def _resume(self) -> None:
        for lane in self.lanes:
            lane.end_walk()
        self._set_mode(Mode.LEARNING)

    def _learn_again(self) -> None:
        """After a change there is something to learn again. A paused game stays paused."""
        if self.mode is Mode.WALKING:
            self._pace.start_over()
            self._resume()

    def _switch_to(self, lanes: list[Lane]) -> None:
        self.lanes = lanes
        for lane in lanes:
            lane.inquiry.ask_again()
        if self._finishing:
            self._set_mode(Mode.PAUSED)

    def _count_key(self) -> None:
        self._counts_as_effort = True
        self.lanes[0].add_effort(1)

    def _take(self, lane: Lane, steps: int) -> None:
        """A cap that is already used up stops it without a step, but the key asked for one."""
        before = lane.trainer.steps
        if lane.trainer.agent.step_cost > COMPILE_ABOVE:
            self._worker.compiler.ask(lane.trainer.agent)
        while lane.trainer.steps == before:
            lane.forward(steps, episodes=1, watched=True)

    def _learn_chunk(self, now: float) -> bool:
        elapsed, self._last_tick = min(now - self._last_tick, 2.0), now
        lanes = list(self._finishing) or [lane for lane in self.lanes if not lane.is_walking]
        agents = [lane.trainer.agent for lane in lanes]
        cost = max(agent.step_cost for agent in agents)
        most = min(self._chunk // cost + 1, *(agent.quick_steps for agent in agents))
        if self.speed * cost > COMPILE_ABOVE:
            for agent in agents:
                self._worker.compiler.ask(agent)
        if self.is_too_fast and any(lane.awaits_solver for lane in lanes):
            self._resting_until = now + CHUNK_SECONDS
            return False
        due = most if self._finishing else self._pace.steps_due(elapsed, most)
        if not due:
            return False
        for lane in lanes:
            if self._counts_as_effort and not self._pace.is_glance:
                lane.add_effort(elapsed)
            self._advance(lane, due)
        took = time.perf_counter() - now
        seconds = CHUNK_SECONDS + 3 * sum(agent.pause_seconds for agent in agents)
        self._chunk = min(2 * self._chunk + 1, int(due * cost * seconds / took))
        if self._worker.compiler.is_busy and math.isinf(self.speed):
            # Python takes the interpreter from the compiler, so it does only enough to look busy.
            self._resting_until = now + max(due * cost / WHILE_COMPILING, 1.5 * took)
        return True

    def _advance(self, lane: Lane, steps: int) -> None:
        trainer = lane.trainer
        last, episodes, problem = trainer.steps + steps, trainer.episodes, trainer.problem
        if self._finishing:
            lane.forward(steps, episodes=1, watched=True)
            if trainer.episodes > episodes:
                self._finishing.remove(lane)
                self.mode = Mode.LEARNING if self._finishing else Mode.PAUSED
            return
        # After a change, a step may be far dearer than this chunk allowed for, or need the solver.
        while trainer.steps < last and not lane.is_walking and trainer.problem is problem:
            if lane.forward(last - trainer.steps, watched=not self.is_too_fast):
                lane.begin_walk()
        if self._all_walking:
            self._set_mode(Mode.WALKING)
        if len(self.lanes) == 1 and trainer.episodes > episodes and self.speed < 10:
            self._pace.linger(0.4 if trainer.method.acts else 0)  # A moment to see how it ended.
