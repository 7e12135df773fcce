"""One learner in the game: its timeline, its stop rule, and the walk of its route."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from weakref import ref

from tui_gold.agents.agent import Learns, Method
from tui_gold.agents.copying import copy_arrays
from tui_gold.episodes.log import latest_episodes
from tui_gold.episodes.stop_rules import FOREVER
from tui_gold.grid.grid import Grid
from tui_gold.grid.moves import NAMES, directions_of
from tui_gold.messages import InputError
from tui_gold.problem import Problem
from tui_gold.runs.run import Run
from tui_gold.runs.start import check_method
from tui_gold.settings import STOP_GROUP
from tui_gold.training.stopping import StopRule
from tui_gold.training.trainer import LARGE_MAP, Trainer
from tui_gold.tui.live.background import Analysis
from tui_gold.tui.live.backup import PartSweep
from tui_gold.tui.live.inquiry import Inquiry
from tui_gold.tui.live.timeline import Timeline

# Steps a second.
WALKING_SPEED = 4
UNDO_BYTES = 64 * 2**20
# At speed, a small map could be learnt before it is solved, and the stop rule would miss that. So
# learning waits for the solver, though no longer than this. A large map takes far longer to learn.
SOLVER_WAIT_SECONDS = 10.0


class VerdictInterrupted(BaseException):
    """The stop rule's verdict is taking long, and a command is waiting."""


def copy_run(run: Run, spare: Run | None = None) -> Run:
    """A copy that further learning leaves alone. It is made in `spare`'s arrays where they fit."""
    room = spare.arrays | {"history": spare.history} if spare else {}
    arrays = copy_arrays(run.arrays | {"history": run.history}, room)
    history = arrays.pop("history")
    return replace(run, arrays=arrays, history=history)


class Attempt(NamedTuple):
    """A run that can be saved. It may share the live arrays."""

    run: Run
    # As in `Lane`.
    number: int
    version: int
    effort: float
    # Tells apart the attempts of one game.
    name: str


class Lane:
    """It owns one learner's run. Others read its attributes, but change them by its methods."""

    def __init__(
        self,
        trainer: Trainer,
        name: str = "",
        earlier: Run | None = None,
        edited: Grid | None = None,
        number: int = 1,
    ) -> None:
        self.name = name
        # Which run of the game this is: a restart makes another lane.
        self.number = number
        # Goes up whenever the run changes.
        self.version = 0
        # The player's work on this run: the keys they pressed, and the seconds they let it learn.
        self.effort = 0.0
        self.was_trained_before = bool(trainer.steps or trainer.log.visited.any())
        # The saved run that it continues, if that has snapshots to keep.
        self._earlier = earlier if earlier and earlier.snapshots else None
        self.inquiry = Inquiry(trainer)
        # The map as last edited, which going back in time does not forget.
        self.edited = edited
        most_edits = max(8, UNDO_BYTES // trainer.problem.grid.size // 9)
        self._before_edits: deque[Grid] = deque(maxlen=most_edits)
        # A copy of the run from before going back, until it gets that far again.
        self._furthest: Attempt | None = None
        self._is_replaying = False
        trainer.may_compile = False
        self.trainer, self.timeline = trainer, Timeline(trainer)
        self._stop_rule = StopRule(trainer, budgeted=False)
        # What stopped it, once that has been announced; and how far the walk has got, if it is on.
        self.stopped_by: str | None = None
        self.walked: int | None = None
        # A planner's next sweep, if the player is going through it a cell at a time.
        self.part_sweep: PartSweep | None = None
        # The step at which each episode that the player drove ended, and its return.
        self.player_returns: list[tuple[int, float]] = []
        self._problem = trainer.problem
        self._world_changed = False
        # The step at which it stopped, and the settings and map that it had then.
        self._stopped_at = 0
        self._stopped_on = ref(trainer.problem)
        # The last step and episode under each set of stop settings, for going back to one.
        self._caps: dict[tuple[object, ...], tuple[int, int]] = {}
        self._changed_at = time.monotonic()

    @property
    def awaits_solver(self) -> bool:
        problem = self.trainer.problem
        is_needed = problem.settings.until == "optimal" and problem.grid.n_states <= LARGE_MAP
        is_late = time.monotonic() > self._changed_at + SOLVER_WAIT_SECONDS
        has_stopped = self.stopped_by and not self._world_changed
        return is_needed and not (self.inquiry.current or has_stopped or is_late)

    @property
    def present_stop(self) -> str | None:
        """What stopped it, unless it has since gone on or been changed."""
        trainer = self.trainer
        is_there = trainer.steps == self._stopped_at and trainer.problem is self._stopped_on()
        return self.stopped_by if is_there else None

    @property
    def is_walking(self) -> bool:
        return self.walked is not None

    @property
    def has_route(self) -> bool:
        """Whether a route stands for what it has learnt. Likeliest moves may only go in circles."""
        learns, analysis = self.trainer.agent.learns, self.inquiry.latest
        succeeds = analysis is not None and analysis.verdict.route.succeeds
        return learns is Learns.Q or (learns is Learns.POLICY and succeeds)

    @property
    def can_undo(self) -> bool:
        return bool(self._before_edits)

    def restarted(self, number: int, seed: int | None) -> Lane:
        """A lane that knows nothing, with the map and the settings as they are now."""
        problem = self.trainer.problem if seed is None else self.trainer.problem.with_seed(seed)
        return self.followed_by(number, Trainer(problem.at_step(0), self.trainer.method))

    def followed_by(self, number: int, trainer: Trainer) -> Lane:
        return Lane(trainer, self.name, None, self.edited, number)

    def add_effort(self, effort: float) -> None:
        self.effort += effort

    def receive(self, analysis: Analysis) -> None:
        self.inquiry.receive(analysis)
        if analysis is not self.inquiry.current:
            return
        # The policy may have become optimal while the solver was slow to answer.
        is_still_optimal = analysis.verdict.optimal and self.stopped_by != "optimal-while-exploring"
        if self._world_changed and not is_still_optimal:
            # There is something to learn again, so there will be news again.
            self._world_changed = False
            if self.stopped_by in ("optimal", "optimal-while-exploring", "converged"):
                self.stopped_by = None
        self.timeline.judge_by(analysis.judge)

    def forward(self, steps: int, episodes: int = FOREVER, *, watched: bool) -> bool:
        """Learn, for at most this long. Returns whether the stop rule has just been met."""
        self.end_walk()
        before = self.trainer.steps
        stop_rule = None if self.stopped_by else self._stop_rule
        try:
            met = self.timeline.forward(steps, episodes, watched=watched, rule=stop_rule)
        except InputError, VerdictInterrupted:  # It stopped part of the way through a step.
            if all(method.can_replay for method in self.timeline.methods):
                self.timeline.seek(before, force=True)
            raise
        self._note_change()
        if met:
            self.stopped_by = met
            self._stopped_at, self._stopped_on = self.trainer.steps, ref(self.trainer.problem)
        return met is not None

    def come_to_rest(self) -> None:
        """Slow to a halt. The last step is then explained, and going back is quick."""
        agent = self.trainer.agent
        self.timeline.checkpoint()
        self.forward(50 // agent.step_cost + 1 if agent.acts else 1, watched=True)

    def clear_last_step(self) -> None:
        self.trainer.log.last_step[:] = 0

    def begin_walk(self) -> None:
        self.walked, self.part_sweep = 0, None

    def end_walk(self) -> None:
        self.walked = None

    def walk_on(self) -> float:
        """Take the next stride, or start again. Returns the seconds until the one after."""
        analysis = self.inquiry.latest
        if self.walked is None or not (analysis and self.inquiry.is_answered and self.has_route):
            return 1 / WALKING_SPEED
        steps = analysis.verdict.route.steps
        self.walked = 0 if self.walked >= steps else min(self.walked + 1 + steps // 600, steps)
        # It rests at the end, and walks long routes faster.
        return 1.0 if self.walked == steps else max(1 / 20, min(1 / WALKING_SPEED, 12 / steps))

    def back(
        self, keep_responsive: Callable[[], object] = lambda: None, *, whole_episode: bool
    ) -> bool:
        """Go back a step or an episode, if there is one. A long replay calls `keep_responsive`."""
        self.end_walk()
        if part := self.part_sweep:
            part.place -= 1
            self.part_sweep = None if whole_episode or part.place < 0 else part
            return True
        if self.trainer.steps == self.timeline.earliest:
            return False
        if self._furthest is None:
            run = copy_run(self.as_run())
            self._furthest = Attempt(run, self.number, self.version, 1.0, f"{self.number}-furthest")
        self._is_replaying = True  # Still set if the game ends part of the way.
        step = self.timeline.episode_start() if whole_episode else self.trainer.steps - 1
        moved = self.timeline.seek(step, keep_responsive)
        self._is_replaying = False
        self._note_change()
        if self.trainer.steps < self._stopped_at:
            self.stopped_by = None  # It is news again when it gets there.
        return moved

    def next_cell(self) -> None:
        """Show one more backup of a planner's sweep. After the last, the sweep is really made."""
        self.end_walk()
        part = self.part_sweep
        if part and part.place + 1 < len(part.states):
            part.place += 1
            return
        before = self.trainer.steps
        while part and self.trainer.steps == before:  # A cap that is used up takes no step.
            self.forward(1, watched=True)
        self.part_sweep = PartSweep(self.trainer)

    def drive(self, direction: int) -> None:
        trainer, moves = self.trainer, self.trainer.problem.settings.moves
        if not trainer.agent.acts:
            raise InputError("A planner has no robot to drive. Press a for a learner.")
        if direction not in directions_of(moves):
            raise InputError(f"With {moves} moves it has no {NAMES[direction]}. Press o for more.")
        self.end_walk()
        episodes = trainer.episodes
        self.player_returns = [entry for entry in self.player_returns if entry[0] <= trainer.steps]
        self.timeline.drive(directions_of(moves).index(direction))
        self._note_change()
        if trainer.episodes > episodes:
            ended = latest_episodes(trainer.log, 1)[0]
            if self.timeline.were_driven(int(ended["steps"])):
                self.player_returns.append((trainer.steps, float(ended["return"])))

    def change(self, problem: Problem, method: Method | None = None) -> None:
        self.end_walk()
        self.timeline.change(problem, method or self.trainer.method)
        self._caps.pop(_stop_settings(problem), None)  # New caps are counted from here.
        self._note_change()

    def with_map(self, grid: Grid) -> Problem:
        """Its problem on an edited map. This raises if that cannot be played."""
        # The settings stay as they are, scaled defaults too: the table was learnt under them.
        problem = replace(self.trainer.problem, world=grid).at_step(self.trainer.steps)
        problem.check()
        check_method(problem)
        return problem

    def edit(self, problem: Problem) -> None:
        self._before_edits.append(self.trainer.problem.map)
        self._use(problem)

    def undo(self) -> None:
        self._use(self.with_map(self._before_edits.pop()))

    def as_run(self) -> Run:
        # A stop that was met is not inherited, but nor is it what ended a run that went on.
        snapshots = self._earlier.snapshots_for(self.trainer.problem) if self._earlier else {}
        run = Run.of(self.trainer, self._stop_rule, self.stopped_by, snapshots=snapshots)
        return replace(run, stopped_by=self.present_stop)

    def attempts(self) -> list[Attempt]:
        """The run as it is, preceded by the furthest that it got, if it has since gone back."""
        present = Attempt(self.as_run(), self.number, self.version, self.effort, str(self.number))
        if self._furthest is None:
            return [present]
        if self._is_replaying or self.trainer.steps == self.timeline.earliest:
            return [self._furthest]
        return [self._furthest, present]

    def _use(self, problem: Problem) -> None:
        self.change(problem)
        self.edited = problem.map

    def _note_change(self) -> None:
        self.version += 1
        self.part_sweep = None
        if self._furthest and self.trainer.steps >= self._furthest.run.steps:
            self._furthest = None
        self._follow_problem()

    def _follow_problem(self) -> None:
        """Count the stop rule anew after a change, or after going back or forward over one."""
        old, new = self._problem, self.trainer.problem
        if new is old:
            return
        self._caps[_stop_settings(old)] = (self._stop_rule.last_step, self._stop_rule.last_episode)
        self.inquiry.note_new_problem()
        self._problem = new
        self._world_changed = True
        self._changed_at = time.monotonic()
        self._stop_rule = StopRule(self.trainer, budgeted=False)
        if caps := self._caps.get(_stop_settings(new)):
            self._stop_rule.last_step, self._stop_rule.last_episode = caps
        if _stop_settings(old) != _stop_settings(new):
            self.stopped_by = None


def _stop_settings(problem: Problem) -> tuple[object, ...]:
    return tuple(getattr(problem.settings, name) for name in STOP_GROUP)
