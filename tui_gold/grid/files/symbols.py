"""Choosing a symbol for each cell of a map that is to be written, and the legend for them."""

import math
from collections.abc import Iterator
from itertools import chain, count

import numpy as np

from tui_gold.grid.files.legend import LETTERS, exit_kind
from tui_gold.grid.grid import DETAILS, Grid
from tui_gold.grid.kinds import SYMBOLS, Kind
from tui_gold.jit import Array
from tui_gold.messages import exact

# For cells whose own letter is taken. None of these means anything without a legend.
_SPARE = "abdeijmnpqrtuvwxyzBEJKLNOPQTUVWXYZ"
_HAS_LETTER = np.array([kind in LETTERS.values() for kind in Kind])


def symbols_of(grid: Grid) -> tuple[Array, dict[str, str]]:
    """The symbols by row and column, and the meaning of each that needs a legend."""
    stages = [grid, grid.later] if grid.later else [grid]
    cells = SYMBOLS[grid.kinds]
    legend: dict[str, str] = {}
    needs_legend = ~_HAS_LETTER[grid.kinds] | grid.changing
    if grid.payouts is not None:
        needs_legend |= ~np.isnan(grid.payouts)
    taken: set[str] = set()
    spare = _spare_symbols(taken)

    # A portal names its target by a symbol, which no other cell may have.
    found = (stage.targets for stage in stages if stage.targets is not None)
    targets = {int(state) for array in found for state in array[~np.isnan(array)].tolist()}
    names = {state: next(spare) for state in sorted(targets)}
    for state, symbol in names.items():
        cells.flat[state] = symbol
        legend[symbol] = _meaning(stages, state, names)
        needs_legend.flat[state] = False

    states = np.flatnonzero(needs_legend)
    arrays = [array for stage in stages for array in stage.arrays.values() if array is not None]
    # Cells that are alike share a symbol. They are compared as bytes, since NaN equals nothing.
    details = np.column_stack([array.take(states).astype(np.float64) for array in arrays])
    records = details.view(f"V{8 * len(arrays)}").ravel()
    _, firsts, group = np.unique(records, return_index=True, return_inverse=True)
    symbols = np.empty(len(firsts), object)
    for number in np.argsort(firsts).tolist():
        state = int(states[firsts[number]])
        symbol = _own_symbol(grid, state)
        if len(symbol) < 2:  # A longer one is a signed reward, which needs no legend.
            symbol = symbol if symbol and symbol not in taken else next(spare)
            taken.add(symbol)
            legend[symbol] = _meaning(stages, state, names)
        symbols[number] = symbol
    cells.flat[states] = symbols[group]
    return cells, legend


def _spare_symbols(taken: set[str]) -> Iterator[str]:
    for symbol in chain(_SPARE, map("@{}".format, count())):
        if symbol not in taken:
            taken.add(symbol)
            yield symbol


def _own_symbol(grid: Grid, state: int) -> str:
    """An exit's signed reward, or the kind's usual letter for a legend; or else nothing."""
    kind = Kind(grid.kinds.flat[state])
    payout, _, _ = _details(grid, state)
    if grid.changing.flat[state]:
        return ""
    if kind.appearance.needs_legend:
        return kind.appearance.symbol
    if kind == exit_kind(payout):
        return ("+" if math.copysign(1, payout) > 0 else "") + exact(payout)
    return "M" if kind is Kind.FLOOR else ""


def _meaning(stages: list[Grid], state: int, names: dict[int, str]) -> str:
    """As the legend has it. `stages` are the map before and after its change."""
    meanings = []
    for stage in stages if stages[0].changing.flat[state] else stages[:1]:
        payout, slip, target = _details(stage, state)
        parts = [Kind(stage.kinds.flat[state]).name.lower()]
        if not math.isnan(target):
            parts.append(names[int(target)])
        parts += [exact(number) for number in (slip, payout) if not math.isnan(number)]
        meanings.append(":".join(parts))
    return ">".join(meanings)


def _details(grid: Grid, state: int) -> list[float]:
    arrays = (getattr(grid, name) for name in DETAILS)
    return [math.nan if array is None else float(array.flat[state]) for array in arrays]
