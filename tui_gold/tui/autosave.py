"""The last few games, kept in the user's state directory for `play --resume`."""

import os
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from tui_gold.errors import InputError
from tui_gold.files import replacing
from tui_gold.runs.run import Run
from tui_gold.world.grid import Grid
from tui_gold.world.library import load_map

MOST_GAMES = 10
MOST_BYTES = 2**30


def directory() -> Path:
    return user_state_path("tui-gold", appauthor=False)


def keep(run: Run, edited_map: str | None) -> Path:
    """Each game gets a name of its own, so two at once cannot overwrite each other."""
    try:
        directory().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {directory()}: {error.strerror}.") from error
    path = directory() / f"game-{time.time_ns():020}-{os.getpid()}.npz"
    if edited_map:
        with replacing(path.with_suffix(".txt")) as draft:
            draft.write_text(edited_map, encoding="utf-8")
    run.save(path)
    with suppress(OSError):  # Another game may be tidying up too.
        _forget_old_games()
    return path


def latest() -> Path:
    if not (games := _games()):
        raise InputError("There is no earlier game to resume. Start one with: tui-gold play 7x17")
    return games[0]


def unsaved_edits(game: Path) -> Grid | None:
    edits = game.with_suffix(".txt")
    return load_map(edits) if edits.exists() else None


def _games() -> list[Path]:
    """Newest first."""
    return sorted(directory().glob("game-*.npz"), reverse=True)


def _forget_old_games() -> None:
    total = 0
    for place, game in enumerate(_games()):
        total += game.stat().st_size
        if place >= MOST_GAMES or (place >= 2 and total > MOST_BYTES):
            game.unlink()
            game.with_suffix(".txt").unlink(missing_ok=True)
    for draft in directory().glob(".draft-*"):  # Left by a game that was killed while saving.
        if time.time() - draft.stat().st_mtime > 3600:
            draft.unlink()
