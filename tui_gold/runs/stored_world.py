"""The part of a saved run that is its world: a map's cells, or an environment's transitions."""

from typing import Any

import numpy as np

from tui_gold.accepts import LARGEST_REWARD
from tui_gold.agents.agent import Arrays
from tui_gold.grid.checks import check_playable
from tui_gold.grid.files.reader import tidy
from tui_gold.grid.grid import DETAILS, Grid, check_size
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Guard
from tui_gold.jit import Array
from tui_gold.mdp.environment import Environment
from tui_gold.mdp.mdp import FAILURE, GOES_ON, make_mdp
from tui_gold.messages import InputError, printable
from tui_gold.problem import World
from tui_gold.settings import by_public_name, parse

_TRANSITIONS = ("next_state", "reward", "ending", "chance", "terrain", "starts")


def store_world(world: World) -> tuple[dict[str, Any], Arrays]:
    """Its entries in the JSON text, and its arrays."""
    if isinstance(world, Environment):
        about: Any = {"environment": {"name": world.name, "max_steps": world.mdp.max_steps}}
        return about, {f"mdp.{name}": getattr(world.mdp, name) for name in _TRANSITIONS}
    about = {
        "map": {"name": world.name, "title": world.title, "about": world.about},
        "comments": world.comments,
        "header": by_public_name(world.header),
        "guards": world.guards,
    }
    arrays = {f"map.{name}": array for name, array in world.arrays.items()}
    if world.later:
        arrays |= {f"map.later.{name}": array for name, array in world.later.arrays.items()}
    return about, {name: array for name, array in arrays.items() if array is not None}


def stored_world(about: dict[str, Any], stored: Arrays) -> World:
    if "environment" in about:
        return _as_environment(about["environment"], stored)
    cells = _as_cells(stored, "map", stored["map.kinds"].shape)
    title, text, name = (tidy(about["map"][part]) for part in ("title", "about", "name"))
    guards = [
        Guard((int(first_row), int(first_column)), (int(last_row), int(last_column)))
        for (first_row, first_column), (last_row, last_column) in about.get("guards", ())
    ]
    grid = Grid(
        **cells,
        title=title,
        about=text,
        header=parse(about["header"]),
        name=name,
        comments=tuple(map(printable, about.get("comments", ()))),
        guards=tuple(guards),
    )
    if "map.later.kinds" in stored:
        grid = grid.becoming(Grid(**_as_cells(stored, "map.later", grid.kinds.shape)))
    check_playable(grid)
    return grid


def _as_cells(stored: Arrays, prefix: str, shape: tuple[int, ...]) -> dict[str, Any]:
    kinds = stored[f"{prefix}.kinds"]
    require(kinds.ndim == 2 and kinds.shape == shape, "map")
    require(kinds.dtype == np.uint8 and np.all(kinds < len(Kind)), "map")
    check_size(*shape)
    names = [name for name in DETAILS if f"{prefix}.{name}" in stored]
    arrays = {name: take(stored, f"{prefix}.{name}", shape, np.float64) for name in names}
    require(not np.any(np.abs(arrays.get("payouts", 0)) > LARGEST_REWARD), "map")
    # Only ice has a chance of a slip, and only a portal has a target.
    for name, kind, most in (("slips", Kind.ICE, 1), ("targets", Kind.PORTAL, kinds.size - 1)):
        numbers = arrays.get(name, np.nan)
        is_possible = (numbers >= 0) & (numbers <= most)
        require(np.all(np.where(kinds == kind.value, is_possible, np.isnan(numbers))), "map")
    return {"kinds": kinds, **arrays}


def _as_environment(about: dict[str, Any], stored: Arrays) -> Environment:
    states, outcomes = stored["mdp.next_state"].shape
    chance = stored["mdp.chance"]
    next_state = take(stored, "mdp.next_state", (states, outcomes), np.uint32)
    reward = take(stored, "mdp.reward", (states, outcomes), np.float64)
    ending = take(stored, "mdp.ending", (states, outcomes), np.uint8)
    terrain = take(stored, "mdp.terrain", (states,), np.uint32)
    starts = np.unique(stored["mdp.starts"])
    require(chance.shape[2:] == (outcomes,) and len(chance) <= states, "transitions")
    require(chance.min() >= 0 and np.allclose(chance.sum(axis=2), 1), "transitions")
    require(terrain.max() < len(chance) and next_state.max() <= states, "transitions")
    require(np.isfinite(reward).all() and ending.max() <= FAILURE, "transitions")
    is_possible = chance.max(axis=1)[terrain] > 0
    require(np.all((ending != GOES_ON) == (next_state == states), where=is_possible), "transitions")
    require(starts.dtype == np.uint32 and starts.max() < states, "transitions")
    is_active = np.ones(states, np.bool_)
    max_steps = parse({"max_steps": about["max_steps"]})["max_steps"]
    mdp = make_mdp(next_state, reward, ending, chance, terrain, is_active, starts, max_steps)
    return Environment(mdp, tidy(about["name"]))


def take(stored: Arrays, name: str, shape: tuple[int, ...], dtype: Any) -> Array:
    array = stored[name]
    if array.shape != shape or array.dtype != dtype:
        raise InputError(
            f"Its array {name} has the wrong shape or type: {array.shape}, not {shape}."
        )
    return array


def require(condition: object, part: str) -> None:
    if not condition:
        raise InputError(f"The run is damaged: the values in its {part} are impossible.")
