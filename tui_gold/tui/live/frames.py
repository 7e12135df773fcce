"""What the screen is given: a frozen picture of the run, cut to the window."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_gold.episodes.log import BINS, curves, latest_episodes
from tui_gold.episodes.stop_rules import converged_at
from tui_gold.grid.grid import CAN_STAND, Cell, Kind
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS
from tui_gold.render.framing import Framing, close_up, zoomed_out
from tui_gold.render.patch import Patch, Window
from tui_gold.tui.live.commands import light
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.playback import Mode


class Sight(NamedTuple):
    """What the screen has room for, and where it is looking."""

    width: int = 51
    height: int = 14
    zoomed_out: bool = False
    cursor: Cell | None = None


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


class LaneFrame:
    """One learner at one moment. It shares nothing that learning goes on to change."""

    def __init__(self, lane: Lane, camera: "Camera", *, is_blur: bool) -> None:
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
        self.changes = [c.episode for c in lane.timeline.changes[-100:] if 0 < c.step <= self.steps]
        self.player_returns = [total for step, total in lane.player_returns if step <= self.steps]
        self.is_players_episode = lane.timeline.were_driven(int(self.progress["episode_steps"]))

        # A planner has no robot. `flash` is where an episode has just ended, and how.
        self.robot, self.flash = _robot(lane, None if is_blur else self.move)
        stands = self.robot if self.robot and CAN_STAND[grid.kinds[self.robot]] else None
        self.focus = cursor or stands or grid.cell(self.problem.mdp.starts[0])
        self.focus_q: list[float] = trainer.agent.q[grid.state(self.focus)].tolist()
        looked_at = cursor or (self.flash[0] if self.flash else self.focus)
        self.framing = camera.framing(lane, looked_at, is_blur)

        self.patch = Patch(grid, self.framing.window, trainer.agent.q)
        touched = None if is_blur or lane.is_walking else self.explanation.states
        self.patch.add_run(trainer.agent, trainer.log, touched)
        if self.analysis:
            self.patch.add_mistakes(self.analysis.judge.best.optimal_actions)
            if self.analysis.verdict.route.succeeds or lane.is_walking:
                self.patch.add_route(self.analysis.verdict.route, walking=lane.is_walking)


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
        lanes = [LaneFrame(lane, self, is_blur=game.is_blur) for lane in game.lanes]
        return Frame(lanes, game.mode, game.speed, self._rate, is_compiling, game.notice, commands)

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


def _robot(lane: Lane, move: Move | None) -> tuple[Cell | None, tuple[Cell, int] | None]:
    trainer, grid = lane.trainer, lane.trainer.problem.grid
    if lane.walked is not None and (analysis := lane.current_analysis):
        route = analysis.verdict.route
        path = trainer.problem.path_of(route)
        cell = grid.cell(path[min(lane.walked, len(path) - 1)])
        has_ended = lane.walked >= route.steps and route.ending != GOES_ON
        return cell, (cell, route.ending) if has_ended else None
    if not trainer.agent.acts:
        return None, None
    robot = grid.cell(trainer.position)
    if move is None:
        return robot, None
    cell = move.landing or grid.cell(move.state)
    ending = FAILURE if Kind(grid.kinds[cell]).rules.restarts else move.ending
    return robot, (cell, ending) if ending in (SUCCESS, FAILURE) else None
