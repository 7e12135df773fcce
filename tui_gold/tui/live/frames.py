"""What the screen is given: a frozen picture of the run, cut to the window."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_gold.episodes.log import BINS, curves, latest_episodes
from tui_gold.episodes.stop_rules import converged_at
from tui_gold.grid.compile import OFF_GRID, landings
from tui_gold.grid.grid import CAN_STAND, Cell
from tui_gold.render.framing import Framing, close_up, zoomed_out
from tui_gold.render.motion import Step, step_in
from tui_gold.render.patch import Patch, Window
from tui_gold.tui.live.backup import Backup, backup_of
from tui_gold.tui.live.commands import light
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import WALKING, Lane
from tui_gold.tui.live.playback import Mode


class Sight(NamedTuple):
    """What the screen has room for, and where it is looking."""

    width: int = 51
    height: int = 14
    zoomed_out: bool = False
    cursor: Cell | None = None
    wants_backup: bool = True


class Move(NamedTuple):
    """The robot's latest step."""

    state: int
    action: int
    outcome: int
    explored: bool
    ending: int
    reward: float
    # None if it fell off the grid.
    landing: Cell | None
    was_driven: bool


class PartSweepFrame(NamedTuple):
    # Which of the sweep's cells is being backed up, and its value before and after that.
    place: int
    cells: int
    before: float
    after: float


class LaneFrame:
    """One learner at one moment. It shares nothing that learning goes on to change."""

    def __init__(
        self, lane: Lane, camera: "Camera", *, is_blur: bool, is_walking_pace: bool = True
    ) -> None:
        trainer, grid, cursor = lane.trainer, lane.trainer.problem.grid, camera.sight.cursor
        self.name, self.problem, self.method = lane.name, trainer.problem, trainer.method
        self.progress = trainer.log.progress.copy()[0]
        self.steps, self.episodes = trainer.steps, trainer.episodes
        self.alpha, self.epsilon = trainer.alpha_and_epsilon
        self.stopped_by, self.converged_at = lane.present_stop, converged_at(trainer.log)
        self.move, self.explanation = _last_move(lane), trainer.agent.explain(trainer.log)

        # `is_analysed` says whether the analysis is of the very policy on show.
        self.analysis, self.is_analysed = lane.current_analysis, lane.is_analysed
        self.best_performance = self.analysis.best_performance if self.analysis else None

        self.recent, self.curves = latest_episodes(trainer.log, 100), curves(trainer.log)
        # The lengths of the first episodes, which the curves merge as a run grows long.
        self.first_steps = trainer.history.episodes["steps"][:BINS].astype(np.float64)
        self.samples = trainer.history.samples(self.episodes)
        self.changes = [c.episode for c in lane.timeline.changes[-100:] if 0 < c.step <= self.steps]
        self.player_returns = [total for step, total in lane.player_returns if step <= self.steps]
        self.is_players_episode = lane.timeline.were_driven(int(self.progress["episode_steps"]))

        # A planner has no robot.
        self.robot, self.step = _robot(lane, None if is_blur else self.move)
        if self.step and not is_walking_pace:
            self.step = self.step._replace(is_hurried=True)
        self.moment = (lane.number, self.steps, lane.walked)
        part, agent = lane.part_sweep, trainer.agent
        stands = self.robot if self.robot and CAN_STAND[grid.kinds[self.robot]] else None
        usual = grid.cell(part.state) if part else stands or grid.cell(agent.mdp.starts[0])
        self.focus = cursor or usual
        state = grid.state(self.focus)
        ended_at = self.step and self.step.ending and (self.step.landing or self.step.origin)
        self.framing = camera.framing(lane, cursor or ended_at or self.focus, is_blur)

        is_followed = not (is_blur or lane.is_walking)
        update = self.explanation.update if is_followed else None
        # Any faster, its flash would be a flicker, and cost a slow link a third of its bytes.
        self.updated = grid.cell(update.state) if update and is_walking_pace else None
        self.backup: Backup | None = None
        self.lit: tuple[Cell, ...] = ()
        is_wanted = camera.sight.wants_backup and (cursor or not (agent.acts or lane.is_walking))
        if is_wanted and grid.standing[state]:
            self.backup = backup_of(agent, state)
            ends = landings(grid, self.problem.settings, np.array([state], np.int32))[0]
            self.lit = tuple(grid.cell(e) for e in ends[self.backup.outcomes] if e != OFF_GRID)

        self.patch = Patch(self.problem, self.framing.window, agent.q)
        self.patch.add_run(agent, trainer.log, self.explanation.states if is_followed else None)
        self.part_sweep: PartSweepFrame | None = None
        if self.lit:
            self.patch.add_backup([grid.state(cell) for cell in self.lit])
        if part:
            self.patch.add_sweep(part.swept, part.state)
        if part and state == part.state:
            before, after = (float(a.values(np.array([state]))[0]) for a in (agent, part.swept))
            self.part_sweep = PartSweepFrame(part.place, len(part.states), before, after)
        shown = part.swept if part and state <= part.state else agent
        self.focus_q: list[float] = shown.q[state].tolist()
        if self.analysis:
            self.patch.add_mistakes(self.analysis.judge.best.optimal_actions)
            if self.analysis.verdict.route.succeeds or lane.is_walking:
                self.patch.add_route(*self.analysis.line, walking=lane.is_walking)


@dataclass(frozen=True, eq=False)
class Frame:
    lanes: list[LaneFrame]
    mode: Mode
    # As set, which is infinite in turbo; and as measured.
    speed: float
    achieved: float
    is_compiling: bool
    notice: str
    # How many commands had been carried out.
    commands: int
    # Whether it is learning faster than a walk, though not yet in a blur.
    is_hurried: bool


class Camera:
    """Owns where the screen is looking, and the part of the map that each lane shows."""

    def __init__(self) -> None:
        self.sight = Sight()
        # By a lane's name: its window, and the time until which that is held still.
        self._windows: dict[str, tuple[Window, float]] = {}
        self._measured_at, self._steps_then, self._rate = 0.0, 0, 0.0

    @light
    def look(self, sight: Sight) -> None:
        self.sight = sight

    def frame(self, game: Game, is_compiling: bool, commands: int) -> Frame:
        now, steps = time.perf_counter(), game.lanes[0].trainer.steps
        if now - self._measured_at > 0.5:
            self._rate = max(steps - self._steps_then, 0) / (now - self._measured_at)
            self._measured_at, self._steps_then = now, steps
        is_slow = game.mode is not Mode.LEARNING or game.speed < 1.5 * WALKING
        lanes = [
            LaneFrame(each, self, is_blur=game.is_blur, is_walking_pace=is_slow)
            for each in game.lanes
        ]
        pace = game.mode, game.speed, self._rate
        is_hurried = not (is_slow or game.is_blur)
        return Frame(lanes, *pace, is_compiling, game.notice, commands, is_hurried)

    def framing(self, lane: Lane, looked_at: Cell, is_blur: bool) -> Framing:
        problem, sight = lane.trainer.problem, self.sight
        if sight.zoomed_out:
            return zoomed_out(problem.grid, sight.width, sight.height)
        window, held_until = self._windows.get(lane.name, (None, 0.0))
        # A robot in a blur is somewhere else in every frame. Chasing it would only flicker.
        if is_blur and window and not sight.cursor and time.monotonic() < held_until:
            looked_at = (window.top + window.rows // 2, window.left + window.columns // 2)
        height = sight.height - 1 if any(problem.settings.wind) else sight.height
        framing = close_up(problem.grid, sight.width, height, looked_at, window)
        if framing.window != window:
            self._windows[lane.name] = (framing.window, time.monotonic() + 2)
        return framing


def _last_move(lane: Lane) -> Move | None:
    if not lane.trainer.log.has_last_step:
        return None
    last = lane.trainer.log.last_step[0]
    number, state, action, outcome, explored, ending, reward, _ = last.tolist()
    landing = lane.timeline.stepped_in.landing(state, outcome)
    was_driven = number - 1 in lane.timeline.moves
    return Move(state, action, outcome, bool(explored), ending, reward, landing, was_driven)


def _robot(lane: Lane, move: Move | None) -> tuple[Cell | None, Step | None]:
    """Where the robot's next step will begin, and the step that it has just taken."""
    trainer, problem = lane.trainer, lane.trainer.problem
    if lane.walked is not None and (analysis := lane.current_analysis):
        route = analysis.verdict.route
        if not (taken := min(lane.walked, route.steps)):
            return problem.grid.cell(route.states[0]), None
        state, outcome = int(route.states[taken - 1]), int(route.outcomes[taken - 1])
        step = step_in(problem, state, outcome, outcome)
        return step.landing or step.origin, step
    if not trainer.agent.acts:
        return None, None
    robot = problem.grid.cell(trainer.position)
    if move is None:
        return robot, None
    explored = move.explored and not move.was_driven
    step = step_in(lane.timeline.stepped_in, *move[:3], explored=explored)
    # After a time-out, or an edit under its feet, the robot is not where its step took it.
    return robot, step if step.ending or step.landing == robot else None
