"""Writing grades: a table for the teacher, a page for each student, and Gradescope's file."""

import json
import re
from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from tui_gold.files import check_csv, check_same_kind, check_writable, replacing
from tui_gold.grading.grade import PARTS, Grade
from tui_gold.messages import trying_to
from tui_gold.plain_text import csv_line, escaped_for_markdown

GRADES = "grades.csv"
COLUMNS = ("file", "passed", "score", "findings", "feedback")
_PAGE_START = "# Feedback on "


def page_names(paths: Sequence[Path]) -> list[str]:
    """Each is named after its file, with as much of its folder as tells it from the others."""
    shared = commonpath([path.absolute().parent for path in paths])
    names: dict[str, str] = {}
    for path in paths:
        own = path.absolute().relative_to(shared).with_suffix("")
        name = stem = re.sub(r"[^\w-]+", "-", str(own)).strip("-")[-60:] or "agent"
        number = 1
        while name.casefold() in names:
            number += 1
            name = f"{stem}-{number}"
        names[name.casefold()] = f"{name}.md"
    return list(names.values())


def prepare_folder(out: Path, pages: Sequence[str]) -> None:
    """Earlier grades may be replaced, but no other file."""
    with trying_to(f"make the folder {out}"):
        out.mkdir(parents=True, exist_ok=True)
    check_writable(out / GRADES)
    check_csv(out / GRADES, "a table of grades", csv_line(COLUMNS))
    for page in pages:
        check_writable(out / page)
        check_csv(out / page, "a page of feedback", _PAGE_START)


def write_folder(out: Path, grades: Sequence[Grade], pages: Sequence[str], method: str) -> None:
    rows = [csv_line(COLUMNS)]
    for grade, page in zip(grades, pages, strict=True):
        rows.append(
            csv_line([grade.file, grade.passed, grade.score, " ".join(grade.findings), page])
        )
        _write(out / page, _page(grade, method))
    _write(out / GRADES, "".join(rows))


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
