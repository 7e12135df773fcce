"""The thread that owns the live run. It learns in short chunks, and takes commands between them."""

import gc
import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from tui_gold.errors import InputError
from tui_gold.jit import Kernel
from tui_gold.learning.trainer import FOREVER
from tui_gold.tui.live.analyst import Analysis, Analyst
from tui_gold.tui.live.frames import WATCHABLE_SPEED, Frame, Mode, Sight, picture
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.pace import WALKING, Pace

T = TypeVar("T")
CHUNK_SECONDS = 0.005
# Plain Python keeps up with this speed. Beyond it, the loop is worth compiling.
COMPILE_ABOVE = 500


class Runner(threading.Thread):
    def __init__(
        self, lanes: list[Lane], pace: Pace, *, paused: bool, cpu_share: float = 1.0
    ) -> None:
        super().__init__(name="training", daemon=True)
        self.lanes, self.pace, self.sight, self.notice = lanes, pace, Sight(), ""
        self.mode = Mode.PAUSED if paused else Mode.LEARNING
        # Both are called on this thread.
        self.on_frame: Callable[[], None] = lambda: None
        self.on_crash: Callable[[BaseException], None] = lambda error: None
        self.frame: Frame | None = None
        self.commands_sent = self._commands_done = 0
        self._queue: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._analyst = Analyst(self._fail)
        self._answer = {lane: partial(self._deliver, lane) for lane in lanes}
        self._compiling: set[Kernel[..., int]] = set()
        self.cpu_share, self._chunk = cpu_share, 1
        self._last_tick = self._last_frame = self._next_stride = self._resting_until = 0.0
        self._is_stale = self._is_urgent = True
        self._finishing: list[Lane] = []
        self._meter, self._achieved = (0.0, 0), 0.0

    def send(self, command: Callable[[], T]) -> "Future[T]":
        """Have this thread carry out `command`. Bad input also shows as the frame's notice."""
        result: Future[T] = Future()

        def carry_out() -> None:
            self._commands_done += 1
            self._is_urgent = True
            try:
                result.set_result(command())
            except InputError as error:
                self.notice = str(error)
                result.set_exception(error)

        self.commands_sent += 1
        self._queue.put(carry_out)
        return result

    def close(self) -> None:
        """Carry out the commands already sent, and end. The lanes are then the caller's."""
        self._queue.put(None)
        if self.is_alive():
            self.join()

    @property
    def speed(self) -> float:
        return math.inf if self._finishing else self.pace.speed

    @property
    def is_blur(self) -> bool:
        return self.mode is Mode.LEARNING and self.speed > WATCHABLE_SPEED

    @property
    def all_walking(self) -> bool:
        return all(lane.walked is not None for lane in self.lanes)

    @property
    def is_compiling(self) -> bool:
        return any(not loop.is_compiled for loop in self._compiling)

    def run(self) -> None:
        self._analyst.start()
        try:
            while True:
                try:
                    command = self._queue.get(timeout=self._seconds_to_wait())
                except Empty:
                    self._tick()
                    continue
                if command is None:
                    return
                command()
                self._is_stale = True
        except Exception as error:
            self.on_crash(error)
        finally:
            self._analyst.close()

    def set_mode(self, mode: Mode, finishing: Sequence[Lane] = ()) -> None:
        """Lanes that are `finishing` learn at full speed, and pause when their episodes end."""
        self.mode, self._finishing, self._last_tick = mode, list(finishing), time.perf_counter()
        self._next_stride = self._last_tick + 1 / WALKING

    def learn(self, lane: Lane, steps: int, episodes: int = FOREVER, *, watched: bool) -> None:
        """Up to the next stop or event. A stop is announced, and if running, starts the walk."""
        patient = self.mode is Mode.LEARNING and self.pace.is_automatic
        self.announce(lane, lane.forward(steps, episodes, watched=watched, patient=patient))

    def announce(self, lane: Lane, stopped_by: str | None) -> None:
        if stopped_by:
            lane.stopped_by, lane.walked, self._is_urgent = stopped_by, 0, True
            if self.mode is Mode.PAUSED:
                lane.walked = None
            elif self.all_walking:
                self.set_mode(Mode.WALKING)

    def compile_soon(self, lane: Lane) -> None:
        loop, job = lane.trainer.loop, lane.trainer.compiler()

        def compile_loop() -> None:
            try:
                job()
            except Exception as error:
                self._fail(error)
            # Numba leaves so many objects that each full collection would drop several frames.
            gc.freeze()

        if not (loop.is_compiled or loop in self._compiling or lane.trainer.algorithm.sweep):
            self._compiling.add(loop)
            threading.Thread(target=compile_loop, name="compiler", daemon=True).start()

    def _seconds_to_wait(self) -> float | None:
        now, waits = time.perf_counter(), []
        if self._is_stale:
            waits.append(0.0 if self._is_urgent else self._frame_due - now)
        if self.mode is Mode.LEARNING:
            next_step = 0.0 if self._finishing else self.pace.seconds_to_next
            waits.append(max(next_step, self._resting_until - now))
        elif self.mode is Mode.WALKING:
            waits.append(self._next_stride - now)
        return max(min(waits), 0.0) if waits else None

    @property
    def _frame_due(self) -> float:
        # At speed, drawing is the main other use of the processor, and a kiosk has little to spare.
        at_speed = 1 / 8 if self.cpu_share == 1 else 1 / 2
        return self._last_frame + (at_speed if self.speed > 5000 else 1 / 20)

    def _tick(self) -> None:
        if self._is_stale and (self._is_urgent or time.perf_counter() >= self._frame_due):
            self._publish()
        now = time.perf_counter()
        if self.mode is Mode.WALKING and now >= self._next_stride:
            self._stride(now)
        elif self.mode is Mode.LEARNING and now >= self._resting_until:
            try:
                self._learn_a_chunk(now)
            except InputError as error:
                self._fail(error)
                self.set_mode(Mode.PAUSED)

    def _learn_a_chunk(self, now: float) -> None:
        elapsed, self._last_tick = min(now - self._last_tick, 2.0), now
        lanes = self._finishing or [lane for lane in self.lanes if lane.walked is None]
        trainers = [lane.trainer for lane in lanes]
        cost = max(trainer.step_cost for trainer in trainers)
        if self.speed * cost > COMPILE_ABOVE:
            for lane in lanes:
                self.compile_soon(lane)
        in_python = any(not trainer.loop.is_compiled for trainer in trainers)
        most = min(self._chunk, 20) // cost + 1 if in_python else self._chunk // cost + 1
        due = most if self._finishing else self.pace.steps_due(elapsed, most)
        if not due:
            return
        for lane in list(lanes):
            self._advance(lane, due)
        took = time.perf_counter() - now
        self._chunk = min(2 * self._chunk + 1, int(due * cost * CHUNK_SECONDS / took))
        self._is_stale = True
        # At full speed, Python would only take the interpreter from the compiler.
        share = 0.1 if self.is_compiling and math.isinf(self.speed) else 1.0
        self._resting_until = now + took / min(share, self.cpu_share)

    def _advance(self, lane: Lane, steps: int) -> None:
        trainer = lane.trainer
        last, episodes, algorithm = trainer.steps + steps, trainer.episodes, trainer.algorithm
        if self._finishing:
            lane.stopped_by = lane.forward(steps, 1, watched=True) or lane.stopped_by
            if trainer.episodes > episodes:
                self._finishing.remove(lane)
                self.mode = Mode.LEARNING if self._finishing else Mode.PAUSED
            return
        # A replayed change of algorithm can make a step far dearer than this chunk allowed for.
        while trainer.steps < last and lane.walked is None and trainer.algorithm is algorithm:
            self.learn(lane, last - trainer.steps, watched=not self.is_blur)
        if len(self.lanes) == 1 and trainer.episodes > episodes and self.speed < 10:
            self.pace.linger(0 if algorithm.sweep else 0.4)  # A moment to see how it ended.

    def _stride(self, now: float) -> None:
        seconds = [lane.walk_on() for lane in self.lanes if lane.walked is not None]
        self._next_stride, self._is_stale = now + min(seconds, default=1 / WALKING), True

    def _publish(self) -> None:
        now, steps = time.perf_counter(), self.lanes[0].trainer.steps
        if now - self._meter[0] > 0.5:
            self._achieved = max(steps - self._meter[1], 0) / (now - self._meter[0])
            self._meter = (now, steps)
        self._analyst.rest = 10 / self.cpu_share if self.is_blur else 0.0
        for lane in self.lanes:
            if question := lane.question():
                self._analyst.ask(question, lane.analysis, self._answer[lane])
        lanes = [picture(lane, self.sight, is_blur=self.is_blur) for lane in self.lanes]
        self.frame = Frame(
            lanes,
            self.mode,
            self.speed,
            self._achieved,
            self.is_compiling,
            self.notice,
            self._commands_done,
        )
        self._last_frame, self._is_stale, self._is_urgent = now, False, False
        self.on_frame()

    def _deliver(self, lane: Lane, analysis: Analysis) -> None:
        self._queue.put(lambda: self.announce(lane, lane.receive(analysis)))

    def _fail(self, error: BaseException) -> None:
        """From any thread. A student's mistake pauses the game; a fault of ours ends it."""

        def report() -> None:
            if not isinstance(error, InputError):
                raise error
            self.notice, self._is_urgent = str(error), True
            self.set_mode(Mode.PAUSED)
            self._compiling.clear()

        self._queue.put(report)
