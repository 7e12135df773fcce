"""From a `Grid` to text that reads back as the same map."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from tui_gold.files import replacing
from tui_gold.grid.files.legend import exit_kind
from tui_gold.grid.files.reader import read_map, title_among
from tui_gold.grid.grid import SYMBOLS, Grid, Kind
from tui_gold.messages import InputError, exact
from tui_gold.settings import ALGORITHMS, STOP_GROUP, Choices, as_text, public_name, without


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
    header |= {public_name(field): as_text(value) for field, value in grid.header.items()}
    cells = SYMBOLS[grid.kinds]
    legend: dict[str, str] = {}
    if grid.payouts is not None:
        for row, column in np.argwhere(~np.isnan(grid.payouts)):
            kind, payout = Kind(grid.kinds[row, column]), float(grid.payouts[row, column])
            if kind == exit_kind(payout):
                cells[row, column] = ("+" if math.copysign(1, payout) > 0 else "") + exact(payout)
            else:
                meaning = f"{kind.name.lower()}:{exact(payout)}"
                cells[row, column] = legend.setdefault(meaning, f"@{len(legend)}")
    if legend:
        header["legend"] = ",".join(f"{symbol}={meaning}" for meaning, symbol in legend.items())
    lines = [f"{key}: {text}".rstrip() for key, text in header.items()]
    if header:
        lines.append("")
    separator = "" if grid.payouts is None else " "
    return "\n".join(lines + [separator.join(row) for row in cells.tolist()]) + "\n"


def save_map(grid: Grid, choices: Choices, path: Path) -> None:
    """Save it with the settings in force as its header, so that it opens as the same world.

    The seed and the stop rule are those of the map's own header, not of this one run.
    """
    per_run = ("seed", *STOP_GROUP)
    header = without(choices, *per_run)
    if header.get("algo") not in ALGORITHMS:
        header.pop("algo", None)
    header |= {name: grid.header[name] for name in per_run if name in grid.header}
    with replacing(path) as draft:
        draft.write_text(write_map(replace(grid, header=header)), encoding="utf-8")
