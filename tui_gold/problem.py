"""A map, or a bare MDP, with all of its settings worked out: what an agent is asked to learn."""

import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tui_gold.dp.evaluation import Route
from tui_gold.grid.compile import OFF_GRID, compile_grid, landings
from tui_gold.grid.grid import ENDING_NAMES, Cell, Grid
from tui_gold.jit import Array
from tui_gold.mdp.mdp import GOES_ON, MDP
from tui_gold.mdp.search import FAR, possible_outcomes, steps_to_success
from tui_gold.messages import InputError
from tui_gold.settings import STOP_GROUP, Choices, Settings, without

# Gold stays visible through rounding if it is at most this many horizons, 1 / (1 - gamma), away.
VISIBLE_HORIZONS = 20
# With slip, being visible is not enough: the gold must be worth the care that reaching it takes.
# So for gold beyond the default horizon of ten steps, the horizon is this many times the way.
NEAR_GOLD = 10
WAYS_IN_A_HORIZON = 3
_REWARDS_AND_GAMMA = {"gamma", "step_reward", "hazard_reward", "gold_reward"}

# The defaults that suit the algorithm to this problem. None of them is a rule of the world.
Defaults = Callable[["Problem"], Choices]
World = Grid | MDP


@dataclass(frozen=True, eq=False)
class Problem:
    world: World
    # What the header, flags and form named, as opposed to what was left to the defaults.
    choices: Choices
    settings: Settings

    @classmethod
    def resolve(
        cls,
        world: World,
        choices: Choices,
        defaults_for: Defaults,
        earlier: "Problem | None" = None,
    ) -> "Problem":
        """Fill in every default around `choices`, which already include the header's.

        If they carry on from an `earlier` problem, its scaled defaults stay where they still apply.
        """
        choices = {"seed": secrets.randbelow(1_000_000)} | choices
        defaults: Choices = {
            "max_steps": max(100, 4 * world.size) if isinstance(world, Grid) else world.max_steps,
            "until": default_rule(choices),
            "alpha_visits": 0,
        }
        problem = cls(world, choices, Settings(**defaults | choices))
        problem.check()
        if earlier and earlier.scales_as(problem):
            scaled = earlier.scaled_defaults
        else:
            scaled = problem._scaled_to_distance()
        if scaled:
            distances = problem.gold_distances  # Rewards do not change them.
            problem = replace(problem, settings=replace(problem.settings, **scaled))
            vars(problem)["gold_distances"] = distances
        return problem.with_choices(choices, without(defaults_for(problem), *choices))

    def with_choices(self, choices: Choices, settings: Choices) -> "Problem":
        """The same world under other `choices`. Neither may change a rule of the world."""
        problem = Problem(self.world, choices, replace(self.settings, **settings))
        for worked_out in {"mdp", "gold_distances"} & vars(self).keys():
            vars(problem)[worked_out] = vars(self)[worked_out]
        return problem

    def with_seed(self, seed: int) -> "Problem":
        return self.with_choices(self.choices | {"seed": seed}, {"seed": seed})

    def asks_the_same_as(self, other: "Problem") -> bool:
        """Whether the two differ in nothing but when to stop."""
        stop = {name: getattr(self.settings, name) for name in STOP_GROUP}
        return self.world is other.world and self.settings == replace(other.settings, **stop)

    @property
    def grid(self) -> Grid:
        if not isinstance(self.world, Grid):
            raise InputError("This needs a map, and a bare MDP has none.")
        return self.world

    @cached_property
    def mdp(self) -> MDP:
        if isinstance(self.world, Grid):
            return compile_grid(self.world, self.settings)
        return self.world._replace(max_steps=self.settings.max_steps)

    def landing(self, state: int, outcome: int) -> Cell | None:
        """The cell that a step touches, which may be an exit or a cliff. None for a fall."""
        landed = landings(self.grid, self.settings, np.array([state], np.int32))[0, outcome]
        return None if landed == OFF_GRID else self.grid.cell(landed)

    def path_of(self, route: Route) -> Array:
        """The route's states, and then the cell where it lands, unless it falls off the grid."""
        landed = self.landing(route.states[-1], route.outcomes[-1])
        return np.append(route.states, self.grid.state(landed)) if landed else route.states

    def cells_of(self, route: Route) -> list[Cell]:
        return list(map(self.grid.cell, self.path_of(route).tolist()))

    @cached_property
    def gold_distances(self) -> list[int | None]:
        """The fewest steps from each start to any gold."""
        distances = steps_to_success(self.mdp)[self.mdp.starts].tolist()
        return [None if distance == FAR else distance for distance in distances]

    @property
    def shortest_path(self) -> int | None:
        return min(filter(None, self.gold_distances), default=None)

    @property
    def farthest_gold(self) -> int:
        return max(filter(None, self.gold_distances), default=0)

    @property
    def scaled_defaults(self) -> Choices:
        """Empty unless the gold is so far that they were scaled."""
        if "gamma" in self.choices or self.settings.gamma == Settings.gamma:
            return {}
        return {"gamma": self.settings.gamma, "hazard_reward": self.settings.hazard_reward}

    @property
    def scaling_note(self) -> str | None:
        if not self.scaled_defaults:
            return None
        return (
            f"The gold is far, so the defaults scale: gamma {self.settings.gamma:.6g}, "
            f"hazard-reward {self.settings.hazard_reward:g}."
        )

    def scales_as(self, other: "Problem") -> bool:
        """Whether the two agree in all that the scaled defaults are worked out from."""
        names = {"slip", "edge", "wind", *_REWARDS_AND_GAMMA}
        return self.world is other.world and all(
            self.choices.get(name) == other.choices.get(name) for name in names
        )

    def _scaled_to_distance(self) -> Choices:
        has_own_rewards = not isinstance(self.world, Grid) or self.world.payouts is not None
        if has_own_rewards or _REWARDS_AND_GAMMA & self.choices.keys():
            return {}
        scaled = scaled_to(horizon_for(self.farthest_gold, self.settings), self.settings)
        return scaled if scaled["gamma"] > self.settings.gamma else {}

    def check(self) -> None:
        mdp = self.mdp
        if self.settings.gamma == 1:
            paid = mdp.reward[possible_outcomes(mdp) & (mdp.ending == GOES_ON)]
            if np.any(paid > 0) and np.any(paid <= 0):
                raise InputError(
                    "With gamma 1, and some moves that gain without ending the episode while "
                    "others do not, returns may have no total. Use a gamma below 1."
                )


def outcome_of(route: Route) -> str:
    """How a route ends, as users are told: gold, hazard or loop."""
    return ENDING_NAMES[route.ending] or "loop"


def default_rule(choices: Choices) -> str:
    return "never" if {"episodes", "steps"} & choices.keys() else "optimal"


def horizon_for(distance: int, settings: Settings) -> int:
    """How many steps ahead a robot must look, for gold at `distance`."""
    way = distance / max(1 - settings.slip, 1 / 3)
    if settings.slip and distance > NEAR_GOLD:
        return math.ceil(WAYS_IN_A_HORIZON * way)
    return max(1, math.ceil(way / VISIBLE_HORIZONS))


def scaled_to(horizon: int, settings: Settings) -> Choices:
    """A gamma that looks this far ahead, with a hazard as bad as walking for ever."""
    return {"gamma": 1 - 1 / horizon, "hazard_reward": settings.step_reward * horizon}
