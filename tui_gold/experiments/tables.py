"""A sweep's results as CSV, and as rows of text for the terminal and the report."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tui_gold.experiments.plan import Plan
from tui_gold.experiments.results import COUNTS, SCORES, Estimate, Row, Summary
from tui_gold.files import replacing
from tui_gold.settings import as_text, public_name

_RUN_COLUMNS = ("seed", *COUNTS, "stopped_by", "optimal", *SCORES)


@contextmanager
def runs_csv(path: Path, plan: Plan) -> Iterator[Callable[[Row], None]]:
    """Writes each row as it comes, so that whatever happens, finished runs are kept."""
    with path.open("w", buffering=1, encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")

        def write(row: Row) -> None:
            if not file.tell():  # A sweep that fails at once leaves an empty file, and no result.
                writer.writerow(["map", *map(_varied_name, plan.varied), *_RUN_COLUMNS])
            values = [row.map, *row.varied.values(), *(getattr(row, name) for name in _RUN_COLUMNS)]
            writer.writerow(map(_cell, values))

        yield write


def flat(summary: Summary) -> dict[str, Any]:
    """One summary as plain names and numbers, for CSV and JSON."""
    columns = {"map": summary.map} | {_varied_name(f): v for f, v in summary.varied.items()}
    columns |= {"runs": summary.runs, "converged": summary.converged, "capped": summary.capped}
    for name in ("optimal", *COUNTS, *SCORES):
        columns |= zip((name, f"{name}_low", f"{name}_high"), getattr(summary, name), strict=True)
    return columns


def _varied_name(field: str) -> str:
    """The caps share their names with what is measured."""
    return f"{field}-cap" if field in COUNTS else public_name(field)


def write_summary_csv(path: Path, summaries: list[Summary]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(flat(summaries[0]))
        writer.writerows(map(_cell, flat(summary).values()) for summary in summaries)


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    # A spreadsheet would run a name such as =cmd() as a formula.
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * is_formula + as_text(value)


def readable(summaries: list[Summary], *, intervals: bool) -> list[list[str]]:
    """Headings, then a row for each case. Episodes always have their interval."""

    def shown(estimate: Estimate, form: str, with_interval: bool = intervals) -> str:
        if estimate.mean is None:
            return "–"
        if not with_interval or estimate.low is None or estimate.high is None:
            return form.format(estimate.mean)
        margin = max(estimate.high - estimate.mean, estimate.mean - estimate.low)
        return f"{form.format(estimate.mean)} ±{form.format(margin).rstrip('%')}"

    several_maps = len({summary.map for summary in summaries}) > 1 or not summaries[0].varied
    headings = ["map"] * several_maps + list(map(_varied_name, summaries[0].varied))
    headings += ["capped", "episodes", "optimal", "greedy success", "greedy steps"]
    headings += ["exploring success", "exploring steps", *["final return"] * intervals]
    rows = [
        [
            *[s.map] * several_maps,
            *map(as_text, s.varied.values()),
            f"{s.capped}/{s.runs}",
            shown(s.episodes, "{:,.0f}", True),
            shown(s.optimal, "{:.0%}", False),
            shown(s.greedy_success_rate, "{:.1%}"),
            shown(s.greedy_mean_steps, "{:,.2f}"),
            shown(s.exploring_success_rate, "{:.1%}"),
            shown(s.exploring_mean_steps, "{:,.2f}"),
            *[shown(s.final_return, "{:,.2f}")] * intervals,
        ]
        for s in summaries
    ]
    return [headings, *rows]
