"""A map's values, arrows and numbered route, as a figure for a report."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from tui_gold.figure_style import saved_figure
from tui_gold.jit import Array
from tui_gold.planning.policy import as_flags
from tui_gold.planning.route import Route
from tui_gold.render.palette import CELL_RGB
from tui_gold.words import fitted
from tui_gold.world.grid import OFFSETS, Grid, Kind

COLOURS = {kind: "#" + bytes(CELL_RGB[kind]).hex() for kind in Kind if kind > Kind.START}
ROUTE, UNVISITED = "#d92b2b", "#e8e4da"


def save_picture(
    path: Path, grid: Grid, values: Array, policy: Array, route: Route, title: str, hazard: str
) -> None:
    """`values` is by state, and NaN where there is none to show."""
    inch = min(0.75, 10 / grid.columns, 8 / grid.rows)
    size = (max(grid.columns * inch + 1.8, 6.5), max(grid.rows * inch + 1.4, 3))
    with saved_figure(path, size, {"savefig.bbox": "tight"}) as figure:
        figure.set_layout_engine("compressed")
        axes = figure.add_subplot(title=title, xlabel="column", ylabel="row")
        shown = np.where(np.isfinite(values), values, np.nan).reshape(grid.kinds.shape)
        heat = axes.imshow(shown, colormaps["GnBu"].with_extremes(bad=UNVISITED), alpha=0.6)
        figure.colorbar(heat, label="value", shrink=0.8)
        overlay = np.array([to_rgba(COLOURS.get(kind, "none")) for kind in Kind], np.float32)
        axes.imshow(overlay[grid.kinds])
        if inch >= 0.2:
            _draw_cells(axes, grid, shown.ravel(), policy, inch)
        _draw_route(axes, grid, route, inch)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        keys = [
            Patch(color=colour, label=hazard if kind == Kind.HAZARD else kind.name.lower())
            for kind, colour in COLOURS.items()
            if len(grid.states_of(kind))
        ]
        if np.isnan(shown.ravel()[grid.standing]).any():
            keys.append(Patch(color=UNVISITED, label="no value"))
        figure.legend(
            handles=[*axes.lines, *keys], loc="outside lower center", ncols=6, frameon=False
        )


def _draw_cells(axes: Axes, grid: Grid, values: Array, policy: Array, inch: float) -> None:
    states, actions = np.nonzero(as_flags(policy) & ~np.isnan(values)[:, None])
    row, column = np.divmod(states, grid.columns)
    down, across = np.array(OFFSETS)[actions].T
    axes.quiver(
        column,
        row,
        across,
        down,
        angles="xy",
        scale_units="xy",
        scale=3.6,
        units="xy",
        width=0.035,
        color="#22303c",
    )
    for state in np.flatnonzero(~np.isnan(values)).tolist() if inch >= 0.38 else []:
        y, x = grid.cell(state)
        axes.text(x, y + 0.47, fitted(values[state], 6), ha="center", va="bottom", size=11 * inch)


def _draw_route(axes: Axes, grid: Grid, route: Route, inch: float) -> None:
    row, column = np.divmod(route.states, grid.columns)
    axes.plot(column, row, color=ROUTE, linewidth=max(1, 4 * inch), label="route from step 0")
    every = 1 if inch >= 0.3 else max(1, route.steps // 12)
    for step in sorted({*range(0, len(row), every), len(row) - 1}):
        axes.text(
            column[step],
            row[step],
            str(step),
            ha="center",
            va="center",
            color="white",
            size=max(6, 12 * inch),
            bbox={"boxstyle": "circle,pad=0.2", "color": ROUTE},
        )
