"""How a sweep's cases are laid out in its figures: the x axis, the series, and their scales."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from tui_gold.experiments.plan import Plan
from tui_gold.experiments.readable import named, value_of
from tui_gold.experiments.results import Summary

MOST_SERIES = 12
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
# Maps share an axis only if their figures are within this factor of each other.
SAME_SCALE = 5


class Layout:
    """One setting (or the map) is the x axis; the others make the series."""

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

    def by_scale(self, numbers_of: Callable[[Summary], Iterable[float | None]]) -> list[list[str]]:
        """The maps' names, in groups that can share an axis."""
        sizes: dict[str, float] = {}
        for case in self.cases:
            size = max((abs(number or 0.0) for number in numbers_of(case)), default=0.0)
            sizes[case.map] = max(sizes.get(case.map, 0.0), size)
        groups: list[list[str]] = [[]]
        least = min(filter(None, sizes.values()), default=0.0)
        for name in sorted(sizes, key=sizes.__getitem__):
            if sizes[name] > SAME_SCALE * least:
                groups.append([])
                least = sizes[name]
            groups[-1].append(name)
        return sorted(groups, key=lambda group: min(map(list(sizes).index, group)))


def use_plain_tick_labels(log_axis: Axis, form: str = "{x:,.0f}") -> None:
    log_axis.set_minor_formatter(NullFormatter())
    log_axis.set_major_formatter(StrMethodFormatter(form))


def add_legend(figure: Figure, drawn: Mapping[str, Any]) -> None:
    if any(drawn):
        # Matplotlib would leave out a label that starts with an underscore, so they are set later.
        legend = figure.legend(drawn.values(), ["?"] * len(drawn), loc="outside right upper")
        for text, label in zip(legend.get_texts(), drawn, strict=True):
            text.set_text(label)
