"""A sweep's figure of learning curves: which of them to draw, and their panels."""

import math
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tui_gold.experiments.curves import CURVES
from tui_gold.experiments.readable import has_planner, named, value_of
from tui_gold.experiments.results import Band, Summary
from tui_gold.experiments.series import (
    COLOURS,
    MOST_SERIES,
    Layout,
    add_legend,
    use_plain_tick_labels,
)

# An error or a change that spans this factor gets a logarithmic axis.
WIDE_RANGE = 1000


class Panel(NamedTuple):
    curve: str
    # Panels of one curve and one scale share their y axis.
    scale: int
    title: str
    # By the value along the layout's x axis.
    bands: dict[Any, Band]


def informative_curves(cases: list[Summary]) -> list[str]:
    """The curves that tell these cases apart."""

    def varies(name: str) -> bool:
        means = [band.mean for case in cases if (band := case.curves.get(name))]
        return bool(means) and not np.allclose(np.concatenate(means), means[0][0], atol=0)

    if all(case.is_prediction for case in cases):
        return list(filter(varies, ["rms-error"]))
    curves = list(filter(varies, ["return", "steps"]))
    if all(case.settings.step_reward for case in cases):  # Then the return shows the steps.
        curves = curves[:1]
    elif varies("cumulative-reward"):
        curves.append("cumulative-reward")
    errors = ["rms-error", "change"] if has_planner(cases) else ["rms-error"]
    return curves + list(filter(varies, errors))


def panels_of(layout: Layout, curves: list[str]) -> list[Panel]:
    """One for each curve, series and scale, with a line for each value along the x axis."""
    values = list(dict.fromkeys(value_of(case, layout.x) for case in layout.cases if case.curves))
    stride = max(math.ceil(len(values) / MOST_SERIES), 1)
    shown = values[::stride]
    panels = []
    for name in curves:

        def ends(case: Summary, name: str = name) -> list[float]:
            band = case.curves.get(name)
            return [band.mean.min(), band.mean.max()] if band else []

        for scale, maps in enumerate(layout.by_scale(ends)):
            for label, cases in layout.series.items():
                bands = {value_of(c, layout.x): c.curves.get(name) for c in cases if c.map in maps}
                if kept := {value: band for value in shown if (band := bands.get(value))}:
                    panels.append(Panel(name, scale, label, kept))
    return panels


def size_for(panels: list[Panel]) -> tuple[float, float]:
    rows, columns = _shape(panels)
    return 4 + 3.3 * columns, 1 + 3.2 * rows


def draw_curves(figure: Figure, layout: Layout, panels: list[Panel]) -> None:
    shown = [value for value in layout.x_values if any(value in p.bands for p in panels)]
    colours: Any = COLOURS
    if len(shown) > (4 if layout.is_numeric else len(COLOURS)):
        colours = colormaps["viridis"](np.linspace(0, 0.88, len(shown)))
    first_axes: dict[tuple[str, int], Axes] = {}
    drawn: dict[str, Artist] = {}
    change_line: dict[str, Artist] = {}
    for place, (name, scale, title, bands) in enumerate(panels, 1):
        axes = figure.add_subplot(*_shape(panels), place, sharey=first_axes.get((name, scale)))
        first_axes.setdefault((name, scale), axes)
        what, unit, _ = CURVES[name]
        axes.set_title(title or f"{what[0].upper()}{what[1:]} during training")
        xlabel = "sweep of a planner, or episode" if unit == "iteration" else unit
        axes.set(xlabel=xlabel, ylabel=f"{what} (mean, 95% band)")
        for value, band in bands.items():
            colour = colours[shown.index(value)]
            drawn[named(layout.x, value)] = _draw_band(axes, band, colour, name == "change")
        lengths = [band.episodes[-1] for band in bands.values()]
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        if max(lengths) > 10 * min(lengths):
            axes.set_xscale("log")
            use_plain_tick_labels(axes.xaxis)
        if unit == "step":
            for step in {case.settings.change_at for case in layout.cases}:
                if step and step < max(lengths):
                    change_line["the map changes"] = axes.axvline(step, color="grey", linestyle=":")
    for (name, scale), axes in first_axes.items():
        sharing = [panel for panel in panels if (panel.curve, panel.scale) == (name, scale)]
        _set_y_axis(axes, name, [band for panel in sharing for band in panel.bands.values()])
    add_legend(figure, drawn | change_line)


def _shape(panels: list[Panel]) -> tuple[int, int]:
    columns = min(len(panels), 2 if len(panels) in (2, 4) else 3)
    return math.ceil(len(panels) / columns), columns


def _draw_band(axes: Axes, band: Band, colour: Any, only_above_zero: bool) -> Artist:
    if only_above_zero:  # On a logarithmic axis, the rest would be streaks to the bottom.
        band = Band(*(np.where(part > 0, part, np.nan) for part in band))
    axes.fill_between(band.episodes, band.low, band.high, color=colour, alpha=0.18, linewidth=0)
    marker = "o" if len(band.mean) == 1 else ""
    return axes.plot(band.episodes, band.mean, color=colour, linewidth=1.1, marker=marker)[0]


def _set_y_axis(axes: Axes, name: str, bands: list[Band]) -> None:
    means = np.concatenate([band.mean for band in bands])
    least = means.min(where=means > 0, initial=np.inf)
    first = min(band.mean[0] for band in bands)
    if name == "rms-error" and means.max() > 100 * first > 0:  # Diverging runs go off the top.
        axes.set_ylim(0, 3 * first)
    elif name in ("rms-error", "change") and means.max() > WIDE_RANGE * least:
        axes.set_yscale("log")
        use_plain_tick_labels(axes.yaxis, "{x:g}")
        axes.set_ylim(least / 2, 2 * means.max())
    elif name == "return":
        _clip_early_returns(axes, bands)
    elif name != "cumulative-reward":
        axes.set_ylim(bottom=0)


def _clip_early_returns(axes: Axes, returns: list[Band]) -> None:
    """Narrow the y axis if the first episodes' returns are so low that they flatten the rest."""
    later = [band.mean[band.episodes > 0.02 * band.episodes[-1]] for band in returns]
    lowest, highest = min(map(np.min, later)), max(band.mean.max() for band in returns)
    span = highest - lowest
    if 0 < 3 * span < highest - axes.get_ylim()[0]:
        axes.set_ylim(lowest - 0.2 * span, highest + 0.15 * span)
