"""What the screen is given: a frozen picture of the run, cut to the window."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Explanation, Method
from tui_gold.dp.performance import Performance
from tui_gold.episodes.log import BINS
from tui_gold.grid.grid import Cell
from tui_gold.grid.kinds import CAN_STAND, Kind
from tui_gold.jit import Array
from tui_gold.mdp.mdp import FAILURE, GOES_ON, SUCCESS
from tui_gold.problem import Problem
from tui_gold.render.framing import Framing, close_up, zoomed_out
from tui_gold.render.patch import Patch, Window, cut
from tui_gold.training.history import Curves, curves, latest_episodes
from tui_gold.tui.live.background import Analysis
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


@dataclass(frozen=True, eq=False)
class LaneFrame:
    name: str
    problem: Problem
    method: Method
    progress: np.void
    alpha: float
    epsilon: float
    recent: Array
    curves: Curves
    # The lengths of the first episodes, which the curves merge as a run grows long.
    first_steps: Array
    changes: list[int]
    framing: Framing
    patch: Patch
    # None for a planner.
    robot: Cell | None
    # Where an episode has just ended, and how: SUCCESS or FAILURE.
    flash: tuple[Cell, int] | None
    focus: Cell
    focus_q: list[float]
    move: Move | None
    explanation: Explanation
    analysis: Analysis | None
    # Whether the analysis is of the very policy on show.
    is_analysed: bool
    stopped_by: str | None
    # The episode from which the verdict has held, if it has.
    converged_at: int | None
    player_returns: list[float]
    # Whether the player has made every move of this episode.
    is_players_episode: bool

    @property
    def steps(self) -> int:
        return int(self.progress["steps"])

    @property
    def episodes(self) -> int:
        return int(self.progress["episodes"])

    @property
    def best_performance(self) -> Performance | None:
        """What the best policy gets, once that is known."""
        return self.analysis.best_performance if self.analysis else None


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
        self._sight = Sight()
        # By a lane's name: its window, and the time until which that is held still.
        self._windows: dict[str, tuple[Window, float]] = {}
        self._measured_at, self._steps_then, self._achieved = 0.0, 0, 0.0

    @light
    def look(self, sight: Sight) -> None:
        self._sight = sight

    def frame(self, game: Game, is_compiling: bool, commands: int) -> Frame:
        now, steps = time.perf_counter(), game.lanes[0].trainer.steps
        if now - self._measured_at > 0.5:
            self._achieved = max(steps - self._steps_then, 0) / (now - self._measured_at)
            self._measured_at, self._steps_then = now, steps
        lanes = [self.picture(lane, is_blur=game.is_blur) for lane in game.lanes]
        return Frame(
            lanes, game.mode, game.speed, self._achieved, is_compiling, game.notice, commands
        )

    def picture(self, lane: Lane, *, is_blur: bool) -> LaneFrame:
        trainer, problem, analysis = lane.trainer, lane.trainer.problem, lane.current_analysis
        move = _last_move(lane)
        robot, flash = _robot(lane, None if is_blur else move)
        stands = robot if robot and CAN_STAND[problem.grid.kinds[robot]] else None
        focus = self._sight.cursor or stands or problem.grid.cell(problem.mdp.starts[0])
        framing = self._framing(lane, self._sight.cursor or (flash[0] if flash else focus), is_blur)
        route = analysis.verdict.route if analysis else None
        shows_route = route and (route.succeeds or lane.is_walking)
        explanation = trainer.agent.explain(trainer.log)
        touched = None if is_blur or lane.is_walking else explanation.states
        patch = cut(
            problem.grid,
            framing.window,
            trainer.agent.q,
            log=trainer.log,
            touched=touched,
            values=trainer.agent.values,
            route=route if shows_route else None,
            walking=lane.is_walking,
            optimal_actions=analysis.judge.best.optimal_actions if analysis else None,
        )
        return LaneFrame(
            name=lane.name,
            problem=problem,
            method=trainer.method,
            progress=trainer.log.progress.copy()[0],
            alpha=trainer.alpha_and_epsilon[0],
            epsilon=trainer.alpha_and_epsilon[1],
            recent=latest_episodes(trainer.log, 100),
            curves=curves(trainer.log),
            first_steps=trainer.history.episodes["steps"][:BINS].astype(np.float64),
            changes=[
                c.episode for c in lane.timeline.changes[-100:] if 0 < c.step <= trainer.steps
            ],
            framing=framing,
            patch=patch,
            robot=robot,
            flash=flash,
            focus=focus,
            focus_q=trainer.agent.q[problem.grid.state(focus)].tolist(),
            move=move,
            explanation=explanation,
            analysis=analysis,
            is_analysed=lane.is_analysed,
            stopped_by=lane.present_stop,
            converged_at=trainer.converged_at,
            is_players_episode=lane.timeline.were_driven(int(trainer.progress["episode_steps"])),
            player_returns=[total for step, total in lane.player_returns if step <= trainer.steps],
        )

    def _framing(self, lane: Lane, looked_at: Cell, is_blur: bool) -> Framing:
        problem, sight = lane.trainer.problem, self._sight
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
    number, state, action, outcome, explored, ending, reward, _ = lane.trainer.log.last_step[
        0
    ].tolist()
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
