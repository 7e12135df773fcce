"""A run as a GIF: each episode's path is laid over the last, until the best route stands out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tui_gold.episodes.log import RECENT_STEPS, latest_episodes
from tui_gold.files import replacing
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.mdp.mdp import SUCCESS, TIMEOUT
from tui_gold.messages import count, fitted
from tui_gold.problem import Problem
from tui_gold.render.board import Marks, board_image
from tui_gold.render.colours import rgb
from tui_gold.render.curve import Chart, resampled, scale
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch, Window
from tui_gold.render.route_line import sides_touched
from tui_gold.render.step import Step, step_in
from tui_gold.render.views import TRAIL
from tui_gold.runs.run import Run
from tui_gold.training.trainer import Trainer
from tui_gold.verdict_words import ending_of

MOST_FRAMES = 120
LARGEST_BOARD = (720, 560)
# In pixels.
NARROWEST = 440
MARGIN = 16
CAPTION_HEIGHT = 48
CHART_HEIGHT = 120
LOOK = Look("truecolor")
PATH_COLOUR = "#ffb454"


def save_animation(path: Path, replay: Trainer, run: Run, chart: Chart) -> None:
    """`replay` is the run as it began: it is trained again, to see its paths."""
    film = Film(replay.problem, chart)
    frames = []
    for states in _sampled_paths(replay, run.episodes - replay.episodes):
        last, move = latest_episodes(replay.log, 1)[0], replay.log.last_step[0]
        problem = replay.problem.at_step(replay.steps - 1)
        step = step_in(problem, int(move["state"]), None, int(move["outcome"]), int(last["ending"]))
        outcome = step.event.lower().rstrip("!") if last["ending"] != TIMEOUT else "timeout"
        result = f"{count(int(last['steps']), 'step')}, {outcome}"
        film.show(problem, problem.grid.layers.a_step_later(problem.grid.layer(move["state"])))
        film.walk(states)
        board = film.board(step, states)
        title = f"Episode {replay.episodes:,}"
        frames.append(film.frame(board, title, result, last["ending"] == SUCCESS, replay.episodes))

    route = run.verdict.route
    problem = replay.problem.at_step(run.steps)
    film.show(problem, 0)
    film.patch.add_route(*sides_touched(route, problem), walking=True)
    result = count(route.steps, "step") if route.succeeds else ending_of(route, problem)
    state, way = int(route.states[-1]), int(route.outcomes[-1])
    board = film.board(step_in(problem, state, None, way, problem.mdp.ending[state, way]))
    frames.append(film.frame(board, "Greedy route", result, route.succeeds, chart.series.episodes))
    with replacing(path) as draft:
        durations = [130] * (len(frames) - 1) + [3000]
        frames[0].save(draft, save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _sampled_paths(replay: Trainer, episodes: int) -> Iterator[Array]:
    """The paths of up to MOST_FRAMES episodes, closer together early on, when most changes."""
    first = replay.episodes
    picks = np.unique(np.ceil(np.linspace(0, 1, MOST_FRAMES + 1)[1:] ** 1.5 * episodes).astype(int))
    for episode in picks[picks > 0].tolist():
        while replay.episodes < first + episode - 1:
            replay.advance(10_000_000, first + episode - 1 - replay.episodes)
        pieces = []
        while replay.episodes < first + episode:
            before = replay.steps
            replay.advance(RECENT_STEPS, 1, watched=True)
            pieces.append(replay.log.trail[np.arange(before, replay.steps) % RECENT_STEPS])
        move = replay.log.last_step[0]
        problem = replay.problem.at_step(replay.steps - 1)
        if landed := problem.landing(move["state"], move["outcome"]):
            pieces.append(np.array([problem.grid.state(landed)]))
        yield np.concatenate(pieces).astype(np.int64) % problem.grid.size


def _sprite_side(cell: float) -> int:
    """For cells of this many pixels. `board_image` takes 1 or an even number."""
    if cell >= 32:
        return 16
    if cell >= 20:
        return 10
    return int(cell) // 2 * 2 if cell >= 6 else 1


class Film:
    """Draws the frames: a caption, the game's own board, and the learning curve so far."""

    def __init__(self, problem: Problem, chart: Chart) -> None:
        self._problem, self._chart = problem, chart
        grid = problem.grid
        cell = min(96, LARGEST_BOARD[0] / grid.columns, LARGEST_BOARD[1] / grid.rows)
        stride = int(np.ceil(1 / cell))
        self.patch = Patch(problem, Window.whole(grid, stride))
        # The pixels to a cell that sprites are drawn with, and how many times those are enlarged.
        self._side = _sprite_side(cell)
        self._zoom = max(int(cell // self._side), 1)
        self._font, self._small_font = ImageFont.load_default(22), ImageFont.load_default(14)

    def show(self, problem: Problem, layer: int) -> None:
        """Another layer, or the map once it has changed, under the same trail."""
        trail = self.patch.trail
        self._problem = problem
        self.patch = Patch(problem, self.patch.window, layer=layer)
        self.patch.trail = trail

    def walk(self, states: Array) -> None:
        """Deepen the trail where an episode went, and let it fade elsewhere."""
        self.patch.trail += 0.15 * ((self.patch.histogram(states) > 0) - self.patch.trail)

    def board(self, step: Step, path: Array | None = None) -> Image.Image:
        """With the robot after that last step, over the `path` that led to it."""
        bare = board_image(self.patch, TRAIL, LOOK, self._side)
        with_robot = board_image(self.patch, TRAIL, LOOK, self._side, Marks(step=step))
        size = (bare.shape[1] * self._zoom, len(bare) * self._zoom)
        board, robot, mask = (
            Image.fromarray(pixels).resize(size, Image.Resampling.NEAREST)
            for pixels in (bare, with_robot, (bare != with_robot).any(axis=2))
        )
        if path is not None:
            self._draw_path(board, path[-20_000:])
        board.paste(robot, mask=mask)
        return board

    def frame(
        self, board: Image.Image, title: str, result: str, is_good: bool, episode: int
    ) -> Image.Image:
        palette = LOOK.palette
        has_chart = self._chart.series.episodes > 1 and not self._chart.is_constant
        width = max(board.width + 2 * MARGIN, NARROWEST)
        bottom = CAPTION_HEIGHT + board.height
        height = bottom + MARGIN + (CHART_HEIGHT if has_chart else 0)
        frame = Image.new("RGB", (width, height), rgb(palette.paper))
        frame.paste(board, ((width - board.width) // 2, CAPTION_HEIGHT))
        pen = ImageDraw.Draw(frame)
        ink = rgb(palette.accent if is_good else palette.bad)
        pen.text((MARGIN, CAPTION_HEIGHT // 2), title, "white", self._font, "lm")
        pen.text((width - MARGIN, CAPTION_HEIGHT // 2), result, ink, self._font, "rm")
        if has_chart:
            self._draw_chart(
                pen, (MARGIN + 44, bottom + 34, width - MARGIN, height - 2 * MARGIN), episode
            )
        return frame.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)

    def _draw_path(self, board: Image.Image, states: Array) -> None:
        grid, pen = self._problem.grid, ImageDraw.Draw(board)
        cell = self._side * self._zoom / self.patch.window.stride
        places = np.column_stack(np.divmod(states, grid.columns))[:, ::-1]
        # The wind moves the robot up or down. A jump across is a cliff that sent it back.
        furthest = 2 if "double" in self._problem.settings.slip_to else 1
        is_portal = grid.kinds.take(states[:-1]) == Kind.PORTAL.value
        jumps = np.flatnonzero((abs(np.diff(places[:, 0])) > furthest) | is_portal) + 1
        for piece in np.split((places + 0.5) * cell, jumps):
            if len(piece) > 1:
                pen.line(piece.ravel().tolist(), PATH_COLOUR, max(1, int(cell / 10)), "curve")

    def _draw_chart(self, pen: ImageDraw.ImageDraw, box: tuple[int, ...], episode: int) -> None:
        left, top, right, bottom = box
        title, series, best, *_ = self._chart
        line = resampled(series.means, right - left)
        faint = rgb(LOOK.palette.faint)
        low, high = scale([line], np.zeros(0), best)

        def y_of(values: Array) -> Array:
            return bottom - (bottom - top) * (np.clip(values, low, high) - low) / (high - low)

        pen.text((left, top - 8), title, faint, self._small_font, "ls")
        pen.text((left, bottom + 8), f"{self._chart.unit} 1", faint, self._small_font, "lt")
        pen.text((right, bottom + 8), f"{series.episodes:,}", faint, self._small_font, "rt")
        for value, end in ((high, top), (low, bottom)):
            pen.text((left - 6, end), fitted(value, 5), faint, self._small_font, "rm")
        if best is not None:
            y, accent = float(y_of(np.array(best))), rgb(LOOK.palette.accent)
            pen.text(
                (right, top - 8), f"best {round(best, 12):z.4g}", accent, self._small_font, "rs"
            )
            for x in range(left, right - 4, 10):
                pen.line([(x, y), (x + 4, y)], accent)
        points = np.column_stack([np.arange(left, right), y_of(line)])
        so_far = max(round(len(points) * episode / series.episodes), 2)
        pen.line(points[:so_far].ravel().tolist(), rgb(LOOK.palette.good), 3, "curve")
