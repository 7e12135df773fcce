"""From a `Grid` to text that reads back as the same map."""

import math
from contextlib import suppress

import numpy as np

from tui_gold.errors import InputError
from tui_gold.grid.files.legend import exit_kind
from tui_gold.grid.files.reader import read_map, title_among
from tui_gold.grid.grid import Grid
from tui_gold.grid.kinds import SYMBOLS, Kind
from tui_gold.settings import as_text, public_name
from tui_gold.words import exact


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
