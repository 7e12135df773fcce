"""Any map as a Gymnasium environment, stepping through the same MDP as the engine."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from tui_gold.grid.compile import OFF_GRID, landings
from tui_gold.grid.grid import ENDING_NAMES, RGB, SYMBOLS
from tui_gold.grid.library import MapSource, Places, load_map
from tui_gold.jit import Array
from tui_gold.mdp.mdp import MDP, random_start, step
from tui_gold.messages import InputError
from tui_gold.render.colours import ROBOT_RGB
from tui_gold.runs.start import make_problem
from tui_gold.settings import parse, without
from tui_gold.standalone import checked_index


class TuiGoldEnv(gymnasium.Env[int, int]):
    """Observations are states, row × columns + column. Actions are left, down, right and up.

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
        self.problem = make_problem(load_map(map, legend, start, gold), parse(settings))
        mdp = self.problem.mdp
        self.observation_space = gymnasium.spaces.Discrete(mdp.n_states)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(mdp.n_actions)  # type: ignore[assignment]
        self._landings = landings(self.problem.grid, self.problem.settings, np.arange(mdp.n_states))
        self._restarts = bool(np.any(mdp.next_state == mdp.restart))
        self._state, self._steps, self._running = int(mdp.starts[0]), 0, False
        self._bits: list[int] = []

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
        self._steps += 1
        if ending := mdp.ending[state, outcome]:
            landed = self._landings.item(state, outcome)
            self._state, self._running = state if landed == OFF_GRID else landed, False
            return self._state, reward, True, False, {"outcome": ENDING_NAMES[ending]}
        self._state, self._running = next_state, self._steps < mdp.max_steps
        info = {} if self._running else {"outcome": "timeout"}
        return self._state, reward, False, not self._running, info

    def render(self) -> Any:
        if self.render_mode == "ansi":
            return self._as_text()
        return self._as_image() if self.render_mode == "rgb_array" else None

    def _random_bits(self) -> int:
        if not self._bits:  # One call to NumPy costs as much as several steps.
            self._bits = self.np_random.integers(2**63, size=256).tolist()
        return self._bits.pop()

    def _as_text(self) -> str:
        cells = SYMBOLS[self.problem.grid.kinds]
        cells.flat[self._state] = f"\x1b[41m{cells.flat[self._state]}\x1b[0m"
        return "".join("".join(row) + "\n" for row in cells.tolist())

    def _as_image(self) -> Array:
        grid = self.problem.grid
        size = max(1, min(32, 1024 // max(grid.kinds.shape)))
        image = RGB[grid.kinds].repeat(size, axis=0).repeat(size, axis=1)
        if size >= 8:
            image[::size] = image[:, ::size] = 200
        top, left = (place * size for place in grid.cell(self._state))
        down, across = np.ogrid[:size, :size]
        disc = np.hypot(down - (size - 1) / 2, across - (size - 1) / 2) <= max(0.36 * size, 0.8)
        image[top : top + size, left : left + size][disc] = ROBOT_RGB
        return image
