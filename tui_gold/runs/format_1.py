"""Reading saved runs of format 1, by turning them into format 2.

Format 1 held the training loop's own records, and took four actions for granted.
"""

from typing import Any

import numpy as np

from tui_gold.jit import Array

_RENAMED = {
    "kinds": "map.kinds",
    "payouts": "map.payouts",
    "snapshots": "snapshots.q",
    "snapshot_episodes": "snapshots.episodes",
    "age": "episode_steps",
    "score": "episode_return",
    "streak_score": "streak_return",
    "memory.strength": "memory.value",
    "memory.count": "memory.length",
    "memory.queue.count": "memory.queue.length",
    "memory.causes": "memory.predecessors",
    "memory.cause_count": "memory.n_predecessors",
    "memory.model.is_known": "memory.model.is_observed",
    "memory.model.known": "memory.model.observed",
    "memory.model.count": "memory.model.length",
}


def upgrade(about: dict[str, Any], old: dict[str, Array]) -> dict[str, Array]:
    """Changes `about` in place, and returns the new arrays."""
    about["settings"].setdefault("alpha-visits", 0)
    progress = about["progress"] = _named_numbers(old.pop("progress"))
    about["verdict"] = _named_numbers(old.pop("verdict")) if "verdict" in old else {}
    if progress["action"] == 4:  # None was chosen.
        progress["action"] = 2**32 - 1

    if about["settings"]["algo"] == "dyna-q":  # Its model was its whole memory.
        old = {name.replace("memory.", "memory.model."): array for name, array in old.items()}
    new = {_RENAMED.get(name, name): array for name, array in old.items()}
    for name in ("history", "recent"):
        for column, was in (("steps", "steps"), ("ending", "outcome"), ("return", "score")):
            new[f"{name}.{column}"] = old[name][was]
    new["visit_counts"] = np.zeros(old["visited"].shape, np.int64)
    progress["counted_from"] = progress["steps"]
    _upgrade_memory(new)
    return new


def _upgrade_memory(arrays: dict[str, Array]) -> None:
    """A pair was one number, 4 × state + action, and a set of actions was four bits."""
    for name in ("model.reward", "model.next_state", "model.is_observed", "last_tried"):
        if f"memory.{name}" in arrays:
            arrays[f"memory.{name}"] = arrays[f"memory.{name}"].reshape(-1, 4)
    if "memory.model.is_observed" in arrays:
        arrays["memory.model.is_observed"] = arrays["memory.model.is_observed"] > 0
        arrays["memory.model.observed"] = np.stack(divmod(arrays["memory.model.observed"], 4), 1)
    if "memory.pair" in arrays:
        arrays["memory.state"], arrays["memory.action"] = np.divmod(arrays["memory.pair"], 4)
    if "memory.policy" in arrays:
        arrays["memory.policy"] = arrays["memory.policy"][:, None] & (1, 2, 4, 8) > 0
    if "memory.values" in arrays:  # Two more entries were for the terminal state and a restart.
        arrays["memory.values"] = arrays["memory.values"][:-2]


def _named_numbers(record: Array) -> dict[str, Any]:
    return {_RENAMED.get(name, name): record[name][0].tolist() for name in record.dtype.names or ()}
