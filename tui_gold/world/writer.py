"""From a `Grid` to text that reads back as the same map."""

import math

import numpy as np

from tui_gold.settings import as_text, public_name
from tui_gold.words import exact
from tui_gold.world.grid import SYMBOLS, Grid, Kind
from tui_gold.world.legend import exit_kind


def write_map(grid: Grid) -> str:
    header = {key: text for key, text in (("title", grid.title), ("about", grid.about)) if text}
    header |= {public_name(field): as_text(value) for field, value in grid.header.items()}
    cells = np.array([SYMBOLS[kind] for kind in Kind], dtype=object)[grid.kinds]
    legend: dict[str, str] = {}
    if grid.payouts is not None:
        for row, column in np.argwhere(~np.isnan(grid.payouts)):
            kind, payout = Kind(grid.kinds[row, column]), float(grid.payouts[row, column])
            if kind == exit_kind(payout):
                cells[row, column] = "+" * (math.copysign(1, payout) > 0) + exact(payout)
            else:
                meaning = f"{kind.name.lower()}:{exact(payout)}"
                cells[row, column] = legend.setdefault(meaning, f"@{len(legend)}")
    if legend:
        header["legend"] = ",".join(f"{symbol}={meaning}" for meaning, symbol in legend.items())
    lines = [f"{key}: {text}" for key, text in header.items()] + [""] * bool(header)
    separator = "" if grid.payouts is None else " "
    return "\n".join(lines + [separator.join(row) for row in cells.tolist()]) + "\n"
