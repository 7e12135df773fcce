"""A map or an environment, with all of its settings worked out: what an agent is to learn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tui_gold.dp import given_policy
from tui_gold.dp.evaluation import Route
from tui_gold.dp.prediction import PolicyValues
from tui_gold.grid.compile import compile_grid
from tui_gold.grid.grid import ENDING_NAMES, Grid
from tui_gold.grid.kinds import IS_SOLID, Kind
from tui_gold.grid.landings import OFF_GRID, landings
from tui_gold.grid.layers import Cell
from tui_gold.grid.moves import names_of
from tui_gold.jit import Array
from tui_gold.mdp.environment import Environment
from tui_gold.mdp.features import Features, tile_coding
from tui_gold.mdp.mdp import GOES_ON, MDP, SUCCESS
from tui_gold.mdp.search import FAR, can_repeat, possible_outcomes, reachable, steps_to_success
from tui_gold.messages import InputError
from tui_gold.settings import MAP_FIELDS, STOP_GROUP, Choices, Settings, without

World = Grid | Environment


@dataclass(frozen=True, eq=False)
class Problem:
    world: World
    # What the header, flags and form named, as opposed to what was left to the defaults.
    choices: Choices
    settings: Settings
    # Whether the map's cells of two kinds have taken their second.
    has_changed: bool = False

    def with_choices(self, choices: Choices, settings: Choices) -> Problem:
        """The same world under other `choices`. Neither may change a rule of the world."""
        problem = replace(self, choices=choices, settings=replace(self.settings, **settings))
        slow_to_work_out = {"mdp", "gold_distances", "features", "policy_values"}
        for worked_out in slow_to_work_out & vars(self).keys():
            vars(problem)[worked_out] = vars(self)[worked_out]
        return problem

    def with_seed(self, seed: int) -> Problem:
        return self.with_choices(self.choices | {"seed": seed}, {"seed": seed})

    def asks_the_same_as(self, other: Problem) -> bool:
        """Whether the two differ in nothing but when to stop."""
        stop = {name: getattr(self.settings, name) for name in STOP_GROUP}
        is_same_world = self.world is other.world and self.has_changed == other.has_changed
        return is_same_world and self.settings == replace(other.settings, **stop)

    @property
    def is_map(self) -> bool:
        return isinstance(self.world, Grid)

    @property
    def map(self) -> Grid:
        """As in its file, with both kinds of any cell that changes."""
        if not isinstance(self.world, Grid):
            raise InputError(
                f"This needs a map, and {self.world.name} has none. It can be given to solve, "
                "train, evaluate and sweep."
            )
        return self.world

    @property
    def grid(self) -> Grid:
        """The map as it is now."""
        return self.map.after_change if self.has_changed else self.map

    @property
    def change_step(self) -> int | None:
        """The step of a run at which the map changes, if it does."""
        return self.settings.change_at if self.is_map and self.map.later else None

    @property
    def will_change(self) -> bool:
        return self.change_step is not None and not self.has_changed

    def at_step(self, steps: int) -> Problem:
        """As it is once a run has taken this many steps."""
        has_changed = self.change_step is not None and steps >= self.change_step
        if has_changed == self.has_changed:
            return self
        return self.changed if has_changed else replace(self, has_changed=False)

    @cached_property
    def changed(self) -> Problem:
        return replace(self, has_changed=True)

    @cached_property
    def mdp(self) -> MDP:
        if isinstance(self.world, Grid):
            return compile_grid(self.grid, self.settings)
        return self.world.mdp._replace(max_steps=self.settings.max_steps)

    @cached_property
    def features(self) -> Features:
        """An environment's states count as one row of cells."""
        settings, mdp = self.settings, self.mdp
        shape = (
            (self.grid.layers.total, self.grid.rows, self.grid.columns)
            if self.is_map
            else (1, 1, mdp.n_states)
        )
        size = 1 if settings.features == "table" else settings.tile_size
        return tile_coding(
            shape, mdp.is_active, size, settings.tilings if settings.features == "tiles" else 1
        )

    @property
    def policy_name(self) -> str:
        return given_policy.name_of(self.settings.policy, self.mdp)

    @cached_property
    def policy_values(self) -> PolicyValues:
        """The policy that the `policy` setting names, with its exact values."""
        mdp, policy, gamma = self.mdp, self.settings.policy, self.settings.gamma
        return PolicyValues(mdp, given_policy.probabilities_of(policy, mdp, gamma), gamma)

    @property
    def is_stochastic(self) -> bool:
        return not self.mdp.is_deterministic

    @property
    def has_gold(self) -> bool:
        """Whether an episode can end in success, if only there is a way."""
        if self.is_map:
            return Kind.GOLD in self.grid.present
        return bool(np.any(self.mdp.ending == SUCCESS))

    @property
    def goal(self) -> str:
        """What a successful episode reaches, in words: the gold, or the goal."""
        return "gold" if self.is_map else "goal"

    @property
    def reaching(self) -> str:
        """The same, as it follows "reaches"."""
        return "gold" if self.is_map else "the goal"

    @property
    def all_the_prizes(self) -> float | None:
        """On a map with coins: what they and the best gold pay together."""
        if not self.is_map or not (coins := self.grid.layers.coins):
            return None
        payouts = self.grid.arrays["payouts"]
        golds = np.nan_to_num(
            payouts.take(self.grid.states_of(Kind.GOLD)), nan=self.settings.gold_reward
        )
        return float(payouts.take(coins).clip(0).sum() + golds.max(initial=0.0))

    @property
    def action_names(self) -> tuple[str, ...]:
        if self.is_map:
            return names_of(self.settings.moves)
        return tuple(f"action {action}" for action in range(self.mdp.n_actions))

    @property
    def applicable_settings(self) -> Choices:
        """Its settings by field, without those that an environment has no use for."""
        return without(vars(self.settings), *(() if self.is_map else MAP_FIELDS))

    def laid_out(self, values: Array) -> Array:
        """Layer 0's values by row and column: 0 at exits and cliffs, and NaN for walls and doors.

        An environment's stay as they are, by state.
        """
        if not self.is_map:
            return values.copy()
        grid = self.grid
        by_cell = np.where(self.mdp.is_active[: grid.size], values[: grid.size], 0.0)
        return np.where(IS_SOLID[grid.kinds], np.nan, by_cell.reshape(grid.kinds.shape))

    def landing(self, state: int, outcome: int) -> Cell | None:
        """The cell that a step touches, which may be an exit or a cliff. None for a fall."""
        ways = landings(self.grid, self.settings, np.array([state], np.int32))[0]
        landed = ways[outcome % len(ways)]
        return None if landed == OFF_GRID else self.grid.cell(landed)

    def last_observation(self, state: int, outcome: int) -> int:
        """What an agent outside is told is S′ when an episode ends: the cell, or that it fell from.

        An environment's table has no such cell, so there it is a state that no step leaves.
        """
        if not self.is_map:
            return self.unused_state if self.unused_state is not None else state
        grid, ways = self.grid, self.all_landings
        landed = ways.item(state, outcome % ways.shape[1])
        cell = state % grid.size if landed == OFF_GRID else landed
        return int(grid.layers.a_step_later(grid.layer(state)) * grid.size + cell)

    @cached_property
    def all_landings(self) -> Array:
        """By state and way: the cell that a move touches."""
        return landings(self.grid, self.settings, np.arange(self.mdp.n_states, dtype=np.int32))

    @cached_property
    def unused_state(self) -> int | None:
        """One that no step leaves, such as an exit or a wall, if there is any."""
        mdp = self.mdp
        if self.is_map:
            unused = ~mdp.is_active
        else:
            unused = np.ones(mdp.n_states, np.bool_)
            unused[reachable(mdp, possible_outcomes(mdp))] = False
        return int(unused.argmax()) if unused.any() else None

    def path_of(self, route: Route) -> Array:
        """The route's cells, as states of layer 0, and where it lands unless it falls off."""
        landed = self.landing(route.states[-1], route.outcomes[-1])
        cells = route.states % self.grid.size
        return np.append(cells, self.grid.state(landed)) if landed else cells

    def cells_of(self, route: Route) -> list[Any]:
        """For an environment, the state that each step leaves."""
        if not self.is_map:
            return list(route.states.tolist())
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

    def check(self) -> None:
        mdp = self.mdp
        if self.settings.gamma == 1:
            goes_on = possible_outcomes(mdp) & (mdp.ending == GOES_ON)
            gains = goes_on & (mdp.reward > 0)
            is_mixed = gains.any() and np.any(goes_on & ~gains)
            if is_mixed and np.any(gains & can_repeat(mdp, goes_on)):
                raise InputError(
                    "With gamma 1, and some moves that gain without ending the episode while "
                    "others do not, returns may have no total. Use a gamma below 1."
                )
        if self.will_change:
            self.changed.check()


def outcome_of(route: Route) -> str:
    """How a route ends, as users are told: gold, hazard or loop."""
    return ENDING_NAMES[route.ending] or "loop"
