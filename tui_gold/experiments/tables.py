"""A sweep's results for other programs to read: runs.csv, summary.csv and the JSON objects."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

from tui_gold.experiments.curves import CURVES
from tui_gold.experiments.results import COUNTS, LEARNING_FIGURES, TEST_FIGURES, Row, Summary
from tui_gold.files import replacing
from tui_gold.messages import printable, trying_to
from tui_gold.plain_text import csv_line
from tui_gold.settings import FIELDS, as_text, public_name

_RUN_COLUMNS = (
    "seed",
    *COUNTS,
    "stopped_by",
    "optimal",
    *TEST_FIGURES,
    "converged_at",
    "seconds",
    *LEARNING_FIGURES,
)


class RunsCsv:
    """Writes each row as it comes, so that whatever happens, finished runs are kept."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with trying_to(f"write {path}"):
            self._file = path.open("wb", buffering=0)

    def append(self, row: Row) -> None:
        text = csv_line([row.map, *row.varied.values(), *(getattr(row, n) for n in _RUN_COLUMNS)])
        if not self._file.tell():
            text = csv_line(["map", *map(column_name, row.varied), *_RUN_COLUMNS]) + text
        data, end = text.encode(), self._file.tell()
        with trying_to(f"write {self._path}"):
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError:
                self._file.truncate(end)  # Half a row would be read as wrong numbers.
                raise

    def close(self) -> None:
        with trying_to(f"write {self._path}"):
            self._file.close()


def flat(summary: Summary) -> dict[str, Any]:
    """One summary as plain names and numbers, for CSV and JSON."""
    estimates = {
        name + suffix: number
        for name in ("optimal", *COUNTS, *TEST_FIGURES, "converged_at", *LEARNING_FIGURES)
        for suffix, number in zip(("", "_low", "_high"), getattr(summary, name), strict=True)
    }
    columns = {
        "map": summary.map,
        **{column_name(field): value for field, value in summary.varied.items()},
        "runs": summary.runs,
        "converged": summary.converged,
        "capped": summary.capped,
        **estimates,
        "held": summary.held,
        "median_episodes": summary.median_episodes.mean,
        **{column_name(f): summary.setting(f) for f in FIELDS if f != "seed"},
        "scaling": summary.scaling,
        "warnings": summary.warnings,
    }
    return {name: printable(v) if isinstance(v, str) else v for name, v in columns.items()}


def column_name(field: str) -> str:
    """A setting's column name. `episodes` and `steps` get -cap, since results have those names."""
    return f"{field}-cap" if field in COUNTS else public_name(field)


def write_summary_csv(path: Path, summaries: list[Summary]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(csv_line(flat(summaries[0])))
        file.writelines(csv_line(flat(summary).values()) for summary in summaries)


def write_curves_csv(path: Path, summaries: list[Summary], names: Iterable[str]) -> None:
    """A row for each point of each curve."""
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        varied = map(column_name, summaries[0].varied)
        file.write(csv_line(["map", *varied, "curve", "unit", "x", "mean", "low", "high"]))
        for name, summary in product(names, summaries):
            if band := summary.curves.get(name):
                start = csv_line([summary.map, *summary.varied.values(), name, CURVES[name].unit])
                points = zip(*(part.tolist() for part in band), strict=True)
                file.writelines(f"{start[:-1]},{','.join(map(as_text, p))}\n" for p in points)
