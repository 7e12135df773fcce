"""Any map as a Gymnasium environment, stepping through the same MDP as the engine."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from tui_gold.grid.grid import ENDING_NAMES
from tui_gold.grid.kinds import RGB, SYMBOLS, Kind
from tui_gold.grid.landings import OFF_GRID, landings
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
        **settings: Any,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be ansi or rgb_array, not {render_mode!r}.")
        self.render_mode = render_mode
        self._use(make_problem(load_map(map, legend, start, gold), parse(settings)))
        mdp = self.problem.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.n_states)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(mdp.n_actions)  # type: ignore[assignment]
        self._steps_to_change = self.problem.change_step or -1
        self._state, self._steps, self._running = int(mdp.starts[0]), 0, False
        self._bits: list[int] = []

    def _use(self, problem: Problem) -> None:
        self.problem, mdp = problem, problem.mdp
        self._landings = landings(problem.grid, problem.settings, np.arange(mdp.n_states))
        self._restarts = bool(np.any(mdp.next_state == mdp.restart))
        vars(self).pop("_mdp", None)

    @cached_property
    def _mdp(self) -> MDP:
        """Python reads one number from a memoryview several times faster than from an array."""
        return MDP._make(p.data if isinstance(p, np.ndarray) else p for p in self.problem.mdp)

    def __getstate__(self) -> dict[str, Any]:
        return without(vars(self), "_mdp")  # A memoryview cannot be copied.

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._bits = []
        self._state = random_start(self._mdp, self._random_bits())
        self._steps, self._running = 0, True
        return self._state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        mdp, state = self._mdp, self._state
        action = checked_index(action, mdp.n_actions, "action")
        if not self._running:
            raise gymnasium.error.ResetNeeded("No episode is under way. Call reset() first.")
        bits = self._random_bits() if self._restarts or not mdp.is_deterministic else 0
        take = np.errstate(over="ignore")(step) if self._restarts else step  # Random bits overflow.
        outcome, reward, next_state = take(mdp, state, action, bits)
        self._steps, self._steps_to_change = self._steps + 1, self._steps_to_change - 1
        if ending := mdp.ending[state, outcome]:
            next_state = self._last_observation(state, outcome)
        if not self._steps_to_change:
            self._use(self.problem.changed)
            if not (ending or self._mdp.is_active[next_state]):  # The ground has gone under it.
                next_state = random_start(self._mdp, self._random_bits())
        self._state, self._running = next_state, not ending and self._steps < mdp.max_steps
        if self._running:
            return next_state, reward, False, False, {}
        info = {"outcome": ENDING_NAMES[ending or TIMEOUT]}
        return next_state, reward, bool(ending), not ending, info

    def _last_observation(self, state: int, outcome: int) -> int:
        """The cell where the episode ended, or that it fell from."""
        grid = self.problem.grid
        landed = self._landings.item(state, outcome % self._landings.shape[1])
        cell = state % grid.size if landed == OFF_GRID else landed
        return int(grid.layers.a_step_later(grid.layer(state)) * grid.size + cell)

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
        kinds, layer = grid.kinds.copy(), grid.layer(self._state)
        kinds.flat[grid.layers.emptied(layer)] = Kind.FLOOR
        for cell in grid.layers.guards_at(layer):
            kinds[cell] = Kind.HAZARD
        return kinds

    def _as_text(self) -> str:
        cells, robot = SYMBOLS[self._kinds()], self.problem.grid.cell(self._state)
        cells[robot] = f"\x1b[41m{cells[robot]}\x1b[0m"
        return "".join("".join(row) + "\n" for row in cells.tolist())

    def _as_image(self) -> Array:
        grid = self.problem.grid
        size = max(1, min(32, 1024 // max(grid.kinds.shape)))
        image = RGB[self._kinds()].repeat(size, axis=0).repeat(size, axis=1)
        if size >= 8:
            image[::size] = image[:, ::size] = 200
        top, left = (place * size for place in grid.cell(self._state))
        down, across = np.ogrid[:size, :size]
        disc = np.hypot(down - (size - 1) / 2, across - (size - 1) / 2) <= max(0.36 * size, 0.8)
        image[top : top + size, left : left + size][disc] = ROBOT_RGB
        return image
