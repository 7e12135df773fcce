"""Drawing a sweep's figures with Matplotlib. A figure with nothing to show is left out."""

import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from tui_gold.agents import method_named
from tui_gold.experiments.curve_figure import draw_curves, informative_curves, panels_of, size_for
from tui_gold.experiments.curves import CURVES
from tui_gold.experiments.folder import FIGURES
from tui_gold.experiments.plan import Plan
from tui_gold.experiments.readable import named, setting_text, value_of
from tui_gold.experiments.results import Summary, has_training_return
from tui_gold.experiments.series import (
    COLOURS,
    MOST_SERIES,
    Layout,
    add_legend,
    use_plain_tick_labels,
)
from tui_gold.experiments.tables import column_name
from tui_gold.figure_style import ShownFigure, saved_figure
from tui_gold.messages import count
from tui_gold.render.picture import save_pictures
from tui_gold.render.pictured import Picture

MAPS, EPISODES, SUCCESS_RATE, MEAN_STEPS, MEAN_RETURN, LEARNING_CURVES = FIGURES
MARKERS = "os^Dv"
LINE_STYLES = ("-", "--")
STYLE = {
    "axes.grid": True,
    "grid.alpha": 0.25,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


class Figures:
    def __init__(
        self, plan: Plan, summaries: list[Summary], pictures: Mapping[str, Picture]
    ) -> None:
        self._plan, self._pictures = plan, pictures
        self._layout = Layout(plan, summaries)
        self.cases = self._layout.cases
        self._panels = panels_of(self._layout, list(plan.plot) or informative_curves(self.cases))
        self.curves = list(dict.fromkeys(panel.curve for panel in self._panels))

    def captions(self) -> dict[str, str]:
        """The caption of each figure that has something to show, by file name."""
        captions = {}
        control = [case for case in self.cases if not case.is_prediction]
        if self._pictures and self._plan.has_few_cases:
            captions[MAPS] = f"What one run of each case learnt, with seed {self._plan.seeds[0]}"
        elif self._pictures:
            captions[MAPS] = "The map, with the exact answer under the first case's settings"
        if any(case.converged for case in self.cases):
            captions[EPISODES] = "Episodes to converge"
        if any(case.has_gold for case in control):
            captions[SUCCESS_RATE] = "Success rate in the test"
        if any(c.greedy_mean_steps.mean or c.exploring_mean_steps.mean for c in control):
            captions[MEAN_STEPS] = "Mean steps of the successful test episodes"
        # Where a rule stops the runs, this would mostly tell how early they stopped.
        returns = {c.mean_return.mean for c in control if has_training_return(c.settings)}
        if self._plan.varied and len(returns - {None}) > 1:
            captions[MEAN_RETURN] = "Mean return per episode, over the whole of training"
        if self.curves:
            captions[LEARNING_CURVES] = self._curves_caption()
        return captions

    def _curves_caption(self) -> str:
        caption = (
            f"Mean {' and '.join(CURVES[name].title for name in self.curves)} during "
            "training. Every point is a mean over all of a case's runs"
        )
        if any(case.converged and case.curve for case in self.cases):
            caption += "; for this, runs were carried on past their stop rule"
        learners = [case for case in self.cases if method_named(case.settings.algo).acts]
        lacking = sum(not (case.curve or case.steps_curve) for case in learners)
        if lacking and {"return", "steps"} & set(self.curves):
            caption += f". Left out: {count(lacking, 'case')} in which some run finished no episode"
        return caption

    def save(self, folder: Path) -> None:
        for name in self.captions():
            if name == MAPS:
                save_pictures(folder / MAPS, self._pictures)
            else:
                self.draw(name, folder / name)

    def draw(self, name: str, path: Path | None = None) -> ShownFigure:
        """One of the charts among its `captions`."""
        if name == EPISODES:
            return self._episodes(path)
        if name == SUCCESS_RATE:
            return self._tests(path, "success_rate", "Success rate")
        if name == MEAN_STEPS:
            return self._tests(path, "mean_steps", "Mean steps to success")
        if name == MEAN_RETURN:
            return self._returns(path)
        with self._figure(path, size_for(self._panels)) as figure:
            draw_curves(figure, self._layout, self._panels)
        return figure

    @contextmanager
    def _figure(self, path: Path | None, size: tuple[float, float]) -> Iterator[ShownFigure]:
        with saved_figure(path, size, STYLE) as figure:
            if self._layout.series_count > MOST_SERIES:
                figure.suptitle(f"The first {MOST_SERIES} of {self._layout.series_count} series")
            yield figure

    def _by_scale(self, *measures: str) -> list[list[str]]:
        return self._layout.by_scale(lambda case: [getattr(case, m).mean for m in measures])

    def _episodes(self, path: Path | None) -> ShownFigure:
        """Its axis turns logarithmic where need be, so maps of any size can be compared on it."""
        with self._figure(path, (7.5, 4.4)) as figure:
            measure, what = "episodes_to_converge", "mean, 95% interval"
            if any(case.is_skewed for case in self.cases):
                measure, what = "median_episodes", "median, quartiles"
            axes = figure.add_subplot(title=f"Episodes to converge ({what})", ylabel="episodes")
            add_legend(figure, self._plot(axes, measure, [case.map for case in self.cases]))
            estimates = [getattr(case, measure) for case in self.cases]
            means = [estimate.mean for estimate in estimates if estimate.mean]
            is_wide = means and max(e.high or e.mean or 0 for e in estimates) > 20 * min(means)
            if is_wide or len(self._by_scale(measure)) > 1:
                axes.set_yscale("log")
                axes.set_ylim(bottom=min(means) / 2)
                use_plain_tick_labels(axes.yaxis)
            x = self._layout.x
            capped = [
                f"{label} {named(x, value_of(case, x))}: {case.capped}/{case.runs}"
                for label, cases in self._layout.series.items()
                for case in cases
                if case.capped
            ]
            if capped:
                note = "Left out, having hit the cap: " + "; ".join(map(str.strip, capped))
                figure.supxlabel(textwrap.fill(note, 110, max_lines=3), size="small")
        return figure

    def _tests(self, path: Path | None, measure: str, name: str) -> ShownFigure:
        is_rate = measure == "success_rate"
        drawn: dict[str, Any] = {}
        scales = [[case.map for case in self.cases]]
        if not is_rate:
            scales = self._by_scale(f"greedy_{measure}", f"exploring_{measure}")
        with self._figure(path, (9.5, 0.8 + 3.4 * len(scales))) as figure:
            rows = figure.subplots(len(scales), 2, sharex="row", sharey="row", squeeze=False)
            for panels, maps in zip(rows, scales, strict=True):
                for axes, policy in zip(panels, ("greedy", "exploring"), strict=True):
                    drawn |= self._plot(axes, f"{policy}_{measure}", maps)
                    axes.set_title(f"{name}, {policy}")
                    if all(getattr(c, f"{policy}_{measure}").mean is None for c in self.cases):
                        message = "No test episode succeeded"
                        axes.text(0.5, 0.5, message, ha="center", transform=axes.transAxes)
                panels[0].set_ylabel(f"{name.lower()}\n(mean, 95% interval)")
                if is_rate:
                    low, high = panels[0].get_ylim()
                    panels[0].set_ylim(max(low, -0.02), min(high, 1 + (1 - low) * 0.04))
                    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
            add_legend(figure, drawn)
        return figure

    def _returns(self, path: Path | None) -> ShownFigure:
        scales = self._by_scale("mean_return")
        drawn: dict[str, Any] = {}
        with self._figure(path, (7.5, 1 + 3.4 * len(scales))) as figure:
            rows = figure.subplots(len(scales), squeeze=False)
            for (axes,), maps in zip(rows, scales, strict=True):
                drawn |= self._plot(axes, "mean_return", maps)
                axes.set(title="Mean return per episode", ylabel="return (mean, 95% interval)")
            add_legend(figure, drawn)
        return figure

    def _plot(self, axes: Axes, measure: str, maps: list[str]) -> dict[str, Any]:
        """Plot a measure of these maps with error bars. Returns each series' artist."""
        layout, drawn = self._layout, {}
        x_values = [value for value in layout.x_values if layout.x != "map" or value in maps]
        for number, (label, every) in enumerate(layout.series.items()):
            if not (cases := [case for case in every if case.map in maps]):
                continue
            values = [value_of(case, layout.x) for case in cases]
            if layout.is_numeric:
                x = np.array(values, np.float64)
            else:  # Side by side, so that equal means do not hide each other.
                shift = (number - (len(layout.series) - 1) / 2) * 0.4 / len(layout.series)
                x = np.array([x_values.index(value) + shift for value in values])
            order = np.argsort(x)
            mean, low, high = np.array([getattr(c, measure) for c in cases], np.float64)[order].T
            style: Any = {"color": COLOURS[number % len(COLOURS)], "capsize": 3, "markersize": 5}
            style["marker"] = MARKERS[number % len(MARKERS)]
            style["linestyle"] = LINE_STYLES[number % 2] if layout.is_numeric else "none"
            drawn[label] = axes.errorbar(x[order], mean, np.abs([mean - low, high - mean]), **style)
        axes.set_xlabel(column_name(layout.x))
        if not layout.is_numeric:
            labels = list(map(setting_text, x_values))
            slant: Any = {"rotation": 35, "ha": "right"} if sum(map(len, labels)) > 36 else {}
            axes.set_xticks(range(len(labels)), labels, **slant)
            axes.set_xlim(-0.5, len(labels) - 0.5)
        return drawn
