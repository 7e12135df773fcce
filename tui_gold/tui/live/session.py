"""Everything that a player can ask of the live run. Each call returns at once, with a future."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from tui_gold.agents import method_named
from tui_gold.agents.agent import Method
from tui_gold.errors import InputError
from tui_gold.files import check_writable
from tui_gold.grid.grid import Cell, Grid
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.problem import Problem
from tui_gold.runs.start import resolve
from tui_gold.settings import ALGORITHMS, Choices, Settings, without
from tui_gold.tui.live.commands import Command, Sort
from tui_gold.tui.live.frames import Mode, Sight
from tui_gold.tui.live.lane import Attempt, Lane
from tui_gold.tui.live.map_file import save_map
from tui_gold.tui.live.pace import WALKING, Pace
from tui_gold.tui.live.restarts import Restarts
from tui_gold.tui.live.runner import COMPILE_ABOVE, Runner
from tui_gold.tui.live.shares import Shares
from tui_gold.words import count

P = ParamSpec("P")
T = TypeVar("T")

# With no stop rule to hurry towards, the pace rises no further by itself.
CRUISING = 1000
# An episode that needs more work than this is finished in the background.
EPISODE_SECONDS = 0.3
SAVED_AS = {".npz": "the run", ".npy": "the table", ".txt": "the map"}


class command:
    """Marks a method to be run on the training thread."""

    def __init__(self, sort: Sort) -> None:
        self._sort = sort

    def __call__(
        self, method: "Callable[Concatenate[Session, P], T]"
    ) -> "Callable[Concatenate[Session, P], Future[T]]":
        @wraps(method)
        def send(session: "Session", /, *args: P.args, **kwargs: P.kwargs) -> "Future[T]":
            session.runner.send(sent := Command(method, (session, *args), kwargs, self._sort))
            return sent.result

        return send


class Session:
    def __init__(
        self, lanes: list[Lane], *, paused: bool = False, shares: Shares | None = None
    ) -> None:
        endless = all(lane.trainer.problem.choices.get("until") == "never" for lane in lanes)
        pace = Pace(CRUISING if endless else math.inf)
        self.lanes = lanes
        self.runner = Runner(lanes, pace, shares or Shares(), paused=paused)
        self._restarts, self._runs_begun = Restarts(), 1
        first = lanes[0].trainer
        # A student's rule can be switched back to, but no other file can be named from here.
        self._own_rule = (
            {} if first.agent.is_built_in else {first.problem.settings.algo: first.method}
        )
        self.algorithms = (*ALGORITHMS, *self._own_rule)
        self._saved_grid = None if lanes[0].edited else first.problem.grid

    @property
    def unsaved_edits(self) -> Grid | None:
        edited = self.lanes[0].edited
        is_saved = edited and self._saved_grid and edited.same_cells(self._saved_grid)
        return None if is_saved else edited

    @property
    def has_work(self) -> bool:
        return any(lanes[0].effort for lanes in (self.lanes, *self._restarts.earlier))

    @property
    def version(self) -> object:
        """Differs whenever there is something new to save."""
        return self.lanes[0].number, self.lanes[0].version, self._saved_grid

    def attempts(self) -> list[Attempt]:
        """Every run that this game holds, ending with the present one."""
        runs = (*self._restarts.earlier, self.lanes)
        return [attempt for lanes in runs for attempt in lanes[0].attempts()]

    @command(Sort.LIGHT)
    def look(self, sight: Sight) -> None:
        self.runner.sight = sight

    @command(Sort.LIGHT)
    def tell(self, notice: str) -> None:
        self.runner.notice = notice

    @command(Sort.REPEATING)
    def toggle_pause(self) -> None:
        if self.runner.mode is not Mode.PAUSED:
            self._pause()
        elif self.runner.all_walking:
            self.runner.set_mode(Mode.WALKING)
        else:
            self.runner.set_mode(Mode.LEARNING)

    @command(Sort.CERTAIN)
    def pause(self) -> None:
        self._pause()

    @command(Sort.CERTAIN)
    def stop_walking(self) -> None:
        self._pause()
        for lane in self.lanes:
            lane.walked = None

    @command(Sort.REPEATING)
    def step(self) -> None:
        self._pause()
        for lane in self.lanes:
            self._take(lane, 1)
        self._count_key()

    @command(Sort.REPEATING)
    def finish_episode(self) -> None:
        """A very long one goes on in the background, where space can interrupt it."""
        runner = self.runner
        if runner.finishing:
            return
        self._pause()
        self._count_key()
        began, unfinished = runner.commands.clock, []
        for lane in self.lanes:
            trainer, episode = lane.trainer, lane.trainer.episodes
            while trainer.episodes == episode and runner.commands.clock < began + EPISODE_SECONDS:
                self._take(lane, trainer.agent.quick_steps)
                runner.breathe()
            if trainer.episodes == episode:
                unfinished.append(lane)
        if runner.commands.clock > began + EPISODE_SECONDS / 3:
            runner.compiler.ask(self.lanes[0].trainer)
        if unfinished:
            self.runner.set_mode(Mode.LEARNING, finishing=unfinished)

    @command(Sort.REPEATING)
    def back(self, *, whole_episode: bool = False) -> None:
        self._pause()
        problem = self.lanes[0].trainer.problem
        for lane in self.lanes:
            lane.timeline.breathe = self.runner.breathe
        moved = [lane.back(whole_episode=whole_episode) for lane in self.lanes]
        if self.lanes[0].trainer.problem is not problem:
            self.runner.notice = "That was before a change. n brings it back; a new edit drops it."
        if not any(moved):
            raise InputError(self._why_no_further_back())
        self._count_key()

    @command(Sort.REPEATING)
    def change_speed(self, change: Callable[[Pace], None]) -> None:
        """Any speed key also resumes learning."""
        if self.runner.mode is Mode.WALKING and self.runner.pace.is_automatic:
            self.runner.pace.choose(WALKING)  # Go on from the pace it was last seen at.
        elif self.runner.mode is not Mode.LEARNING and change is Pace.toggle_turbo:
            self.runner.pace.is_turbo = False
        change(self.runner.pace)
        self._resume()

    @command(Sort.REPEATING)
    def toggle_walk(self) -> None:
        if self.runner.all_walking:
            self._resume()
            return
        self._pause()
        for lane in self.lanes:
            lane.walked = 0
        self.runner.set_mode(Mode.WALKING)

    @command(Sort.REPEATING)
    def restart(self, seed: int | None = None) -> None:
        """Forget what was learnt. The map and the settings stay as they are now."""
        if self.lanes[0].was_trained_before:
            self._count_key()  # Whoever trained it put work into it.
        self._restarts.set_aside(list(self.lanes))
        self._runs_begun += 1
        self._switch_to([lane.restarted(self._runs_begun, seed) for lane in self.lanes])
        if self._restarts.earlier:
            self.runner.notice = "Restarted. Press u to bring the earlier run back."
        if self.runner.pace.is_automatic:
            self.runner.pace = Pace(self.runner.pace.ceiling)
        self._leave_walk()

    @command(Sort.REPEATING)
    def drive(self, action: int) -> None:
        self._pause()
        self.lanes[0].drive(action)
        self._count_key()

    @command(Sort.CERTAIN)
    def paint(self, cells: list[Cell], kind: Kind, /) -> None:
        # On a large map each change is slow, so the rest of a drag is painted in one go.
        later = self.runner.commands.absorb(lambda other: other.arguments[-1] is kind)
        cells = cells + [cell for other in later for cell in other.arguments[-2]]
        self.lanes[0].paint(cells, kind)
        self._count_key()
        self._leave_walk()

    @command(Sort.REPEATING)
    def undo(self) -> None:
        """The latest edit of this run; or if there is none, the restart that began it."""
        if self.lanes[0].can_undo:
            self.lanes[0].undo()
            self._leave_walk()
        elif self._restarts.earlier:
            self._switch_to(self._restarts.bring_back(list(self.lanes)))
            self.runner.set_mode(Mode.PAUSED)
            steps = count(self.lanes[0].trainer.steps, "step")
            self.runner.notice = f"The run of {steps} is back. Press space to go on."
        else:
            raise InputError("There is no edit or restart to undo.")

    @command(Sort.CERTAIN)
    def choose(self, choices: Choices, *, forget: tuple[str, ...] = ()) -> Problem:
        """Change some settings, and return those in `forget` to their defaults."""
        self._choose(choices, forget)
        return self.lanes[0].trainer.problem

    @command(Sort.REPEATING)
    def next_algorithm(self) -> None:
        place = self.algorithms.index(self.lanes[0].trainer.problem.settings.algo) + 1
        self._choose({"algo": self.algorithms[place % len(self.algorithms)]})
        method = self.lanes[0].trainer.method
        self.runner.notice = f"{method.title}: {method.summary}. The table is kept; r restarts."

    @command(Sort.CERTAIN)
    def table(self) -> tuple[Grid, Array, int]:
        """The map, a copy of the Q-table, and the robot's state."""
        trainer = self.lanes[0].trainer
        return trainer.problem.grid, trainer.agent.q.copy(), trainer.position

    @command(Sort.CERTAIN)
    def save(self, path: Path) -> None:
        check_writable(path, tuple(SAVED_AS))
        lane, suffix = self.lanes[0], path.suffix.lower()
        grid = lane.trainer.problem.grid
        if suffix in (".npz", ".npy"):
            lane.as_run().save(path)
        else:
            grid = self.unsaved_edits or grid
            save_map(grid, lane.trainer.problem.choices, path)
        if suffix != ".npy":
            self._saved_grid = grid
        self.runner.notice = f"Saved {SAVED_AS[suffix]} as {path}."

    def _count_key(self) -> None:
        self.lanes[0].effort += 1

    def _switch_to(self, lanes: list[Lane]) -> None:
        self.lanes[:] = lanes
        for lane in lanes:
            lane.ask_again()
        if self.runner.finishing:
            self.runner.set_mode(Mode.PAUSED)

    def _why_no_further_back(self) -> str:
        if self.lanes[0].timeline.was_cut:
            return "History was cut here, to keep memory bounded after so many edits and moves."
        if self._restarts.earlier:
            return "This is where this run began. Press u to bring the earlier run back."
        return "This is where this game began: there is nothing earlier to go back to."

    def _choose(self, choices: Choices, forget: tuple[str, ...] = ()) -> None:
        lane = self.lanes[0]
        old = lane.trainer.problem
        choices = without(old.choices, *forget) | choices
        method = self._algorithm(choices.get("algo", Settings.algo))
        problem = resolve(old.grid, choices, method, old)
        if problem.choices != old.choices:
            lane.change(problem, method)
            self._count_key()
            self._leave_walk()

    def _algorithm(self, name: str) -> Method:
        if name in self._own_rule:
            return self._own_rule[name]
        if name not in ALGORITHMS:
            raise InputError("algo may name a Python file only on the command line.")
        return method_named(name)

    def _take(self, lane: Lane, steps: int) -> None:
        """A cap that is already used up stops it without a step, but the key asked for one."""
        before = lane.trainer.steps
        if lane.trainer.agent.step_cost > COMPILE_ABOVE:
            self.runner.compiler.ask(lane.trainer)
        while lane.trainer.steps == before:
            self.runner.learn(lane, steps, episodes=1, watched=True)

    def _pause(self) -> None:
        was_blur = self.runner.is_blur
        self.runner.set_mode(Mode.PAUSED)
        for lane in self.lanes:
            if was_blur and lane.walked is None:
                # Coast to a halt. The last step is then explained, and the way back is short.
                lane.timeline.checkpoint()
                coast = 50 // lane.trainer.agent.step_cost + 1 if lane.trainer.agent.acts else 1
                self.runner.learn(lane, coast, watched=True)

    def _resume(self) -> None:
        for lane in self.lanes:
            lane.walked = None
        self.runner.set_mode(Mode.LEARNING)

    def _leave_walk(self) -> None:
        """After a change there is something to learn again. A paused game stays paused."""
        if self.runner.mode is Mode.WALKING:
            if self.runner.pace.is_automatic:
                self.runner.pace = Pace(self.runner.pace.ceiling)
            self._resume()
