"""What is written when a game ends, and what the player is told about it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tui_gold.errors import InputError
from tui_gold.tui import autosave
from tui_gold.tui.keeper import Keeper
from tui_gold.tui.live.game import Game
from tui_gold.words import count

CARRY_ON = "To carry on: tui-gold play --resume"


def unused_name(path: Path) -> Path:
    """`path` if it is free; otherwise run-2.npz, run-3.npz and so on."""
    free, number = path, 1
    while os.path.exists(free):
        number += 1
        free = path.with_stem(f"{path.stem}-{number}")
    return free


@dataclass
class Leaving:
    # From --save, and whether the first game was opened from that very file.
    save_to: Path | None
    is_source: bool
    # To print once the terminal is back to normal.
    farewell: list[str] = field(default_factory=list)
    has_failed: bool = False

    def put_away(self, game: Game, keeper: Keeper) -> None:
        """Write the `--save` file and the autosave. If one fails, the other is still written."""
        try:
            if self.save_to:
                self._save(game, self.save_to)
        except InputError as error:
            self.farewell.append(f"Error: {error}")
            self.has_failed = True
        finally:
            # Only a map that was merely looked at leaves --save for the next from the picker.
            if self.is_source or game.has_work or game.lanes[0].was_trained_before:
                self.save_to = None
            self._keep(keeper)

    def _save(self, game: Game, path: Path) -> None:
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

    def _keep(self, keeper: Keeper) -> None:
        try:
            kept = keeper.finish()
        except InputError as error:
            self._say(f"The game could not be kept for --resume. {error}")
            return
        for path in kept:
            if path == keeper.path:
                self._say(CARRY_ON)
            elif path == autosave.edits_of(keeper.path):
                self._say(f"The edited map is kept as {path}")
            else:
                self._say(f"An earlier run of this game is kept as {path}")

    def _say(self, line: str) -> None:
        self.farewell = [*(said for said in self.farewell if said != line), line]
