"""From what a user names (a map or a saved run, and settings) to a trainer that is ready to go."""

from pathlib import Path
from typing import Any, cast

import numpy as np

from tui_gold.accepts import PolicyTable
from tui_gold.agents import loaded, method_named
from tui_gold.agents.agent import Learns
from tui_gold.agents.copying import copy_arrays
from tui_gold.defaults import default_rule, scale_alike, with_defaults
from tui_gold.episodes.log import History
from tui_gold.grid.grid import Grid
from tui_gold.grid.library import MapSource, Places, load_map
from tui_gold.jit import Array
from tui_gold.mdp.environment import Environment, is_environment, load_environment
from tui_gold.messages import InputError
from tui_gold.problem import Problem, World
from tui_gold.runs import storage
from tui_gold.runs.run import Run
from tui_gold.runs.table_file import ActionOrder, TableSource, checked_table, load_table
from tui_gold.settings import STOP_GROUP, Choices, Settings, layered, without
from tui_gold.training.carry_over import adjusted, can_take_over, counts_alike
from tui_gold.training.trainer import Trainer

# Or a Gymnasium environment, which is not imported just to be named here.
Source = MapSource | Run | Any
# Overrides a header's method where none is run, as in `solve`, so that its checks cannot fail.
PLAIN_METHOD: Choices = {"algo": "q-learning", "features": "table"}


def load_world(source: Source, legend: str | None, start: Places, gold: Places) -> World:
    """A map; or a Gymnasium environment, which only a flag or a Python call can name."""
    if not (is_environment(source) or isinstance(source, Environment)):
        return load_map(cast(MapSource, source), legend, start, gold)
    if legend or any(places is not None and len(places) for places in (start, gold)):
        raise InputError("--legend, --start and --gold are for maps, not for environments.")
    return source if isinstance(source, Environment) else load_environment(source)


def open_source(
    source: Source, legend: str | None = None, start: Places = None, gold: Places = None
) -> tuple[World, Run | None]:
    """The world to use, and the run to continue if `source` is one."""
    if storage.is_run_file(source):
        source = Run.load(str(source))
    if isinstance(source, Run):
        if legend:
            raise InputError("A saved run's map is already read. Leave out --legend.")
        return load_world(source.problem.world, None, start, gold), source
    return load_world(source, legend, start, gold), None


def open_map(source: Source, **reading: Any) -> tuple[Grid, Run | None]:
    """As `open_source`, for the game, which has to draw its world."""
    world, run = (None, None) if is_environment(source) else open_source(source, **reading)
    if not isinstance(world, Grid):
        raise InputError(
            "The game needs a map. A Gymnasium environment can be given to solve, train, evaluate "
            "and sweep."
        )
    return world, run


def make_problem(world: World, choices: Choices, run: Run | None = None) -> Problem:
    """Layer `choices` over the map's header, or over a saved run's settings."""
    # A student's file is run only when the user names it here and now, never for a saved run.
    if "algo" in choices:
        choices = choices | {"algo": loaded(choices["algo"])}
    if isinstance(policy := choices.get("policy"), PolicyTable):
        others = without(choices, "policy") | PLAIN_METHOD
        choices = choices | {"policy": _read_policy(policy, make_problem(world, others, run))}
    if run is None:
        return resolve(world, layered(inherited(world.header, choices), choices))
    saved = run.problem
    saved_choices = without(saved.choices, *STOP_GROUP)
    merged = layered(saved_choices, run.stop_left, choices)
    if world is not saved.world or without(merged, *STOP_GROUP) != saved_choices:
        return resolve(world, merged, saved).at_step(run.steps)
    # Only the stop differs. Keep the defaults as they were, whatever a later version prefers.
    stop = {"until": default_rule(merged), "episodes": None, "steps": None}
    stop |= {name: merged[name] for name in ("algo", *STOP_GROUP) if name in merged}
    problem = saved.with_choices(merged, stop)
    check_method(problem)
    if problem.settings.alpha_visits or "alpha_visits" in merged:
        return problem
    # A run that now waits to be optimal may need its step size to fall.
    defaults = method_named(problem.settings.algo).defaults_for(problem)
    return problem.with_choices(merged, {"alpha_visits": defaults.get("alpha_visits", 0)})


def inherited(earlier: Choices, choices: Choices) -> Choices:
    """The `earlier` choices that still hold for the method that `choices` name.

    A policy gradient's step size is on another scale, so it passes to no other kind of method,
    nor from one.
    """
    if _names_policy_gradient(earlier) == _names_policy_gradient(earlier | choices):
        return earlier
    return without(earlier, "alpha", "alpha_visits")


def _names_policy_gradient(choices: Choices) -> bool:
    method = method_named(choices.get("algo", Settings.algo))
    return method.learns is Learns.POLICY and method.is_built_in


def resolve(world: World, choices: Choices, earlier: Problem | None = None) -> Problem:
    """The problem with its method's defaults."""

    def defaults_for(problem: Problem) -> Choices:
        algo = problem.settings.algo
        defaults = method_named(algo).defaults_for(problem)
        if earlier and scale_alike(earlier, problem) and earlier.settings.algo == algo:
            # Keep what the run has learnt under. Only the fall of alpha follows the other settings.
            kept = without(defaults, "alpha_visits", *earlier.choices)
            defaults |= {name: getattr(earlier.settings, name) for name in kept}
        return defaults

    problem = with_defaults(world, choices, defaults_for, earlier)
    check_method(problem)
    return problem


def check_method(problem: Problem) -> None:
    for stage in (problem, problem.changed) if problem.will_change else (problem,):
        method_named(problem.settings.algo).check(stage)


def _read_policy(named: PolicyTable, problem: Problem) -> PolicyTable:
    """`problem` says what shape the table must have."""
    policy = PolicyTable(named)
    table: Any = str(named) if named.table is None else named.table
    actions = np.arange(problem.mdp.n_actions)
    is_listed = isinstance(table, np.ndarray | list) and len(table) == problem.mdp.n_states
    if is_listed and all(np.isscalar(action) and action in actions for action in table):
        table = np.eye(len(actions))[np.array(table, int)]  # An action for each state.
    policy.table = _table_for(problem, table, None)
    return policy


def as_judged_with(run: Run, world: World, choices: Choices) -> Run:
    """The run, with its table to be judged on `world` and under `choices`."""
    if world is run.problem.world and not choices:
        return run
    problem = make_problem(world, choices, run)
    _check_same_table(run, problem)
    return run.judged_on(problem)


def begin(
    world: World,
    choices: Choices,
    run: Run | None = None,
    load: TableSource = None,
    action_order: ActionOrder = None,
) -> Trainer:
    """A new run on `world`, perhaps from a table; or `run`, continued.

    `action_order` says how the table's columns lie, such as "up,right,down,left".
    """
    if action_order is not None and load is None:
        raise InputError("--action-order describes a table's columns, so it needs --load TABLE.")
    if run is None:
        problem = make_problem(world, choices)
        return Trainer(problem) if load is None else _from_table(problem, load, action_order)
    if load is not None or "initial_q" in choices:
        raise InputError("A saved run has a table of its own. --load and --initial-q need a map.")
    return _continued(run, world, choices)


def _from_table(problem: Problem, load: str | Path | Array, action_order: ActionOrder) -> Trainer:
    method = method_named(problem.settings.algo)
    if method.learns is not Learns.Q:
        hint = " To learn that table's values, use --policy." if method.learns is Learns.V else ""
        what = method.learns.value if method.keeps_table else "no table"
        raise InputError(f"--load gives Q-values, but {problem.settings.algo} learns {what}.{hint}")
    trainer = Trainer.from_table(problem, _table_for(problem, load, action_order))
    trainer.is_order_assumed = action_order is None
    return trainer


def _continued(run: Run, world: World, choices: Choices) -> Trainer:
    earlier = method_named(run.settings.algo)
    if not (earlier.is_built_in or earlier.is_loaded or "algo" in choices):
        raise InputError(
            f"This run learnt by the code in {run.settings.algo}, and a saved run never loads "
            "code. To continue it, name that again with --algo."
        )
    problem = make_problem(world, choices, run)
    _check_same_table(run, problem)
    if not can_take_over(run.problem, problem) or not (earlier.keeps_table or earlier.is_loaded):
        raise InputError(
            "An agent with no table `q` can neither hand on what it has learnt nor take it over. "
            "Start it on a map."
        )
    if not counts_alike(run.problem, problem):
        return Trainer.taking_over(run.q, run.problem, problem)
    arrays = adjusted(copy_arrays(run.arrays, {}), run.problem, problem)
    return Trainer(problem, arrays=arrays, history=History(run.history))


def _check_same_table(run: Run, problem: Problem) -> None:
    was, now = (method_named(each.algo).learns for each in (run.settings, problem.settings))
    if was is not now:
        raise InputError(
            f"This run has learnt {was.value}, and {problem.settings.algo} learns {now.value}, so "
            "it cannot go on from them. Start it on a map."
        )


def _table_for(problem: Problem, load: str | Path | Array, action_order: ActionOrder) -> Array:
    shape = (problem.mdp.n_states, problem.mdp.n_actions)
    if not problem.is_map and action_order is not None:
        raise InputError("An environment's actions have no names. Leave out --action-order.")
    sides = None
    if problem.is_map and problem.grid.layers.total == 1:
        sides = (problem.grid.rows, problem.grid.columns)
    if isinstance(load, str | Path):
        return load_table(Path(load), shape, sides, action_order)
    return checked_table(load, shape, "The table", sides, action_order)
