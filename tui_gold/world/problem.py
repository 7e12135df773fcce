"""A map with all of its settings worked out: what a robot is asked to learn."""

import math
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_gold.errors import InputError
from tui_gold.settings import STOP_GROUP, Choices, Settings
from tui_gold.world.dynamics import GOES_ON, World, compile_world
from tui_gold.world.grid import Grid
from tui_gold.world.search import FAR, possible_moves, steps_to_gold

# Gold stays visible through rounding if it is at most this many horizons, 1 / (1 - gamma), away.
VISIBLE_HORIZONS = 20
_REWARDS_AND_GAMMA = {"gamma", "step_reward", "hazard_reward", "gold_reward"}

# The defaults that an algorithm has of its own, by its name.
OwnDefaults = Callable[[str], Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class Problem:
    grid: Grid
    # What the header, flags and form named, as opposed to what was left to the defaults.
    choices: Choices
    settings: Settings

    @classmethod
    def resolve(cls, grid: Grid, choices: Choices, own_defaults: OwnDefaults) -> "Problem":
        """Fill in every default around `choices`, which already include the header's."""
        choices = {"seed": secrets.randbelow(1_000_000)} | choices
        defaults: Choices = {
            "max_steps": max(100, 4 * grid.size),
            "until": default_rule(choices),
            **own_defaults(choices.get("algo", "q-learning")),
        }
        problem = cls(grid, choices, Settings(**defaults | choices))
        problem.check()
        # No route is longer than the map has cells, so small maps need no search.
        if _REWARDS_AND_GAMMA & choices.keys() or grid.size < 64 or grid.payouts is not None:
            return problem
        scaled = scaled_for(problem.farthest_gold, problem.settings)
        if scaled["gamma"] <= problem.settings.gamma:
            return problem
        return replace(problem, settings=replace(problem.settings, **scaled))

    def with_choices(self, choices: Choices, settings: Choices) -> "Problem":
        """The same world under other `choices`. Neither may change a rule of the world."""
        problem = Problem(self.grid, choices, replace(self.settings, **settings))
        vars(problem)["world"] = self.world  # Spares compiling the tables again.
        return problem

    def with_seed(self, seed: int) -> "Problem":
        return self.with_choices(self.choices | {"seed": seed}, {"seed": seed})

    def asks_the_same_as(self, other: "Problem") -> bool:
        """Whether the two differ in nothing but when to stop."""
        stop = {name: getattr(self.settings, name) for name in STOP_GROUP}
        return self.grid is other.grid and self.settings == replace(other.settings, **stop)

    @cached_property
    def world(self) -> World:
        return compile_world(self.grid, self.settings)

    @cached_property
    def gold_distances(self) -> list[int | None]:
        """The fewest steps from each start to any gold."""
        distances = steps_to_gold(self.world)[self.world.starts].tolist()
        return [None if distance == FAR else distance for distance in distances]

    @property
    def shortest_path(self) -> int | None:
        return min(filter(None, self.gold_distances), default=None)

    @property
    def farthest_gold(self) -> int:
        return max(filter(None, self.gold_distances), default=0)

    @property
    def scaling_note(self) -> str | None:
        if "gamma" in self.choices or self.settings.gamma == Settings().gamma:
            return None
        return (
            f"The gold is far, so the defaults scale: gamma {self.settings.gamma:.6g}, "
            f"hazard-reward {self.settings.hazard_reward:g}."
        )

    def check(self) -> None:
        world = self.world
        if self.settings.gamma == 1:
            paid = world.reward[possible_moves(world) & (world.ending == GOES_ON)]
            if np.any(paid > 0) and np.any(paid <= 0):
                raise InputError(
                    "With gamma 1, and some moves that gain without ending the episode while "
                    "others do not, returns may have no total. Use a gamma below 1."
                )


def default_rule(choices: Choices) -> str:
    return "never" if {"episodes", "steps"} & choices.keys() else "optimal"


def scaled_for(distance: int, settings: Settings) -> Choices:
    """A gamma that sees gold at `distance`, with a hazard as bad as walking for ever."""
    horizon = max(1, math.ceil(distance / max(1 - settings.slip, 1 / 3) / VISIBLE_HORIZONS))
    return {"gamma": 1 - 1 / horizon, "hazard_reward": settings.step_reward * horizon}
