"""A run as a GIF: each episode's path is laid over the last, until the best route stands out."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tui_gold.dp.evaluation import Route
from tui_gold.episodes.log import RECENT_STEPS, latest_episodes
from tui_gold.files import replacing
from tui_gold.grid.grid import ENDING_NAMES, RGB, Grid, Kind
from tui_gold.jit import Array
from tui_gold.messages import count
from tui_gold.problem import outcome_of
from tui_gold.render.palette import OWN_REWARD_RGB, ROBOT_RGB
from tui_gold.render.rewards import hatched_cells
from tui_gold.training.trainer import Trainer

MOST_FRAMES = 120
CAPTION_HEIGHT = 34


def save_animation(path: Path, replay: Trainer, episodes: int, route: Route) -> None:
    """`replay` is the run as it began: it is trained again, for `episodes`, to see its paths."""
    grid = replay.problem.grid
    depth, frames = np.zeros(grid.size), []
    bare = RGB[grid.kinds.ravel()]
    hatched = hatched_cells(grid.kinds, grid.payouts).ravel()
    bare[hatched] = bare[hatched] // 2 + np.array(OWN_REWARD_RGB) // 2
    for states in _sampled_paths(replay, episodes):
        walked = np.zeros(grid.size)
        walked[states] = 1
        depth += 0.1 * (walked - depth)
        last = latest_episodes(replay.log, 1)[0]
        is_on_hazard = grid.kinds.flat[states[-1]] == Kind.HAZARD
        hazard = replay.problem.settings.hazard if is_on_hazard else "fell off"
        outcome = ENDING_NAMES[last["ending"]].replace("hazard", hazard)
        caption = f"Episode {replay.episodes:,}: {count(int(last['steps']), 'step')}, {outcome}"
        frames.append(_frame(grid, bare, depth, states, caption, "#ff8c1a"))
    ending = count(route.steps, "step") if route.succeeds else f"no gold ({outcome_of(route)})"
    states = replay.problem.path_of(route)
    frames.append(_frame(grid, bare, depth, states, f"Greedy route: {ending}", "#d92b2b"))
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
        if landed := replay.problem.landing(move["state"], move["outcome"]):
            pieces.append(np.array([replay.problem.grid.state(landed)]))
        yield np.concatenate(pieces).astype(np.int64)


def _frame(
    grid: Grid, bare: Array, depth: Array, states: Array, caption: str, ink: str
) -> Image.Image:
    scale = min(64, 640 / grid.columns, 560 / grid.rows)
    scale = int(scale) or scale
    width, height = max(1, round(grid.columns * scale)), max(1, round(grid.rows * scale))
    cells = bare.copy()
    floor = np.flatnonzero((depth > 0) & (grid.kinds.ravel() == Kind.FLOOR.value))
    cells[floor] = cells[floor] + depth[floor, None] * (np.array(ROBOT_RGB) - cells[floor])
    board = Image.fromarray(cells.reshape(grid.rows, grid.columns, 3))
    board = board.resize((width, height), Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(board)
    for line in range(0, max(width, height) + 1, int(scale)) if scale >= 8 else []:
        pen.line([(line, 0), (line, height)], "#d8d4c8")
        pen.line([(0, line), (width, line)], "#d8d4c8")
    row, column = np.divmod(states[-20_000:], grid.columns)
    points = (np.column_stack([column, row]) + 0.5) * scale
    if len(points) == 1:  # A line needs two.
        points = points.repeat(2, axis=0)
    pen.line(points.ravel().tolist(), ink, max(1, int(scale / 10)))

    frame = Image.new("RGB", (max(width, 360), height + CAPTION_HEIGHT), "white")
    frame.paste(board, ((frame.width - width) // 2, CAPTION_HEIGHT))
    ImageDraw.Draw(frame).text((8, 6), caption, "black", ImageFont.load_default(18))
    return frame.quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
