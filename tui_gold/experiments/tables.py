"""A sweep's results for other programs to read: runs.csv, summary.csv and the JSON objects."""

from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import Any, cast

from tui_gold.accepts import SampleAverage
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
        columns = flat_row(row)
        end = self._file.tell()
        heading = csv_line(columns) if end == 0 else ""
        data = (heading + csv_line(columns.values())).encode()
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


class Record(dict[str, Any]):
    """A row or a summary, which is also a dict of its CSV columns. So pandas can take a list."""

    def __init__(self, whole: Any, columns: dict[str, Any]) -> None:
        super().__init__(columns)
        self._whole = whole

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._whole, name)

    def __eq__(self, other: object) -> bool:
        return self._whole == other._whole if isinstance(other, Record) else dict(self) == other

    def __ne__(self, other: object) -> bool:
        return not self == other


def as_records[T](items: list[T], flatten: Callable[[T], dict[str, Any]]) -> list[T]:
    return [cast(T, Record(item, flatten(item))) for item in items]


def flat_row(row: Row) -> dict[str, Any]:
    varied = {column_name(field): _plain(value) for field, value in row.varied.items()}
    return {"map": row.map, **varied, **{name: getattr(row, name) for name in _RUN_COLUMNS}}


def _plain(value: Any) -> Any:
    """As a number, alpha 1/n would read as 1."""
    if isinstance(value, SampleAverage):
        return repr(value)
    return printable(value) if isinstance(value, str) else value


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
    return {name: _plain(value) for name, value in columns.items()}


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
