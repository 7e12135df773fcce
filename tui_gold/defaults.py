"""Filling in the settings that a user left out. Where the gold is far, some are scaled to that."""

import math
import secrets
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import Kind
from tui_gold.messages import InputError
from tui_gold.problem import Problem, World
from tui_gold.settings import MAP_FIELDS, Choices, Settings, public_name, without

# Gold stays visible through rounding if it is at most this many horizons, 1 / (1 - gamma), away.
VISIBLE_HORIZONS = 20
# With slip, being visible is not enough: the gold must be worth the care that reaching it takes.
# So for gold beyond the default horizon of ten steps, the horizon is this many times the way.
NEAR_GOLD = 10
WAYS_IN_A_HORIZON = 3
_REWARDS_AND_GAMMA = {"gamma", "step_reward", "hazard_reward", "gold_reward", "bump_reward"}

# The defaults that suit the algorithm to this problem. None of them is a rule of the world.
Defaults = Callable[[Problem], Choices]


def with_defaults(
    world: World, choices: Choices, defaults_for: Defaults, earlier: Problem | None = None
) -> Problem:
    """Fill in every default around `choices`, which already include the header's.

    If they carry on from an `earlier` problem, its scaled defaults stay where they still apply.
    """
    choices = {"seed": secrets.randbelow(1_000_000)} | choices
    if isinstance(world, Grid):
        max_steps = max(100, 4 * world.size)
    elif named := [name for name in MAP_FIELDS if name in choices]:
        raise InputError(f"{world.name} has rules of its own. Leave out {public_name(named[0])}.")
    else:
        max_steps = world.mdp.max_steps
    defaults: Choices = {"max_steps": max_steps, "until": default_rule(choices), "alpha_visits": 0}
    problem = Problem(world, choices, Settings(**defaults | choices)).at_step(0)
    problem.check()
    if earlier and scale_alike(earlier, problem):
        scaled = earlier.scaled_defaults
    else:
        scaled = _scaled_to_distance(problem)
    if scaled:
        distances = problem.gold_distances  # Rewards do not change them.
        problem = replace(problem, settings=replace(problem.settings, **scaled))
        vars(problem)["gold_distances"] = distances
    return problem.with_choices(choices, without(defaults_for(problem), *choices))


def default_rule(choices: Choices) -> str:
    return "never" if {"episodes", "steps"} & choices.keys() else "optimal"


def scale_alike(one: Problem, other: Problem) -> bool:
    """Whether the two agree in all that the scaled defaults are worked out from."""
    names = {*MAP_FIELDS, "gamma"} - {"hazard", "change_at"}
    return one.world is other.world and all(
        one.choices.get(name) == other.choices.get(name) for name in names
    )


def _scaled_to_distance(problem: Problem) -> Choices:
    if not problem.is_map or _REWARDS_AND_GAMMA & problem.choices.keys():
        return {}
    payouts, is_no_coin = problem.grid.payouts, problem.grid.kinds != Kind.COIN.value
    if payouts is not None and not np.isnan(payouts[is_no_coin]).all():
        return {}  # Whoever wrote those rewards chose them for the usual gamma.
    scaled = scaled_to(horizon_for(problem.farthest_gold, problem), problem.settings)
    return scaled if scaled["gamma"] > problem.settings.gamma else {}


def horizon_for(distance: int, problem: Problem) -> int:
    """How many steps ahead a robot must look, for gold at `distance`."""
    slip = problem.settings.slip
    if problem.is_map and problem.grid.slips is not None:
        slip = max(slip, float(np.nanmax(problem.grid.slips)))
    way = distance / max(1 - slip, 1 / 3)
    if problem.is_stochastic and distance > NEAR_GOLD:
        return math.ceil(WAYS_IN_A_HORIZON * way)
    return max(1, math.ceil(way / VISIBLE_HORIZONS))


def scaled_to(horizon: int, settings: Settings) -> Choices:
    """A gamma that looks this far ahead, with a hazard as bad as walking for ever."""
    return {"gamma": 1 - 1 / horizon, "hazard_reward": settings.step_reward * horizon}
