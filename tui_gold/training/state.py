"""The state of a run, as named arrays: blank, copied, or adjusted to a change."""

import numpy as np

from tui_gold.episodes.log import NONE, Log
from tui_gold.episodes.table import MOST_UPDATES_SHOWN, UPDATE
from tui_gold.jit import Array
from tui_gold.problem import Problem

# Every array that a run needs in order to go on, by name.
State = dict[str, Array]


def blank_state(problem: Problem, q: Array | None = None) -> State:
    """The state of a run that has not begun, without any algorithm's memory."""
    cells = problem.grid.size
    table = np.zeros((cells + 1, 4))
    table[:-1] = problem.settings.initial_q * problem.grid.standing[:, None] if q is None else q
    log = Log.blank(cells)
    if q is not None:
        log.visited[:] = q.any(axis=1)
    return {
        "q": table + 0.0,
        "updates": np.zeros(MOST_UPDATES_SHOWN, UPDATE),
        "counts": np.zeros(2, np.int64),
        **log._asdict(),
    }


def copy_state(state: State, spare: State) -> State:
    """A copy, made in `spare`'s arrays where they fit: far quicker than fresh memory."""
    copy = {}
    for name, array in state.items():
        fits = name in spare and (spare[name].shape, spare[name].dtype) == (
            array.shape,
            array.dtype,
        )
        copy[name] = spare[name] if fits else np.empty_like(array)
        np.copyto(copy[name].view(np.uint8), array.view(np.uint8))
    return copy


def changed_state(state: State, old: Problem, new: Problem) -> State:
    """Adjust a run's state, in place, to a change of map or settings."""
    progress = state["progress"][0]
    if progress["state"] != NONE and not new.grid.standing[progress["state"]]:
        progress["state"], progress["action"] = NONE, NONE  # Carried back to a start.
    for rate in ("alpha", "epsilon"):
        if getattr(old.settings, rate) != getattr(new.settings, rate):
            progress[f"{rate}_factor"] = 1.0
    if not new.asks_the_same_as(old):
        # There is something new to learn, at the full step size, and no verdict on it yet.
        state.pop("visits", None)
        state["verdict"][:] = 0
        state["verdict"][["first_episode", "first_step"]] = progress["episodes"], progress["steps"]
        progress["check_due"] = 0
    elif new.settings.until != old.settings.until:
        progress["check_due"] = 0
    if old.settings.algo == new.settings.algo:
        return state
    return {name: array for name, array in state.items() if not name.startswith("memory")}
