"""One learner in the game: its timeline, its stop rule, and the walk of its route."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tui_gold.errors import InputError
from tui_gold.jit import SMALL_JOB, Array, Kernel
from tui_gold.learning.goal import Goal
from tui_gold.learning.history import latest_episodes
from tui_gold.learning.rule import Algorithm
from tui_gold.learning.trainer import FOREVER, Trainer
from tui_gold.render.patch import Window
from tui_gold.runs.run import Run
from tui_gold.settings import STOP_GROUP
from tui_gold.tui.live.analyst import Analysis, Question
from tui_gold.tui.live.pace import WALKING
from tui_gold.tui.live.timeline import Timeline
from tui_gold.world.grid import Cell, Grid, Kind
from tui_gold.world.problem import Problem

# A policy is first optimal by a fluke, while the robot still tries every other way. For someone
# who is only watching, the news waits until the route has held for this many episodes.
EPISODES_TO_BE_SURE = 40
# With slip, judging a larger map than this takes too long to do between two key presses.
LARGEST_JUDGED_INLINE = 10_000
UNDO_BYTES = 64 * 2**20


def _without_waiting(kernel: Kernel[..., int], work: int) -> Callable[..., int]:
    """Plain Python until another thread has compiled the loop. The results are the same."""
    return kernel if kernel.is_compiled or work > SMALL_JOB else kernel.in_python


class Lane:
    def __init__(
        self,
        trainer: Trainer,
        name: str = "",
        earlier: Run | None = None,
        edited: Grid | None = None,
    ) -> None:
        self.name = name
        self.snapshots: dict[int, Array] = earlier.snapshots if earlier else {}
        self.window: Window | None = None
        self.window_held_until = 0.0
        self.analysis: Analysis | None = None
        # The map as last edited, which going back in time does not forget.
        self.edited = edited
        self._before_edits: deque[Grid] = deque(
            maxlen=max(8, UNDO_BYTES // trainer.problem.grid.size // 9)
        )
        self.begin(trainer)

    def begin(self, trainer: Trainer) -> None:
        trainer.runner = _without_waiting
        self.trainer, self.timeline = trainer, Timeline(trainer)
        self.goal = Goal(trainer, budgeted=False)
        # What stopped it, once that has been announced; and how far the walk has got, if it is on.
        self.stopped_by: str | None = None
        self.walked: int | None = None
        # The step at which each episode that the player drove ended, and its return.
        self.player_scores: list[tuple[int, float]] = []
        self._problem = trainer.problem
        self._asked: Question | None = None
        self._world_changed = False
        self._held = (0, 0)

    @property
    def current_analysis(self) -> Analysis | None:
        """Of this world, though perhaps of a policy from a moment ago."""
        analysis = self.analysis
        return analysis if analysis and analysis.question.problem is self.trainer.problem else None

    @property
    def is_analysed(self) -> bool:
        return self.analysis is not None and self.analysis.question is self._asked

    def question(self) -> Question | None:
        """What to ask the analyst, if anything has changed since the last time."""
        trainer, asked = self.trainer, self._asked
        if (
            asked
            and asked.problem is trainer.problem
            and np.array_equal(asked.policy, trainer.policy)
        ):
            return None
        self._asked = Question(trainer.problem, trainer.algorithm, trainer.policy.copy())
        return self._asked

    def receive(self, analysis: Analysis) -> str | None:
        """Returns the stop rule that this shows to be met, on maps too large to judge inline."""
        self.analysis = analysis
        if not self.current_analysis:
            return None
        if self._world_changed and not analysis.verdict.optimal:
            # There is something to learn again, so there will be news again.
            self._world_changed = False
            if self.stopped_by in ("optimal", "converged"):
                self.stopped_by = None
        problem = self.trainer.problem
        if not problem.settings.slip or problem.grid.size <= LARGEST_JUDGED_INLINE:
            self.goal.judge_by(analysis.reference)
        elif self.goal.needs_reference and analysis.verdict.optimal and not self.stopped_by:
            return "optimal"
        return None

    def forward(
        self, steps: int, episodes: int = FOREVER, *, watched: bool, patient: bool = False
    ) -> str | None:
        """Learn, for at most this long. Returns a stop rule the first time that it is met."""
        self.walked, before = None, self.trainer.steps
        goal = None if self.stopped_by else self.goal
        try:
            met = self.timeline.forward(steps, episodes, watched=watched, goal=goal)
        except InputError:  # A student's rule failed, part of the way through a chunk.
            self.timeline.seek(before, force=True)
            raise
        self._follow_problem()
        settings = self.trainer.problem.settings
        is_default = "until" not in self.trainer.problem.choices and not settings.slip
        if met == "optimal" and patient and is_default:
            episode, streak = self.trainer.episodes, self._held[1] + 1
            self._held = (episode, streak if episode == self._held[0] + 1 else 1)
            return met if self._held[1] >= EPISODES_TO_BE_SURE else None
        return met

    def walk_on(self) -> float:
        """Take the next stride, or start again. Returns the seconds until the one after."""
        if self.walked is None or not (self.analysis and self.is_analysed):
            return 1 / WALKING
        steps = self.analysis.verdict.route.steps
        self.walked = 0 if self.walked >= steps else min(self.walked + 1 + steps // 600, steps)
        # It rests at the end, and walks long routes faster.
        return 1.0 if self.walked == steps else max(1 / 20, min(1 / WALKING, 12 / steps))

    def back(self, *, whole_episode: bool) -> bool:
        self.walked = None
        moved = self.timeline.back_episode() if whole_episode else self.timeline.back()
        self._follow_problem()
        return moved

    def drive(self, action: int) -> None:
        trainer = self.trainer
        if trainer.algorithm.sweep:
            raise InputError("A planner has no robot to drive. Press a for a learner.")
        self.walked, episodes = None, trainer.episodes
        self.player_scores = [score for score in self.player_scores if score[0] <= trainer.steps]
        self.timeline.drive(action)
        if trainer.episodes > episodes:
            ended = latest_episodes(trainer.records, 1)[0]
            if self.timeline.were_driven(int(ended["steps"])):
                self.player_scores.append((trainer.steps, float(ended["score"])))

    def change(self, problem: Problem, algorithm: Algorithm | None = None) -> None:
        self.walked = None
        self.timeline.change(problem, algorithm or self.trainer.algorithm)
        self._follow_problem()

    def paint(self, cells: list[Cell], kind: Kind) -> None:
        grid = self.trainer.problem.grid
        painted = grid.painted(cells, kind)
        for needed in (Kind.START, Kind.GOLD):
            if not len(painted.states_of(needed)):
                name = needed.name.lower()
                raise InputError(f"That is the only {name}. Paint another {name} first.")
        if not painted.same_cells(grid):
            self._use(painted)
            self._before_edits.append(grid)

    def undo(self) -> None:
        if not self._before_edits:
            raise InputError("There is no edit to undo.")
        self._use(self._before_edits.pop())

    def as_run(self) -> Run:
        return Run.of(self.trainer, self.goal, self.stopped_by, snapshots=self.snapshots)

    def _use(self, grid: Grid) -> None:
        # The settings stay as they are, scaled defaults too: the table was learnt under them.
        problem = replace(self.trainer.problem, grid=grid)
        problem.check()
        self.change(problem)
        self.edited = grid

    def _follow_problem(self) -> None:
        """After a change, or after going back or forward over one."""
        old, new = self._problem, self.trainer.problem
        if new is old:
            return
        earlier, self._problem, self._world_changed = self.goal, new, True
        self.goal = Goal(self.trainer, budgeted=False)
        if all(getattr(old.settings, name) == getattr(new.settings, name) for name in STOP_GROUP):
            self.goal.last_step, self.goal.last_episode = earlier.last_step, earlier.last_episode
        else:
            self.stopped_by = None
