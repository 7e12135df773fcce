"""Solving and judging in the background, so that the robot never waits for the exact answers."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tui_gold.jit import Array
from tui_gold.learning.goal import reference_for
from tui_gold.learning.rule import Algorithm
from tui_gold.planning.diagnosis import diagnose_world
from tui_gold.planning.evaluation import Performance
from tui_gold.planning.reference import Reference, Verdict
from tui_gold.world.problem import Problem


class Question(NamedTuple):
    problem: Problem
    algorithm: Algorithm
    # A copy, which no one else writes to.
    policy: Array


@dataclass(frozen=True, eq=False)
class Analysis:
    question: Question
    reference: Reference
    par: Performance | None
    warnings: list[str]
    verdict: Verdict


class Superseded(Exception):
    pass


class Analyst(threading.Thread):
    """Answers the latest question from each asker, and drops the older ones."""

    def __init__(self, on_error: Callable[[BaseException], None]) -> None:
        super().__init__(name="analyst", daemon=True)
        self._on_error = on_error
        self._questions: dict[Callable[[Analysis], None], tuple[Question, Analysis | None]] = {}
        self._wake = threading.Event()
        self._closed = False
        # After each answer, rest this many times as long as it took.
        self.rest = 0.0

    def ask(
        self, question: Question, earlier: Analysis | None, answer: Callable[[Analysis], None]
    ) -> None:
        self._questions[answer] = (question, earlier)
        self._wake.set()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def run(self) -> None:
        while self._wake.wait() and not self._closed:
            self._wake.clear()
            for answer in list(self._questions):
                started = time.perf_counter()
                try:
                    answer(self._analyse(*self._questions.pop(answer), answer))
                except Superseded:
                    continue
                except Exception as error:
                    self._on_error(error)
                time.sleep(min(self.rest * (time.perf_counter() - started), 0.5))

    def _analyse(
        self, question: Question, earlier: Analysis | None, answer: Callable[[Analysis], None]
    ) -> Analysis:
        problem = question.problem

        def give_up_if_outdated(share: float) -> None:
            newer, _ = self._questions.get(answer, (question, None))
            if self._closed or newer.problem is not problem:
                raise Superseded

        if earlier and earlier.question.problem is problem:
            reference, par, warnings = earlier.reference, earlier.par, earlier.warnings
        else:
            reference = reference_for(problem, question.algorithm.on_policy)
            reference.report = give_up_if_outdated
            best = reference.prepare().best
            reference.report, par, warnings = None, best.par, diagnose_world(problem, best)
        return Analysis(question, reference, par, warnings, reference.verdict(question.policy))
