"""A map's values, arrows and numbered route, as a figure for a report."""

import math
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from tui_gold.figure_style import ShownFigure, saved_figure
from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import CAN_STAND, Kind
from tui_gold.grid.moves import OFFSETS, directions_of
from tui_gold.jit import Array
from tui_gold.messages import fitted
from tui_gold.problem import Problem
from tui_gold.render.board import board_image
from tui_gold.render.colours import OWN_REWARD_RGB, as_hex, rgb
from tui_gold.render.look import Look
from tui_gold.render.patch import Patch as Board
from tui_gold.render.patch import Window
from tui_gold.render.pictured import Picture, starts_anywhere
from tui_gold.render.rewards import has_hatching, hatched_cells, reward_label
from tui_gold.render.things import mark_colour
from tui_gold.render.tiles import ground_of
from tui_gold.render.views import TRAIL

LOOK = Look("truecolor", light=True)
ROUTE = "#d92b2b"
UNVISITED = "#a9a39a"
OWN_REWARD = as_hex(OWN_REWARD_RGB)
PORTAL = "#8700d7"
HEAT_OPACITY = 0.6
# The route keeps to the upper left of each cell, clear of its arrows and its value.
ROUTE_OFFSET = -0.28
# The smallest cells, in inches, that have room for arrows, and for numbers.
ROOM_FOR_ARROWS, ROOM_FOR_NUMBERS = 0.2, 0.38
# In smaller cells than that, rewards are written only if there are this few.
FEW_REWARDS = 30
BELOW: Any = "outside lower center"


def draw_picture(picture: Picture, path: Path | None = None) -> ShownFigure:
    grid = picture.problem.grid
    inch = min(0.75, 10 / grid.columns, 8 / grid.rows)
    size = (max(grid.columns * inch + 1.8, 6.5), max(grid.rows * inch + 1.4, 3))
    with saved_figure(path, size, {"savefig.bbox": "tight"}) as figure:
        figure.set_layout_engine("compressed")
        caption = textwrap.fill(picture.caption, int(11 * size[0]))
        axes = figure.add_subplot(
            title=f"{picture.world}\n{caption}", xlabel="column", ylabel="row"
        )
        keys = _draw(figure, axes, picture, inch)
        if keys:
            figure.legend(handles=keys, loc=BELOW, ncols=int(size[0] / 1.3))
    return figure


def save_pictures(path: Path, pictures: Mapping[str, Picture]) -> None:
    """A panel for each, under its name. Each has a scale of its own."""
    grids = [picture.problem.grid for picture in pictures.values()]
    most_rows = max(grid.rows for grid in grids)
    most_columns = max(grid.columns for grid in grids)
    across = min(len(grids), 3 if most_columns < 7 else 2)
    if most_columns > 2.5 * most_rows:  # Wide maps are stacked.
        across = 1
    down = math.ceil(len(grids) / across)
    width = max(min(0.7 * most_columns, 13 / across - 1.3), 2.8)
    inches = [min(0.7, width / grid.columns, 5 / grid.rows) for grid in grids]
    height = max(inch * grid.rows for inch, grid in zip(inches, grids, strict=True))
    size = (max(across * (width + 1.3), 6.5), down * (height + 1.0) + 0.5)
    with saved_figure(path, size, {"axes.titlesize": "medium"}) as figure:
        keys: dict[object, Artist] = {}
        for place, ((name, picture), inch) in enumerate(zip(pictures.items(), inches, strict=True)):
            title = f"{name}\n{textwrap.fill(picture.caption, int(11 * size[0] / across))}"
            axes = figure.add_subplot(down, across, place + 1, title=title)
            keys |= {key.get_label(): key for key in _draw(figure, axes, picture, inch)}
        if keys:
            figure.legend(handles=list(keys.values()), loc=BELOW, ncols=int(size[0] / 1.3))


def _draw(figure: Figure, axes: Axes, picture: Picture, inch: float) -> list[Artist]:
    """Draw one layer, in cells of this size. Returns the keys for a legend."""
    problem, values, arrows, route, *_, layer = picture
    grid = problem.grid
    board = Board(problem, Window.whole(grid), layer=layer)
    is_open = (board.is_open & ~_guarded(board)).ravel()
    values, arrows = values.ravel()[board.states.ravel()], arrows[board.states.ravel()]
    values = np.where(np.isfinite(values) & is_open, values, np.nan)
    shades = colormaps["GnBu"].with_extremes(bad=UNVISITED)
    heat = axes.imshow(values.reshape(grid.kinds.shape), shades, alpha=HEAT_OPACITY)
    if len(np.unique(values[~np.isnan(values)])) > 1:
        figure.colorbar(
            heat, axes.inset_axes((1.03, 0, 0.25 / inch / grid.columns, 1)), label="value"
        )
    keys = _draw_things(axes, problem, board, inch)
    _draw_links(axes, grid, inch)
    if has_hatching(grid):
        keys.append(_hatch(axes, grid, inch))
    if np.isnan(values[is_open]).any():
        keys.append(Patch(color=UNVISITED, label="not learnt"))
    if inch >= ROOM_FOR_ARROWS:
        _draw_arrows(axes, grid, values, arrows)
    if route:
        label = "route from step 0" if route.is_certain else "likeliest route, slips included"
        is_here = route.states // grid.size == layer
        _draw_route(axes, grid, problem.path_of(route), is_here, inch, label)
    if inch >= ROOM_FOR_NUMBERS:
        _write_values(axes, grid, values, heat.to_rgba(values), inch)
    _write_rewards(axes, board, inch)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return [*(line for line in axes.lines if not str(line.get_label()).startswith("_")), *keys]


def _draw_things(axes: Axes, problem: Problem, board: Board, inch: float) -> list[Patch]:
    """The game's own sprites, over all but the open cells. Returns their keys."""
    grid, hazard = problem.grid, problem.settings.hazard
    if inch >= ROOM_FOR_NUMBERS:
        side = 16
    elif inch >= 0.1:
        side = 8
    else:
        side = 1
    image = board_image(board, TRAIL, LOOK, side)
    is_start = grid.kinds == Kind.START.value
    is_special = board.is_open & (board.kinds != Kind.FLOOR.value)
    is_shown = ~board.is_open | _guarded(board) | (is_special & (inch < ROOM_FOR_ARROWS))
    opacity = np.kron(is_shown, np.full((side, side), 255)).astype(np.uint8)
    extent = (-0.5, grid.columns - 0.5, grid.rows - 0.5, -0.5)
    axes.imshow(np.dstack([image, opacity]), extent=extent, interpolation="nearest")
    has_icon = is_special & ~is_start & ~is_shown
    if has_icon.any():
        axes.imshow(_icons(image, has_icon, side), extent=extent, interpolation="nearest")
    red = ground_of(Kind.START, LOOK, hazard)[0]
    keys = [Patch(edgecolor=red, facecolor="none", linewidth=2, label="start")]
    if starts_anywhere(problem):
        keys, is_start = [], np.zeros_like(is_start)
    if inch >= ROOM_FOR_ARROWS:
        axes.hlines(np.arange(grid.rows) - 0.5, *extent[:2], "white", linewidth=1, zorder=1)
        axes.vlines(np.arange(grid.columns) - 0.5, *extent[2:], "white", linewidth=1, zorder=1)
        frames = [Rectangle((x - 0.49, y - 0.49), 0.98, 0.98) for y, x in np.argwhere(is_start)]
        axes.add_collection(
            PatchCollection(frames, facecolor="none", edgecolor=red, lw=2, zorder=4)
        )
    for kind in grid.present:
        is_icon = (
            kind.appearance.needs_legend and (board.is_open & (board.kinds == kind.value)).any()
        )
        if is_icon or (side < 16 and kind not in (Kind.FLOOR, Kind.START)):
            ground = ground_of(kind, LOOK, hazard)[-1 if kind is Kind.GOLD else 0]
            colour = mark_colour(kind, LOOK.colours(hazard)) or ground
            keys.append(Patch(color=as_hex(rgb(colour)), label=kind.called(hazard)))
    return keys


def _guarded(board: Board) -> Array:
    is_guarded = np.zeros(board.kinds.shape, np.bool_)
    for _, cell in board.guards:
        is_guarded[cell] = True
    return is_guarded


def _icons(image: Array, where: Array, side: int) -> Array:
    """Those cells of the image at a third of their size, each in its cell's lower left corner."""
    rows, columns = where.shape
    icons = np.zeros((rows, 3, side, columns, 3, side, 4), np.uint8)
    icons[:, 2, :, :, 0, :, :3] = image.reshape(rows, side, columns, side, 3)
    icons[:, 2, :, :, 0, :, 3] = 255 * where[:, None, :, None]
    return icons.reshape(3 * side * rows, 3 * side * columns, 4)


def _draw_links(axes: Axes, grid: Grid, inch: float) -> None:
    """Where guards walk and portals lead, and the cells that will change."""
    for number, guard in enumerate(grid.guards):
        rows, columns = guard.path
        label = "_" if number else "guard's walk"
        axes.plot(columns, rows + 0.2, color="black", linestyle=":", linewidth=2, label=label)
    portals = grid.states_of(Kind.PORTAL)
    for state in portals.tolist() if len(portals) <= FEW_REWARDS else []:
        target = grid.cell(grid.arrays["targets"].flat[state])[::-1]
        portal = grid.cell(state)[::-1]
        arrow = {"arrowstyle": "-|>", "color": PORTAL, "connectionstyle": "arc3,rad=0.25"}
        axes.annotate(
            "", target, portal, arrowprops=arrow | {"linewidth": 2, "shrinkA": 10, "shrinkB": 10}
        )
    if grid.later:
        rows, columns = np.nonzero(grid.changing)
        style: Any = {"marker": ">", "linestyle": "none", "color": "gold", "mec": "black"}
        axes.plot(columns + 0.3, rows - 0.3, markersize=12 * inch, label="will change", **style)


def _hatch(axes: Axes, grid: Grid, inch: float) -> Patch:
    """Mark the floor, starts and walls that have a reward of their own. Returns their key."""
    hatched, label = hatched_cells(grid.kinds, grid.payouts), "own reward"
    if inch < ROOM_FOR_ARROWS:  # Hatching would not show in such small cells.
        axes.imshow(np.ma.masked_equal(hatched, False), ListedColormap([OWN_REWARD]), alpha=0.5)
        return Patch(color=OWN_REWARD, alpha=0.5, label=label)
    style: Any = {"fill": False, "hatch": "////", "edgecolor": OWN_REWARD}
    for row, column in np.argwhere(hatched).tolist():
        axes.add_artist(Rectangle((column - 0.5, row - 0.5), 1, 1, **style))
    return Patch(label=label, **style)


def _draw_arrows(axes: Axes, grid: Grid, values: Array, lengths: Array) -> None:
    states, actions = np.nonzero((lengths > 0.05) & ~np.isnan(values)[:, None])
    row, column = np.divmod(states, grid.columns)
    down, across = np.array(OFFSETS)[list(directions_of(lengths.shape[1]))][actions].T
    down, across = down * lengths[states, actions], across * lengths[states, actions]
    sizes: Any = {"angles": "xy", "scale_units": "xy", "units": "xy", "scale": 4.2, "width": 0.03}
    axes.quiver(column + 0.08, row, across, down, color="#22303c", zorder=2, **sizes)


def _write_values(axes: Axes, grid: Grid, values: Array, colours: Array, inch: float) -> None:
    # The wind can blow a route across a value, so each is written on a patch of its cell's colour.
    papers = HEAT_OPACITY * colours[:, :3] + (1 - HEAT_OPACITY)
    for state in np.flatnonzero(~np.isnan(values)).tolist():
        row, column = grid.cell(state)
        box = {"boxstyle": "square,pad=0.1", "color": papers[state], "linewidth": 0}
        text, size = fitted(values[state], 6), 12.5 * inch
        axes.text(column + 0.45, row + 0.46, text, ha="right", va="bottom", size=size, bbox=box)


def _draw_route(
    axes: Axes, grid: Grid, route: Array, is_here: Array, inch: float, label: str
) -> None:
    """`is_here` says of each step whether it is in the layer whose arrows are drawn."""
    offset = ROUTE_OFFSET if inch >= ROOM_FOR_ARROWS else 0
    row, column = np.array(np.divmod(route, grid.columns)) + offset
    is_walked = grid.kinds.take(route[:-1]) != Kind.PORTAL.value
    is_here = is_here[: len(route) - 1]
    for steps, dashes, name in ((is_here, "-", label), (~is_here, "--", "route in other layers")):
        if steps.any():
            gaps = np.flatnonzero(~(steps & is_walked)) + 1
            broken = (np.insert(places.astype(float), gaps, np.nan) for places in (column, row))
            axes.plot(*broken, dashes, color=ROUTE, linewidth=max(1, 3 * inch), label=name)
    every = 1 if inch >= 0.3 else max(1, (len(route) - 1) // 12)
    style: Any = {"ha": "center", "va": "center", "color": "white", "size": max(5, 11 * inch)}
    # A route that fetches something passes some cells twice.
    steps_at: dict[int, list[int]] = {}
    for step in sorted({*range(0, len(row), every), len(row) - 1}):
        steps_at.setdefault(int(route[step]), []).append(step)
    for first, *later in steps_at.values():
        box = {"boxstyle": "round,pad=0.2" if later else "circle,pad=0.2", "color": ROUTE}
        text = ",".join(map(str, [first, *later[:2]])) + ("…" if later[2:] else "")
        axes.text(column[first] + 0.12 * len(later[:2]), row[first], text, bbox=box, **style)


def _write_rewards(axes: Axes, board: Board, inch: float) -> None:
    has_own = board.has_own_reward.copy()
    if inch < ROOM_FOR_NUMBERS and np.count_nonzero(has_own) > FEW_REWARDS:
        has_own &= board.kinds == Kind.GOLD.value
        if np.count_nonzero(has_own) > FEW_REWARDS:
            return
    box = {"boxstyle": "round,pad=0.15", "color": "white"}
    va = "center" if inch >= ROOM_FOR_ARROWS else "top"
    for row, column in np.argwhere(has_own).tolist():
        x, y, size = (0.2, -0.36, 9) if CAN_STAND[board.kinds[row, column]] else (0.22, 0.33, 12)
        text, size = reward_label(board.payouts[row, column], 12), max(5, round(size * inch))
        axes.text(column + x, row + y, text, ha="center", va=va, size=size, weight="bold", bbox=box)
