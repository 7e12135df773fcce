"""What is written when a game ends, and what the player is told about it."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tui_gold.messages import InputError, count
from tui_gold.plain_text import command_line
from tui_gold.settings import ALGORITHMS
from tui_gold.tui.autosave import Autosaver, earlier_run, edits_of
from tui_gold.tui.live.game import Game

CARRY_ON = "To carry on: "


def unused_name(path: Path) -> Path:
    """`path` if it is free; otherwise run-2.npz, run-3.npz and so on."""
    free, number = path, 1
    while os.path.exists(free):
        number += 1
        free = path.with_stem(f"{path.stem}-{number}")
    return free


def _last_written(path: Path | None) -> int | None:
    return path.stat().st_mtime_ns if path and os.path.isfile(path) else None


def _command_to_resume(game: Game) -> str:
    """A saved run never loads code, so a student's file must be named again."""
    algo = [each for each in game.attempts() if each.effort][-1].run.settings.algo
    own_code = [] if algo in ALGORITHMS else ["--algo", algo]
    return command_line(["tui-gold", "play", "--resume", *own_code])


@dataclass
class Leaving:
    # From --save, and whether the first game was opened from that very file.
    save_to: Path | None
    is_source: bool
    # To print once the terminal is back to normal.
    farewell: list[str] = field(default_factory=list)
    has_failed: bool = False

    def __post_init__(self) -> None:
        self._written_at = _last_written(self.save_to)

    def put_away(self, game: Game, autosaver: Autosaver) -> None:
        """Write the `--save` file and the autosave. If one fails, the other is still written."""
        try:
            if self.save_to:
                # Another program may have trained the source further in the meantime.
                if not self.is_source or _last_written(self.save_to) != self._written_at:
                    self._keep_replaced(self.save_to, autosaver.path)
                self._save(game, self.save_to)
        except InputError as error:
            self.farewell.append(f"Error: {error}")
            self.has_failed = True
        finally:
            # --save is for one game. It passes to the next only if this map was just looked at.
            if self.is_source or game.has_work or game.lanes[0].was_trained_before:
                self.save_to = None
            self._keep(game, autosaver)

    def _keep_replaced(self, path: Path, game: Path) -> None:
        """Whoever repeats yesterday's command to carry on would otherwise lose yesterday's run."""
        copy = earlier_run(game, "replaced").with_suffix(path.suffix.lower())
        if os.path.isfile(path):
            with suppress(OSError):  # The save that was asked for matters more.
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
                self._say(f"What {path} held before is kept as {copy}")

    def _save(self, game: Game, path: Path) -> None:
        """Save the latest run that has work in it, or else the longest.

        But a file that the game was opened from gets that same run, and a restart goes beside it.
        """
        attempts = game.attempts()
        worked_on = [attempt for attempt in attempts if attempt.effort and attempt.run.steps]
        longest = max(reversed(attempts), key=lambda attempt: attempt.run.steps)
        chosen = worked_on[-1] if worked_on else longest
        opened = [attempt for attempt in attempts if attempt.number == 1]
        saved = opened[-1] if self.is_source and opened else chosen
        saved.run.save(path)
        if saved is attempts[-1]:
            self._say(f"Saved {path}.")
        else:
            self._say(f"Saved the earlier run, of {count(saved.run.steps, 'step')}, as {path}.")
        if chosen.number != saved.number and chosen.effort:
            chosen.run.save(beside := unused_name(path))
            self._say(f"Saved the restarted run as {beside}.")

    def _keep(self, game: Game, autosaver: Autosaver) -> None:
        try:
            kept = autosaver.finish()
        except InputError as error:
            self._say(f"The game could not be kept for --resume. {error}")
            return
        for path in kept:
            if path == autosaver.path:
                # Only the latest game can be resumed.
                self.farewell = [line for line in self.farewell if not line.startswith(CARRY_ON)]
                self._say(CARRY_ON + _command_to_resume(game))
            elif path == edits_of(autosaver.path):
                self._say(f"The edited map is kept as {path}")
            else:
                self._say(f"An earlier run of this game is kept as {path}")

    def _say(self, line: str) -> None:
        self.farewell = [*(said for said in self.farewell if said != line), line]
