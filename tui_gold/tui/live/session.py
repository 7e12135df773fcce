"""The thread that runs the live game. Between its ticks, it takes commands and makes frames."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Concatenate

from tui_gold.messages import InputError
from tui_gold.tui.live.background import Analysis, Analyst, Compiler, Shares, Stopwatch
from tui_gold.tui.live.commands import PATIENCE_SECONDS, Command, Commands, light, repeating
from tui_gold.tui.live.frames import Camera, Frame, Viewport
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import Lane, VerdictInterrupted
from tui_gold.tui.live.playback import Mode

FRAME_SECONDS = 1 / 20
# A command may run this far ahead of a kiosk's share, so that it need not wait for learning.
LEEWAY_SECONDS = 0.3


class Quitting(BaseException):
    """The game is ending, and will not wait for a long piece of work."""


class Session:
    """Owns the thread's clocks and the latest frame. Other threads only `send`, `look` and read."""

    def __init__(
        self, lanes: list[Lane], *, paused: bool = False, shares: Shares | None = None
    ) -> None:
        self._shares = shares = shares or Shares()
        self.game = Game(lanes, self, paused=paused, most_states=shares.most_states)
        self._camera = Camera()
        self.frame: Frame | None = None
        self.commands, self.compiler = Commands(), Compiler(shares.compiling, self._fail)
        self._analyst = Analyst(shares.analysis, self._fail, self._during_verdict)
        self._answers = [partial(self._deliver, place) for place in range(len(lanes))]
        # What the analyst and the compiler have left for this thread to do.
        self._reports: deque[Callable[[], object]] = deque()
        self._between_turns: Callable[[], float | None] = lambda: None
        self._thread: threading.Thread | None = None
        self._wake = threading.Event()
        self._closed_at: float | None = None
        self._last_frame = self._work_began = 0.0
        self._is_ticking = False
        self._is_stale = self._is_urgent = True

    def start(
        self, on_frame: Callable[[], object], on_crash: Callable[[BaseException], object]
    ) -> None:
        """Both are called on the session's thread."""
        self._on_frame = on_frame
        self._thread = threading.Thread(target=self._run, args=[on_crash], name="game", daemon=True)
        self._thread.start()

    def call_between_turns(self, job: Callable[[], float | None]) -> None:
        """The job returns the seconds until it wants another call, if it does."""
        self._between_turns = job

    def send[**P, T](
        self, command: Callable[Concatenate[Game, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        """Have one of the game's methods called. Bad input also shows as the game's notice."""
        result = self.commands.send(Command(command, self.game, args, kwargs))
        self._wake.set()
        return result

    def look(self, viewport: Viewport) -> None:
        self.commands.send(Command(Camera.look, self._camera, (viewport,)))
        self._wake.set()

    def close(self) -> None:
        """Carry out the commands already sent, and end. The game is then the caller's."""
        self._closed_at = self.commands.clock
        self._analyst.close()
        self._wake.set()
        if self._thread:
            self._thread.join()

    @property
    def is_closed(self) -> bool:
        return self._closed_at is not None

    @property
    def is_caught_up(self) -> bool:
        """Whether the latest frame shows every command sent so far."""
        return self.frame is not None and self.frame.commands == self.commands.sent

    def keep_responsive(self) -> float:
        """Long work calls this often. It keeps frames coming, the share kept and quitting quick."""
        self._charge()
        if self._closed_at is None:
            if time.perf_counter() > max(self._work_began, self._last_frame) + 2 * FRAME_SECONDS:
                self._is_stale = True
                self._publish_if_due()
            while self._wait_for_share:
                self._rest(min(self._wait_for_share, 0.1), is_behind=True)
        elif self.commands.clock > self._closed_at + 2 * PATIENCE_SECONDS:
            raise Quitting
        return self.commands.clock

    def stop_solving(self) -> None:
        self._analyst.give_up()
        for lane in self.game.lanes:
            lane.inquiry.ask_again()

    def _run(self, on_crash: Callable[[BaseException], object]) -> None:
        self._stopwatch = Stopwatch()
        self._analyst.start()
        try:
            while not self.is_closed or self.commands.first():
                self._take_turn()
        except Quitting:
            self._make_remaining_edits()
        except Exception as error:
            on_crash(error)
        finally:
            self._analyst.close()

    def _take_turn(self) -> None:
        """Do one short piece of work, draw if it is time to, and sleep if nothing else is due."""
        while self._reports:
            self._reports.popleft()()
            self._is_stale = True
        self._work_began = time.perf_counter()
        if (command := self.commands.first()) is None:
            self._publish_if_due()
            self._tick()
        elif command.is_marked(light) or not self._wait_for_share:
            self._carry_out(command)
        self._charge()
        if not self.is_closed:
            command = self.commands.first()
            self._publish_if_due(is_busy=command is not None)
            self._rest(self._seconds_to_wait(command), is_behind=command is not None)

    def _tick(self) -> None:
        if self._learning_waits:
            return
        mode, self._is_ticking = self.game.mode, True
        try:
            self._is_stale |= self.game.tick()
        except VerdictInterrupted:
            self._is_stale = True
        except InputError as error:
            self._halt(error)
        self._is_ticking = False
        self._is_urgent |= self.game.mode is not mode

    def _during_verdict(self) -> None:
        """A long verdict gives way to a key, and is made again afterwards."""
        self.keep_responsive()
        command = self.commands.first() if self._is_ticking else None
        if command and self.commands.clock > command.sent_at + FRAME_SECONDS:
            self._is_ticking = False
            raise VerdictInterrupted

    def _carry_out(self, command: Command) -> None:
        # Whoever asked may have stopped waiting for the result.
        result = command.result if command.result.set_running_or_notify_cancel() else Future()
        try:
            result.set_result(self.commands.run_first())
        except InputError as error:
            self.game.tell(str(error))
            result.set_exception(error)
        finally:
            self._charge()
            self.commands.finish()
            self._is_stale = self._is_urgent = True

    def _make_remaining_edits(self) -> None:
        while command := self.commands.first():
            if command.is_marked(light) or command.is_marked(repeating):
                self.commands.finish()
            else:
                with suppress(Quitting):
                    self._carry_out(command)

    @property
    def _wait_for_share(self) -> float:
        """The seconds that a command must wait, in a kiosk."""
        wait = max(self._shares.learning.seconds_to_wait - LEEWAY_SECONDS, 0.0)
        return 0.0 if self.is_closed else wait

    @property
    def _learning_waits(self) -> float:
        """The seconds that learning must wait, in a kiosk."""
        return self._shares.learning.seconds_to_wait if self.game.mode is Mode.LEARNING else 0.0

    def _charge(self) -> None:
        seconds = self._stopwatch.lap()
        self._shares.learning.charge(seconds)
        self.commands.add_time(seconds)

    def _rest(self, seconds: float | None, *, is_behind: bool) -> None:
        """Sleep until woken, at most. If work is waiting meanwhile, that counts as its delay."""
        started = time.perf_counter()
        self._wake.wait(seconds)
        self._wake.clear()
        if is_behind and seconds:
            self.commands.add_time(time.perf_counter() - started)

    def _seconds_to_wait(self, command: Command | None) -> float | None:
        next_call = self._between_turns()
        waits = [] if next_call is None else [next_call]
        if self._is_stale:
            waits.append(self._seconds_to_frame(is_busy=command is not None))
        if self._reports or self.is_closed:
            waits.append(0.0)
        elif command:
            waits.append(0.0 if command.is_marked(light) else self._wait_for_share)
        elif (next_tick := self.game.seconds_to_tick) is not None:
            waits.append(max(next_tick, self._learning_waits))
        return max(min(waits), 0.0) if waits else None

    def _seconds_to_frame(self, *, is_busy: bool) -> float:
        """The answer to a key is drawn at once, unless more keys are waiting."""
        if self._is_urgent:
            gap = FRAME_SECONDS if is_busy else 0.0
        elif self.game.speed > 5000 and self.game.mode is Mode.LEARNING:
            # Drawing is then the main other use of the processor, and a kiosk has little to spare.
            # It also takes the interpreter from the compiler.
            gap = 1 / 2 if self._shares.drawing.is_limited or self.compiler.is_busy else 1 / 8
        else:
            gap = FRAME_SECONDS
        due_in = self._last_frame + gap - time.perf_counter()
        return max(due_in, self._shares.drawing.seconds_to_wait)

    def _publish_if_due(self, *, is_busy: bool = False) -> None:
        if not self._is_stale or self._seconds_to_frame(is_busy=is_busy) > 0:
            return
        self._last_frame = time.perf_counter()
        self._is_stale = self._is_urgent = False
        for lane, answer in zip(self.game.lanes, self._answers, strict=True):
            if question := lane.inquiry.question():
                self._analyst.ask(
                    question, lane.inquiry.latest, answer, unhurried=self.game.is_too_fast
                )
        self.frame = self._camera.frame(self.game, self.compiler.is_busy, self.commands.done)
        self._on_frame()
        self._shares.drawing.charge(self._stopwatch.lap())

    def _deliver(self, place: int, analysis: Analysis) -> None:
        self._reports.append(lambda: self.game.lanes[place].receive(analysis))
        self._wake.set()

    def _fail(self, error: BaseException) -> None:
        """Called from the analyst's thread, or the compiler's."""
        self._reports.append(partial(self._halt, error))
        self._wake.set()

    def _halt(self, error: BaseException) -> None:
        """A student's mistake pauses the game; a fault of ours ends it."""
        if not isinstance(error, InputError):
            raise error
        self.game.halt(error)
        self._is_stale = self._is_urgent = True
