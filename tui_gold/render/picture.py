"""A map's values, arrows and numbered route, as a figure for a report."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator

from tui_gold.dp.evaluation import Route
from tui_gold.figure_style import saved_figure
from tui_gold.grid.grid import CAN_STAND, OFFSETS, RGB, Grid, Kind
from tui_gold.jit import Array
from tui_gold.messages import fitted, printable
from tui_gold.problem import Problem
from tui_gold.render.palette import OWN_REWARD_RGB
from tui_gold.render.rewards import has_hatching, hatched_cells, reward_label

# Floor and starts show their value instead.
COLOURS = {kind: "#" + bytes(RGB[kind]).hex() for kind in Kind if not kind.rules.can_stand}
ROUTE, UNVISITED, OWN_REWARD = "#d92b2b", "#e8e4da", "#" + bytes(OWN_REWARD_RGB).hex()
HEAT_OPACITY = 0.6
# The route keeps to the upper left of each cell, clear of its arrows and its value.
ROUTE_OFFSET = -0.28
# The smallest cells, in inches, that have room for arrows, and for numbers.
ROOM_FOR_ARROWS, ROOM_FOR_NUMBERS = 0.2, 0.38
# In smaller cells than that, rewards are written only if there are this few.
FEW_REWARDS = 30


def save_picture(
    path: Path, problem: Problem, values: Array, policy: Array, route: Route, title: str
) -> None:
    """`values` is by state, and NaN where there is none."""
    grid, hazard = problem.grid, problem.settings.hazard
    inch = min(0.75, 10 / grid.columns, 8 / grid.rows)
    size = (max(grid.columns * inch + 1.8, 6.5), max(grid.rows * inch + 1.4, 3))
    values = np.where(np.isfinite(values.ravel()) & grid.standing, values.ravel(), np.nan)
    with saved_figure(path, size, {"savefig.bbox": "tight"}) as figure:
        figure.set_layout_engine("compressed")
        axes = figure.add_subplot(title=printable(title), xlabel="column", ylabel="row")
        shades = colormaps["GnBu"].with_extremes(bad=UNVISITED)
        heat = axes.imshow(values.reshape(grid.kinds.shape), shades, alpha=HEAT_OPACITY)
        figure.colorbar(heat, label="value", shrink=0.8)
        overlay = np.array([to_rgba(COLOURS.get(kind, "none")) for kind in Kind], np.float32)
        axes.imshow(overlay[grid.kinds])
        present = [kind for kind in COLOURS if len(grid.states_of(kind))]
        keys = [Patch(color=COLOURS[kind], label=kind.called(hazard)) for kind in present]
        if has_hatching(grid):
            keys.append(_hatch(axes, grid, inch))
        if np.isnan(values[grid.standing]).any():
            keys.append(Patch(color=UNVISITED, label="no value"))
        if inch >= ROOM_FOR_ARROWS:
            _draw_arrows(axes, grid, values, policy)
        _draw_route(axes, grid, problem.path_of(route), inch)
        if inch >= ROOM_FOR_NUMBERS:
            _write_values(axes, grid, values, heat.to_rgba(values), inch)
        _write_rewards(axes, grid, inch)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        figure.legend(handles=[*axes.lines, *keys], loc="outside lower center", ncols=6)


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


def _draw_arrows(axes: Axes, grid: Grid, values: Array, policy: Array) -> None:
    states, actions = np.nonzero(policy & ~np.isnan(values)[:, None])
    row, column = np.divmod(states, grid.columns)
    down, across = np.array(OFFSETS)[actions].T
    sizes: Any = {"angles": "xy", "scale_units": "xy", "units": "xy", "scale": 4.2, "width": 0.03}
    axes.quiver(column + 0.08, row, across, down, color="#22303c", zorder=2, **sizes)


def _write_values(axes: Axes, grid: Grid, values: Array, colours: Array, inch: float) -> None:
    # The wind can blow a route across a value, so each is written on a patch of its cell's colour.
    papers = HEAT_OPACITY * colours[:, :3] + (1 - HEAT_OPACITY)
    for state in np.flatnonzero(~np.isnan(values)).tolist():
        row, column = grid.cell(state)
        box = {"boxstyle": "square,pad=0.1", "color": papers[state], "linewidth": 0}
        text, size = fitted(values[state], 6), 11 * inch
        axes.text(column + 0.45, row + 0.46, text, ha="right", va="bottom", size=size, bbox=box)


def _write_rewards(axes: Axes, grid: Grid, inch: float) -> None:
    if grid.payouts is None:
        return
    has_own = ~np.isnan(grid.payouts)
    if inch < ROOM_FOR_NUMBERS and np.count_nonzero(has_own) > FEW_REWARDS:
        has_own &= grid.kinds == Kind.GOLD.value
        if np.count_nonzero(has_own) > FEW_REWARDS:
            return
    box = {"boxstyle": "round,pad=0.15", "color": "white"}
    va = "center" if inch >= ROOM_FOR_ARROWS else "top"
    for row, column in np.argwhere(has_own).tolist():
        x, y, size = (0.2, -0.36, 9) if CAN_STAND[grid.kinds[row, column]] else (0.08, 0.14, 14)
        text, size = reward_label(grid.payouts[row, column], 12), max(5, round(size * inch))
        axes.text(column + x, row + y, text, ha="center", va=va, size=size, weight="bold", bbox=box)


def _draw_route(axes: Axes, grid: Grid, route: Array, inch: float) -> None:
    offset = ROUTE_OFFSET if inch >= ROOM_FOR_ARROWS else 0
    row, column = np.array(np.divmod(route, grid.columns)) + offset
    axes.plot(column, row, color=ROUTE, linewidth=max(1, 3 * inch), label="route from step 0")
    every = 1 if inch >= 0.3 else max(1, (len(route) - 1) // 12)
    style: Any = {"ha": "center", "va": "center", "color": "white", "size": max(5, 11 * inch)}
    box = {"boxstyle": "circle,pad=0.2", "color": ROUTE}
    for step in sorted({*range(0, len(row), every), len(row) - 1}):
        axes.text(column[step], row[step], str(step), bbox=box, **style)
