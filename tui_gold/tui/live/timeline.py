"""Going back in time. Learning repeats exactly, so the past is a few copies and a replay.

Edits, changed options and a player's moves are events on the timeline. Going forward meets them
again, until a new one replaces that future.
"""

import time
from bisect import bisect_right
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Arrays, Method
from tui_gold.agents.copying import copy_arrays
from tui_gold.dp.judge import Judge
from tui_gold.episodes.log import latest_episodes
from tui_gold.episodes.stop_rules import FOREVER
from tui_gold.problem import Problem
from tui_gold.training.stopping import StopRule
from tui_gold.training.trainer import Trainer

CHECKPOINT_BYTES = 256 * 2**20
MOST_CHECKPOINTS = 32
EDIT_BYTES = 128 * 2**20
MOST_EVENTS = 50_000
SOLVED_STATES = 20_000
# The replay that one step back may cost.
REPLAY_SECONDS = 0.02
# Or the time of this many copies of the table, if that is more, so that copying never slows turbo.
REPLAY_COPIES = 30


class Checkpoint(NamedTuple):
    step: int
    problem: Problem
    method: Method
    arrays: Arrays


class Change(NamedTuple):
    step: int
    episode: int
    problem: Problem
    method: Method


class Timeline:
    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.changes: list[Change] = []
        # The player's action at each step that they drove.
        self.moves: dict[int, int] = {}
        self.was_cut = False
        # The problem as it was at the latest step: a later edit must not alter where that went.
        self.stepped_in = replace(trainer.problem)
        self._event_steps: list[int] = []
        self._checkpoints: list[Checkpoint] = []
        self._spare: Arrays = {}
        # The latest problems to be solved, so that a replay is judged as the first time was.
        self._solved: deque[tuple[Problem, Judge]] = deque(maxlen=100)
        self._replay_cost = self._copy_cost = 0.0
        self.checkpoint()

    @property
    def earliest(self) -> int:
        return self._checkpoints[0].step

    @property
    def methods(self) -> set[Method]:
        """All that a replay may need."""
        return {each.method for each in self._checkpoints} | {each.method for each in self.changes}

    def judge_by(self, judge: Judge) -> None:
        """Give the stop rule the exact answers to the present problem."""
        self.trainer.judge_by(judge)
        is_new = not any(known is judge for _, known in self._solved)
        if is_new and judge.mdp.n_states <= SOLVED_STATES:
            self._solved.append((self.trainer.problem, judge))
        while sum(known.mdp.n_states for _, known in self._solved) > 2 * SOLVED_STATES:
            self._solved.popleft()

    def forward(
        self, steps: int, episodes: int = FOREVER, *, watched: bool, rule: StopRule | None = None
    ) -> str | None:
        """Go forward, but no further than the next event, which is applied on arrival.

        Returns what stopped it, if there is a `rule` and that is met.
        """
        trainer, now = self.trainer, self.trainer.steps
        following = bisect_right(self._event_steps, now)
        if following < len(self._event_steps):
            steps = min(steps, self._event_steps[following] - now)
        problem = trainer.problem
        if problem.will_change and problem.change_step:  # It will need solving anew.
            steps = min(steps, problem.change_step - now)
        if now in self.moves:
            trainer.steer(self.moves[now])
        started, stopped_by = time.perf_counter(), None
        if rule:
            stopped_by = rule.advance(steps, episodes, watched=watched)
        else:
            trainer.advance(steps, episodes, watched=watched)
        self._replay_cost += time.perf_counter() - started
        if trainer.steps > now:
            self.stepped_in = replace(problem)
        if trainer.problem is not problem:
            self._recall_judge()
        if trainer.steps > now and following < len(self._event_steps):
            for change in self.changes:
                if change.step == trainer.steps:
                    trainer.change(self._live(change.problem), change.method)
                    self._recall_judge()
        if self._replay_cost > max(REPLAY_SECONDS, REPLAY_COPIES * self._copy_cost):
            self.checkpoint()
        return stopped_by

    def episode_start(self) -> int:
        """The step at which this episode began; or if that is now, the one before."""
        trainer = self.trainer
        steps = trainer.progress["episode_steps"] or latest_episodes(trainer.log, 1)["steps"].sum()
        return trainer.steps - int(steps)

    def seek(
        self,
        step: int,
        keep_responsive: Callable[[], object] = lambda: None,
        *,
        force: bool = False,
    ) -> bool:
        """Go back to `step`, or as near as history allows. False if that is where it already is."""
        trainer, step = self.trainer, max(step, self.earliest)
        if step >= trainer.steps and not force:
            return False
        # The last step is always replayed, for its explanation.
        while len(self._checkpoints) > 1 and self._checkpoints[-1].step >= step:
            self._spare = self._checkpoints.pop().arrays
        _, problem, method, arrays = self._checkpoints[-1]
        trainer.restore(self._live(problem), method, arrays)
        self._recall_judge()
        self._replay_cost = 0.0
        nearly = step - (2000 if trainer.agent.acts else 8)
        if trainer.steps < nearly - 1:
            self._replay_to(nearly, keep_responsive)
            self.checkpoint()  # One step back is seldom the last.
        self._replay_to(step - 1, keep_responsive)
        if trainer.steps < step:
            self.forward(1, watched=True)
        return True

    def change(self, problem: Problem, method: Method) -> None:
        trainer = self.trainer
        trainer.change(problem, method)
        self._replace_future()
        stored = replace(trainer.problem)
        self.changes.append(Change(trainer.steps, trainer.episodes, stored, method))
        while self._checkpoints and self._checkpoints[-1].step == trainer.steps:
            self._checkpoints.pop()
        if not self._checkpoints:
            self.checkpoint()
        self._cut_if_too_long()

    def drive(self, action: int) -> None:
        self._replace_future()
        self.moves[self.trainer.steps] = action
        self.forward(1, watched=True)
        self._cut_if_too_long()

    def were_driven(self, steps: int) -> bool:
        """Whether the player made each of the latest `steps` moves."""
        now = self.trainer.steps
        return all(step in self.moves for step in range(now - 1, now - 1 - steps, -1))

    def checkpoint(self) -> None:
        trainer, kept = self.trainer, self._checkpoints
        if kept and kept[-1].step == trainer.steps:
            return
        size = sum(array.nbytes for array in trainer.arrays.values())
        while len(kept) >= max(3, min(MOST_CHECKPOINTS, CHECKPOINT_BYTES // size)):
            # Drop the one that leaves the smallest gap for its age: the recent past stays dense.
            steps = np.array([*(checkpoint.step for checkpoint in kept), trainer.steps], np.float64)
            gaps = (steps[2:] - steps[:-2]) / (trainer.steps - steps[1:-1])
            self._spare = kept.pop(1 + int(gaps.argmin())).arrays
        started = time.perf_counter()
        arrays, self._spare = copy_arrays(trainer.arrays, self._spare), {}
        self._replay_cost, self._copy_cost = 0.0, time.perf_counter() - started
        # `replace` leaves the problem's tables behind. They are large, and can be made again.
        kept.append(Checkpoint(trainer.steps, replace(trainer.problem), trainer.method, arrays))

    def _live(self, stored: Problem) -> Problem:
        """The same problem, with its MDP already compiled if there is such a one at hand."""
        for known in (self.trainer.problem, *(problem for problem, _ in self._solved)):
            if known.grid is stored.grid and known.settings is stored.settings:
                return known
        return replace(stored)

    def _recall_judge(self) -> None:
        for problem, judge in self._solved:
            if problem is self.trainer.problem:
                self.trainer.judge_by(judge)

    def _replay_to(self, step: int, keep_responsive: Callable[[], object]) -> None:
        trainer = self.trainer
        while trainer.steps < step:
            self.forward(min(step - trainer.steps, trainer.agent.quick_steps), watched=False)
            keep_responsive()

    def _replace_future(self) -> None:
        now = self.trainer.steps
        for step in self._event_steps[bisect_right(self._event_steps, now - 1) :]:
            self.moves.pop(step, None)
        self._event_steps[bisect_right(self._event_steps, now - 1) :] = [now]
        while self.changes and self.changes[-1].step > now:
            self.changes.pop()

    def _cut_if_too_long(self) -> None:
        edit_bytes = len(self.changes) * (5000 + self.trainer.problem.map.n_bytes)
        if edit_bytes > EDIT_BYTES or len(self._event_steps) > MOST_EVENTS:
            self.changes, self.moves = [], {}
            self._event_steps, self._checkpoints = [], []
            self.was_cut = True
            self.checkpoint()
