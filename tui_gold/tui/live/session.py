"""Everything that a player can ask of the live run. Each call returns at once, with a future."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from tui_gold.errors import InputError
from tui_gold.files import check_writable, replacing
from tui_gold.jit import Array
from tui_gold.learning.algorithms import built_in
from tui_gold.learning.rule import Algorithm
from tui_gold.learning.trainer import Trainer
from tui_gold.runs.start import resolve
from tui_gold.settings import ALGORITHMS, STOP_GROUP, Choices, without
from tui_gold.tui.live.frames import Mode, Sight
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.pace import WALKING, Pace
from tui_gold.tui.live.runner import Runner
from tui_gold.world.grid import Cell, Grid, Kind
from tui_gold.world.problem import Problem
from tui_gold.world.writer import write_map

P = ParamSpec("P")
T = TypeVar("T")

# With no stop rule to hurry towards, the pace rises no further by itself.
CRUISING = 1000
SAVED_AS = {".npz": "the run", ".npy": "the table", ".txt": "the map"}


def command(
    method: "Callable[Concatenate[Session, P], T]",
) -> "Callable[Concatenate[Session, P], Future[T]]":
    """Run the method on the training thread."""

    @wraps(method)
    def send(session: "Session", /, *args: P.args, **kwargs: P.kwargs) -> "Future[T]":
        return session.runner.send(lambda: method(session, *args, **kwargs))

    return send


class Session:
    def __init__(self, lanes: list[Lane], *, paused: bool = False, cpu_share: float = 1.0) -> None:
        endless = all(lane.trainer.problem.choices.get("until") == "never" for lane in lanes)
        self.lanes = lanes
        self.runner = Runner(
            lanes, Pace(CRUISING if endless else math.inf), paused=paused, cpu_share=cpu_share
        )
        first = lanes[0].trainer
        # A student's rule can be switched back to, but no other file can be named from here.
        self._own_rule = None if first.algorithm.name in ALGORITHMS else first.algorithm
        self.algorithms = (*ALGORITHMS, *([first.algorithm.name] if self._own_rule else []))
        self._saved_grid = None if lanes[0].edited else first.problem.grid

    @property
    def unsaved_edits(self) -> Grid | None:
        edited = self.lanes[0].edited
        is_saved = edited and self._saved_grid and edited.same_cells(self._saved_grid)
        return None if is_saved else edited

    @command
    def look(self, sight: Sight) -> None:
        self.runner.sight = sight

    @command
    def tell(self, notice: str) -> None:
        self.runner.notice = notice

    @command
    def toggle_pause(self) -> None:
        if self.runner.mode is not Mode.PAUSED:
            self._pause()
        elif self.runner.all_walking:
            self.runner.set_mode(Mode.WALKING)
        else:
            self.runner.set_mode(Mode.LEARNING)

    @command
    def pause(self) -> None:
        self._pause()

    @command
    def stop_walking(self) -> None:
        self._pause()
        for lane in self.lanes:
            lane.walked = None

    @command
    def step(self) -> None:
        self._pause()
        for lane in self.lanes:
            self._take(lane, 1)

    @command
    def finish_episode(self) -> None:
        """A very long one goes on in the background, where space can interrupt it."""
        self._pause()
        deadline, unfinished = time.perf_counter() + 0.4 * self.runner.cpu_share, []
        for lane in self.lanes:
            trainer, episode = lane.trainer, lane.trainer.episodes
            while trainer.episodes == episode and time.perf_counter() < deadline:
                self._take(lane, 100_000 // trainer.step_cost if trainer.loop.is_compiled else 1)
            unfinished += [lane] * (trainer.episodes == episode)
        if unfinished:
            self.runner.set_mode(Mode.LEARNING, finishing=unfinished)

    @command
    def back(self, *, whole_episode: bool = False) -> None:
        self._pause()
        problem = self.lanes[0].trainer.problem
        moved = [lane.back(whole_episode=whole_episode) for lane in self.lanes]
        if self.lanes[0].trainer.problem is not problem:
            self.runner.notice = "That was before a change. n brings it back; a new edit drops it."
        if not any(moved):
            was_cut = self.lanes[0].timeline.was_cut
            raise InputError(
                "History was cut here, to keep memory bounded after so many edits and moves."
                if was_cut
                else "This is where this game began: there is nothing earlier to go back to."
            )

    @command
    def change_speed(self, change: Callable[[Pace], None]) -> None:
        """Any speed key also resumes learning."""
        if self.runner.mode is Mode.WALKING and self.runner.pace.is_automatic:
            self.runner.pace.choose(WALKING)  # Go on from the pace it was last seen at.
        elif self.runner.mode is not Mode.LEARNING and change is Pace.toggle_turbo:
            self.runner.pace.is_turbo = False
        change(self.runner.pace)
        self._resume()

    @command
    def toggle_walk(self) -> None:
        if self.runner.all_walking:
            self._resume()
            return
        self._pause()
        for lane in self.lanes:
            lane.walked = 0
        self.runner.set_mode(Mode.WALKING)

    @command
    def restart(self, seed: int | None = None) -> None:
        """Forget what was learnt. The map and the settings stay as they are now."""
        for lane in self.lanes:
            problem = lane.trainer.problem
            if seed is not None:
                problem = problem.with_seed(seed)
            lane.begin(Trainer(problem, algorithm=lane.trainer.algorithm))
            lane.snapshots = {}
            lane.analysis = None
        if self.runner.pace.is_automatic:
            self.runner.pace = Pace(self.runner.pace.ceiling)
        self._leave_walk()

    @command
    def drive(self, action: int) -> None:
        self._pause()
        self.lanes[0].drive(action)

    @command
    def paint(self, cells: list[Cell], kind: Kind) -> None:
        self.lanes[0].paint(cells, kind)
        self._leave_walk()

    @command
    def undo(self) -> None:
        self.lanes[0].undo()
        self._leave_walk()

    @command
    def choose(self, choices: Choices, *, forget: tuple[str, ...] = ()) -> Problem:
        """Change some settings, and return those in `forget` to their defaults."""
        self._choose(choices, forget)
        return self.lanes[0].trainer.problem

    @command
    def next_algorithm(self) -> None:
        place = self.algorithms.index(self.lanes[0].trainer.algorithm.name) + 1
        self._choose({"algo": self.algorithms[place % len(self.algorithms)]})
        algorithm = self.lanes[0].trainer.algorithm
        self.runner.notice = (
            f"{algorithm.title}: {algorithm.summary}. The table is kept; r restarts."
        )

    @command
    def table(self) -> tuple[Grid, Array, int]:
        """The map, a copy of the Q-table, and the robot's state."""
        trainer = self.lanes[0].trainer
        return trainer.problem.grid, trainer.q.copy(), trainer.position

    @command
    def save(self, path: Path) -> None:
        check_writable(path, tuple(SAVED_AS))
        lane, suffix = self.lanes[0], path.suffix.lower()
        grid = lane.trainer.problem.grid
        if suffix in (".npz", ".npy"):
            lane.as_run().save(path)
        else:
            grid = self.unsaved_edits or grid
            with replacing(path) as draft:
                draft.write_text(self.map_text(grid), encoding="utf-8")
        if suffix != ".npy":
            self._saved_grid = grid
        self.runner.notice = f"Saved {SAVED_AS[suffix]} as {path}."

    def map_text(self, grid: Grid) -> str:
        """With the settings in force as its header, so that it opens as the same world."""
        choices = without(self.lanes[0].trainer.problem.choices, "seed", *STOP_GROUP)
        if choices.get("algo") not in ALGORITHMS:
            choices.pop("algo", None)
        stop = {name: grid.header[name] for name in STOP_GROUP if name in grid.header}
        return write_map(replace(grid, header=choices | stop))

    def _choose(self, choices: Choices, forget: tuple[str, ...] = ()) -> None:
        lane = self.lanes[0]
        old = lane.trainer.problem
        problem = resolve(old.grid, without(old.choices, *forget) | choices)
        if problem.choices != old.choices:
            lane.change(problem, self._algorithm(problem.settings.algo))
            self._leave_walk()

    def _algorithm(self, name: str) -> Algorithm:
        if self._own_rule and name == self._own_rule.name:
            return self._own_rule
        if name not in ALGORITHMS:
            raise InputError("algo may name a Python file only on the command line.")
        return built_in(name)

    def _take(self, lane: Lane, steps: int) -> None:
        """A cap that is already used up stops it without a step, but the key asked for one."""
        before = lane.trainer.steps
        while lane.trainer.steps == before:
            self.runner.learn(lane, steps, episodes=1, watched=True)

    def _pause(self) -> None:
        was_blur = self.runner.is_blur
        self.runner.set_mode(Mode.PAUSED)
        for lane in self.lanes:
            if was_blur and lane.walked is None:
                # Coast to a halt. The last step is then explained, and the way back is short.
                lane.timeline.checkpoint()
                coast = 1 if lane.trainer.algorithm.sweep else 50 // lane.trainer.step_cost + 1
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
