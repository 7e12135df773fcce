"""Writing grades: a table for the teacher, a page for each student, and Gradescope's file."""

import csv
import json
import re
from collections.abc import Sequence
from os.path import abspath, commonpath
from pathlib import Path

from tui_gold.files import check_csv, check_same_kind, check_writable, replacing
from tui_gold.grading.grade import PARTS, Grade
from tui_gold.messages import InputError, printable, trying_to
from tui_gold.plain_text import csv_line, escaped_for_markdown

GRADES = "grades.csv"
COLUMNS = ("file", "passed", "score", "findings", "feedback")
_PAGE_START = "# Feedback on "


class GradesFolder:
    """A file's earlier grade is replaced. Those of other files stay, so that one can come late."""

    def __init__(self, out: Path, paths: Sequence[Path]) -> None:
        """It refuses now, before any grading, if some other kind of file is in the way."""
        self._out = out
        with trying_to(f"make the folder {out}"):
            out.mkdir(parents=True, exist_ok=True)
        check_writable(out / GRADES)
        check_csv(out / GRADES, "a table of grades", csv_line(COLUMNS))
        earlier = _read_rows(out / GRADES)
        graded = [abspath(printable(str(path))) for path in paths]
        is_graded = set(graded)
        self.kept = [row for row in earlier if _file_of(row) not in is_graded]
        # A page that was handed out keeps its name.
        had = {_file_of(row): row[-1] for row in earlier if re.fullmatch(r"[\w-]+\.md", row[-1])}
        fresh = _page_names(paths, taken=[row[-1] for row in earlier])
        self._pages = [had.get(file, name) for file, name in zip(graded, fresh, strict=True)]
        for page in self._pages:
            check_writable(out / page)
            check_csv(out / page, "a page of feedback", _PAGE_START)

    def write(self, grades: Sequence[Grade], method: str) -> None:
        rows = [csv_line(row) for row in (COLUMNS, *self.kept)]
        for grade, page in zip(grades, self._pages, strict=True):
            rows.append(
                csv_line([grade.file, grade.passed, grade.score, " ".join(grade.findings), page])
            )
            _write(self._out / page, _page(grade, method))
        _write(self._out / GRADES, "".join(rows))


def _read_rows(path: Path) -> list[list[str]]:
    if not path.is_file():
        return []
    try:
        with trying_to(f"read {path}"), path.open(encoding="utf-8", newline="") as file:
            return [row for row in csv.reader(file) if row][1:]
    except (csv.Error, UnicodeDecodeError) as error:
        raise InputError(f"Cannot add to {path}: it is not CSV in UTF-8.") from error


def _file_of(row: list[str]) -> str:
    """Without the quote that keeps a spreadsheet from running a name as a formula."""
    return abspath(row[0].removeprefix("'"))


def _page_names(paths: Sequence[Path], taken: Sequence[str]) -> list[str]:
    """Each is named after its file, with as much of its folder as tells it from the others."""
    shared = commonpath([path.absolute().parent for path in paths])
    names, used = [], {name.casefold() for name in taken}
    for path in paths:
        own = path.absolute().relative_to(shared).with_suffix("")
        stem = re.sub(r"[^\w-]+", "-", str(own)).strip("-")[-60:] or "agent"
        name, number = f"{stem}.md", 1
        while name.casefold() in used:
            number += 1
            name = f"{stem}-{number}.md"
        names.append(name)
        used.add(name.casefold())
    return names


def _page(grade: Grade, method: str) -> str:
    result = "It passed" if grade.passed else "It did not pass"
    lines = [
        f"{_PAGE_START}{escaped_for_markdown(grade.file)}",
        "",
        f"Checked as {method}. **{result}: {grade.score:.0%}.**",
        "",
        "| Part | Points |",
        "|---|---|",
        *(
            f"| {part} | {PARTS[part] * right} of {PARTS[part]} |"
            for part, right in grade.parts.items()
        ),
    ]
    if grade.penalty:
        lines.append(f"| The file's top level fails | -{grade.penalty} |")
    if grade.findings:
        lines += ["", "## Findings", "", *(f"- {escaped_for_markdown(f)}" for f in grade.findings)]
    if not grade.passed:
        advice = "`tui-gold play 4x4 --algo FILE --paused`, then n for a step or x for a mistake"
        lines += ["", f"To watch each update beside the right one: {advice}."]
    return "\n".join(lines) + "\n"


def prepare_gradescope(path: Path) -> None:
    check_writable(path)
    check_same_kind(path, "Gradescope's results", lambda old: b'"tests"' in old.read_bytes())


def write_gradescope(path: Path, grades: Sequence[Grade], method: str, points: float) -> None:
    """Each file is one test. They share the `points`, so a second copy earns nothing more."""
    points /= len(grades)
    tests = [
        {
            "name": f"{Path(grade.file).name} as {method}",
            "name_format": "text",
            "score": round(points * grade.score, 6),
            "max_score": points,
            "status": "passed" if grade.passed else "failed",
            "output": "\n\n".join(grade.findings),
            "output_format": "text",
        }
        for grade in grades
    ]
    total = round(points * sum(grade.score for grade in grades), 6)
    _write(path, json.dumps({"score": total, "tests": tests}, indent=2) + "\n")


def _write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
