"""The Python interface. The commands are thin wrappers round the same pieces."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from signal import SIGINT
from threading import Event
from types import FunctionType
from typing import Any

from tui_gold.dp.performance import Report
from tui_gold.dp.solver import Solution
from tui_gold.grid.grid import Grid
from tui_gold.grid.library import Places
from tui_gold.interrupts import Abandoned, Interrupted, deferred_interrupts, raise_interrupted
from tui_gold.mdp.environment import is_environment
from tui_gold.messages import InputError, quoted
from tui_gold.runs import storage
from tui_gold.runs.results import Evaluation, SolveResult, evaluate_run
from tui_gold.runs.run import Run
from tui_gold.runs.start import (
    PLAIN_METHOD,
    Source,
    as_judged_with,
    begin,
    load_world,
    make_problem,
    open_source,
)
from tui_gold.runs.table_file import ActionOrder, TableSource
from tui_gold.settings import parse
from tui_gold.training.stopping import StopRule, learn
from tui_gold.training.trainer import Trainer, judge_for, later_judge_for
lazy from tui_gold.agents.references import reference_named
lazy from tui_gold.experiments.plan import plan_sweep
lazy from tui_gold.experiments.results import SweepResult
lazy from tui_gold.experiments.sweep import run_sweep
lazy from tui_gold.grading.grade import Grade, grade, grade_file
lazy from tui_gold.grading.observe import Observed, observe


def train(
    map: Source,
    *,
    load: TableSource = None,
    action_order: ActionOrder = None,
    snapshot_every: int | None = None,
    legend: str | None = None,
    start: Places = None,
    gold: Places = None,
    **settings: Any,
) -> Run:
    """Learn a map, or continue a run. Settings are keywords: `gamma=0.6`, `lambda_=0.5`."""
    world, earlier = open_source(map, legend, start, gold)
    choices = parse(settings, may_name_code=True)
    trainer = begin(world, choices, earlier, load, action_order)
    with deferred_interrupts((SIGINT,)) as interrupted:
        stop_rule = StopRule(trainer, budgeted=True)
        run = finish(trainer, stop_rule, earlier, snapshot_every, lambda: not interrupted.is_set())
    if interrupted.is_set():
        raise_interrupted(run)
    return run


def recover() -> Run | SweepResult:
    """What the latest interrupted `train` or `sweep` had done when it was stopped."""
    if Interrupted.latest_result is None:
        raise InputError("No train or sweep has been interrupted, so there is nothing to recover.")
    return Interrupted.latest_result


def finish(
    trainer: Trainer,
    stop_rule: StopRule,
    earlier: Run | None = None,
    snapshot_every: int | None = None,
    carry_on: Callable[[], bool] = lambda: True,
    report: Report | None = None,
) -> Run:
    """Train until it stops. `report` follows the exact solver, whenever that is needed."""
    if snapshot_every is not None and snapshot_every < 1:
        raise InputError("snapshot-every must be at least 1.")
    judge = judge_for(trainer.problem, trainer.agent.on_policy)

    def while_solving(share: float) -> None:
        if not carry_on():
            raise Abandoned
        if report:
            report(share)

    trainer.later_judge = later_judge_for(trainer.problem, trainer.agent.on_policy)
    judges = list(filter(None, [judge, trainer.later_judge]))
    for each in judges:
        each.report = while_solving
    snapshots = earlier.snapshots_for(trainer.problem) if earlier else {}
    loaded_table = trainer.agent.q.copy() if trainer.is_order_assumed else None
    try:
        trainer.judge_by(judge)
    except Abandoned:  # Nothing is learnt yet, so there is nothing to keep.
        raise KeyboardInterrupt from None
    stopped_by, seconds = learn(
        trainer, stop_rule, carry_on=carry_on, snapshot_every=snapshot_every, snapshots=snapshots
    )
    for each in judges:
        each.report = report
    run = Run.of(trainer, stop_rule, stopped_by, seconds=seconds, snapshots=snapshots)
    return replace(run, known_judge=trainer.judge, loaded_table=loaded_table)


def solve(
    map: Source,
    *,
    legend: str | None = None,
    start: Places = None,
    gold: Places = None,
    report: Report | None = None,
    **settings: Any,
) -> SolveResult:
    """The exact best values and route; or with `policy`, those of that policy.

    `report` is told how far along a long solve is.
    """
    world, run = open_source(map, legend, start, gold)
    choices = parse(settings, may_name_code=True) | PLAIN_METHOD
    problem = make_problem(world, choices, run)
    if problem.choices.get("policy", "optimal") != "optimal":
        return SolveResult(problem, problem.policy_values)
    return SolveResult(problem, Solution(problem.mdp, problem.settings.gamma, 0.0, report))


def check(agent: Any, algo: str = "q-learning", timeout: float = 10.0) -> Grade:
    """Is a student's file, class or `target` function that method? If not, why.

    A file runs in a process of its own, for at most `timeout` seconds. The others run in this one.
    """
    reference = reference_named(algo)
    if isinstance(agent, str | Path) and Path(agent).is_file():
        return grade_file(Path(agent), reference, timeout, Event())
    if not isinstance(agent, type | FunctionType):
        raise InputError(f"check takes a file, a class or a function, and {quoted(agent)} is none.")
    return grade(agent.__name__, observe(agent.__name__, agent, Observed()), reference)


def load(path: str | Path) -> Run:
    """Open a saved run."""
    return Run.load(path)


def evaluate(
    run: Source,
    episodes: int = 1000,
    seed: int | None = None,
    report: Report | None = None,
    *,
    load: TableSource = None,
    action_order: ActionOrder = None,
    legend: str | None = None,
    start: Places = None,
    gold: Places = None,
    **settings: Any,
) -> Evaluation:
    """Test a run's policy, greedy and exploring: by playing episodes, and exactly.

    With `load`, the first argument is a map, and that table is tested on it.
    """
    checked = parse({"episodes": episodes, "seed": seed})
    if checked.get("episodes", 0) < 1:
        raise InputError("episodes must be at least 1.")
    choices = parse(settings)
    if load is None and isinstance(run, str | Path):
        storage.refuse_bare_table(Path(run))
    world, tested = open_source(run, legend, start, gold)
    if load is not None or action_order is not None:
        untrained = choices | PLAIN_METHOD | {"steps": 0, "seed": 1}
        trainer = begin(world, untrained, tested, load, action_order)
        tested = finish(trainer, StopRule(trainer, budgeted=True), report=report)
    elif tested:
        tested = as_judged_with(tested, world, choices)
    else:
        what = "a map" if isinstance(world, Grid) else "an environment"
        raise InputError(f"{world.name} is {what}. Name a saved run, or add --load TABLE.")
    return evaluate_run(tested, checked["episodes"], checked.get("seed", tested.seed), report)


def sweep(
    maps: Any,
    vary: Mapping[str, str | Iterable[Any]] | None = None,
    *,
    plot: str | Iterable[str] | None = None,
    seeds: int = 20,
    test_episodes: int = 1000,
    jobs: int | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    legend: str | None = None,
    start: Places = None,
    gold: Places = None,
    **settings: Any,
) -> SweepResult:
    """Run every combination of `vary` on each map, for `seeds` seeds from `seed` (or 1) up.

    `maps` is a name, a path or an environment; or a list of maps and environments.
    With `out`, the tables, figures and report go to that folder, and the rows are not kept.
    """
    sources = [maps] if isinstance(maps, str | Path) or is_environment(maps) else list(maps)
    worlds = [load_world(source, legend, start, gold) for source in sources]
    plan = plan_sweep(
        worlds, vary or {}, parse(settings, may_name_code=True), seeds, test_episodes, plot
    )
    named: dict[str, Any] = {
        "vary": plan.varied,
        "plot": plan.plot or None,
        "seeds": seeds,
        "test_episodes": test_episodes,
    }
    named |= {"legend": legend, "start": start, "gold": gold, **settings}
    keywords = "".join(f", {name}={value!r}" for name, value in named.items() if value is not None)
    shown = [str(source) if isinstance(source, Path) else source for source in sources]
    call = f"tui_gold.sweep({shown!r}{keywords})"
    folder = Path(out) if out else None
    with deferred_interrupts((SIGINT,)) as interrupted:
        result = run_sweep(plan, jobs, folder, call, interrupted, overwrite)
    if interrupted.is_set():
        raise_interrupted(result)
    for failure in result.failures:
        warnings.warn(f"Left out of the sweep: {failure}", stacklevel=2)
    return result
