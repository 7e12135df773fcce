"""A puzzle, read from its map's header; and the problem that an answer makes of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from tui_gold.agents import method_named
from tui_gold.grid import edits
from tui_gold.grid.files.puzzle_lines import TEXTS
from tui_gold.grid.grid import Grid, PuzzleLine
from tui_gold.grid.kinds import Kind
from tui_gold.grid.layers import Cell
from tui_gold.messages import InputError, count
from tui_gold.problem import Problem
from tui_gold.puzzles.allowed import Cells, Dial, read_allowed
from tui_gold.puzzles.goals import Goal, Who, read_goal
from tui_gold.runs.start import make_problem
from tui_gold.settings import STOP_GROUP, WORLD_FIELDS, Choices, as_text, public_name

MOST_STATES = 20_000


@dataclass(frozen=True)
class Answer:
    settings: Choices = field(default_factory=dict)
    cells: tuple[Cell, ...] = ()
    # The actions of a driver.
    route: tuple[int, ...] = ()
    guess: float | None = None


class Forbidden(InputError):
    """An answer changes what the puzzle does not allow."""


@dataclass(frozen=True, eq=False)
class Puzzle:
    grid: Grid
    task: str
    hint: str
    lesson: str
    dials: dict[str, Dial]
    cells: Cells | None
    goals: tuple[Goal, ...]

    @property
    def name(self) -> str:
        return self.grid.name

    @property
    def title(self) -> str:
        return self.grid.title or self.name

    @cached_property
    def opening(self) -> Problem:
        return _opening(self.grid)

    def asks(self, who: Who) -> bool:
        return any(goal.who is who for goal in self.goals)

    @property
    def may_change(self) -> str:
        """In words."""
        parts = [public_name(name) for name in self.dials]
        parts += [count(self.cells.most, "cell")] if self.cells else []
        return " and ".join(parts) or ("the route" if self.asks(Who.DRIVER) else "the guess")

    def problem_for(self, answer: Answer) -> Problem:
        """This raises `Forbidden` if the answer is not allowed."""
        opening = self.opening
        changes = {
            name: value
            for name, value in answer.settings.items()
            if value not in (None, getattr(opening.settings, name))
        }
        for name, value in changes.items():
            if name not in self.dials:
                raise self._forbids(public_name(name))
            if not self.dials[name].allows(value):
                limits = self.dials[name].limits
                raise Forbidden(f"{public_name(name)} must be {limits} here, not {as_text(value)}.")
        if answer.route and not self.asks(Who.DRIVER):
            raise self._forbids("the route")
        if answer.guess is not None and not self.asks(Who.GUESS):
            raise self._forbids("a guess")
        # Defaults that were scaled to the map must not move with the answer.
        choices = {"seed": opening.settings.seed} | opening.scaled_defaults | changes
        stop = {name: opening.choices[name] for name in STOP_GROUP if name in opening.choices}
        return make_problem(self._painted(answer.cells), stop | choices)

    def _forbids(self, what: str) -> Forbidden:
        return Forbidden(f"This puzzle lets you change {self.may_change}, but not {what}.")

    def _painted(self, cells: tuple[Cell, ...]) -> Grid:
        grid, cells = self.grid, tuple(dict.fromkeys(cells))
        if not cells:
            return grid
        if self.cells is None or len(cells) > self.cells.most:
            raise self._forbids(count(len(cells), "cell"))
        for row, column in cells:
            grid.check_cell((row, column), may_be_wall=True)
            old = Kind(grid.kinds[row, column])
            if old not in (Kind.FLOOR, Kind.WALL, Kind.COIN, self.cells.kind):
                name = old.called(self.opening.settings.hazard)
                raise Forbidden(f"The {name} must stay where it is. Pick another cell.")
            toggled = Kind.FLOOR if old is Kind.WALL else Kind.WALL
            new = toggled if self.cells.kind is None else self.cells.kind
            before, grid = grid, edits.paint(grid, [(row, column)], new)
            if grid.same_cells(before):
                raise Forbidden(f"That would leave ({row}, {column}) as it is. Pick another cell.")
        return grid


def read_puzzle(grid: Grid) -> Puzzle:
    texts = dict.fromkeys(TEXTS, "")
    if grid.n_states > MOST_STATES:
        raise InputError(f"A puzzle may have {MOST_STATES:,} states. This has {grid.n_states:,}.")
    opening = _opening(grid)
    allowed: list[Dial | Cells] = []
    goals: dict[PuzzleLine, Goal] = {}
    for line in grid.puzzle:
        with _at(line):
            if not line.text:
                raise InputError(f"{line.key} is empty.")
            if line.key == "may-change":
                allowed += read_allowed(line.text)
                named = [each.field if isinstance(each, Dial) else "cells" for each in allowed]
                if len(set(named)) < len(named):
                    raise InputError("Name each setting just once, and cells just once.")
            elif line.key == "solved-when":
                goals[line] = read_goal(line.text, opening)
            else:
                texts[line.key] = f"{texts[line.key]} {line.text}".strip()
    for key, is_there in (("task", texts["task"]), ("solved-when", goals)):
        if not is_there:
            raise InputError(f"A puzzle needs a line that starts `{key}:`, and this has none.")
    for line, goal in goals.items():
        with _at(line):
            _check(goal, list(goals.values()), bool(allowed), opening)
            is_idle = all(isinstance(a, Dial) and a.field not in WORLD_FIELDS for a in allowed)
            if goal.who is Who.BEST and is_idle:
                raise InputError("Nothing that may change can move the best policy. Try learner.")
    dials = {each.field: each for each in allowed if isinstance(each, Dial)}
    cells = next((each for each in allowed if isinstance(each, Cells)), None)
    return Puzzle(grid, **texts, dials=dials, cells=cells, goals=tuple(goals.values()))


def _opening(grid: Grid) -> Problem:
    return make_problem(grid, {"seed": grid.header.get("seed", 1)})


@contextmanager
def _at(line: PuzzleLine) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Line {line.number}: {error}") from error


def _check(goal: Goal, goals: list[Goal], may_change: bool, problem: Problem) -> None:
    """Whether the goal makes sense with the rest of the puzzle."""
    settings, method = problem.settings, method_named(problem.settings.algo)
    if goal.who in (Who.DRIVER, Who.GUESS):
        if may_change or any(other.who is not goal.who for other in goals):
            raise InputError(
                f"A puzzle for a {goal.who.value} has no may-change, and no other goal."
            )
        if problem.is_stochastic or len(problem.mdp.starts) > 1 or problem.change_step:
            raise InputError(
                "Moves are judged only on a map with one start, no chance and no change."
            )
        if not method.acts:
            raise InputError(f"{settings.algo} has no robot to move.")
    elif not may_change:
        raise InputError(
            "The player can do nothing about it. Add a line such as may-change: gamma."
        )
    is_plain = settings.algo == "q-learning" and settings.features == "table"
    if goal.who is Who.GUESS and (len(goals) > 1 or not is_plain):
        raise InputError("A puzzle has just one guess, of a table's update by q-learning.")
    if goal.who is Who.LEARNER and settings.episodes is None and settings.steps is None:
        raise InputError("A learner needs a length. Add a line such as episodes: 100.")
