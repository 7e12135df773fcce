import sys
from typing import Annotated

from typer import Argument, Exit, Option
lazy from rich.text import Text

from tui_gold.cli import options
from tui_gold.messages import InputError
from tui_gold.settings import Choices
lazy from tui_gold.cli.output import Printer, print_json
lazy from tui_gold.grid.library import cells_in
lazy from tui_gold.puzzles.course import Progress, course, find_puzzle
lazy from tui_gold.puzzles.goals import read_moves
lazy from tui_gold.puzzles.puzzle import Answer, Puzzle
lazy from tui_gold.puzzles.verdict import judge
lazy from tui_gold.tui.launch import launch
lazy from tui_gold.tui.options import Options


@options.with_settings()
def command(
    choices: Choices,
    reading: Choices,
    name: Annotated[
        str | None, Argument(metavar="[NAME_OR_FILE]", help="By default, the next unsolved one.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Judge the answer in the flags: status 0 if solved, 1 if not.")
    ] = False,
    cell: Annotated[
        options.Words, Option(metavar="ROW,COL", help="A cell to change; repeatable.")
    ] = None,
    route: Annotated[
        str | None, Option(metavar="MOVES", help="A driver's: right,right,down or RRD.")
    ] = None,
    guess: Annotated[float | None, Option(metavar="N", help="The Q after an update.")] = None,
    json: options.Json = False,
    glyphs: options.Glyphs = None,
    theme: options.ThemeName = None,
    kiosk: options.Kiosk = False,
    idle: options.Idle = options.IDLE_SECONDS,
) -> None:
    """Twelve puzzles that teach by playing. This lists them, and opens the next."""
    progress = Progress(is_kept=not kiosk)
    puzzle = find_puzzle(name) if name else None
    if any(reading.values()):
        raise InputError("A puzzle's map is as its file has it. To change a cell, use --cell.")
    if check:
        if puzzle is None:
            raise InputError(
                "Name the puzzle to check, as in: puzzles far-gold --check --gamma 0.8"
            )
        moves = read_moves(route, puzzle.opening) if route else ()
        _check(puzzle, Answer(choices, tuple(cells_in(cell)), moves, guess), progress, json, glyphs)
        return
    if choices or cell or route or guess is not None:
        raise InputError("To have an answer judged without a screen, add --check.")
    if json or not puzzle:
        _list([puzzle] if puzzle else list(course()), progress, json, glyphs)
    if not json and (puzzle or (sys.stdin.isatty() and sys.stdout.isatty())):
        setup = Options(glyphs, theme, kiosk=kiosk, idle_seconds=idle)
        launch(setup, lambda app: app.open_puzzle(puzzle or progress.next_puzzle()))


def _list(puzzles: list[Puzzle], progress: Progress, json: bool, glyphs: str | None) -> None:
    if json:
        listed = [
            {"name": each.name, "solved": progress.has_solved(each)}
            | {"title": each.title, "task": each.task, "may_change": each.may_change}
            for each in puzzles
        ]
        print_json({"puzzles": listed})
        return
    rows = [
        [f"{number:2}", each.name, "solved" if progress.has_solved(each) else "", each.title]
        for number, each in enumerate(puzzles, 1)
    ]
    Printer(glyphs).listing(rows, (2, 10, 6))


def _check(
    puzzle: Puzzle, answer: Answer, progress: Progress, json: bool, glyphs: str | None
) -> None:
    verdict = judge(puzzle, answer)
    note = progress.note(puzzle) if verdict.solved else ""
    notes = [note] if note else []
    if json:
        result = {"name": puzzle.name, "solved": verdict.solved, "reason": verdict.text}
        print_json({"puzzles": [result], "warnings": notes})
    else:
        out = Printer(glyphs)
        word = ("Solved. ", "bold cyan") if verdict.solved else ("Not solved. ", "bold yellow")
        out.show(Text.assemble(word, verdict.text))
        out.show(*filter(None, [puzzle.lesson if verdict.solved else f"The task: {puzzle.task}"]))
        out.warnings(notes)
    if not verdict.solved:
        raise Exit(1)
