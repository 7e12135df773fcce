"""Keeping games for `play --resume`: every few seconds while one changes, and at its end.

`game-*.npz` is a game's run, and the `.txt` of that name its unsaved map edits. `earlier-*.npz` is
a run that a game left behind, by restarting or going back, or that its `--save` replaced. Old runs
are deleted; edits never are.
"""

import os
import re
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tui_gold.grid.files.writer import save_map
from tui_gold.grid.grid import Grid
from tui_gold.grid.library import load_map
from tui_gold.machine import state_directory
from tui_gold.messages import InputError, count, trying_to
from tui_gold.runs.run import Run
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import copy_run

MOST_GAMES = 10
MOST_EARLIER_RUNS = 30
MOST_BYTES = 2**30
# A draft that has not grown for this long was left by a game that was killed while saving.
DRAFT_SECONDS = 15
SECONDS_BETWEEN_SAVES = 2.0
# A large run is saved less often, to spare the disk and the learner.
BYTES_A_SECOND = 5_000_000


def new_game(map_name: str) -> Path:
    """Each game gets a name of its own, so two at once cannot overwrite each other."""
    label = re.sub(r"[^\w-]", "_", map_name[:30], flags=re.ASCII)
    return state_directory() / f"game-{time.time_ns():020}-{os.getpid()}-{label}.npz"


def earlier_run(game: Path, name: str) -> Path:
    return game.with_name(f"earlier{game.stem.removeprefix('game')}-{name}.npz")


def edits_of(game: Path) -> Path:
    return game.with_suffix(".txt")


def has_game() -> bool:
    return bool(_newest_first("game-*.npz"))


def latest() -> Path:
    if games := _newest_first("game-*.npz"):
        return games[0]
    advice = [*other_edits(), "Start one with: tui-gold play 7x17"]
    raise InputError(f"There is no earlier game to resume. {'. '.join(advice)}")


def unsaved_edits(game: Path) -> Grid | None:
    return load_map(edits_of(game)) if edits_of(game).exists() else None


def other_edits(*games: Path) -> list[str]:
    """A sentence on where the edits of any games but these are, if there are some."""
    others = set(state_directory().glob("game-*.txt")) - set(map(edits_of, games))
    if not others:
        return []
    how_many = count(len(others), "earlier game")
    return [f"Unsaved map edits from {how_many}, to play or delete, are in {state_directory()}"]


def tidy() -> None:
    with suppress(OSError):  # Another game may be tidying up too.
        for pattern, most in (("game-*.npz", MOST_GAMES), ("earlier-*.np[zy]", MOST_EARLIER_RUNS)):
            total = 0
            for place, path in enumerate(_newest_first(pattern)):
                total += path.stat().st_size
                if place >= most or (place >= 2 and total > MOST_BYTES):
                    path.unlink()
        for draft in state_directory().glob(".draft-*"):
            if time.time() - draft.stat().st_mtime > DRAFT_SECONDS:
                draft.unlink()


def _newest_first(pattern: str) -> list[Path]:
    found = []
    for path in state_directory().glob(pattern):
        with suppress(FileNotFoundError):
            found.append((path.stat().st_mtime_ns, path))
    return [path for _, path in sorted(found, reverse=True)]


class Write(NamedTuple):
    path: Path
    # Equal versions have equal contents.
    version: object
    save: Callable[[Path], None]


class Autosaver:
    def __init__(self, game: Game, resumed: Path | None = None) -> None:
        """The game takes the place of `resumed`, once it has been saved under its own name."""
        self._game = game
        self.path = new_game(game.lanes[0].trainer.problem.grid.name)
        self._on_disk: dict[Path, object] = {}
        if resumed:
            self._on_disk = dict.fromkeys([resumed, edits_of(resumed)])
        self._writer: threading.Thread | None = None
        self._spare: Run | None = None
        self._seen: object = None
        self._due: float | None = None
        self._interval = SECONDS_BETWEEN_SAVES / 2

    def save_if_due(self) -> float | None:
        """Called on the game's thread, which only makes a copy. Returns the seconds to wait."""
        version, now = self._game.version, time.monotonic()
        if version == self._seen or not self._game.has_work:
            return None
        self._due = self._due or now + self._interval
        if now < self._due or (self._writer and self._writer.is_alive()):
            return max(self._due - now, 0.05)
        self._seen, self._due = version, None
        self._writer = threading.Thread(
            target=self._write_quietly,
            args=[self._files(copied=True)],
            name="autosaver",
            daemon=True,
        )
        self._writer.start()
        return None

    def finish(self) -> list[Path]:
        """Save once more, after the game has ended. Returns the files that hold the game."""
        if self._writer:
            self._writer.join()
        files = self._files(copied=False) if self._game.has_work else []
        if files or (self._on_disk and len(self._game.lanes) > 1):
            self._write(files)
        tidy()
        return [file.path for file in files]

    def _files(self, *, copied: bool) -> list[Write]:
        """The game's own file comes last, so that what it held is safe before it is replaced."""
        game, files = self._game, []
        if edits := game.unsaved_edits:
            problem = game.lanes[0].trainer.problem
            save = partial(save_map, edits, problem.choices)
            files.append(Write(edits_of(self.path), (edits, problem.settings), save))
        # Of a race, only the edited map is kept.
        attempts = [each for each in game.attempts() if each.effort and len(game.lanes) == 1]
        for attempt in attempts:
            run, is_last = attempt.run, attempt is attempts[-1]
            path = self.path if is_last else earlier_run(self.path, attempt.name)
            version = (attempt.name, attempt.version)
            if copied and self._on_disk.get(path) != version:
                run = copy_run(run, self._spare if is_last else None)
                if is_last:
                    self._spare = run
                    size = sum(array.nbytes for array in (run.history, *run.arrays.values()))
                    self._interval = max(SECONDS_BETWEEN_SAVES, size / BYTES_A_SECOND)
            files.append(Write(path, version, run.save))
        return files

    def _write_quietly(self, files: list[Write]) -> None:
        with suppress(InputError):  # If the trouble lasts, the save at the end reports it.
            self._write(files)
        tidy()

    def _write(self, files: list[Write]) -> None:
        with trying_to(f"make the folder {self.path.parent}"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        for path, version, save in files:
            if self._on_disk.get(path) != version:
                save(path)
                self._on_disk[path] = version
        for path in self._on_disk.keys() - {file.path for file in files}:
            del self._on_disk[path]
            with suppress(OSError):
                path.unlink()
