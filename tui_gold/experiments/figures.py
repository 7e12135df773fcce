"""A sweep's figures."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, PercentFormatter, StrMethodFormatter

from tui_gold.experiments.plan import Plan
from tui_gold.experiments.results import Summary
from tui_gold.files import replacing
from tui_gold.settings import as_text, public_name

MOST_SERIES = 12
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv"
STYLE: Any = {
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,
}


class Layout:
    """One setting (or the map) goes along the x axis; the rest tell the series apart."""

    def __init__(self, plan: Plan, summaries: list[Summary]) -> None:
        factors: dict[str, list[Any]] = {"map": [grid.name for grid in plan.grids], **plan.varied}

        def suitability(name: str) -> tuple[bool, int]:
            values = factors[name]
            return len(values) > 1 and isinstance(values[0], int | float), len(values)

        self.x = max(factors, key=suitability)
        self.x_values = factors[self.x]
        self.is_numeric = suitability(self.x)[0]
        others = [name for name in factors if name != self.x and len(factors[name]) > 1]
        series: dict[str, list[Summary]] = {}
        for summary in summaries:
            label = ", ".join(_named(name, _value(summary, name)) for name in others)
            series.setdefault(label, []).append(summary)
        self.series = dict(list(series.items())[:MOST_SERIES])
        self.note = f"The first {MOST_SERIES} of {len(series)} series" * (len(series) > MOST_SERIES)


def save_figures(paths: Sequence[Path], plan: Plan, summaries: list[Summary]) -> None:
    layout = Layout(plan, summaries)
    with rc_context(STYLE):
        figures = (
            _episodes(layout),
            _tests(layout, "success_rate", "Success rate"),
            _tests(layout, "mean_steps", "Mean steps to the gold"),
            _curves(layout),
        )
        for path, figure in zip(paths, figures, strict=True):
            if layout.note:
                figure.suptitle(layout.note)
            with replacing(path) as draft:
                figure.savefig(draft, dpi=140)


def _value(summary: Summary, name: str) -> Any:
    return summary.map if name == "map" else summary.varied[name]


def _named(name: str, value: Any) -> str:
    return as_text(value) if name in ("map", "algo") else f"{public_name(name)} {as_text(value)}"


def _episodes(layout: Layout) -> Figure:
    figure = Figure((7.5, 4.4), layout="constrained")
    axes = figure.add_subplot(title="Episodes to converge (mean, 95% interval)", ylabel="episodes")
    _plot(axes, layout, "episodes")
    summaries = [summary for series in layout.series.values() for summary in series]
    means = [summary.episodes.mean for summary in summaries if summary.episodes.mean]
    if means and max(means) > 20 * min(means):
        axes.set_yscale("log")
        axes.set_ylim(bottom=min(means) / 2)
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    capped = [
        " ".join(filter(None, [label, _named(layout.x, _value(s, layout.x))]))
        + f": {s.capped}/{s.runs}"
        for label, series in layout.series.items()
        for s in series
        if s.capped
    ]
    if not means:
        message = "No run met a stop rule: all ran to their cap"
        axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes)
    elif capped:
        note = "Left out, having hit the cap: " + "; ".join(capped)
        figure.supxlabel(textwrap.fill(note, 110, max_lines=3), size="small")
    _add_legend(figure, axes)
    return figure


def _tests(layout: Layout, measure: str, name: str) -> Figure:
    figure = Figure((9.5, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, manner in zip(panels, ("greedy", "exploring"), strict=True):
        _plot(axes, layout, f"{manner}_{measure}")
        axes.set_title(f"{name}, {manner}")
    panels[0].set_ylabel(f"{name.lower()} (mean, 95% interval)")
    if measure == "success_rate":
        low, high = panels[0].get_ylim()
        panels[0].set_ylim(max(low, -0.02), min(high, 1 + (1 - low) * 0.04))
        panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    _add_legend(figure, panels[0])
    return figure


def _plot(axes: Axes, layout: Layout, measure: str) -> None:
    for number, (label, series) in enumerate(layout.series.items()):
        x = np.array(
            [_value(summary, layout.x) for summary in series]
            if layout.is_numeric
            else [layout.x_values.index(_value(summary, layout.x)) for summary in series],
            np.float64,
        )
        if not layout.is_numeric:  # Side by side, so that equal means do not hide each other.
            x += (number - (len(layout.series) - 1) / 2) * 0.4 / len(layout.series)
        order = np.argsort(x)
        mean, low, high = np.array([getattr(s, measure) for s in series], np.float64)[order].T
        axes.errorbar(
            x[order],
            mean,
            np.abs([mean - low, high - mean]),
            label=label,
            capsize=3,
            markersize=5,
            color=COLOURS[number % len(COLOURS)],
            marker=MARKERS[number % len(MARKERS)],
            linestyle=("-", "--")[number % 2] if layout.is_numeric else "none",
        )
    axes.set_xlabel(public_name(layout.x))
    if not layout.is_numeric:
        labels = list(map(as_text, layout.x_values))
        slant: Any = {"rotation": 35, "ha": "right"} if sum(map(len, labels)) > 36 else {}
        axes.set_xticks(range(len(labels)), labels, **slant)
        axes.set_xlim(-0.5, len(labels) - 0.5)


def _curves(layout: Layout) -> Figure:
    columns = min(len(layout.series), 2 if len(layout.series) < 5 else 3)
    rows = math.ceil(len(layout.series) / columns)
    figure = Figure((4 + 3.3 * columns, 1 + 3.2 * rows), layout="constrained")
    shown = layout.x_values[:: math.ceil(len(layout.x_values) / MOST_SERIES)]
    ramp = colormaps["viridis"](np.linspace(0, 0.88, len(shown)))
    for place, (label, series) in enumerate(layout.series.items(), 1):
        shared = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(rows, columns, place, sharey=shared, xlabel="episode")
        axes.set(title=label or "Learning curves", ylabel="return (mean, 95% band)")
        for summary in series:
            if summary.curve and (value := _value(summary, layout.x)) in shown:
                number, (episodes, mean, low, high) = shown.index(value), summary.curve
                in_order = layout.is_numeric or len(shown) > len(COLOURS)
                colour = ramp[number] if in_order else COLOURS[number]
                axes.plot(
                    episodes, mean, color=colour, linewidth=1.1, label=_named(layout.x, value)
                )
                axes.fill_between(episodes, low, high, color=colour, alpha=0.18, linewidth=0)
        lengths = [s.curve.episodes[-1] for s in series if s.curve and len(s.curve.episodes)]
        if lengths and max(lengths) > 10 * min(lengths):
            axes.set_xscale("log")
            axes.xaxis.set_minor_formatter(NullFormatter())
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    _add_legend(figure, figure.axes[0])
    return figure


def _add_legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    if labels:
        figure.legend(handles, labels, loc="outside right upper")
