"""Reading saved runs of format 1, by turning them into format 2.

Format 1 held the training loop's own records, and took four actions for granted.
"""

from typing import Any

from tui_gold.jit import Array

_NO_STATE, _NO_ACTION = 2**32 - 1, 4
_RENAMED = {
    "kinds": "map.kinds",
    "payouts": "map.payouts",
    "snapshots": "snapshots.q",
    "snapshot_episodes": "snapshots.episodes",
    "age": "episode_steps",
    "score": "episode_return",
    "streak_score": "streak_return",
}


def upgrade(about: dict[str, Any], old: dict[str, Array]) -> dict[str, Array]:
    """Changes `about` in place, and returns the new arrays."""
    about["settings"].setdefault("alpha-visits", 0)
    progress = about["progress"] = _named_numbers(old.pop("progress"))
    about["verdict"] = _named_numbers(old.pop("verdict")) if "verdict" in old else {}
    if progress["state"] == _NO_STATE:
        progress["state"] = -1
    if progress["action"] == _NO_ACTION:
        progress["action"] = -1

    new = {_RENAMED.get(name, name): array for name, array in old.items()}
    for name in ("history", "recent"):
        for column, was in (("steps", "steps"), ("ending", "outcome"), ("return", "score")):
            new[f"{name}.{column}"] = old[name][was]
    return new


def _named_numbers(record: Array) -> dict[str, Any]:
    return {_RENAMED.get(name, name): record[name][0].tolist() for name in record.dtype.names or ()}
