"""The live game: what is being played, and everything else that a player can ask of it.

Only the session's thread calls its commands. The screen sends them through `Session.send`.
"""

import math
import time
from contextlib import suppress
from pathlib import Path

from tui_gold.accepts import PolicyTable
from tui_gold.agents import method_named
from tui_gold.files import check_writable
from tui_gold.grid.files.writer import save_map
from tui_gold.grid.grid import Grid
from tui_gold.grid.layers import Cell
from tui_gold.jit import Array
from tui_gold.messages import InputError, count
from tui_gold.problem import Problem
from tui_gold.runs.start import inherited, resolve
from tui_gold.settings import ALGORITHMS, Choices, Settings, without
from tui_gold.training.carry_over import can_take_over, counts_alike
from tui_gold.training.trainer import Trainer
from tui_gold.tui.brushes import CHANGE, Brush
from tui_gold.tui.live.commands import light, merging, repeating
from tui_gold.tui.live.lane import Attempt, Lane
from tui_gold.tui.live.playback import Mode, Pace, Playback, Worker

SAVED_AS = {".npz": "the run", ".npy": "the table", ".txt": "the map"}
# Unless the game is paused, a notice then makes way for the news.
NOTICE_SECONDS = 6.0
SEARCH_SECONDS = 0.5
PUZZLE_ACCELERATION = 8.0
# Earlier runs keep their history for rewinding, so there is room for fewer on a large map.
MOST_RUNS = 10
MOST_EARLIER_CELLS = 500_000


class Game(Playback):
    """Adds going back, editing, restarting and saving, and the notice that reports on them."""

    def __init__(
        self, lanes: list[Lane], worker: Worker, *, paused: bool, most_states: float = math.inf
    ) -> None:
        super().__init__(lanes, worker, paused=paused)
        self.notice, self._told_at = "", 0.0
        self._most_states = max(most_states, lanes[0].trainer.problem.grid.n_states)
        # The lanes as they were at each restart. The last comes back first.
        self._earlier: list[list[Lane]] = []
        self._runs_begun = 1
        first = lanes[0].trainer
        # A student's code can be switched back to, but no other file can be named from here.
        self.algorithms = tuple(dict.fromkeys([*ALGORITHMS, first.problem.settings.algo]))
        self._saved_grid = None if lanes[0].edited else first.problem.map
        if noted := next((lane for lane in lanes if lane.trainer.method.notes), None):
            method = noted.trainer.method
            self.tell(f"{method.title}: {' '.join(method.notes)}")

    @property
    def unsaved_edits(self) -> Grid | None:
        edited = self.lanes[0].edited
        is_saved = edited and self._saved_grid and edited.same_cells(self._saved_grid)
        return None if is_saved else edited

    @property
    def has_work(self) -> bool:
        return any(lanes[0].effort for lanes in (self.lanes, *self._earlier))

    @property
    def version(self) -> object:
        """Differs whenever there is something new to save."""
        return self.lanes[0].number, self.lanes[0].version, self._saved_grid

    def attempts(self) -> list[Attempt]:
        """Every run that this game holds, ending with the present one."""
        return [each for lanes in (*self._earlier, self.lanes) for each in lanes[0].attempts()]

    def tick(self) -> bool:
        if self.mode is not Mode.PAUSED and time.perf_counter() > self._told_at + NOTICE_SECONDS:
            self.notice = ""
        was_to_come = self.lanes[0].trainer.problem.will_change
        has_ticked = super().tick()
        if was_to_come and (problem := self.lanes[0].trainer.problem).has_changed:
            self.tell(f"The map has changed, at step {problem.change_step:,}.")
        return has_ticked

    @light
    def tell(self, notice: str) -> None:
        self.notice, self._told_at = notice, time.perf_counter()

    def halt(self, error: InputError) -> None:
        """A mistake in a student's code pauses the game, and is shown."""
        self._set_mode(Mode.PAUSED)
        self.tell(str(error))

    @repeating
    def back(self, *, whole_episode: bool = False) -> None:
        self.pause()
        methods = (method for lane in self.lanes for method in lane.timeline.methods)
        if method := next((each for each in methods if not each.can_replay), None):
            raise InputError(
                f"{method.title} does not repeat, so there is no going back. It must keep what it "
                "learns, and any generator of its own, in `self`."
            )
        problem, keep_responsive = self.lanes[0].trainer.problem, self._worker.keep_responsive
        moved = [lane.back(keep_responsive, whole_episode=whole_episode) for lane in self.lanes]
        if self.lanes[0].trainer.problem is not problem:
            self.tell("That was before a change. n brings it back; a new edit drops it.")
        if not any(moved):
            raise InputError(self._why_no_further_back())
        self._count_key()

    @repeating
    def restart(self, seed: int | None = None) -> None:
        """Forget what was learnt. The map and the settings stay as they are now."""
        self._begin([lane.restarted(self._runs_begun + 1, seed) for lane in self.lanes])

    def start_over_with(self, problem: Problem) -> None:
        """For a puzzle: a new run, which goes by in a few seconds. The old one is not kept."""
        self._runs_begun += 1
        self._switch_to([Lane(Trainer(problem), number=self._runs_begun)])
        self._pace = Pace()
        self._pace.acceleration = PUZZLE_ACCELERATION
        self._resume()

    def forget_effort(self) -> None:
        """What the tour did is no work of the player's, and so not a game to keep."""
        for lanes in (self.lanes, *self._earlier):
            lanes[0].add_effort(-lanes[0].effort)
        self._counts_as_effort = False

    def hurry(self) -> None:
        if self.mode is not Mode.WALKING:
            self._pace.choose(math.inf)
            self._resume()

    def _begin(self, lanes: list[Lane]) -> None:
        if self.lanes[0].was_trained_before:
            self._count_key()  # Whoever trained it put work into it.
        self._set_aside(self.lanes)
        self._runs_begun += 1
        self._switch_to(lanes)
        if self._earlier:
            self.tell("Restarted. Press u to bring the earlier run back.")
        self._pace.start_over()
        self._learn_again()

    @repeating
    def drive(self, direction: int) -> None:
        self.pause()
        self.lanes[0].drive(direction)
        self._count_key()

    def clear_last_step(self) -> None:
        """So that the board shows only where the robot now is."""
        self.lanes[0].clear_last_step()

    def drive_without_dropping(self, direction: int) -> None:
        """Unlike a held key's, this move is never dropped: a puzzle has counted it."""
        self.drive(direction)

    @repeating
    def next_cell(self) -> None:
        if self.lanes[0].trainer.agent.acts:
            raise InputError("c backs up one cell for a planner. Press a until you have one.")
        self.pause()
        self.lanes[0].next_cell()
        self._count_key()

    @repeating
    def next_difference(self) -> None:
        """Step a student's class until it does something that the reference would not."""
        lane = self.lanes[0]
        if not (lane.trainer.method.is_a_class and lane.trainer.method.keeps_table):
            return
        self.pause()
        self._count_key()
        first, began = lane.trainer.steps, self._worker.keep_responsive()
        while self._worker.keep_responsive() < began + SEARCH_SECONDS:
            self._take(lane, 1)
            comparison = lane.trainer.agent.explain(lane.trainer.log).comparison
            if comparison is None or not comparison.is_same:
                return
        self.tell(f"All of the last {count(lane.trainer.steps - first, 'update')} were right.")

    @merging
    def paint(self, cells: list[Cell], brush: Brush, /) -> None:
        """`edit`, for a brush that is dragged: strokes that have fallen behind are merged."""
        self.edit(cells, brush)

    def edit(self, cells: list[Cell], brush: Brush) -> None:
        """Edit the map of every lane, or of none."""
        problem = self.lanes[0].trainer.problem
        edited = brush.edit(problem.map, cells)
        if edited.same_cells(problem.map):
            return
        edited = edited.with_outdated_about()
        if edited.n_states > self._most_states:
            raise InputError(f"In this shared kiosk, a map may have {self._most_states:,} states.")
        self._worker.stop_solving()
        for lane, changed in [(lane, lane.with_map(edited)) for lane in self.lanes]:
            lane.edit(changed)
        self._count_key()
        self._learn_again()
        if brush is CHANGE and problem.settings.change_at is None:
            self.tell("It changes at the step that change-at names. Set that in the options.")

    @repeating
    def undo(self) -> None:
        """Undo the latest edit of this run; or if there is none, the restart that began it."""
        if self.lanes[0].can_undo:
            self._worker.stop_solving()
            for lane in self.lanes:
                lane.undo()
            self._learn_again()
        elif self._earlier:
            if self.lanes[0].effort:  # It can come round again.
                self._earlier.insert(0, self.lanes)
            self._switch_to(self._earlier.pop())
            self._set_mode(Mode.PAUSED)
            steps = count(self.lanes[0].trainer.steps, "step")
            self.tell(f"The run of {steps} is back. Press space to go on.")
        else:
            raise InputError("There is no edit or restart to undo.")

    def choose(self, choices: Choices, *, forget: tuple[str, ...] = ()) -> Problem:
        """Change some settings, and return those in `forget` to their defaults."""
        lane, old = self.lanes[0], self.lanes[0].trainer.problem
        if "algo" in forget:
            choices = {"algo": Settings.algo} | choices
        choices = without(inherited(old.choices, choices), *forget) | choices
        name = choices.get("algo", Settings.algo)
        if name not in self.algorithms:
            raise InputError("algo may name a Python file only on the command line.")
        policy = choices.get("policy")
        if isinstance(policy, PolicyTable) and policy is not old.choices.get("policy"):
            raise InputError("policy may name a file only on the command line.")
        if "algo" in choices:  # The game's own name for it, which has any code attached.
            choices["algo"] = self.algorithms[self.algorithms.index(name)]
        problem = resolve(old.map, choices, old)
        if not can_take_over(old, problem):
            self._go_on_with(Trainer(problem.at_step(0)))
        elif not counts_alike(old, problem):
            self._go_on_with(Trainer.taking_over(lane.trainer.agent.q, old, problem))
            self.tell("The table is kept, and the count starts anew. u brings the run back.")
        elif problem.choices != old.choices:
            lane.change(problem, method_named(problem.settings.algo))
            self._count_key()
            self._learn_again()
        return self.lanes[0].trainer.problem

    def _go_on_with(self, trainer: Trainer) -> None:
        self._count_key()
        self._begin([self.lanes[0].followed_by(self._runs_begun + 1, trainer)])

    @repeating
    def next_algorithm(self) -> None:
        """Methods that cannot work under the other settings are passed over."""
        before = self.lanes[0].trainer.problem
        place = self.algorithms.index(before.settings.algo) + 1
        for name in (*self.algorithms[place:], *self.algorithms[:place]):
            with suppress(InputError):
                self.choose({"algo": name})
                break
        method = self.lanes[0].trainer.method
        table = "The table is kept; " + ("r restarts" if method.acts else "u brings the run back")
        if not can_take_over(before, self.lanes[0].trainer.problem):
            table = "It starts anew; u brings the earlier run back"
        self.tell(f"{method.title}: {method.summary}. {table}.")

    def table(self) -> tuple[Problem, Array, int]:
        """Pause. Returns the problem, a copy of the Q-table, and the robot's state."""
        self.pause()
        trainer = self.lanes[0].trainer
        return trainer.problem, trainer.agent.q.copy(), trainer.position

    def save(self, path: Path) -> None:
        check_writable(path, tuple(SAVED_AS))
        lane, suffix = self.lanes[0], path.suffix.lower()
        grid = lane.trainer.problem.map
        if suffix in (".npz", ".npy"):
            lane.as_run().save(path)
        else:
            grid = self.unsaved_edits or grid
            save_map(grid, lane.trainer.problem.choices, path)
        if suffix != ".npy":
            self._saved_grid = grid
        whose = f" of {lane.name} alone" if len(self.lanes) > 1 and suffix != ".txt" else ""
        self.tell(f"Saved {SAVED_AS[suffix]}{whose} as {path}.")

    def _set_aside(self, lanes: list[Lane]) -> None:
        """A run without work in it displaces none that has, however often the key is pressed."""
        if lanes[0].effort:
            self._earlier = [*(run for run in self._earlier if run[0].effort), lanes]
        elif lanes[0].trainer.steps and not self._earlier:
            self._earlier = [lanes]
        room = min(MOST_RUNS, 3 + MOST_EARLIER_CELLS // lanes[0].trainer.problem.grid.n_states)
        if len(self._earlier) > room:
            _first, *between, _latest = sorted(self._earlier, key=lambda run: run[0].number)
            self._earlier.remove(min(between, key=lambda run: run[0].effort))

    def _why_no_further_back(self) -> str:
        if self.lanes[0].timeline.was_cut:
            return "History was cut here, to keep memory bounded after so many edits and moves."
        if self._earlier:
            return "This is where this run began. Press u to bring the earlier run back."
        return "This is where this game began: there is nothing earlier to go back to."
