"""The bundled puzzles, in their order, and which of them the player has solved."""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from tui_gold.grid.library import BUNDLED, load_map
from tui_gold.machine import state_directory
from tui_gold.messages import InputError, did_you_mean, quoted
from tui_gold.puzzles.puzzle import Puzzle, read_puzzle


@cache
def course() -> tuple[Puzzle, ...]:
    """Their files are numbered, as in 03-far-gold.txt."""
    grids = map(load_map, sorted((BUNDLED / "puzzles").glob("*.txt")))
    return tuple(read_puzzle(replace(grid, name=grid.name.partition("-")[2])) for grid in grids)


def find_puzzle(name: str) -> Puzzle:
    """A file; or a bundled puzzle, by its name or its number."""
    with suppress(OSError):
        if Path(name).is_file():
            grid = load_map(Path(name))
            try:
                return read_puzzle(grid)
            except InputError as error:
                raise InputError(f"{name}: {error}") from error
    for number, puzzle in enumerate(course(), 1):
        if name.lower().lstrip("0") in (puzzle.name, str(number)):
            return puzzle
    hint = did_you_mean(name, [puzzle.name for puzzle in course()])
    raise InputError(f"There is no file or puzzle called {quoted(name)}.{hint}")


class Progress:
    """A solved puzzle is an empty file of its name, so that two games at once lose nothing."""

    def __init__(self, *, is_kept: bool = True) -> None:
        """If it is not kept, as in a kiosk, it begins empty and ends with the process."""
        self._folder = state_directory() / "puzzles" if is_kept else None
        self._solved: set[str] = set()
        if self._folder:
            self._solved = {path.name for path in self._folder.glob("*")}

    def has_solved(self, puzzle: Puzzle) -> bool:
        return puzzle in course() and puzzle.name in self._solved

    def note(self, puzzle: Puzzle) -> str:
        """Only the bundled ones count. Returns a sentence if that cannot be kept."""
        if puzzle in course():
            self._solved.add(puzzle.name)
            try:
                if self._folder:
                    self._folder.mkdir(parents=True, exist_ok=True)
                    (self._folder / puzzle.name).touch()
            except OSError as error:
                return f"Your progress cannot be kept in {self._folder}: {error.strerror}."
        return ""

    def next_puzzle(self, after: Puzzle | None = None) -> Puzzle | None:
        """The first that is unsolved, going on from `after` and then round."""
        place = course().index(after) + 1 if after in course() else 0
        in_turn = (*course()[place:], *course()[:place])
        return next((p for p in in_turn if not self.has_solved(p) and p is not after), None)

    def __str__(self) -> str:
        return f"{sum(map(self.has_solved, course()))} of {len(course())} solved"
