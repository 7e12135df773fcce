"""Drawing a sweep's figures with Matplotlib. A figure with nothing to show is left out."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from tui_gold.agents import method_named
from tui_gold.experiments.folder import FIGURES
from tui_gold.experiments.plan import Plan
from tui_gold.experiments.readable import named, setting_text, value_of
from tui_gold.experiments.results import Band, Summary
from tui_gold.experiments.tables import column_name
from tui_gold.figure_style import saved_figure
from tui_gold.messages import count

EPISODES, SUCCESS_RATE, MEAN_STEPS, CURVES = FIGURES
MOST_SERIES = 12
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv"
LINE_STYLES = ("-", "--")
STYLE = {
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}
CURVE_NAMES = {"curve": "return", "steps_curve": "steps per episode"}


class Figures:
    """A sweep's figures. One setting (or the map) is the x axis; the others make the series."""

    def __init__(self, plan: Plan, summaries: list[Summary]) -> None:
        factors: dict[str, list[Any]] = {
            "map": [world.name for world in plan.worlds],
            **plan.varied,
        }

        def suitability(name: str) -> tuple[bool, int]:
            values = factors[name]
            return len(values) > 1 and all(type(v) in (int, float) for v in values), len(values)

        self.x = max(factors, key=suitability)
        self.x_values = factors[self.x]
        self.is_numeric = suitability(self.x)[0]
        others = [name for name in factors if name != self.x and len(factors[name]) > 1]
        series: dict[str, list[Summary]] = {}
        for summary in summaries:
            label = ", ".join(named(name, value_of(summary, name)) for name in others)
            series.setdefault(label, []).append(summary)
        self.series_count = len(series)
        self.series = dict(list(series.items())[:MOST_SERIES])
        self.cases = [summary for cases in self.series.values() for summary in cases]
        self.curves = _curves_to_draw(self.cases)

    def captions(self) -> dict[str, str]:
        """The caption of each figure that has something to show, by file name."""
        captions = {}
        if any(case.converged for case in self.cases):
            captions[EPISODES] = "Episodes to converge"
        if any(case.has_gold for case in self.cases):
            captions[SUCCESS_RATE] = "Success rate in the test"
        if any(c.greedy_mean_steps.mean or c.exploring_mean_steps.mean for c in self.cases):
            captions[MEAN_STEPS] = "Mean steps of the successful test episodes"
        if self.curves:
            captions[CURVES] = (
                f"Mean {' and '.join(CURVE_NAMES[curve] for curve in self.curves)} during "
                "training. Every point is a mean over all of a case's runs"
            )
            if any(case.converged and case.curve for case in self.cases):
                captions[CURVES] += "; for this, runs were carried on past their stop rule"
            lacking = sum(not c.curve for c in self.cases if method_named(c.settings.algo).acts)
            if lacking:
                captions[CURVES] += (
                    f". Left out: {count(lacking, 'case')} in which some run finished no episode"
                )
        return captions

    def save(self, folder: Path) -> None:
        wanted = self.captions()
        if EPISODES in wanted:
            self._save_episodes(folder / EPISODES)
        if SUCCESS_RATE in wanted:
            self._save_tests(folder / SUCCESS_RATE, "success_rate", "Success rate")
        if MEAN_STEPS in wanted:
            self._save_tests(folder / MEAN_STEPS, "mean_steps", "Mean steps to success")
        if CURVES in wanted:
            self._save_curves(folder / CURVES)

    @contextmanager
    def _figure(self, path: Path, size: tuple[float, float]) -> Iterator[Figure]:
        with saved_figure(path, size, STYLE) as figure:
            if self.series_count > MOST_SERIES:
                figure.suptitle(f"The first {MOST_SERIES} of {self.series_count} series")
            yield figure

    def _save_episodes(self, path: Path) -> None:
        with self._figure(path, (7.5, 4.4)) as figure:
            measure, what = "episodes_to_converge", "mean, 95% interval"
            if any(case.is_skewed for case in self.cases):
                measure, what = "median_episodes", "median, quartiles"
            axes = figure.add_subplot(title=f"Episodes to converge ({what})", ylabel="episodes")
            _add_legend(figure, self._plot(axes, measure))
            estimates = [getattr(case, measure) for case in self.cases]
            means = [estimate.mean for estimate in estimates if estimate.mean]
            if means and max(e.high or e.mean or 0 for e in estimates) > 20 * min(means):
                axes.set_yscale("log")
                axes.set_ylim(bottom=min(means) / 2)
                _use_plain_tick_labels(axes.yaxis)
            capped = [
                f"{label} {named(self.x, value_of(case, self.x))}: {case.capped}/{case.runs}"
                for label, cases in self.series.items()
                for case in cases
                if case.capped
            ]
            if capped:
                note = "Left out, having hit the cap: " + "; ".join(map(str.strip, capped))
                figure.supxlabel(textwrap.fill(note, 110, max_lines=3), size="small")

    def _save_tests(self, path: Path, measure: str, name: str) -> None:
        with self._figure(path, (9.5, 4.2)) as figure:
            panels = figure.subplots(1, 2, sharex=True, sharey=True)
            for axes, policy in zip(panels, ("greedy", "exploring"), strict=True):
                drawn = self._plot(axes, f"{policy}_{measure}")
                axes.set_title(f"{name}, {policy}")
                if all(getattr(c, f"{policy}_{measure}").mean is None for c in self.cases):
                    message = "No test episode succeeded"
                    axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes)
            panels[0].set_ylabel(f"{name.lower()} (mean, 95% interval)")
            if measure == "success_rate":
                low, high = panels[0].get_ylim()
                panels[0].set_ylim(max(low, -0.02), min(high, 1 + (1 - low) * 0.04))
                panels[0].yaxis.set_major_formatter(PercentFormatter(1))
            _add_legend(figure, drawn)

    def _plot(self, axes: Axes, measure: str) -> dict[str, Any]:
        """Plot a measure with error bars, and return each series' artist for the legend."""
        drawn = {}
        for number, (label, cases) in enumerate(self.series.items()):
            values = [value_of(case, self.x) for case in cases]
            if self.is_numeric:
                x = np.array(values, np.float64)
            else:  # Side by side, so that equal means do not hide each other.
                shift = (number - (len(self.series) - 1) / 2) * 0.4 / len(self.series)
                x = np.array([self.x_values.index(value) + shift for value in values])
            order = np.argsort(x)
            mean, low, high = np.array([getattr(c, measure) for c in cases], np.float64)[order].T
            style: Any = {"color": COLOURS[number % len(COLOURS)], "capsize": 3, "markersize": 5}
            style["marker"] = MARKERS[number % len(MARKERS)]
            style["linestyle"] = LINE_STYLES[number % 2] if self.is_numeric else "none"
            drawn[label] = axes.errorbar(x[order], mean, np.abs([mean - low, high - mean]), **style)
        axes.set_xlabel(column_name(self.x))
        if not self.is_numeric:
            labels = list(map(setting_text, self.x_values))
            slant: Any = {"rotation": 35, "ha": "right"} if sum(map(len, labels)) > 36 else {}
            axes.set_xticks(range(len(labels)), labels, **slant)
            axes.set_xlim(-0.5, len(labels) - 0.5)
        return drawn

    def _save_curves(self, path: Path) -> None:
        """A panel for each series and measure, with a curve for each value along the x axis."""
        values = list(dict.fromkeys(value_of(case, self.x) for case in self.cases if case.curve))
        shown = values[:: math.ceil(len(values) / MOST_SERIES)]
        colours: Any = COLOURS
        if self.is_numeric or len(shown) > len(COLOURS):
            colours = colormaps["viridis"](np.linspace(0, 0.88, len(shown)))
        panels = []
        for curve in self.curves:
            for label, cases in self.series.items():
                bands = {value_of(case, self.x): getattr(case, curve) for case in cases}
                if bands := {value: bands[value] for value in shown if bands.get(value)}:
                    panels.append((curve, label, bands))
        columns = min(len(panels), 2 if len(panels) < 5 else 3)
        rows = math.ceil(len(panels) / columns)
        with self._figure(path, (4 + 3.3 * columns, 1 + 3.2 * rows)) as figure:
            first_axes: dict[str, Axes] = {}
            drawn = {}
            for place, (curve, label, bands) in enumerate(panels, 1):
                axes = figure.add_subplot(rows, columns, place, sharey=first_axes.get(curve))
                first_axes.setdefault(curve, axes)
                name = CURVE_NAMES[curve]
                axes.set_title(label or f"{name.capitalize()} during training")
                axes.set(xlabel="episode", ylabel=f"{name} (mean, 95% band)")
                for value, band in bands.items():
                    colour = colours[shown.index(value)]
                    drawn[named(self.x, value)] = _draw_band(axes, band, colour)
                lengths = [band.episodes[-1] for band in bands.values()]
                axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
                if max(lengths) > 10 * min(lengths):
                    axes.set_xscale("log")
                    _use_plain_tick_labels(axes.xaxis)
            if "steps_curve" in first_axes:
                first_axes["steps_curve"].set_ylim(bottom=0)
            if "curve" in first_axes:
                returns = [b for c, _, bands in panels if c == "curve" for b in bands.values()]
                _clip_early_returns(first_axes["curve"], returns)
            _add_legend(figure, drawn)


def _curves_to_draw(cases: list[Summary]) -> list[str]:
    """The curves that vary: the return, and the steps too if some case has no step reward."""

    def varies(curve: str) -> bool:
        means = [band.mean for case in cases if (band := getattr(case, curve))]
        return bool(means) and not np.allclose(np.concatenate(means), means[0][0], atol=0)

    curves = [curve for curve in CURVE_NAMES if varies(curve)]
    return curves[:1] if all(case.settings.step_reward for case in cases) else curves


def _draw_band(axes: Axes, band: Band, colour: Any) -> Artist:
    axes.fill_between(band.episodes, band.low, band.high, color=colour, alpha=0.18, linewidth=0)
    marker = "o" if len(band.mean) == 1 else ""
    return axes.plot(band.episodes, band.mean, color=colour, linewidth=1.1, marker=marker)[0]


def _clip_early_returns(axes: Axes, returns: list[Band]) -> None:
    """Narrow the y axis if the first episodes' returns are so low that they flatten the rest."""
    later = [band.mean[band.episodes > 0.02 * band.episodes[-1]] for band in returns]
    lowest, highest = min(map(np.min, later)), max(band.mean.max() for band in returns)
    span = highest - lowest
    if 0 < 3 * span < highest - axes.get_ylim()[0]:
        axes.set_ylim(lowest - 0.2 * span, highest + 0.15 * span)


def _use_plain_tick_labels(log_axis: Axis) -> None:
    log_axis.set_minor_formatter(NullFormatter())
    log_axis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def _add_legend(figure: Figure, drawn: Mapping[str, Any]) -> None:
    if any(drawn):
        # Matplotlib would leave out a label that starts with an underscore, so they are set later.
        legend = figure.legend(drawn.values(), ["?"] * len(drawn), loc="outside right upper")
        for text, label in zip(legend.get_texts(), drawn, strict=True):
            text.set_text(label)
