"""The demo: a script that plays the game by the same commands as a person would.

A scene is a generator. It yields a `Beat`, and is resumed with the frame that ended it, so every
figure in a caption is read from the run on screen.
"""

import secrets
import time
from collections.abc import Callable, Generator
from itertools import cycle
from typing import NamedTuple, Protocol

from textual.timer import Timer

from tui_gold.agents.agent import Update
from tui_gold.experiments.plan import line_up
from tui_gold.grid.kinds import Kind
from tui_gold.grid.library import bundled
from tui_gold.grid.moves import NAMES
from tui_gold.mdp.mdp import SUCCESS
from tui_gold.messages import count
from tui_gold.render.views import Q_VALUES, TRAIL, VALUES, VISITS
from tui_gold.runs.start import begin
from tui_gold.settings import Choices
from tui_gold.training.trainer import Trainer
from tui_gold.tui.brushes import BRUSH_FOR
from tui_gold.tui.live.frames import Frame
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.screens.race import mean_reward
from tui_gold.tui.screens.watch import WatchScreen
from tui_gold.tui.widgets.board import route_report


class Stage(Protocol):
    """What the tour needs of the app."""

    watching: WatchScreen | None

    def play(self, trainer: Trainer) -> None: ...

    def race(self, racers: dict[str, Trainer]) -> None: ...

    def set_interval(self, interval: float, callback: Callable[[], None]) -> Timer: ...


class Beat(NamedTuple):
    caption: str | Callable[[Frame], str]
    seconds: float
    # Ends the beat early.
    until: Callable[[Frame], bool] = lambda frame: False


Scene = Generator[Beat, Frame]


class Tour:
    def __init__(self, app: Stage) -> None:
        self._app = app
        self._scenes = cycle((gold_hunt, one_update, one_backup, cliff_race, moving_wall))
        self._timer = app.set_interval(0.2, self._check)

    def next_scene(self) -> None:
        self._scene = next(self._scenes)(self._app)
        self._begin(next(self._scene))

    def hand_over(self) -> None:
        self._timer.stop()
        screen = _screen(self._app)
        screen.caption = None
        screen.session.send(Game.forget_effort)
        notice = "It is yours now. Press ? for the keys, or p for other maps."
        screen.session.send(Game.tell, notice)

    def _begin(self, beat: Beat) -> None:
        self._beat, self._ends = beat, time.monotonic() + beat.seconds
        screen, caption = _screen(self._app), beat.caption
        screen.caption = caption if callable(caption) else lambda frame: caption
        screen.try_redraw()

    def _check(self) -> None:
        session = _screen(self._app).session
        if not (session.is_caught_up and (frame := session.frame)):
            return
        if time.monotonic() >= self._ends or self._beat.until(frame):
            try:
                self._begin(self._scene.send(frame))
            except StopIteration:
                self.next_scene()


def _screen(app: Stage) -> WatchScreen:
    assert app.watching
    return app.watching


def _play(app: Stage, name: str, **choices: object) -> WatchScreen:
    seeded: Choices = {"seed": secrets.randbelow(1000), **choices}
    app.play(begin(bundled(name), seeded))
    return _screen(app)


def _speed(screen: WatchScreen, speed: float) -> None:
    screen.session.send(Game.change_speed, lambda pace: pace.choose(speed))


def _has_stopped(frame: Frame) -> bool:
    return frame.mode is Mode.WALKING and frame.lanes[0].is_analysed


def _route(frame: Frame) -> str:
    return route_report(frame.lanes[0])


def gold_hunt(app: Stage) -> Scene:
    screen = _play(app, "gold-hunt")
    _speed(screen, 10)
    yield Beat(
        "A robot must find the gold, knowing nothing. The pond and the edge end its trip. "
        "(Press any key to take over.)",
        9,
    )
    _speed(screen, 700)

    def progress(frame: Frame) -> str:
        lane = frame.lanes[0]
        return (
            f"The trail deepens where it walks. It has reached the gold in "
            f"{lane.progress['endings'][SUCCESS]:,} of {count(lane.episodes, 'trip')}."
        )

    yield Beat(progress, 35, _has_stopped)
    yield Beat(lambda f: f"After {count(f.lanes[0].episodes, 'trip')}, its route: {_route(f)}.", 7)
    screen.view = VALUES
    yield Beat(
        "This is all that it has learnt: a value for each cell, and the best move from it.", 7
    )
    screen.view = VISITS
    yield Beat("And this is where it went to learn it. The brighter a cell, the more visits.", 5)


def one_update(app: Stage) -> Scene:
    screen = _play(app, "2x2", until="never", epsilon=0)
    screen.view = Q_VALUES
    screen.session.send(Game.pause)
    yield Beat(
        "How does it learn? In slow motion: each move has a number, Q, and all start at 0.", 6
    )

    def update(frame: Frame) -> str:
        move, terms = frame.lanes[0].move, frame.lanes[0].explanation.update
        if move is None or not isinstance(terms, Update):
            return "It takes a step."
        old, target, new = terms.old, terms.target, terms.new
        return (
            f"Going {NAMES[move.action]} paid {move.reward:g}; "
            f"with what lies ahead, {target:.2f}. So its Q goes a tenth of the way there: "
            f"from {old:.2f} to {new:.2f}."
        )

    for _ in range(5):
        screen.session.send(Game.step)
        yield Beat(update, 5)


def one_backup(app: Stage) -> Scene:
    screen = _play(app, "four-by-three", algo="value-iteration")
    screen.session.send(Game.step)
    yield Beat("A planner knows the map. On this floor, one move in five slips to a side.", 5)

    def backup(frame: Frame) -> str:
        return (
            f"For {frame.lanes[0].focus}, it weighs each move's outcomes, in the marked cells, by "
            "their chances. The best sum is the cell's new value."
        )

    for _ in range(4):
        screen.session.send(Game.next_cell)
        yield Beat(backup, 3)
    screen.view = Q_VALUES
    _speed(screen, 4)
    yield Beat("Sweep after sweep, the values spread. The bright wedge is the best move.", 12)


def cliff_race(app: Stage) -> Scene:
    seed = {"seed": secrets.randbelow(1000)}
    app.race(line_up(bundled("cliff"), {"algo": "sarsa,q-learning"}, seed))
    screen = _screen(app)
    _speed(screen, 30)
    yield Beat("Two ways of learning, on one cliff. Both make a random move one time in ten.", 7)
    _speed(screen, 700)
    yield Beat(
        "Q-learning values moves as if it would never slip up. SARSA counts its own random moves.",
        16,
    )

    def shows_lesson(frame: Frame) -> bool:
        sarsa, q_learning = (lane.verdict for lane in frame.lanes)
        return bool(sarsa and q_learning and sarsa.safer and q_learning.optimal)

    def standing(frame: Frame) -> str:
        return " ".join(
            f"{lane.name} earns {mean_reward(lane):.0f} a trip (route: {route_report(lane)})."
            for lane in frame.lanes
            if len(lane.recent)
        )

    _speed(screen, 30)
    yield Beat(standing, 8, shows_lesson)
    screen.session.send(Game.toggle_walk)
    yield Beat(standing, 10)


def moving_wall(app: Stage) -> Scene:
    screen = _play(app, "shortcut-maze", algo="dyna-q-plus", alpha=0.5, planning_steps=50)
    screen.view = TRAIL
    _speed(screen, 250)
    yield Beat(
        "Dyna-Q+ remembers its moves and replays them between steps, so it learns fast.",
        20,
        _has_stopped,
    )
    yield Beat(lambda frame: f"Its route goes round the wall: {_route(frame)}.", 6)
    screen.session.send(Game.paint, [(3, 8)], BRUSH_FOR[Kind.FLOOR])
    screen.session.send(Game.paint, [(3, 0)], BRUSH_FOR[Kind.WALL])
    _speed(screen, 30)
    yield Beat("Now the wall moves: the old gap closes, and a new one opens on the right.", 6)
    _speed(screen, 400)
    yield Beat(
        lambda f: f"It keeps what it knew, and must adapt. Its route: {_route(f)}.",
        25,
        _has_stopped,
    )
    yield Beat(lambda f: f"Its route now: {_route(f)}. Press any key to take over.", 8)
