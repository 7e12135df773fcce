"""The thread that owns the live run. It learns in short chunks, and takes commands between them."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial

from tui_gold.episodes.stop_rules import FOREVER
from tui_gold.errors import InputError
from tui_gold.tui.live.analyst import Analysis, Analyst
from tui_gold.tui.live.commands import PATIENCE_SECONDS, Command, Commands, Sort
from tui_gold.tui.live.compiler import Compiler
from tui_gold.tui.live.frames import WATCHABLE_SPEED, Frame, Mode, Sight, picture
from tui_gold.tui.live.lane import Lane, PutOff
from tui_gold.tui.live.pace import WALKING, Pace
from tui_gold.tui.live.shares import Shares, Stopwatch

CHUNK_SECONDS = 0.005
FRAME_SECONDS = 1 / 20
# Unless the game is paused, a notice then makes way for the news.
NOTICE_SECONDS = 6.0
# Plain Python keeps up with this speed. Beyond it, the loop is worth compiling.
COMPILE_ABOVE = 500
# A command may run this far ahead of a kiosk's share, so that it need not wait for learning.
LEEWAY_SECONDS = 0.3


class Quitting(BaseException):
    """The game is ending, and will not wait for a long piece of work."""


class Runner(threading.Thread):
    def __init__(self, lanes: list[Lane], pace: Pace, shares: Shares, *, paused: bool) -> None:
        super().__init__(name="training", daemon=True)
        self.lanes, self.pace, self.sight, self.notice = lanes, pace, Sight(), ""
        self.mode = Mode.PAUSED if paused else Mode.LEARNING
        # These are called on this thread. The last returns the seconds until it wants another call.
        self.on_frame: Callable[[], None] = lambda: None
        self.on_crash: Callable[[BaseException], None] = lambda error: None
        self.on_break: Callable[[], float | None] = lambda: None
        self.frame: Frame | None = None
        self.shares, self.commands = shares, Commands()
        self.compiler = Compiler(shares.compiling, self._fail)
        # Those whose episodes are being finished at full speed.
        self.finishing: list[Lane] = []
        self._analyst = Analyst(shares.analysis, self._fail, self._during_verdict)
        self._answers = [partial(self._deliver, place) for place in range(len(lanes))]
        # What the analyst and the compiler have left for this thread to do.
        self._reports: deque[Callable[[], object]] = deque()
        self._wake = threading.Event()
        self._closed_at: float | None = None
        self._chunk = 1
        self._last_tick = self._last_frame = self._next_stride = self._resting_until = 0.0
        self._work_began = 0.0
        self._last_command = time.perf_counter()
        self._may_put_off = False
        self._is_stale = self._is_urgent = True
        self._meter, self._achieved = (0.0, 0), 0.0

    def send(self, command: Command) -> None:
        self.commands.send(command)
        self._wake.set()

    def close(self) -> None:
        """Carry out the commands already sent, and end. The lanes are then the caller's."""
        self._closed_at = self.commands.clock
        self._analyst.close()
        self._wake.set()
        if self.is_alive():
            self.join()

    @property
    def commands_sent(self) -> int:
        return self.commands.sent

    @property
    def speed(self) -> float:
        return math.inf if self.finishing else self.pace.speed

    @property
    def is_blur(self) -> bool:
        return self.mode is Mode.LEARNING and self.speed > WATCHABLE_SPEED

    @property
    def all_walking(self) -> bool:
        return all(lane.walked is not None for lane in self.lanes)

    def run(self) -> None:
        self._stopwatch = Stopwatch()
        self._analyst.start()
        try:
            while self._closed_at is None or self.commands.first():
                self._take_turn()
        except Quitting:
            self._make_remaining_edits()
        except Exception as error:
            self.on_crash(error)
        finally:
            self._analyst.close()

    def breathe(self) -> None:
        """Long work calls this often. It keeps frames coming, the share kept and quitting quick."""
        self._charge()
        if self._closed_at is not None:
            if self.commands.clock > self._closed_at + 2 * PATIENCE_SECONDS:
                raise Quitting
            return
        if time.perf_counter() > max(self._work_began, self._last_frame) + 2 * FRAME_SECONDS:
            self._is_stale = True
            self._publish_if_due()
        while self._wait_for_share:
            self._rest(min(self._wait_for_share, 0.1), is_behind=True)

    def set_mode(self, mode: Mode, finishing: Sequence[Lane] = ()) -> None:
        """Lanes that are `finishing` learn at full speed, and pause when their episodes end."""
        self.mode, self.finishing, self._last_tick = mode, list(finishing), time.perf_counter()
        self._next_stride = self._last_tick + 1 / WALKING

    def learn(self, lane: Lane, steps: int, episodes: int = FOREVER, *, watched: bool) -> None:
        """Up to the next stop or event. A stop is announced, and if running, starts the walk."""
        stopped_by = lane.forward(steps, episodes, watched=watched)
        if stopped_by:
            lane.stopped_by, lane.walked, self._is_urgent = stopped_by, 0, True
            if self.mode is Mode.PAUSED:
                lane.walked = None
            elif self.all_walking:
                self.set_mode(Mode.WALKING)

    @property
    def _wait_for_share(self) -> float:
        if self._closed_at is not None:
            return 0.0
        return max(self.shares.learning.seconds_to_wait - LEEWAY_SECONDS, 0.0)

    def _during_verdict(self) -> None:
        """A long verdict gives way to a key, and is made again afterwards."""
        self.breathe()
        command = self.commands.first() if self._may_put_off else None
        if command and self.commands.clock > command.sent_at + FRAME_SECONDS:
            self._may_put_off = False
            raise PutOff

    def _take_turn(self) -> None:
        """Do one short piece of work, draw if it is time to, and sleep if nothing else is due."""
        while self._reports:
            self._reports.popleft()()
            self._is_stale = True
        self._work_began = time.perf_counter()
        if (command := self.commands.first()) is None:
            self._publish_if_due()
            self._tick()
        elif command.sort is Sort.LIGHT or not self._wait_for_share:
            self._carry_out(command)
        self._charge()
        if self._closed_at is None:
            command = self.commands.first()
            self._publish_if_due(is_busy=command is not None)
            self._rest(self._seconds_to_wait(command), is_behind=command is not None)

    def _carry_out(self, command: Command) -> None:
        """Bad input shows as the frame's notice, as well as in the command's result."""
        # Whoever asked may have stopped waiting for the result.
        result = command.result if command.result.set_running_or_notify_cancel() else Future()
        try:
            result.set_result(command.function(*command.arguments, **command.keywords))
        except InputError as error:
            self.notice = str(error)
            result.set_exception(error)
        finally:
            self._charge()
            self.commands.finish()
            self._is_stale = self._is_urgent = True
            self._last_command = time.perf_counter()

    def _make_remaining_edits(self) -> None:
        while command := self.commands.first():
            if command.sort is Sort.CERTAIN:
                with suppress(Quitting):
                    self._carry_out(command)
            else:
                self.commands.finish()

    def _charge(self) -> None:
        seconds = self._stopwatch.lap()
        self.shares.learning.charge(seconds)
        self.commands.clock += seconds

    def _rest(self, seconds: float | None, *, is_behind: bool) -> None:
        """Until woken, at most. If work is waiting meanwhile, the rest counts as its delay."""
        started = time.perf_counter()
        self._wake.wait(seconds)
        self._wake.clear()
        if is_behind and seconds:
            self.commands.clock += time.perf_counter() - started

    def _seconds_to_wait(self, command: Command | None) -> float | None:
        next_call = self.on_break()
        now, waits = time.perf_counter(), [] if next_call is None else [next_call]
        if self._is_stale:
            waits.append(self._seconds_to_frame(is_busy=command is not None))
        if self._reports or self._closed_at is not None:
            waits.append(0.0)
        elif command:
            waits.append(0.0 if command.sort is Sort.LIGHT else self._wait_for_share)
        elif self.mode is Mode.LEARNING:
            next_step = 0.0 if self.finishing else self.pace.seconds_to_next
            rest = max(self._resting_until - now, self.shares.learning.seconds_to_wait)
            waits.append(max(next_step, rest))
        elif self.mode is Mode.WALKING:
            waits.append(self._next_stride - now)
        return max(min(waits), 0.0) if waits else None

    def _seconds_to_frame(self, *, is_busy: bool) -> float:
        """The answer to a key is drawn at once, unless more keys are waiting."""
        if self._is_urgent:
            gap = FRAME_SECONDS if is_busy else 0.0
        elif self.speed > 5000 and self.mode is Mode.LEARNING:
            # Drawing is then the main other use of the processor, and a kiosk has little to spare.
            gap = 1 / 2 if self.shares.drawing.is_limited else 1 / 8
        else:
            gap = FRAME_SECONDS
        due_in = self._last_frame + gap - time.perf_counter()
        return max(due_in, self.shares.drawing.seconds_to_wait)

    def _publish_if_due(self, *, is_busy: bool = False) -> None:
        if self._is_stale and self._seconds_to_frame(is_busy=is_busy) <= 0:
            self._publish()
            self.shares.drawing.charge(self._stopwatch.lap())

    def _tick(self) -> None:
        now = time.perf_counter()
        is_resting = now < self._resting_until or self.shares.learning.seconds_to_wait
        if self.mode is Mode.WALKING and now >= self._next_stride:
            self._stride(now)
        elif self.mode is Mode.LEARNING and not is_resting:
            self._may_put_off = True
            try:
                self._learn_a_chunk(now)
            except PutOff:
                self._is_stale = True
            except InputError as error:
                self._fail(error)
                self.set_mode(Mode.PAUSED)
            self._may_put_off = False

    def _learn_a_chunk(self, now: float) -> None:
        elapsed, self._last_tick = min(now - self._last_tick, 2.0), now
        lanes = self.finishing or [lane for lane in self.lanes if lane.walked is None]
        cost = max(lane.trainer.agent.step_cost for lane in lanes)
        most = self._chunk // cost + 1
        for lane in lanes:
            if self.speed * cost > COMPILE_ABOVE:
                self.compiler.ask(lane.trainer)
            if lane.trainer.agent.needs_compiling or not lane.trainer.agent.acts:
                most = min(most, lane.trainer.agent.quick_steps)
        if self.is_blur and any(lane.awaits_solver for lane in lanes):
            self._resting_until = now + CHUNK_SECONDS
            return
        due = most if self.finishing else self.pace.steps_due(elapsed, most)
        if not due:
            return
        for lane in list(lanes):
            if not self.pace.is_glance:
                lane.effort += elapsed
            self._advance(lane, due)
        took = time.perf_counter() - now
        self._chunk = min(2 * self._chunk + 1, int(due * cost * CHUNK_SECONDS / took))
        self._is_stale = True
        if self.compiler.is_busy and math.isinf(self.speed):
            # At full speed, Python would only take the interpreter from the compiler.
            self._resting_until = now + min(10 * took, took + 0.5)

    def _advance(self, lane: Lane, steps: int) -> None:
        trainer = lane.trainer
        last, episodes, method = trainer.steps + steps, trainer.episodes, trainer.method
        if self.finishing:
            lane.stopped_by = lane.forward(steps, 1, watched=True) or lane.stopped_by
            if trainer.episodes > episodes:
                self.finishing.remove(lane)
                self.mode = Mode.LEARNING if self.finishing else Mode.PAUSED
            return
        # A replayed change of algorithm can make a step far dearer than this chunk allowed for.
        while trainer.steps < last and lane.walked is None and trainer.method is method:
            self.learn(lane, last - trainer.steps, watched=not self.is_blur)
        if len(self.lanes) == 1 and trainer.episodes > episodes and self.speed < 10:
            self.pace.linger(0.4 if method.acts else 0)  # A moment to see how it ended.

    def _stride(self, now: float) -> None:
        seconds = [lane.walk_on() for lane in self.lanes if lane.walked is not None]
        self._next_stride, self._is_stale = now + min(seconds, default=1 / WALKING), True

    def _publish(self) -> None:
        now, steps = time.perf_counter(), self.lanes[0].trainer.steps
        if now - self._meter[0] > 0.5:
            self._achieved = max(steps - self._meter[1], 0) / (now - self._meter[0])
            self._meter = (now, steps)
        if self.mode is not Mode.PAUSED and now > self._last_command + NOTICE_SECONDS:
            self.notice = ""
        self._analyst.rest = 10.0 if self.is_blur else 0.0
        for lane, answer in zip(self.lanes, self._answers, strict=True):
            if question := lane.question():
                self._analyst.ask(question, lane.analysis, answer)
        lanes = [picture(lane, self.sight, is_blur=self.is_blur) for lane in self.lanes]
        self.frame = Frame(
            lanes,
            self.mode,
            self.speed,
            self._achieved,
            self.compiler.is_busy,
            self.notice,
            self.commands.done,
        )
        self._last_frame, self._is_stale, self._is_urgent = now, False, False
        self.on_frame()

    def _deliver(self, place: int, analysis: Analysis) -> None:
        self._report(lambda: self.lanes[place].receive(analysis))

    def _report(self, job: Callable[[], object]) -> None:
        self._reports.append(job)
        self._wake.set()

    def _fail(self, error: BaseException) -> None:
        """From any thread. A student's mistake pauses the game; a fault of ours ends it."""

        def report() -> None:
            if not isinstance(error, InputError):
                raise error
            self.notice, self._is_urgent = str(error), True
            self.set_mode(Mode.PAUSED)

        self._report(report)
