"""Any map as a Gymnasium environment, stepping through the same MDP as the engine."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from tui_gold.arrays import viewed
from tui_gold.grid.grid import ENDING_NAMES
from tui_gold.grid.kinds import RGB, SYMBOLS, Kind
from tui_gold.grid.library import MapSource, Places, load_map
from tui_gold.jit import Array
from tui_gold.mdp.mdp import MDP, TIMEOUT, random_start, step
from tui_gold.messages import InputError
from tui_gold.problem import Problem
from tui_gold.render.colours import ROBOT_RGB
from tui_gold.runs.start import make_problem
from tui_gold.settings import parse, without
from tui_gold.standalone import checked_index


class TuiGoldEnv(gymnasium.Env[int, int]):
    """Observations are states, and actions moves, both numbered as in a Q-table.

    The last step of an episode has `info["outcome"]`: gold, hazard or timeout.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        map: MapSource = "7x17",
        render_mode: str | None = None,
        *,
        legend: str | None = None,
        start: Places = None,
        gold: Places = None,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be ansi or rgb_array, not {render_mode!r}.")
        self.render_mode = render_mode
        if max_episode_steps is not None:
            settings["max_steps"] = max_episode_steps
        self._use(make_problem(load_map(map, legend, start, gold), parse(settings)))
        mdp = self.problem.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.n_states)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(mdp.n_actions)  # type: ignore[assignment]
        # Counts down to the change of the map. From -1 it never gets to 0.
        self._steps_to_change = self.problem.change_step or -1
        self.nrow, self.ncol = self.problem.grid.kinds.shape
        # The robot's state.
        self.s = int(mdp.starts[0])
        self._steps = 0
        self._running = False
        self._max_episode_steps = mdp.max_steps
        self._bits: list[int] = []

    def _use(self, problem: Problem) -> None:
        self.problem = problem
        self._restarts = bool(np.any(problem.mdp.next_state == problem.mdp.restart))
        for outdated in ("_mdp", "P"):
            vars(self).pop(outdated, None)

    @property
    def desc(self) -> Array:
        """The map as it is now, with one byte for each cell's letter."""
        return SYMBOLS[self.problem.grid.kinds].astype("S1")

    @property
    def initial_state_distrib(self) -> Array:
        mdp = self.problem.mdp
        return np.bincount(mdp.starts, minlength=mdp.n_states) / len(mdp.starts)

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[state][action]` lists (chance, next state, reward, done), as FrozenLake's does."""
        states, actions = range(self.problem.mdp.n_states), range(self.problem.mdp.n_actions)
        return {s: {a: self._transitions(s, a) for a in actions} for s in states}

    def _transitions(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        mdp, problem = self._mdp, self.problem
        if not mdp.is_active[state]:
            return [(1.0, state, 0.0, True)]
        terrain, listed = mdp.terrain[state], []
        for outcome in problem.mdp.draw_order[terrain, action, ::-1].tolist():
            if not (chance := mdp.chance[terrain, action, outcome]):
                continue
            next_state, reward = mdp.next_state[state, outcome], mdp.reward[state, outcome]
            if next_state == mdp.restart:
                listed += [(chance / len(mdp.starts), start, reward, False) for start in mdp.starts]
            elif next_state == mdp.terminal:
                # Textbook code ignores `done`, and needs the last state to be worth nothing.
                last = problem.last_observation(state, outcome)
                if mdp.is_active[last] and problem.unused_state is not None:
                    last = problem.unused_state
                listed.append((chance, last, reward, True))
            else:
                listed.append((chance, next_state, reward, False))
        return listed

    @cached_property
    def _mdp(self) -> MDP:
        return viewed(self.problem.mdp)

    def __getstate__(self) -> dict[str, Any]:
        return without(vars(self), "_mdp")  # A memoryview cannot be copied.

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._bits = []
        self.s = random_start(self._mdp, self._random_bits())
        self._steps, self._running = 0, True
        return self.s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        mdp, state = self._mdp, self.s
        action = checked_index(action, mdp.n_actions, "action")
        if not self._running:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        bits = self._random_bits() if self._restarts or not mdp.is_deterministic else 0
        outcome, reward, next_state = step(mdp, state, action, bits)
        self._steps += 1
        self._steps_to_change -= 1
        if ending := mdp.ending[state, outcome]:
            next_state = self.problem.last_observation(state, outcome)
        if self._steps_to_change == 0:
            self._use(self.problem.changed)
            # If its cell has become a wall, say, the robot goes back to a start.
            if not ending and not self._mdp.is_active[next_state]:
                next_state = random_start(self._mdp, self._random_bits())
        self.s = next_state
        self._running = not ending and self._steps < self._max_episode_steps
        if self._running:
            return next_state, reward, False, False, {}
        info = {"outcome": ENDING_NAMES[ending or TIMEOUT]}
        terminated, truncated = bool(ending), not ending
        return next_state, reward, terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return self._as_text()
        return self._as_image() if self.render_mode == "rgb_array" else None

    def _random_bits(self) -> int:
        if not self._bits:  # One call to NumPy costs as much as several steps.
            self._bits = self.np_random.integers(2**63, size=256).tolist()
        return self._bits.pop()

    def _kinds(self) -> Array:
        """As the robot finds them now, with each guard as a hazard."""
        grid = self.problem.grid
        kinds, layer = grid.kinds.copy(), grid.layer(self.s)
        kinds.flat[grid.layers.emptied(layer)] = Kind.FLOOR
        for cell in grid.layers.guards_at(layer):
            kinds[cell] = Kind.HAZARD
        return kinds

    def _as_text(self) -> str:
        cells, robot = SYMBOLS[self._kinds()], self.problem.grid.cell(self.s)
        cells[robot] = f"\x1b[41m{cells[robot]}\x1b[0m"
        return "".join("".join(row) + "\n" for row in cells.tolist())

    def _as_image(self) -> Array:
        grid = self.problem.grid
        size = max(1, min(32, 1024 // max(grid.kinds.shape)))
        image = RGB[self._kinds()].repeat(size, axis=0).repeat(size, axis=1)
        if size >= 8:
            image[::size] = image[:, ::size] = 200
        top, left = (place * size for place in grid.cell(self.s))
        down, across = np.ogrid[:size, :size]
        disc = np.hypot(down - (size - 1) / 2, across - (size - 1) / 2) <= max(0.36 * size, 0.8)
        image[top : top + size, left : left + size][disc] = ROBOT_RGB
        return image


def obey_time_limit(env: gymnasium.Env[int, int]) -> gymnasium.Env[int, int]:
    """Pass the `max_episode_steps` of `gymnasium.make` on to the environment.

    `make` gives it only to a wrapper, so the map's own limit would cut a longer one short.
    """
    inner, limit = env.unwrapped, env.get_wrapper_attr("_max_episode_steps")
    if isinstance(inner, TuiGoldEnv) and inner.spec and limit != inner._max_episode_steps:
        inner._max_episode_steps = inner.spec.kwargs["max_steps"] = limit
    return env
