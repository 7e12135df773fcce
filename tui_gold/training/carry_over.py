"""What a run keeps when its map or its settings change."""

import numpy as np

from tui_gold.agents import method_named
from tui_gold.agents.agent import Arrays, Learns
from tui_gold.episodes.log import NONE, Log
from tui_gold.jit import Array
from tui_gold.problem import Problem

# What one method takes over from another.
HANDED_OVER = ("q", "greedy", "before")


def can_take_over(old: Problem, new: Problem) -> bool:
    """Whether the method of `new` can go on from what was learnt under `old`."""
    was, now = (method_named(problem.settings.algo) for problem in (old, new))
    if was.keeps_table and now.keeps_table:
        return was.learns is now.learns
    # Otherwise the student's very object must go on.
    given = ("alpha", "gamma", "epsilon", "seed", "moves")
    return was is now and all(getattr(old.settings, n) == getattr(new.settings, n) for n in given)


def counts_alike(old: Problem, new: Problem) -> bool:
    """Whether their methods can share a log. A planner's sweeps do not add up with episodes."""
    was, now = (method_named(problem.settings.algo) for problem in (old, new))
    return was.episode_name == now.episode_name


def adjusted(arrays: Arrays, old: Problem, new: Problem) -> Arrays:
    """A run's arrays after a change of map or settings. The log is changed in place."""
    arrays = dict(arrays) if is_numbered_alike(old, new) else _renumbered(arrays, old, new)
    log = Log.among(arrays)
    progress, was, now = log.progress[0], old.settings, new.settings
    if progress["state"] != NONE and not new.mdp.is_active[progress["state"]]:
        progress["state"] = progress["action"] = NONE  # Carried back to a start.
    for rate in ("alpha", "epsilon"):
        if getattr(was, rate) != getattr(now, rate):
            progress[f"{rate}_factor"] = 1.0
    if now.until == "settled" and "before" not in arrays:
        is_under_way = progress["episode_steps"] > 0
        progress["tracked_from"] = progress["episodes"] + (1 if is_under_way else 0)
    if now.until != was.until:
        progress["check_due"] = 0
    if not new.asks_the_same_as(old):
        # There is something new to learn, at the full step size, and no verdict on it yet.
        arrays.pop("visits", None)
        log.verdict[:], progress["check_due"] = 0, 0
        log.verdict[["first_episode", "first_step"]] = progress["episodes"], progress["steps"]
    if any(
        getattr(now, name) != getattr(was, name) for name in ("features", "tile_size", "tilings")
    ):
        # New weights are fitted to the table.
        arrays = {name: array for name, array in arrays.items() if not name.endswith(".weights")}
    if now.algo != was.algo:
        # Another method takes over the table alone, and did not make the last step.
        log.last_step[:] = 0
        return {name: arrays[name] for name in (*HANDED_OVER, *Log._fields) if name in arrays}
    return arrays


def _renumbered(arrays: Arrays, old: Problem, new: Problem) -> Arrays:
    """For other coins, guards or moves. Q and the log carry over; a method's memory does not."""
    log, were = Log.among(arrays), _matching_states(new, old)
    progress, are = log.progress[0], _matching_states(old, new)
    if progress["state"] != NONE:
        progress["state"] = are[progress["state"]]
    progress["action"], log.trail[:], log.last_step[:] = NONE, are[log.trail], 0
    counts = np.zeros(new.mdp.n_states, np.int64)
    np.add.at(counts, are, log.visit_counts)
    log = log._replace(visited=log.visited[were], visit_counts=counts)
    q = np.pad(carried_table(arrays["q"][:-1], old, new), ((0, 1), (0, 0)))
    return {"q": q, **log._asdict()}


def is_numbered_alike(old: Problem, new: Problem) -> bool:
    """Whether each state and each action has the same number in both."""
    same_moves = old.settings.moves == new.settings.moves
    return not old.is_map or (same_moves and old.map.layers == new.map.layers)


def carried_table(q: Array, old: Problem, new: Problem) -> Array:
    """A Q-table of `old`, for the states and actions of `new`. A new action has a first guess."""
    if is_numbered_alike(old, new):
        return q
    states = _matching_states(new, old)
    if method_named(old.settings.algo).learns is Learns.V:
        return q[states]
    table = np.outer(new.mdp.is_active, np.full(new.mdp.n_actions, new.settings.initial_q))
    for action, name in enumerate(new.action_names):
        if name in old.action_names:
            table[:, action] = q[states, old.action_names.index(name)]
    return table + 0.0  # Adding zero turns -0.0 into 0.0.


def _matching_states(one: Problem, other: Problem) -> Array:
    """For each state of one map, the most like it in the other, which is an edit of it."""
    layer, cell = np.divmod(np.arange(one.mdp.n_states), one.map.size)
    return np.asarray(one.map.layers.seen_as(other.map.layers, layer) * one.map.size + cell)
