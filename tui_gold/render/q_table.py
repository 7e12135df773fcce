"""A Q-table as rows of text, or as CSV."""

import csv
from collections.abc import Iterator, Mapping
from typing import TextIO

from rich.segment import Segment
from rich.style import Style

from tui_gold.grid.grid import ACTIONS, Grid, Kind
from tui_gold.jit import Array
from tui_gold.messages import fitted
from tui_gold.render.look import Look

HEADING = f"{'state':>7} {'cell':<13}{'':<7}" + "".join(f"{a:>10}" for a in ACTIONS) + "  best"
_CSV_PLACE = ("episode", "state", "row", "column")
# How a file that `write_csv` made is recognised.
CSV_START = ",".join(_CSV_PLACE) + ","


def draw_table(grid: Grid, q: Array, look: Look) -> Iterator[list[Segment]]:
    yield [Segment(HEADING, Style(bold=True))]
    for state in range(grid.size):
        yield draw_row(grid, q, state, look)


def draw_row(grid: Grid, q: Array, state: int, look: Look) -> list[Segment]:
    kind, values = Kind(grid.kinds.flat[state]), q[state].tolist()
    faint, strong = Style(color=look.palette.faint), Style(color=look.palette.good, bold=True)
    name = "" if kind == Kind.FLOOR else kind.name.lower()
    line = [Segment(f"{state:>7} {grid.cell(state)!s:<13}{name:<7}", faint)]
    if not kind.rules.can_stand:
        return line
    best = [action for action in range(4) if values[action] == max(values)]
    for action, value in enumerate(values):
        stands_out = action in best and len(best) < 4
        line.append(Segment(fitted(value, 9, 4).rjust(10), strong if stands_out else None))
    return [*line, Segment("  " + "".join(look.glyphs.arrows[action] for action in best))]


def write_csv(file: TextIO, grid: Grid, tables: Mapping[int, Array]) -> None:
    """One row for each state of each table, with the episode after which it was taken."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow([*_CSV_PLACE, "kind", *ACTIONS])
    names = [kind.name.lower() for kind in Kind]
    for episode, q in tables.items():
        for state, (kind, values) in enumerate(zip(grid.kinds.flat, q, strict=True)):
            numbers = (values + 0.0).tolist()  # Adding zero turns -0.0 into 0.0.
            writer.writerow([episode, state, *grid.cell(state), names[kind], *numbers])
