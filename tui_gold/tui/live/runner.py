"""The thread that owns the live run. It learns in short chunks, and takes commands between them."""

import gc
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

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
        self._cpu_share, self._chunk = cpu_share, 1
        self._last_tick = self._last_frame = self._next_stride = self._resting_until = 0.0
        self._is_stale, self._is_urgent, self._is_closing = True, True, False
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
        self._is_closing = True
        self._queue.put(None)
        if self.is_alive():
            self.join()

    @property
    def is_blur(self) -> bool:
        return self.mode is Mode.LEARNING and self.pace.speed > WATCHABLE_SPEED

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

    def set_mode(self, mode: Mode) -> None:
        self.mode, self._last_tick = mode, time.perf_counter()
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
            elif all(other.walked is not None for other in self.lanes):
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

    @property
    def should_give_way(self) -> bool:
        """Whether a long command is keeping anyone waiting: the player, or a kiosk's others."""
        return self._is_closing or self._cpu_share < 1 or self.commands_sent > self._commands_done

    def _seconds_to_wait(self) -> float | None:
        now, waits = time.perf_counter(), []
        if self._is_stale:
            waits.append(0.0 if self._is_urgent else self._frame_due - now)
        if self.mode is Mode.LEARNING:
            waits.append(max(self.pace.seconds_to_next, self._resting_until - now))
        elif self.mode is Mode.WALKING:
            waits.append(self._next_stride - now)
        return max(min(waits), 0.0) if waits else None

    @property
    def _frame_due(self) -> float:
        return self._last_frame + (1 / 8 if self.pace.speed > 5000 else 1 / 20)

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
                self.mode = Mode.PAUSED

    def _learn_a_chunk(self, now: float) -> None:
        elapsed, self._last_tick = min(now - self._last_tick, 2.0), now
        lanes = [lane for lane in self.lanes if lane.walked is None]
        trainers = [lane.trainer for lane in lanes]
        if self.pace.speed * max(trainer.step_cost for trainer in trainers) > COMPILE_ABOVE:
            for lane in lanes:
                self.compile_soon(lane)
        # A change of algorithm can make a step a million times dearer, so start small again.
        is_slow = any(not trainer.loop.is_compiled for trainer in trainers)
        due = self.pace.steps_due(elapsed, min(self._chunk, 20) if is_slow else self._chunk)
        if not due:
            return
        for lane in lanes:
            last, episodes = lane.trainer.steps + due, lane.trainer.episodes
            while lane.trainer.steps < last and lane.walked is None:
                self.learn(lane, last - lane.trainer.steps, watched=not self.is_blur)
            if len(self.lanes) == 1 and lane.trainer.episodes > episodes and self.pace.speed < 10:
                self.pace.linger(0.4 * (not lane.trainer.algorithm.sweep))
        took = time.perf_counter() - now
        self._chunk = max(1, min(2 * self._chunk, int(due * CHUNK_SECONDS / took)))
        self._is_stale = True
        if is_slow and math.isinf(self.pace.speed) and not trainers[0].algorithm.sweep:
            self._resting_until = now + 10 * took  # Leave the interpreter to the compiler.
        else:
            self._resting_until = now + took / self._cpu_share

    def restart_chunks(self) -> None:
        self._chunk = 1

    def _stride(self, now: float) -> None:
        """Walk on, rest at the end, and start again. Long routes are walked faster."""
        longest = 0
        for lane in self.lanes:
            if lane.walked is not None and lane.is_analysed and lane.analysis:
                steps = lane.analysis.verdict.route.steps
                cells = max(1, steps // 600)
                lane.walked = 0 if lane.walked >= steps else min(lane.walked + cells, steps)
                longest = max(longest, steps)
                has_arrived = lane.walked == steps and len(self.lanes) == 1
        seconds = (
            1.0 if longest and has_arrived else max(1 / 20, min(1 / WALKING, 12 / (longest or 1)))
        )
        self._next_stride, self._is_stale = now + seconds, True

    def _publish(self) -> None:
        now, steps = time.perf_counter(), self.lanes[0].trainer.steps
        if now - self._meter[0] > 0.5:
            self._achieved = max(steps - self._meter[1], 0) / (now - self._meter[0])
            self._meter = (now, steps)
        self._analyst.rest = 10 / self._cpu_share if self.is_blur else 0.0
        for lane in self.lanes:
            if question := lane.question():
                self._analyst.ask(question, lane.analysis, self._answer[lane])
        lanes = [picture(lane, self.sight, is_blur=self.is_blur) for lane in self.lanes]
        is_compiling = any(not loop.is_compiled for loop in self._compiling)
        self.frame = Frame(
            lanes,
            self.mode,
            self.pace.speed,
            self._achieved,
            is_compiling,
            self.notice,
            self._commands_done,
        )
        self._last_frame, self._is_stale, self._is_urgent = now, False, False
        self.on_frame()

    def _deliver(self, lane: Lane, analysis: Analysis) -> None:
        self._queue.put(lambda: self.announce(lane, lane.receive(analysis)))

    def _fail(self, error: BaseException) -> None:
        """From any thread. A student's mistake pauses the game; a fault of ours ends it."""

        def report() -> Any:
            if not isinstance(error, InputError):
                raise error
            self.notice, self.mode, self._is_urgent = str(error), Mode.PAUSED, True
            self._compiling.clear()

        self._queue.put(report)
