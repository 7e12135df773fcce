"""Running a plan on several cores. The compiled loop frees the GIL, so threads are enough."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

from tui_gold.experiments.plan import Plan
from tui_gold.experiments.results import Row
from tui_gold.experiments.statistics import binned_curve
from tui_gold.jit import Array
from tui_gold.learning.exploration import behaviour_policy
from tui_gold.learning.goal import Goal, reference_for
from tui_gold.learning.headless import learn
from tui_gold.learning.history import latest_episodes
from tui_gold.learning.rule import Algorithm
from tui_gold.learning.trainer import Trainer, find_algorithm
from tui_gold.learning.trials import play_episodes
from tui_gold.planning.policy import epsilon_greedy_probabilities
from tui_gold.planning.reference import Reference
from tui_gold.runs.start import pose
from tui_gold.settings import Choices
from tui_gold.world.problem import Problem

Finished = tuple[Row, Array]
# Runs handed out ahead of the oldest unfinished one, for each worker.
LOOK_AHEAD = 16


class Abandoned(Exception):
    pass


def finished_runs(plan: Plan, jobs: int | None, stop: Event) -> Generator[Finished, None, None]:
    """Results in the plan's order, whatever order they finish in. Setting `stop` ends it early."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min(jobs or cores or 1, 256)
    pending: deque[tuple[Future[Finished], int]] = deque()

    def oldest() -> Iterator[Finished]:
        future, _ = pending.popleft()
        try:
            yield future.result()
        except Abandoned:
            return

    with ThreadPoolExecutor(workers) as pool:
        try:
            for number, (grid, varied) in enumerate(plan.cases()):
                problem = pose(grid, plan.choices | varied)
                algorithm = find_algorithm(problem.settings.algo)
                reference = reference_for(problem, algorithm.on_policy).prepare()
                for seed in plan.seeds:
                    if stop.is_set():
                        break
                    seeded = problem.with_seed(seed)
                    job = (seeded, algorithm, reference, varied, plan.test_episodes, stop)
                    pending.append((pool.submit(_run, *job), number))
                    # Each case in hand holds a world's tables, so those are limited too.
                    while len(pending) > LOOK_AHEAD * workers or number - pending[0][1] > workers:
                        yield from oldest()
                if stop.is_set():
                    break
            while pending:
                yield from oldest()
        except BaseException:
            stop.set()
            raise


def _run(
    problem: Problem,
    algorithm: Algorithm,
    reference: Reference,
    varied: Choices,
    test_episodes: int,
    stop: Event,
) -> Finished:
    def check(share: float = 0.0) -> bool:
        if stop.is_set():
            raise Abandoned
        return True

    check()
    trainer = Trainer(problem, algorithm=algorithm)
    trainer.compiler()()
    goal = Goal(trainer, budgeted=True)
    goal.judge_by(reference)
    stopped_by, _ = learn(trainer, goal, carry_on=check)
    greedy, exploring = (
        play_episodes(problem, probabilities, test_episodes, problem.settings.seed, check)
        for probabilities in (
            epsilon_greedy_probabilities(trainer.policy),
            behaviour_policy(trainer.q, problem.settings, trainer.epsilon),
        )
    )
    last = latest_episodes(trainer.records, 100)["score"]
    row = Row(
        problem.grid.name,
        varied,
        problem.settings.seed,
        trainer.episodes,
        trainer.steps,
        stopped_by,
        reference.is_optimal(trainer.policy),
        greedy.success_rate,
        greedy.mean_steps,
        exploring.success_rate,
        exploring.mean_steps,
        float(last.mean()) if len(last) else None,
    )
    return row, binned_curve(trainer.history.episodes["score"])
