"""Solving, judging and compiling on other threads, each within its share of the processor."""

import gc
import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from tui_gold.agents.agent import Agent, Learns, Method
from tui_gold.dp.judge import Judge, Verdict
from tui_gold.dp.performance import Performance
from tui_gold.dp.solver import HUGE_MDP
from tui_gold.interrupts import Abandoned
from tui_gold.jit import Array
from tui_gold.mdp.policy import unpacked
from tui_gold.method_diagnosis import diagnose_task
from tui_gold.problem import Problem
from tui_gold.render.route_line import sides_touched
from tui_gold.training.trainer import judge_for
from tui_gold.tui.live.precompile import precompiler

# Time that was not used can be spent later, up to this much, so that a short job never waits.
CREDIT_SECONDS = 0.15
# Only loading or compiling a kernel takes longer than this between two reports of progress.
# That happens once, and is not held against the visitor.
LONGEST_CHARGE = 0.1


class Stopwatch:
    """The processor time of the thread that made it."""

    def __init__(self) -> None:
        self._last = time.thread_time()

    def lap(self) -> float:
        earlier, self._last = self._last, time.thread_time()
        return self._last - earlier


class Share:
    """A fraction of a core. Work is charged once it is done, and the next piece waits for it."""

    def __init__(self, fraction: float = 1.0, within: Share | None = None) -> None:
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
    # How far an edit may multiply a map's states, since memory is shared too.
    most_states: float = math.inf

    @classmethod
    def of_kiosk(cls) -> Shares:
        # Analysis gets what learning leaves of a twentieth, so that it never holds up a key.
        twentieth = Share(0.05)
        return cls(Share(0.03, within=twentieth), twentieth, Share(0.18), Share(0.05), 20_000)


class Question(NamedTuple):
    problem: Problem
    method: Method
    # A copy of the agent's estimate, which no one else writes to. A greedy policy is packed.
    estimate: Array
    # What is amiss with the agent itself.
    warnings: list[str]
    # The steps that it had taken.
    steps: int


@dataclass(frozen=True, eq=False)
class Analysis:
    question: Question
    judge: Judge
    best_performance: Performance | None
    task_warnings: list[str]
    verdict: Verdict
    # The greedy route as a line. See `sides_touched`.
    line: tuple[Array, Array]

    @property
    def warnings(self) -> list[str]:
        return self.question.warnings + self.task_warnings


Answer = Callable[[Analysis], None]


class Analyst(threading.Thread):
    """Answers the latest question from each asker, and drops the older ones."""

    def __init__(
        self,
        share: Share,
        on_error: Callable[[BaseException], None],
        keep_responsive: Callable[[], None],
    ) -> None:
        """`keep_responsive` is called during long work that the game's own thread asked for."""
        super().__init__(name="analyst", daemon=True)
        self._share, self._on_error, self._keep_responsive = share, on_error, keep_responsive
        self._at_hand: tuple[Problem, Answer]
        self._questions: dict[Answer, tuple[Question, Analysis | None]] = {}
        self._wake = threading.Event()
        self._closed = self._has_solved = self._is_giving_up = False
        self._is_unhurried = False

    def ask(
        self, question: Question, earlier: Analysis | None, answer: Answer, *, unhurried: bool
    ) -> None:
        """If `unhurried`, it rests after the answer, to leave the processor to learning."""
        self._is_unhurried = unhurried
        self._questions[answer] = (question, earlier)
        self._wake.set()

    def give_up(self) -> None:
        """Leave the question at hand unanswered, as soon as that is possible."""
        self._is_giving_up = True

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def run(self) -> None:
        self._stopwatch = Stopwatch()
        while self._wake.wait() and not self._closed:
            self._wake.clear()
            for answer in list(self._questions):
                started = time.perf_counter()
                question, earlier = self._questions.pop(answer)
                self._at_hand, self._is_giving_up = (question.problem, answer), False
                try:
                    answer(self._analyse(question, earlier))
                except Abandoned:
                    continue
                except Exception as error:
                    self._on_error(error)
                del question, earlier, self._at_hand  # They may hold the tables of a huge map.
                if self._is_unhurried:
                    time.sleep(min(10 * (time.perf_counter() - started), 0.5))
                self._charge()
                time.sleep(self._share.seconds_to_wait)

    def _analyse(self, question: Question, earlier: Analysis | None) -> Analysis:
        problem, learns, estimate = question.problem, question.method.learns, question.estimate
        if learns is Learns.Q:
            estimate = unpacked(estimate, problem.mdp.n_actions)
        if earlier and earlier.question.problem is problem:
            judge, warnings = earlier.judge, earlier.task_warnings
        else:
            self._let_editing_end(problem)
            judge = judge_for(problem, question.method.on_policy)
            judge.report = self._on_progress
            warnings = diagnose_task(problem, judge.prepare())
        verdict = judge.verdict(estimate)
        line = sides_touched(verdict.route, problem)
        performance = None if learns is Learns.V else judge.best.performance
        return Analysis(question, judge, performance, warnings, verdict, line)

    def _let_editing_end(self, problem: Problem) -> None:
        """Solving a huge map while the next edit is being compiled would double the memory."""
        if self._has_solved and problem.mdp.n_states > HUGE_MDP:
            for _ in range(20):
                time.sleep(0.1)
                self._on_progress(0.0)
        self._has_solved = True

    def _on_progress(self, share_done: float) -> None:
        """Keep to the share of the processor, and give up if the world has changed."""
        if threading.current_thread() is not self:
            self._keep_responsive()
            return
        self._charge()
        problem, answer = self._at_hand
        while True:
            newer = self._questions.get(answer)
            if self._closed or self._is_giving_up or (newer and newer[0].problem is not problem):
                raise Abandoned
            if not (wait := self._share.seconds_to_wait):
                return
            time.sleep(min(wait + 0.05, 0.2))

    def _charge(self) -> None:
        self._share.charge(min(self._stopwatch.lap(), LONGEST_CHARGE))


class Compiler:
    """Compiles training loops, while the game goes on in plain Python."""

    def __init__(self, share: Share, on_error: Callable[[BaseException], None]) -> None:
        self._share, self._on_error = share, on_error
        self.is_busy = False

    def ask(self, agent: Agent) -> None:
        """Begin on the agent's loop if possible. Callers ask for as long as they need it.

        Compiling cannot be paused, so a share is kept to by waiting between one loop and the next.
        """
        if agent.needs_compiling and not self.is_busy and not self._share.seconds_to_wait:
            self.is_busy, job = True, agent.compile
            threading.Thread(target=self._compile, args=[job], name="compiler", daemon=True).start()

    def _compile(self, job: Callable[[], None]) -> None:
        precompiler.wait()
        try:
            job()
        except Exception as error:
            self._on_error(error)
        # Numba leaves so many objects that each full collection would drop several frames.
        gc.freeze()
        self._share.charge(time.thread_time())
        self.is_busy = False
