"""A Q-table as rows of text, or as CSV."""

import csv
from collections.abc import Iterator, Mapping
from typing import Any, TextIO

from rich.segment import Segment
from rich.style import Style

from tui_gold.agents.agent import Learns
from tui_gold.grid.kinds import Kind
from tui_gold.jit import Array
from tui_gold.messages import fitted
from tui_gold.problem import Problem
from tui_gold.render.look import Look

# How a file that `write_csv` made is recognised.
CSV_START = "episode,state,"
NAMES = {Learns.Q: "Q-table", Learns.V: "State values", Learns.POLICY: "Preferences"}


def draw_table(
    problem: Problem, q: Array, look: Look, learns: Learns = Learns.Q
) -> Iterator[list[Segment]]:
    yield [Segment(table_heading(problem, look, learns), Style(bold=True))]
    for state in range(len(q)):
        yield draw_row(problem, q, state, look, learns)


def table_heading(problem: Problem, look: Look, learns: Learns = Learns.Q) -> str:
    place = _place(problem, "state", "cell", "", "layer")
    if learns is Learns.V:
        return f"{place}{'V':>10}{'true V':>10}"
    if _is_tight(problem):
        return place + "".join(arrow.rjust(6) for arrow in look.arrows(problem.settings.moves))
    return place + "".join(name.rjust(10) for name in problem.action_names) + "  best"


def draw_row(
    problem: Problem, q: Array, state: int, look: Look, learns: Learns = Learns.Q
) -> list[Segment]:
    faint, strong = Style(color=look.palette.faint), Style(color=look.palette.good, bold=True)
    about = _about(problem, state)
    cell, kind = str((about.get("row"), about.get("column"))), about.get("kind", "")
    place = _place(problem, str(state), cell, kind.replace("floor", ""), str(about.get("layer")))
    line, values = [Segment(place, faint)], q[state].tolist()
    if not problem.mdp.is_active[state]:
        return line
    if learns is Learns.V:
        values.append(problem.policy_values.values[state])
        return [*line, *(Segment(fitted(value, 9, 4).rjust(10)) for value in values)]
    best = [action for action, value in enumerate(values) if value == max(values)]
    width = 6 if _is_tight(problem) else 10
    for action, value in enumerate(values):
        style = strong if action in best and len(best) < len(values) else None
        line.append(Segment(fitted(value, width - 1, 4).rjust(width), style))
    if not problem.is_map:
        return [*line, Segment("  " + " ".join(map(str, best)))]
    arrows = "".join(look.arrows(len(values))[action] for action in best)
    return line if _is_tight(problem) else [*line, Segment(f"  {arrows}")]


def _is_tight(problem: Problem) -> bool:
    """Eight or nine moves fit in 80 columns only with fewer digits, and without the kind."""
    return problem.is_map and problem.settings.moves > 4


def _place(problem: Problem, state: str, cell: str, kind: str, layer: str) -> str:
    if not problem.is_map:
        return f"{state:>7}"
    if problem.grid.layers.total > 1:
        cell = f"{layer:>5} {cell:<11}"
    return f"{state:>7} {cell:<13}" + ("" if _is_tight(problem) else f"{kind:<7}")


def _about(problem: Problem, state: int) -> dict[str, Any]:
    """What tells a state's row from the others, by the CSV's headings."""
    if not problem.is_map:
        return {}
    grid = problem.grid
    row, column = cell = grid.cell(state)
    about = {"row": row, "column": column, "kind": Kind(grid.kinds[cell]).name.lower()}
    return about | {"layer": grid.layer(state)} if grid.layers.total > 1 else about


def write_csv(
    file: TextIO, problem: Problem, tables: Mapping[int, Array], learns: Learns = Learns.Q
) -> None:
    """One row for each state of each table, with the episode after which it was taken."""
    writer = csv.writer(file, lineterminator="\n")
    columns = ["value"] if learns is Learns.V else problem.action_names
    writer.writerow(["episode", "state", *_about(problem, 0), *columns])
    for episode, q in tables.items():
        for state, values in enumerate(q):
            numbers = (values + 0.0).tolist()  # Adding zero turns -0.0 into 0.0.
            writer.writerow([episode, state, *_about(problem, state).values(), *numbers])
