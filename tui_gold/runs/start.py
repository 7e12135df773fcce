"""From what a user names (a map or a saved run, and settings) to a trainer that is ready to go."""

from pathlib import Path

import numpy as np

from tui_gold.agents import load_method, method_named
from tui_gold.agents.agent import Method, copy_arrays
from tui_gold.episodes.log import History, Log
from tui_gold.grid.grid import ACTIONS, Grid
from tui_gold.grid.library import MapSource, Places, load_map, placed
from tui_gold.jit import Array
from tui_gold.messages import InputError
from tui_gold.problem import Problem, World, default_rule
from tui_gold.runs import storage
from tui_gold.runs.run import Run
from tui_gold.runs.table_file import ActionOrder, TableSource, checked_table, load_table
from tui_gold.settings import ALGORITHMS, STOP_GROUP, Choices, layered, without
from tui_gold.training.trainer import Trainer, adjusted

Source = MapSource | Run


def open_source(
    source: Source, legend: str | None = None, start: Places = None, gold: Places = None
) -> tuple[Grid, Run | None]:
    """The map to use, and the run to continue if `source` is one."""
    if storage.is_run_file(source):
        source = Run.load(str(source))
    if isinstance(source, Run):
        if legend:
            raise InputError("A saved run's map is already read. Leave out --legend.")
        return placed(source.problem.grid, start, gold), source
    return load_map(source, legend, start, gold), None


def make_problem(grid: Grid, choices: Choices, run: Run | None = None) -> Problem:
    """Layer `choices` over the map's header, or over a saved run's settings."""
    # A rule's file is run only when the user names it here and now, never for a saved run.
    method = load_method(choices["algo"]) if "algo" in choices else None
    if run is None:
        return resolve(grid, layered(grid.header, choices), method)
    saved, saved_choices = run.problem, without(run.problem.choices, *STOP_GROUP)
    merged = layered(saved_choices, run.stop_left, choices)
    if grid is not saved.grid or without(merged, *STOP_GROUP) != saved_choices:
        return resolve(grid, merged, method, saved)
    # Only the stop differs. Keep the defaults as they were, whatever a later version prefers.
    stop = {"until": default_rule(merged), "episodes": None, "steps": None}
    stop |= {name: merged[name] for name in STOP_GROUP if name in merged}
    problem = saved.with_choices(merged, stop)
    if problem.settings.alpha_visits or "alpha_visits" in merged:
        return problem
    # A run that now waits to be optimal may need its step size to fall.
    defaults = (method or method_named(problem.settings.algo)).defaults_for(problem)
    return problem.with_choices(merged, {"alpha_visits": defaults.get("alpha_visits", 0)})


def resolve(
    world: World, choices: Choices, method: Method | None = None, earlier: Problem | None = None
) -> Problem:
    """The problem with its method's defaults. `method` is needed only for a student's rule."""

    def defaults_for(problem: Problem) -> Choices:
        algo = problem.settings.algo
        defaults = (method or method_named(algo)).defaults_for(problem)
        if earlier and earlier.scales_as(problem) and earlier.settings.algo == algo:
            # Keep what the run has learnt under. Only the fall of alpha follows the other settings.
            kept = without(defaults, "alpha_visits", *earlier.choices)
            defaults |= {name: getattr(earlier.settings, name) for name in kept}
        return defaults

    return Problem.resolve(world, choices, defaults_for, earlier)


def as_judged_with(run: Run, grid: Grid, choices: Choices) -> Run:
    """The run's table in the world that `grid` and `choices` make of its own."""
    if grid is run.problem.grid and not choices:
        return run
    return run.judged_on(make_problem(grid, choices, run))


def begin(
    grid: Grid,
    choices: Choices,
    run: Run | None = None,
    load: TableSource = None,
    action_order: ActionOrder = None,
) -> Trainer:
    """A new run on `grid`, perhaps from a table; or `run`, continued.

    `action_order` says how the table's columns lie, such as "up,right,down,left".
    """
    if action_order is not None and load is None:
        raise InputError("--action-order describes a table's columns, so it needs --load TABLE.")
    if run is None:
        problem = make_problem(grid, choices)
        if load is None:
            return Trainer(problem)
        # Adding zero turns -0.0 into 0.0. The extra row is the terminal state's.
        q = np.pad(_table_for(grid, load, action_order) + 0.0, ((0, 1), (0, 0)))
        log = Log.blank(grid.size)
        log.visited[:] = q[:-1].any(axis=1)
        trainer = Trainer(problem, arrays={"q": q, **log._asdict()})
        trainer.is_order_assumed = action_order is None
        return trainer
    if load is not None or "initial_q" in choices:
        raise InputError("A saved run has a table of its own. --load and --initial-q need a map.")
    if run.settings.algo not in ALGORITHMS and "algo" not in choices:
        raise InputError(
            f"This run learnt by the rule in {run.settings.algo}, and a saved run never loads "
            "code. To continue it, name the rule again with --algo."
        )
    problem = make_problem(grid, choices, run)
    arrays = adjusted(copy_arrays(run.arrays, {}), run.problem, problem)
    return Trainer(problem, None, arrays, History(run.history))


def _table_for(grid: Grid, load: str | Path | Array, action_order: ActionOrder) -> Array:
    shape, sides = (grid.size, len(ACTIONS)), (grid.rows, grid.columns)
    if isinstance(load, str | Path):
        return load_table(Path(load), shape, sides, action_order)
    return checked_table(load, shape, "The table", sides, action_order)
