"""Replacing eligibility traces. Only live ones are kept, so large maps cost no more."""

import math
from typing import Any, NamedTuple

from tui_gold.agents.agent import Transition
from tui_gold.agents.memory import Slot
from tui_gold.episodes.table import Table, assign, move_towards, step_size
from tui_gold.jit import inline
from tui_gold.settings import Settings

FAINTEST = 1e-6


class Traces(NamedTuple):
    pair: Any
    strength: Any
    count: Any


def room_for_traces(cells: int, settings: Settings) -> Traces:
    fade, most = settings.gamma * settings.lambda_, 4 * cells
    if fade < 1:
        most = min(most, 2 + int(math.log(FAINTEST) / math.log(max(fade, FAINTEST))))
    return Traces(Slot(most, below=4 * cells), Slot(most), Slot(1, below=most + 1))


@inline
def share_error(
    table: Table, traces: Traces, t: Transition, target: float, alpha: float, fade: float
) -> None:
    """Give this move's error to every recent move, by its trace; then let the traces fade."""
    error = target - table.q[t.state, t.action]
    move_towards(table, t.state, t.action, target, alpha)
    newest, kept = 4 * t.state + t.action, 0
    for place in range(traces.count[0]):
        pair, strength = traces.pair[place], traces.strength[place]
        if pair != newest:
            old = table.q[pair // 4, pair % 4]
            step = step_size(table, pair // 4, pair % 4, alpha)
            assign(table, pair // 4, pair % 4, old + step * error * strength, old + error, step)
            if strength * fade > FAINTEST:
                traces.pair[kept], traces.strength[kept] = pair, strength * fade
                kept += 1
    if fade > FAINTEST and kept < len(traces.pair):
        traces.pair[kept], traces.strength[kept] = newest, fade
        kept += 1
    traces.count[0] = kept
