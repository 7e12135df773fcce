"""The folder where games are kept for `play --resume`, and how it stays small.

`game-*.npz` is a game's run, and the `.txt` of that name its unsaved map edits. `earlier-*.npz` is
a run that a game left behind, by restarting or going back. Old runs are deleted; edits never are.
"""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from tui_gold.errors import InputError
from tui_gold.grid.grid import Grid
from tui_gold.grid.library import load_map
from tui_gold.words import count

MOST_GAMES = 10
MOST_EARLIER_RUNS = 30
MOST_BYTES = 2**30
# A draft that has not grown for this long was left by a game that was killed while saving.
DRAFT_SECONDS = 15


def directory() -> Path:
    return user_state_path("tui-gold", appauthor=False)


def new_game(map_name: str) -> Path:
    """Each game gets a name of its own, so two at once cannot overwrite each other."""
    label = re.sub(r"[^\w-]", "_", map_name[:30], flags=re.ASCII)
    return directory() / f"game-{time.time_ns():020}-{os.getpid()}-{label}.npz"


def earlier_run(game: Path, name: str) -> Path:
    return game.with_name(f"earlier{game.stem.removeprefix('game')}-{name}.npz")


def edits_of(game: Path) -> Path:
    return game.with_suffix(".txt")


def latest() -> Path:
    if games := _newest_first("game-*.npz"):
        return games[0]
    advice = [*other_edits(), "Start one with: tui-gold play 7x17"]
    raise InputError(f"There is no earlier game to resume. {'. '.join(advice)}")


def unsaved_edits(game: Path) -> Grid | None:
    return load_map(edits_of(game)) if edits_of(game).exists() else None


def other_edits(*games: Path) -> list[str]:
    """A sentence on where the edits of any games but these are, if there are some."""
    others = set(directory().glob("game-*.txt")) - set(map(edits_of, games))
    if not others:
        return []
    return [f"Unsaved map edits from {count(len(others), 'earlier game')} are in {directory()}"]


def tidy() -> None:
    with suppress(OSError):  # Another game may be tidying up too.
        for pattern, most in (("game-*.npz", MOST_GAMES), ("earlier-*.npz", MOST_EARLIER_RUNS)):
            total = 0
            for place, path in enumerate(_newest_first(pattern)):
                total += path.stat().st_size
                if place >= most or (place >= 2 and total > MOST_BYTES):
                    path.unlink()
        for draft in directory().glob(".draft-*"):
            if time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                draft.unlink()


def _newest_first(pattern: str) -> list[Path]:
    found = []
    for path in directory().glob(pattern):
        with suppress(FileNotFoundError):
            found.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(found, reverse=True)]
