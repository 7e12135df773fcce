from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option
lazy from rich.padding import Padding
lazy from rich.text import Text

from tui_gold.cli.options import Json
from tui_gold.interrupts import deferred_interrupts
from tui_gold.messages import InputError, count
lazy from tui_gold.agents.references import reference_named
lazy from tui_gold.cli.output import Printer, print_json, progress_bar
lazy from tui_gold.files import several_outputs
lazy from tui_gold.grading import reports
lazy from tui_gold.grading.grade import Grade, grade_files
lazy from tui_gold.grading.reports import GRADES
lazy from tui_gold.grading.submissions import submissions, usual_method


def command(
    files: Annotated[
        list[Path], Argument(metavar="FILE_OR_FOLDER...", help="Agents, or folders of them.")
    ],
    method: Annotated[
        str | None,
        Option(
            "--as",
            metavar="NAME",
            help="q-learning, sarsa or expected-sarsa. By default, as in the files' starter.",
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write grades.csv, and feedback for each.")
    ] = None,
    gradescope: Annotated[
        Path | None, Option(metavar="FILE", help="Write Gradescope's results.json.")
    ] = None,
    points: Annotated[float, Option(metavar="N", help="For Gradescope: the full marks.")] = 1.0,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each file.")] = 10.0,
    json: Json = False,
) -> None:
    """Is a student's agent that method? If not, why. Exits 0 if all pass, and 1 if not.

    Each file runs in a process of its own, but this is no sandbox: it can do whatever you can.
    """
    if not (0 < timeout <= 1e6 and 0 < points <= 1e6):
        raise InputError("--timeout and --points must each be above 0, and at most a million.")
    paths, others = submissions(files, out)
    reference = reference_named(method) if method else usual_method(paths)
    folder = reports.GradesFolder(out, paths) if out else None
    if gradescope:
        reports.prepare_gradescope(gradescope)

    with progress_bar("Checking") as update, deferred_interrupts() as stop:

        def on_progress(done: int) -> None:
            update(f"Checked {done:,} of {len(paths):,}", done / len(paths))

        grades = grade_files(paths, reference, timeout, stop, on_progress)

    with several_outputs() as attempt:
        if folder:
            attempt(partial(folder.write, grades, reference.title))
        if gradescope:
            attempt(partial(reports.write_gradescope, gradescope, grades, reference.title, points))
        if json:
            names = ("file", "passed", "score", "findings")
            results = [{name: getattr(grade, name) for name in names} for grade in grades]
            print_json({"results": results, "passed_over": list(map(str, others))})
        else:
            _print_grades(grades, reference.title, others, out, len(folder.kept) if folder else 0)
    if not all(grade.passed for grade in grades):
        raise Exit(1)


def _print_grades(
    grades: list[Grade], method: str, others: list[Path], out: Path | None, kept: int
) -> None:
    printer = Printer()
    for grade in grades:
        word = ("passed", "bold cyan") if grade.passed else ("failed", "bold yellow")
        printer.show(Text.assemble(word, f" {grade.score:4.0%}  ", (grade.file, "bold")))
        findings = grade.findings
        if out and len(grades) > 1:  # Each file's page has all of its findings.
            findings = [] if grade.passed else findings[:1]
        for finding in findings:
            printer.show(Padding(Text(finding), (0, 0, 0, 4), expand=False))
    if others:
        names = ", ".join(map(str, others[:10])) + (", …" if others[10:] else "")
        printer.warnings([f"Only .py files are graded. Passed over: {names}"])
    passed = sum(grade.passed for grade in grades)
    printer.show(f"{passed:,} of {count(len(grades), 'file')} passed as {method}.")
    if out:
        printer.show(f"Grades: {out / GRADES}, beside a page for each with all of its findings.")
    if kept:
        printer.show(f"It keeps the grades of {count(kept, 'other file')}.")
