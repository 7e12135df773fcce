"""What the screen is given: a frozen picture of the run, cut to the window."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tui_gold.agents.agent import Learns
from tui_gold.episodes.log import BINS, curves, latest_episodes, running_totals
from tui_gold.episodes.stop_rules import converged_at
from tui_gold.grid.landings import OFF_GRID, landings
from tui_gold.grid.layers import Cell
from tui_gold.mdp.mdp import FAILURE, SUCCESS
from tui_gold.problem import Problem
from tui_gold.render.framing import Framing, close_up, zoomed_out
from tui_gold.render.patch import Patch, Window
from tui_gold.render.step import Step, step_in
from tui_gold.tui.live.backup import Backup, backup_of
from tui_gold.tui.live.commands import light
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import WALKING_SPEED, Lane
from tui_gold.tui.live.playback import Mode


class Viewport(NamedTuple):
    """What the screen has room for, and where it is looking."""

    width: int = 51
    height: int = 14
    zoomed_out: bool = False
    cursor: Cell | None = None
    wants_backup: bool = True
    # None follows the robot.
    layer: int | None = None


class Move(NamedTuple):
    """The robot's latest step."""

    state: int
    action: int
    ending: int
    reward: float
    step: Step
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
        self, lane: Lane, camera: Camera, *, is_too_fast: bool, is_walking_pace: bool = True
    ) -> None:
        trainer = lane.trainer
        self.name, self.problem, self.method = lane.name, trainer.problem, trainer.method
        self.progress = trainer.log.progress.copy()[0]
        self.steps, self.episodes = trainer.steps, trainer.episodes
        self.alpha, self.epsilon = trainer.alpha_and_epsilon
        self.stopped_by = lane.present_stop
        self.converged_at = converged_at(trainer.log)
        self.move = _last_move(lane)
        self.explanation = trainer.agent.explain(trainer.log)
        self.moment = (lane.number, self.steps, lane.walked)
        self.has_route = lane.has_route

        # `is_analysed` says whether the analysis is of the very policy on show.
        self.analysis, self.is_analysed = lane.inquiry.current, lane.inquiry.is_answered
        # The verdict, if there is one that is recent enough to show; and what to say if not.
        is_recent = not lane.inquiry.is_outdated
        self.verdict = self.analysis.verdict if self.analysis and is_recent else None
        self.why_no_verdict = "checking…" if self.analysis else "solving…"
        self.best_performance = self.analysis.best_performance if self.analysis else None

        self._take_curves(lane)
        self._take_robot_and_focus(lane, camera, is_too_fast, is_walking_pace)
        is_followed = not (is_too_fast or lane.is_walking)
        update = self.explanation.update if is_followed else None
        # Any faster, its flash would be a flicker, and cost a slow link a third of its bytes.
        self.updated = self.problem.grid.cell(update.state) if update and is_walking_pace else None
        self._take_backup(lane, camera.viewport)
        self._take_patch(lane, is_followed)

    def _take_curves(self, lane: Lane) -> None:
        trainer = lane.trainer
        self.recent = latest_episodes(trainer.log, 100)
        self.curves = curves(trainer.log)
        self.totals = running_totals(trainer.log)
        self.errors = trainer.agent.error_curve()
        # The lengths of the first episodes, which the curves merge as a run grows long.
        self.first_steps = trainer.history.episodes["steps"][:BINS].astype(np.float64)
        self.samples = trainer.history.samples(self.episodes)
        self.changes = [c.episode for c in lane.timeline.changes[-100:] if 0 < c.step <= self.steps]
        if (latest := trainer.log.verdict[0])["first_step"] == (self.problem.change_step or -1):
            self.changes.append(int(latest["first_episode"]))
        self.player_returns = [total for step, total in lane.player_returns if step <= self.steps]
        self.is_players_episode = lane.timeline.were_driven(int(self.progress["episode_steps"]))

    def _take_robot_and_focus(
        self, lane: Lane, camera: Camera, is_too_fast: bool, is_walking_pace: bool
    ) -> None:
        """The focus is the cell whose values are shown: the cursor's, or else the robot's."""
        grid, mdp, viewport = self.problem.grid, self.problem.mdp, camera.viewport
        position, self.step, robots_layer = _robot(lane, None if is_too_fast else self.move)
        # A planner has no robot.
        self.robot = None if position is None else grid.cell(position)
        if self.step and not is_walking_pace:
            self.step = self.step._replace(is_hurried=True)

        if lane.part_sweep:
            state = lane.part_sweep.state
        elif position is not None and mdp.is_active[position]:
            state = int(position)
        else:
            state = int(mdp.starts[0])

        if viewport.layer is not None:
            self.layer: int = viewport.layer % grid.layers.total
        elif lane.part_sweep:
            self.layer = grid.layer(state)
        else:  # At speed the robot's layer would flicker, and hide how any one is learnt.
            self.layer = 0 if is_too_fast else robots_layer
        self.is_robots_layer = self.method.acts and self.layer == robots_layer

        self.focus = viewport.cursor or grid.cell(state)
        if viewport.cursor or viewport.layer is not None:
            state = grid.state(self.focus, self.layer)
        self.focus_state, self.can_act = state, bool(mdp.is_active[state])
        ended_at = self.step and self.step.ending and (self.step.landing or self.step.origin)
        self.framing = camera.framing(lane, viewport.cursor or ended_at or self.focus, is_too_fast)

    def _take_backup(self, lane: Lane, viewport: Viewport) -> None:
        """The focus's values, and where they come from."""
        grid, agent = self.problem.grid, lane.trainer.agent
        state, part = self.focus_state, lane.part_sweep
        self.backup: Backup | None = None
        self.lit: tuple[Cell, ...] = ()
        is_inspected = viewport.cursor or not (agent.acts or lane.is_walking)
        if viewport.wants_backup and is_inspected and self.can_act and agent.has_values:
            self.backup = backup_of(agent, state)
            ends = landings(grid, self.problem.settings, np.array([state], np.int32))[0]
            ends = ends.take(self.backup.outcomes, mode="wrap")
            self.lit = tuple(grid.cell(end) for end in ends if end != OFF_GRID)

        self.part_sweep: PartSweepFrame | None = None
        if part and state == part.state:
            before, after = (float(a.values(np.array([state]))[0]) for a in (agent, part.swept))
            self.part_sweep = PartSweepFrame(part.place, len(part.states), before, after)
        shown = part.swept if part and state <= part.state else agent
        self.focus_q: list[float] = shown.by_action()[state].tolist()
        self.focus_value = float(shown.values(np.array([state]))[0])

    def _take_patch(self, lane: Lane, is_followed: bool) -> None:
        grid, agent, log = self.problem.grid, lane.trainer.agent, lane.trainer.log
        self.patch = Patch(self.problem, self.framing.window, agent.by_action(), self.layer)
        self.patch.add_run(agent, log, self.explanation.states if is_followed else None)
        if self.lit:
            self.patch.add_backup([grid.state(cell, self.layer) for cell in self.lit])
        if part := lane.part_sweep:
            self.patch.add_sweep(part.swept, part.state)
        if self.analysis and agent.learns is not Learns.V:
            self.patch.add_mistakes(self.analysis.judge.best.optimal_actions)
            is_shown = self.analysis.verdict.route.succeeds or lane.is_walking
            if self.has_route and (is_shown or not self.problem.has_gold):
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
    # Whether it is learning faster than a walk, though not too fast to follow.
    is_hurried: bool


class Camera:
    """Owns where the screen is looking, and the part of the map that each lane shows."""

    def __init__(self) -> None:
        self.viewport = Viewport()
        # By a lane's name: its window, and the time until which that is held still.
        self._windows: dict[str, tuple[Window, float]] = {}
        self._measured_at, self._steps_then, self._rate = 0.0, 0, 0.0

    @light
    def look(self, viewport: Viewport) -> None:
        self.viewport = viewport

    def frame(self, game: Game, is_compiling: bool, commands: int) -> Frame:
        now, steps = time.perf_counter(), game.lanes[0].trainer.steps
        if now - self._measured_at > 0.5:
            self._rate = max(steps - self._steps_then, 0) / (now - self._measured_at)
            self._measured_at, self._steps_then = now, steps
        is_slow = game.mode is not Mode.LEARNING or game.speed < 1.5 * WALKING_SPEED
        lanes = [
            LaneFrame(each, self, is_too_fast=game.is_too_fast, is_walking_pace=is_slow)
            for each in game.lanes
        ]
        pace = game.mode, game.speed, self._rate
        is_hurried = not (is_slow or game.is_too_fast)
        return Frame(lanes, *pace, is_compiling, game.notice, commands, is_hurried)

    def framing(self, lane: Lane, looked_at: Cell, is_too_fast: bool) -> Framing:
        problem, viewport = lane.trainer.problem, self.viewport
        if viewport.zoomed_out:
            return zoomed_out(problem.grid, viewport.width, viewport.height)
        window, held_until = self._windows.get(lane.name, (None, 0.0))
        # At speed the robot is somewhere else in every frame. Chasing it would only flicker.
        if is_too_fast and window and not viewport.cursor and time.monotonic() < held_until:
            looked_at = (window.top + window.rows // 2, window.left + window.columns // 2)
        height = viewport.height - lines_for_wind(problem)
        framing = close_up(problem.grid, viewport.width, height, looked_at, window)
        if framing.window != window:
            self._windows[lane.name] = (framing.window, time.monotonic() + 2)
        return framing


def lines_for_wind(problem: Problem) -> int:
    """The wind's strengths take a line under the board."""
    return 1 if any(problem.settings.wind) else 0


def _last_move(lane: Lane) -> Move | None:
    if not lane.trainer.log.has_last_step:
        return None
    last = lane.trainer.log.last_step[0]
    number, state, action, outcome, explored, ending, reward, _ = last.tolist()
    was_driven = number - 1 in lane.timeline.moves
    explored = bool(explored) and not was_driven
    step = step_in(lane.timeline.stepped_in, state, action, outcome, ending, explored=explored)
    return Move(state, action, ending, reward, step, was_driven)


def _robot(lane: Lane, move: Move | None) -> tuple[int | None, Step | None, int]:
    """The state that the robot's next step will leave, the step just taken, and the layer to show.

    When an episode has just ended, that layer is still its own, so that one can see how.
    """
    trainer, problem, grid = lane.trainer, lane.trainer.problem, lane.trainer.problem.grid
    if lane.walked is not None and (analysis := lane.inquiry.current):
        route = analysis.verdict.route
        if not (taken := min(lane.walked, route.steps)):
            return int(route.states[0]), None, 0
        state, outcome = int(route.states[taken - 1]), int(route.outcomes[taken - 1])
        step = step_in(problem, state, None, outcome, problem.mdp.ending[state, outcome])
        layer = grid.layers.a_step_later(grid.layer(state))
        if (next_state := problem.mdp.next_state[state, outcome]) < grid.n_states:
            layer = grid.layer(next_state)
        return grid.state(step.landing or step.origin, layer), step, layer
    if not trainer.agent.acts:
        return None, None, 0
    position, layer = trainer.position, grid.layer(trainer.position)
    # After a time-out, or an edit under its feet, the robot is not where its step took it.
    if move is None or not (move.step.ending or move.step.landing == grid.cell(position)):
        return position, None, layer
    if move.ending in (SUCCESS, FAILURE) and not move.was_driven:
        layer = grid.layers.a_step_later(grid.layer(move.state))
    return position, move.step, layer
