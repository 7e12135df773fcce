"""Keeping a game in the autosave folder: every few seconds while it changes, and at its end."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tui_gold.errors import InputError, trying_to
from tui_gold.grid.files.writer import save_map
from tui_gold.runs.run import Run
from tui_gold.tui import autosave
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import copy_run

SECONDS_BETWEEN_SAVES = 2.0
# A large run is saved less often, to spare the disk and the learner.
BYTES_A_SECOND = 5_000_000


class Write(NamedTuple):
    path: Path
    # Equal versions have equal contents.
    version: object
    save: Callable[[Path], None]


class Keeper:
    def __init__(self, game: Game, resumed: Path | None = None) -> None:
        """The game takes the place of `resumed`, once it has been saved under its own name."""
        self._game = game
        self.path = autosave.new_game(game.lanes[0].trainer.problem.grid.name)
        self._on_disk: dict[Path, object] = {}
        if resumed:
            self._on_disk = dict.fromkeys([resumed, autosave.edits_of(resumed)])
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
            target=self._write_quietly, args=[self._files(copied=True)], name="keeper", daemon=True
        )
        self._writer.start()
        return None

    def finish(self) -> list[Path]:
        """Save once more, after the game has ended. Returns the files that hold the game."""
        if self._writer:
            self._writer.join()
        files = self._files(copied=False) if self._game.has_work else []
        if files:
            self._write(files)
        autosave.tidy()
        return [file.path for file in files]

    def _files(self, *, copied: bool) -> list[Write]:
        """The game's own file comes last, so that what it held is safe before it is replaced."""
        game, files = self._game, []
        if edits := game.unsaved_edits:
            problem = game.lanes[0].trainer.problem
            save = partial(save_map, edits, problem.choices)
            files.append(Write(autosave.edits_of(self.path), (edits, problem.settings), save))
        attempts = [attempt for attempt in game.attempts() if attempt.effort]
        for attempt in attempts:
            run, is_last = attempt.run, attempt is attempts[-1]
            path = self.path if is_last else autosave.earlier_run(self.path, attempt.name)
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
        autosave.tidy()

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
