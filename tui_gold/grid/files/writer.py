"""From a `Grid` to text that reads back as the same map."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tui_gold.accepts import PolicyTable
from tui_gold.files import replacing
from tui_gold.grid.files.reader import read_map, title_among
from tui_gold.grid.files.symbols import symbols_of
from tui_gold.grid.grid import Grid
from tui_gold.messages import InputError
from tui_gold.settings import ALGORITHMS, STOP_GROUP, Choices, as_text, public_name, without

ENTRIES_A_LINE = 1000


def write_map(grid: Grid) -> str:
    body = _header_and_rows(grid)
    text = "".join(f"# {comment}\n" for comment in grid.comments) + body
    # A # is also a wall, so a comment such as "# S F" would read as a row. // is always safe.
    with suppress(InputError):
        if not grid.comments or read_map(text).comments == grid.comments:
            return text
    return "".join(f"// {comment}\n" for comment in grid.comments) + body


def _header_and_rows(grid: Grid) -> str:
    header = {"title": grid.title} if grid.title != title_among(grid.comments) else {}
    if grid.about:
        header["about"] = grid.about
    for field, value in grid.header.items():
        header[public_name(field)] = as_text(value) or "none"
    cells, legend = symbols_of(grid)
    lines = [f"{key}: {text}".rstrip() for key, text in header.items()]
    entries = [f"{symbol}={meaning}" for symbol, meaning in legend.items()]
    for first in range(0, len(entries), ENTRIES_A_LINE):
        lines.append(f"legend: {','.join(entries[first : first + ENTRIES_A_LINE])}")
    lines += [f"guard: {guard}" for guard in grid.guards]
    lines += [f"{line.key}: {line.text}" for line in grid.puzzle]
    if lines:
        lines.append("")
    rows = cells.tolist()
    separator = "" if all(len("".join(row)) == len(row) for row in rows) else " "
    return "\n".join(lines + [separator.join(row) for row in rows]) + "\n"


def save_map(grid: Grid, choices: Choices, path: Path) -> None:
    """Save it with the settings in force as its header, so that it opens as the same world.

    The seed and the stop rule are those of the map's own header, not of this one run.
    """
    per_run = ("seed", *STOP_GROUP)
    header = without(choices, *per_run)
    if header.get("algo") not in ALGORITHMS:
        header.pop("algo", None)
    if isinstance(header.get("policy"), PolicyTable):
        del header["policy"]
    header |= {name: grid.header[name] for name in per_run if name in grid.header}
    text = write_map(replace(grid, header=header, about=grid.about_under(choices)))
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
